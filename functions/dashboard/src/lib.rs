//! Read-only pages: overview, conformance, feedback, versioning, widget previews.

mod conformance;
mod function;
mod overview;
mod preview;
mod scope;
mod versioning;

use std::sync::Arc;

use axum::{Router, extract::State, response::Redirect, routing::get};
pub use function::run;
use portico_access::Area;
use portico_app::App;
use portico_releases::Manifest;
use portico_web::{Asset, Section, Site, Widgets, pages};

use crate::preview::Sample;

const SECTION: Section = Section {
    base: "/dashboard",
    area: Area::Page,
    assets: &[
        Asset { name: "dashboard.css", text: include_str!("../assets/dashboard.css") },
        Asset { name: "preview.js", text: include_str!("../assets/preview.js") },
    ],
};

/// What the pages read from. None of it can write.
struct Dashboard {
    ledger: portico_ledger::Reader,
    calls: portico_telemetry::Reader,
    widgets: Widgets,
    samples: Vec<Sample>,
    manifest: Option<Manifest>,
    /// The URL that hosts are given; unset, `/mcp` on the address that the visitor used.
    endpoint: Option<String>,
}

type Shared = State<Arc<Dashboard>>;

impl Dashboard {
    fn of(app: &App) -> Self {
        // The manifest only informs, so a damaged one does not keep the pages from starting.
        let manifest = app.manifest_text().and_then(|text| {
            Manifest::parse(&text).inspect_err(|error| tracing::warn!("{error}")).ok()
        });
        let public_url = app.config.public_url.as_ref();
        Self {
            ledger: app.ledger.reader(),
            calls: app.calls(),
            widgets: Widgets { catalogs: app.catalogs(), host: app.host() },
            samples: Sample::all(&app.config),
            manifest,
            endpoint: public_url.map(|url| url.route("/mcp").into()),
        }
    }
}

pub fn router(app: &App) -> Router {
    let site = Site { access_control: app.access_control(), brand: app.config.brand.clone() };
    let routes = pages([
        ("/dashboard", get(overview::page)),
        ("/conformance", get(conformance::page)),
        ("/feedback", get(conformance::feedback)),
        ("/feedback/{vertical}", get(conformance::feedback)),
        ("/versioning", get(versioning::page)),
        ("/versioning/{vertical}", get(versioning::release)),
        ("/widgets/preview", get(preview::page)),
        ("/widgets/preview/{name}", get(preview::page)),
        ("/widgets/frame", get(preview::frame)),
    ]);
    site.serve(SECTION, routes.with_state(Arc::new(Dashboard::of(app))))
        .route("/", get(async || Redirect::temporary("/dashboard")))
}
