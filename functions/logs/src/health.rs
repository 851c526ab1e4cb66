//! `/logs/health`: each vertical's calls, error rate and latency, worst first.

use askama::Template;
use axum::{
    Json,
    extract::State,
    response::{IntoResponse, Response},
};
use portico_telemetry::{Figures, Health, Light, Point, VerticalHealth, Window};
use portico_web::{PageError, Params, Tab, Visit, format, traffic::Dot};
use serde::Deserialize;

use crate::{
    Shared,
    chart::{Chart, Mark, Series, Slots},
};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Choice {
    #[serde(default)]
    window: Window,
}

pub(crate) async fn page(
    State(logs): Shared,
    visit: Visit,
    Params(choice): Params<Choice>,
) -> Result<Response, PageError> {
    let health = logs.calls.health(visit.access(), choice.window, &logs.verticals).await;
    let health = health.map_err(PageError::unavailable)?;
    if visit.wants_json() {
        return Ok(Json(health).into_response());
    }
    let (busy, quiet) = health.verticals.iter().partition(|vertical| vertical.totals.calls > 0);
    let body = Body { health: &health, lost: health.totals.lost, busy, quiet };
    visit.page(Tab::Health, "Health").render(&body)
}

#[derive(Template)]
#[template(path = "health.html")]
struct Body<'a> {
    health: &'a Health,
    lost: u64,
    busy: Vec<&'a VerticalHealth>,
    quiet: Vec<&'a VerticalHealth>,
}

impl Body<'_> {
    fn is_day(&self) -> bool {
        self.health.window == Window::Day
    }

    /// The classes that colour the error rate and p95, so that the one behind a light stands out.
    fn tones(&self, figures: &Figures) -> (&'static str, &'static str) {
        let tone = |figures| match self.health.thresholds.light(&figures) {
            Light::Red => "bad",
            Light::Yellow => "warn",
            Light::Green | Light::Idle => "",
        };
        (tone(Figures { p95_ms: None, ..*figures }), tone(Figures { error_rate: None, ..*figures }))
    }

    fn charts(&self, vertical: &VerticalHealth) -> [Chart; 3] {
        let series = |label, tone, value: fn(&Figures) -> Option<f64>| Series {
            label,
            tone,
            values: vertical.series.iter().map(|point| value(&point.figures)).collect(),
        };
        let slots = Slots {
            notes: vertical.series.iter().map(note).collect(),
            start: if self.is_day() { "24 h ago" } else { "60 min ago" },
        };
        let calls = [
            series("ok", "plain", |it| Some(it.calls as f64)),
            series("blocked", "warn", |it| Some((it.blocked + it.errors) as f64)),
            series("error", "bad", |it| Some(it.errors as f64)),
        ];
        let tone = if vertical.totals.errors > 0 { "bad" } else { "plain" };
        let error_rate = [series("error rate", tone, |it| it.error_rate)];
        let latency =
            [series("p95", "plain", |it| it.p95_ms), series("p50", "muted", |it| it.p50_ms)];
        let red = self.health.thresholds.red_error_rate.max(0.01);
        [
            Chart::new("Calls", Mark::Bars, &calls, (5.0, format::count), slots.clone()),
            Chart::new(
                "Error rate",
                Mark::Lines,
                &error_rate,
                (red, format::percent),
                slots.clone(),
            ),
            Chart::new("Latency", Mark::Lines, &latency, (1.0, format::millis), slots),
        ]
    }
}

fn note(Point { time, figures }: &Point) -> String {
    if figures.calls == 0 {
        return String::new();
    }
    format!(
        "{} UTC: {}, {}, {} blocked; p50 {}, p95 {}",
        time.strftime("%H:%M"),
        format::counted(figures.calls, "call"),
        format::counted(figures.errors, "error"),
        format::count(figures.blocked),
        format::or_dash(&figures.p50_ms, format::millis),
        format::or_dash(&figures.p95_ms, format::millis),
    )
}
