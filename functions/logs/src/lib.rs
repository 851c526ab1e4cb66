//! Read-only pages: calls, conversations, health, insights.

mod calls;
mod conversations;
mod filter;
mod function;
mod health;
mod insights;

use std::{sync::Arc, time::Duration};

use axum::{Router, extract::State, routing::get};
pub use function::run;
use portico_access::Area;
use portico_app::App;
use portico_protocol::VerticalId;
use portico_web::{Asset, Section, Site, Visit, pages};

const SECTION: Section = Section {
    base: "/logs",
    area: Area::Page,
    assets: &[
        Asset { name: "logs.css", text: include_str!("../assets/logs.css") },
        Asset { name: "feed.js", text: include_str!("../assets/feed.js") },
    ],
};

/// No vertical has a longer timeout unless its config says so.
const USUAL_TIMEOUT: Duration = Duration::from_secs(30);
/// From a call's end until its record can be read.
const STORING: Duration = Duration::from_secs(5);

/// What the pages read from. None of it can write.
struct Logs {
    calls: portico_telemetry::Reader,
    ledger: portico_ledger::Reader,
    /// Listed even before their first call.
    verticals: Vec<VerticalId>,
    /// From the start of a call until its record is stored, at most.
    longest_call: Duration,
}

type Shared = State<Arc<Logs>>;

impl Logs {
    fn verticals_of(&self, visit: &Visit) -> Vec<&str> {
        let names = self.verticals.iter().map(VerticalId::as_str);
        names.filter(|name| visit.access().covers(name)).collect()
    }
}

pub fn router(app: &App) -> Router {
    let site = Site {
        access_control: app.access_control(),
        brand: app.config.brand.clone(),
        ledger: app.ledger.reader(),
    };
    let verticals = app.config.verticals.keys().cloned().collect();
    let timeouts = app.config.verticals.values().filter_map(|vertical| vertical.timeout);
    let longest_call = timeouts.fold(USUAL_TIMEOUT, Duration::max).saturating_add(STORING);
    let logs = Logs { calls: app.calls(), ledger: app.ledger.reader(), verticals, longest_call };
    let routes = pages([
        ("/logs", get(calls::list)),
        ("/logs/feed", get(calls::feed)),
        ("/logs/calls/{key}", get(calls::detail)),
        ("/logs/conversations", get(conversations::list)),
        ("/logs/health", get(health::page)),
        ("/logs/insights", get(insights::page)),
    ]);
    // A host's id may hold a slash.
    let routes = routes.route("/logs/conversations/{*id}", get(conversations::detail));
    site.serve(SECTION, routes.with_state(Arc::new(logs)))
}
