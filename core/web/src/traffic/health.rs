//! How one vertical is doing: in a word, in a sentence and in charts.

use askama::Template;
use portico_telemetry::{Failing, Figures, Health, Light, Point, VerticalHealth, Window};

use super::{
    Dot,
    chart::{Chart, Mark, Series, Slots},
};
use crate::format;

/// More than these would push everything else off the screen.
const MOST_NOTICES: usize = 5;

/// A notice for each vertical that is failing.
#[derive(Template)]
#[template(path = "outages.html")]
pub struct Outages<'a> {
    failing: Vec<(&'a str, &'a Failing)>,
}

impl<'a> Outages<'a> {
    pub fn of(health: &'a Health) -> Self {
        let failing =
            |it: &'a VerticalHealth| Some((it.vertical.as_str(), it.condition.failing.as_ref()?));
        Self { failing: health.verticals.iter().filter_map(failing).collect() }
    }
}

/// The address of the calls that make a vertical fail.
fn failed_calls(vertical: &str, failing: &Failing) -> String {
    format!("/logs?vertical={}&status=error&since={:.3}", format::url_part(vertical), failing.since)
}

/// The light, and since when if that matters.
#[derive(Template)]
#[template(path = "light.html")]
pub struct LightSince<'a> {
    pub vertical: &'a VerticalHealth,
}

#[derive(Template)]
#[template(path = "health_card.html")]
pub struct HealthCard<'a> {
    pub health: &'a Health,
    pub vertical: &'a VerticalHealth,
    /// In place of the link to the vertical's page.
    pub title: Option<&'a str>,
}

impl HealthCard<'_> {
    /// The address of its calls in the window.
    fn calls(&self) -> String {
        let since = self.vertical.series.first().map(|point| point.time).unwrap_or_default();
        format!("/logs?vertical={}&since={since}", format::url_part(&self.vertical.vertical))
    }

    /// The classes that colour the error rate and p95, where they are past a threshold.
    fn tones(&self) -> (&'static str, &'static str) {
        let tone = |light| match light {
            Light::Red => "bad",
            Light::Yellow => "warn",
            Light::Green | Light::Idle => "",
        };
        let (thresholds, totals) = (self.health.thresholds, &self.vertical.totals);
        (tone(thresholds.error_light(totals)), tone(thresholds.latency_light(totals)))
    }

    fn step(&self) -> &'static str {
        if self.health.window == Window::Day { "hour" } else { "minute" }
    }

    /// Newest first.
    fn busy_points(&self) -> impl Iterator<Item = &Point> {
        self.vertical.series.iter().rev().filter(|point| point.figures.calls > 0)
    }

    fn charts(&self) -> [Chart; 3] {
        let points = &self.vertical.series;
        let series = |label, tone, value: fn(&Figures) -> Option<f64>| Series {
            label,
            tone,
            values: points.iter().map(|point| value(&point.figures)).collect(),
        };
        let ticks = [points.first(), points.get(points.len() / 2), points.last()];
        let slots = Slots {
            notes: points.iter().map(note).collect(),
            ticks: ticks.map(|point| point.map(|it| format::minute(it.time)).unwrap_or_default()),
        };
        let calls = [
            series("ok", "plain", |it| Some(it.calls as f64)),
            series("blocked", "warn", |it| Some((it.blocked + it.errors) as f64)),
            series("error", "bad", |it| Some(it.errors as f64)),
        ];
        let tone = if self.vertical.totals.errors > 0 { "bad" } else { "plain" };
        let errors = [series("error rate", tone, |it| it.error_rate)];
        let latency =
            [series("p95", "plain", |it| it.p95_ms), series("p50", "muted", |it| it.p50_ms)];
        let red = self.health.thresholds.red_error_rate.max(0.01);
        [
            Chart::new("Calls", Mark::Bars, &calls, (5.0, format::count), slots.clone()),
            Chart::new("Error rate", Mark::Lines, &errors, (red, format::percent), slots.clone()),
            Chart::new("Latency", Mark::Lines, &latency, (1.0, format::millis), slots),
        ]
    }
}

fn note(Point { time, figures }: &Point) -> String {
    if figures.calls == 0 {
        return String::new();
    }
    format!(
        "{}: {}, {}; p95 {}",
        format::minute(*time),
        format::counted(figures.calls, "call"),
        format::counted(figures.errors, "error"),
        format::or_dash(&figures.p95_ms, format::millis),
    )
}
