//! Read-only pages: the overview, each vertical's page, findings, versioning and widget previews.

mod conformance;
mod function;
mod overview;
mod parts;
mod preview;
mod scope;
mod versioning;
mod vertical;

use std::{collections::HashMap, sync::Arc};

use axum::{Router, extract::State, http::HeaderMap, response::Redirect, routing::get};
pub use function::run;
use indexmap::IndexMap;
use portico_access::{Area, requested_origin};
use portico_app::App;
use portico_config::SampleConfig;
use portico_ledger::shell_word;
use portico_protocol::{Access, VerticalId};
use portico_releases::Manifest;
use portico_web::{Asset, PageError, Section, Site, Visit, Widgets, pages};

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
    samples: HashMap<VerticalId, IndexMap<String, SampleConfig>>,
    manifest: Option<Manifest>,
    public_url: Option<String>,
    /// What points an operator's command at this store.
    flags: String,
}

type Shared = State<Arc<Dashboard>>;

impl Dashboard {
    fn of(app: &App) -> Self {
        // The manifest only informs, so a damaged one does not keep the pages from starting.
        let manifest = app.manifest_text().and_then(|text| {
            Manifest::parse(&text).inspect_err(|error| tracing::warn!("{error}")).ok()
        });
        let verticals = app.config.verticals.iter();
        let public_url = app.config.public_url.as_ref();
        Self {
            ledger: app.ledger.reader(),
            calls: app.calls(),
            widgets: Widgets { catalogs: app.catalogs(), host: app.host() },
            samples: verticals.map(|(id, it)| (id.clone(), it.samples.clone())).collect(),
            manifest,
            public_url: public_url.map(|url| url.route("").as_str().trim_end_matches('/').into()),
            flags: app.command_flags(),
        }
    }

    fn samples_of(&self, vertical: &VerticalId) -> impl Iterator<Item = (&str, &SampleConfig)> {
        self.samples.get(vertical).into_iter().flatten().map(|(name, it)| (name.as_str(), it))
    }

    /// The address that hosts are given, or else the one that the visitor used.
    fn origin(&self, headers: &HeaderMap) -> String {
        self.public_url.clone().or_else(|| requested_origin(headers)).unwrap_or_default()
    }

    /// A team has its token, and no access to the store.
    fn flags(&self, visit: &Visit, headers: &HeaderMap) -> String {
        match visit.access() {
            Access::Team(_) => format!("--remote {}", shell_word(&self.origin(headers))),
            _ => self.flags.clone(),
        }
    }
}

pub fn router(app: &App) -> Router {
    let site = Site {
        access_control: app.access_control(),
        brand: app.config.brand.clone(),
        ledger: app.ledger.reader(),
    };
    let routes = pages([
        ("/dashboard", get(overview::page)),
        ("/dashboard/verticals/{vertical}", get(vertical::page)),
        ("/conformance", get(conformance::page)),
        ("/feedback", get(conformance::feedback)),
        ("/feedback/{vertical}", get(conformance::feedback)),
        ("/versioning", get(versioning::page)),
        ("/versioning/{vertical}", get(versioning::release)),
        ("/widgets/preview", get(preview::page)),
        ("/widgets/frame", get(preview::frame)),
    ]);
    let routes = routes
        .route("/conformance/{*vertical}", get(conformance::of_vertical))
        .route("/widgets/preview/{*name}", get(preview::page))
        .route(
            "/widgets/{*rest}",
            get(async || PageError::not_found("There is no page at this address.")),
        );
    site.serve(SECTION, routes.with_state(Arc::new(Dashboard::of(app))))
        .route("/", get(async || Redirect::temporary("/dashboard")))
}
