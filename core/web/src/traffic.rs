//! Pieces that both the overview and the logs show. A template includes one as `{{ piece|safe }}`.

use askama::Template;
use portico_protocol::CallStatus;
use portico_telemetry::{CallRecord, Funnel, Light, Stage};

use crate::{Prose, format};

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

    pub fn light(light: &Light) -> Self {
        match light {
            Light::Idle => Self { word: "idle", tone: "muted" },
            Light::Green => Self { word: "healthy", tone: "good" },
            Light::Yellow => Self { word: "degraded", tone: "warn" },
            Light::Red => Self { word: "failing", tone: "bad" },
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
        text.chars().take(240).collect()
    }
}

#[derive(Template)]
#[template(path = "funnel.html")]
pub struct FunnelBars<'a> {
    pub funnel: &'a Funnel,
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
