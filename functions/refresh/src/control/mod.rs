//! `/control`: what `portico --remote` does with a team's token.
//!
//! These are the only routes that hold a [`Ledger`], and so the only ones that can change it. None
//! takes an address: a refresh reaches the servers of the config, and a plan is sent the offer. So a
//! token cannot make Portico connect anywhere, or send a credential there.

mod error;
mod holder;

use std::{
    collections::HashMap,
    sync::Arc,
    time::{Duration, SystemTime},
};

use axum::{
    Json, Router,
    extract::{
        DefaultBodyLimit, Path, Query, State,
        rejection::{JsonRejection, QueryRejection},
    },
    http::StatusCode,
    routing::{get, post},
};
use error::ControlError;
use holder::{Viewer, Writer};
use portico_access::AccessControl;
use portico_app::App;
use portico_ledger::{
    Actor, Command, Error, Forecast, Ledger, Outcome, Plan, RefreshOptions, Refresher, Refusal,
    ReleaseListing, ReleaseQuery, TrailPage, TrailQuery,
};
use portico_protocol::{Offer, VerticalId};
use serde::{Deserialize, Serialize};

/// An offer with its widgets. On Lambda a request ends at 6 MB before that.
const MAX_OFFER_BYTES: usize = 32 << 20;
/// A little less than the function has.
const FUNCTION_TIME: Duration = Duration::from_secs(27);
/// As in the CLI.
const MAX_TEXT_CHARS: usize = 1000;

type Answer<T> = Result<Json<T>, ControlError>;

struct Control {
    access_control: AccessControl,
    ledger: Ledger,
    plan: Plan,
    is_function: bool,
    scope_aliases: HashMap<String, VerticalId>,
}

/// The body of `POST /control/changes`.
#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Change {
    /// `None` is a refresh of the token's verticals.
    pub command: Option<Command>,
    pub why: Option<String>,
    #[serde(default)]
    pub dry_run: bool,
}

pub fn router(app: &App, plan: Plan) -> Router {
    let control = Control {
        access_control: app.access_control(),
        ledger: app.ledger.clone(),
        plan,
        is_function: app.place.is_function(),
        scope_aliases: app.config.scope_aliases(),
    };
    Router::new()
        .route("/control/changes", post(change))
        .route(
            "/control/plan/{vertical}",
            post(forecast).layer(DefaultBodyLimit::max(MAX_OFFER_BYTES)),
        )
        .route("/control/audit", get(audit))
        .route("/control/release", get(release))
        .with_state(Arc::new(control))
}

async fn change(
    State(control): State<Arc<Control>>,
    Writer(token): Writer,
    body: Result<Json<Change>, JsonRejection>,
) -> Answer<Outcome> {
    let Json(Change { command, why, dry_run }) = body?;
    let message = match &command {
        Some(Command::Suspend { message, .. }) => message.as_str(),
        _ => "",
    };
    if message.chars().count().max(why.as_deref().unwrap_or_default().chars().count())
        > MAX_TEXT_CHARS
    {
        let problem = format!("A reason or a message has at most {MAX_TEXT_CHARS} characters.");
        return Err(ControlError::new(StatusCode::BAD_REQUEST, problem));
    }
    let actor = Actor { why, ..Actor::holding(&token) };
    let mut outcome = match &command {
        Some(command) => control.ledger.apply(command, &actor, dry_run).await?,
        None => {
            let options = RefreshOptions { dry_run, ..RefreshOptions::default() };
            control.refresher().refresh(&actor, options).await?
        }
    };
    let access = token.access();
    outcome.changes.retain(|entry| entry.is_shown_to(&access));
    outcome.status.verticals.retain(|status| access.covers(&status.vertical));
    Ok(Json(outcome))
}

async fn forecast(
    State(control): State<Arc<Control>>,
    viewer: Viewer,
    Path(name): Path<String>,
    offer: Result<Json<Offer>, JsonRejection>,
) -> Answer<Forecast> {
    let vertical = control.vertical(&viewer, &name)?;
    let Json(offer) = offer?;
    Ok(Json(control.refresher().forecast(&vertical, offer).await?))
}

async fn audit(
    State(control): State<Arc<Control>>,
    viewer: Viewer,
    query: Result<Query<TrailQuery>, QueryRejection>,
) -> Answer<TrailPage> {
    let Query(mut query) = query?;
    query.vertical = query.vertical.map(|name| control.vertical(&viewer, &name)).transpose()?;
    Ok(Json(control.ledger.reader().trail(&query, &viewer.0).await?))
}

async fn release(
    State(control): State<Arc<Control>>,
    viewer: Viewer,
    query: Result<Query<ReleaseQuery>, QueryRejection>,
) -> Answer<ReleaseListing> {
    let Query(query) = query?;
    query.vertical.as_ref().map(|name| control.vertical(&viewer, name)).transpose()?;
    Ok(Json(control.ledger.reader().listing(&query, &viewer.0).await?))
}

impl Control {
    fn refresher(&self) -> Refresher {
        let refresher = Refresher::new(self.plan.clone(), self.ledger.clone());
        if self.is_function {
            refresher.until(SystemTime::now() + FUNCTION_TIME)
        } else {
            refresher
        }
    }

    /// The vertical with this key or scope alias. Another team's is refused, whether or not it exists.
    fn vertical(&self, Viewer(access): &Viewer, name: &str) -> Result<VerticalId, ControlError> {
        let vertical = self.scope_aliases.get(name).cloned().unwrap_or_else(|| name.into());
        if access.covers(&vertical) {
            return Ok(vertical);
        }
        Err(Error::from(Refusal::NotYours(name.into())).into())
    }
}
