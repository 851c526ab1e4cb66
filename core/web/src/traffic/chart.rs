//! Small time charts as SVG with no script and no inline style.
//!
//! The plot stretches to any width. Labels are HTML around it, so they keep their size.

use std::fmt::Write;

use askama::Template;

/// The plot is this many units high, and one unit wide for each slot.
const HEIGHT: f64 = 100.0;

#[derive(Template)]
#[template(path = "chart.html")]
pub(super) struct Chart {
    title: &'static str,
    /// The label of the top grid line.
    top: String,
    layers: Vec<Layer>,
    slots: Slots,
}

/// The time axis.
#[derive(Clone)]
pub(super) struct Slots {
    /// What each slot says under the pointer.
    pub(super) notes: Vec<String>,
    /// The times at the start, in the middle and at the end.
    pub(super) ticks: [String; 3],
}

/// One value a slot; `None` where nothing was measured.
pub(super) struct Series {
    pub(super) label: &'static str,
    /// The class that colours it.
    pub(super) tone: &'static str,
    pub(super) values: Vec<Option<f64>>,
}

#[derive(Clone, Copy)]
pub(super) enum Mark {
    /// Later series are drawn over earlier ones.
    Bars,
    Lines,
}

struct Layer {
    label: &'static str,
    tone: &'static str,
    /// Each with the class that says how it is drawn.
    paths: Vec<(&'static str, String)>,
}

impl Chart {
    /// The scale reaches at least `floor`, so that next to nothing does not look like a lot.
    pub(super) fn new(
        title: &'static str,
        mark: Mark,
        series: &[Series],
        (floor, label): (f64, fn(f64) -> String),
        slots: Slots,
    ) -> Self {
        let values = series.iter().flat_map(|series| series.values.iter().flatten());
        let top = round_up(values.copied().fold(floor, f64::max));
        let layers = series.iter().map(|series| {
            let heights = series.values.iter().map(|value| value.map(|v| v / top * HEIGHT));
            let heights: Vec<_> = heights.collect();
            let paths = match mark {
                Mark::Bars => vec![("bars", bars(&heights))],
                Mark::Lines => vec![("line", line(&heights)), ("points", lone_points(&heights))],
            };
            Layer { label: series.label, tone: series.tone, paths }
        });
        Self { title, top: label(top), layers: layers.collect(), slots }
    }
}

/// The next of 1, 2, 5, 10, 20 and so on, up or down the powers of ten.
fn round_up(value: f64) -> f64 {
    let power = 10_f64.powf(value.log10().floor());
    let mut steps = [1.0, 2.0, 5.0].into_iter().map(|step| step * power);
    steps.find(|step| *step >= value).unwrap_or(10.0 * power)
}

fn bars(heights: &[Option<f64>]) -> String {
    let mut path = String::new();
    for (slot, height) in heights.iter().enumerate() {
        if let Some(height) = height.filter(|height| *height > 0.0) {
            // One failure among thousands of calls still shows.
            _ = write!(path, "M{slot}.1 {HEIGHT}v-{:.1}h.8V{HEIGHT}z", height.max(2.5));
        }
    }
    path
}

/// Breaks at each gap.
fn line(heights: &[Option<f64>]) -> String {
    let (mut path, mut drawing) = (String::new(), false);
    for (slot, height) in heights.iter().enumerate() {
        if let Some(height) = height {
            let command = if drawing { 'L' } else { 'M' };
            _ = write!(path, "{command}{slot}.5 {:.1}", HEIGHT - height);
        }
        drawing = height.is_some();
    }
    path
}

/// The values with no neighbour, which a line cannot show.
fn lone_points(heights: &[Option<f64>]) -> String {
    let mut path = String::new();
    let mut slot = 0;
    for run in heights.chunk_by(|one, next| one.is_some() == next.is_some()) {
        if let [Some(height)] = run {
            _ = write!(path, "M{slot}.5 {:.1}h0", HEIGHT - height);
        }
        slot += run.len();
    }
    path
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_scale_ends_at_a_round_number() {
        assert_eq!([1.0, 3.0, 10.0, 11.0, 730.0].map(round_up), [1.0, 5.0, 10.0, 20.0, 1000.0]);
    }

    #[test]
    fn a_line_is_not_drawn_across_a_gap() {
        let heights = [Some(10.0), Some(20.0), None, Some(100.0)];
        assert_eq!(line(&heights), "M0.5 90.0L1.5 80.0M3.5 0.0");
        assert_eq!(lone_points(&heights), "M3.5 0.0h0");
    }
}
