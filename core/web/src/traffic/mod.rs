//! Pieces that both the overview and the logs show. A template includes one as `{{ piece|safe }}`.

mod chart;
mod health;

use askama::Template;
use portico_protocol::CallStatus;
use portico_telemetry::{CallRecord, Funnel, Light, Stage};

pub use self::health::{HealthCard, LightSince, Outages};
use crate::{Prose, format};

const TOOLS_NAMED: usize = 12;

/// A word behind a coloured dot, so that colour is never the only sign.
#[derive(Template)]
#[template(source = r#"<span class="dot {{ tone }}">{{ word }}</span>"#, ext = "html")]
pub struct Dot {
    word: &'static str,
    tone: &'static str,
}

impl Dot {
    pub fn status(status: &CallStatus) -> Self {
        match status {
            CallStatus::Ok => Self { word: "ok", tone: "good" },
            CallStatus::Error => Self { word: "error", tone: "bad" },
            CallStatus::Blocked => Self { word: "blocked", tone: "warn" },
        }
    }

    fn light(light: &Light) -> Self {
        match light {
            Light::Idle => Self { word: "idle", tone: "muted" },
            Light::Green => Self { word: "healthy", tone: "good" },
            Light::Yellow => Self { word: "degraded", tone: "warn" },
            // Red for errors is shown with its time, by `LightSince`.
            Light::Red => Self { word: "slow", tone: "bad" },
        }
    }
}

/// The rows of a `<table class="calls">`.
#[derive(Template)]
#[template(path = "call_rows.html")]
pub struct CallRows<'a> {
    pub calls: &'a [CallRecord],
}

impl CallRows<'_> {
    /// The start of the error or, with none, of the arguments.
    fn gist(call: &CallRecord) -> String {
        let text = call.error.clone().unwrap_or_else(|| format::json_gist(&call.arguments));
        format::excerpt(&text, 240)
    }
}

#[derive(Template)]
#[template(path = "funnel.html")]
pub struct FunnelBars<'a> {
    pub funnel: &'a Funnel,
    pub names_tools: bool,
}

impl FunnelBars<'_> {
    fn label(stage: &Stage) -> &'static str {
        match stage {
            Stage::Search => "Searched",
            Stage::Details => "Opened details",
            Stage::Booking => "Booked",
        }
    }
}
