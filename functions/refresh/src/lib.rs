//! Refreshes the catalog: on a schedule, during a deploy, and for `portico --stack`.

pub mod control;
mod deploy;
mod function;

use std::time::SystemTime;

pub use function::run;
use portico_app::{SetupError, lambda};
use portico_ledger::{Actor, Outcome, RefreshOptions};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::timeout;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the event is not one that this function knows: {0}")]
    UnknownEvent(#[from] serde_json::Error),
    #[error(transparent)]
    Setup(#[from] SetupError),
    #[error(transparent)]
    Refresh(#[from] portico_ledger::Error),
    #[error("the refresh ran, but the pages' secret was not updated: {0}")]
    PagesSecret(SetupError),
    #[error("it did not end within the function's timeout")]
    OutOfTime,
    #[error("CloudFormation could not be answered: {0}")]
    Unanswered(reqwest::Error),
}

/// What the CLI asks for.
#[derive(Deserialize)]
#[serde(tag = "action", rename_all = "camelCase", rename_all_fields = "camelCase")]
enum Request {
    Describe,
    Refresh {
        who: Option<String>,
        why: Option<String>,
        #[serde(default)]
        dry_run: bool,
    },
}

/// Answers one invocation. A vertical that is down is no error.
pub async fn handle(event: Value, deadline: SystemTime) -> Result<Value, Error> {
    if event.get("ResponseURL").is_some() {
        return deploy::handle(&serde_json::from_value(event)?, deadline).await;
    }
    if event.get("action").is_none() {
        let outcome = refresh(&Actor::schedule(), false, deadline).await?;
        return Ok(brief(&outcome));
    }
    match serde_json::from_value(event)? {
        Request::Describe => Ok(json!(lambda::describe()?)),
        Request::Refresh { who, why, dry_run } => {
            let actor = Actor { why, ..Actor::new(who.unwrap_or_else(|| "unknown".into())) };
            Ok(json!(refresh(&actor, dry_run, deadline).await?))
        }
    }
}

/// The config and secret are read each time, so that a rotated credential is used within a minute
/// and a bad config is an answer rather than a crash at start.
async fn refresh(actor: &Actor, dry_run: bool, deadline: SystemTime) -> Result<Outcome, Error> {
    // First, so that a rotated secret reaches the pages whatever else is wrong.
    let pages_secret = if dry_run { Ok(()) } else { lambda::update_pages_secret().await };
    let app = lambda::load().await?;
    if let Some(store) = app.store.as_ref().filter(|_| !dry_run) {
        // The other functions may only read this key.
        store.id_key().await.map_err(portico_ledger::Error::from)?;
    }
    let options = RefreshOptions { dry_run, ..RefreshOptions::default() };
    let outcome = app.refresher().await?.until(deadline).refresh(actor, options).await?;
    if !dry_run {
        for change in &outcome.changes {
            tracing::info!(
                vertical = change.vertical.as_deref(),
                version = change.catalog_version.0,
                "{}",
                change.summary
            );
        }
        pages_secret.map_err(Error::PagesSecret)?;
        // The stale-refresh alarm goes off when these stop.
        app.count_metric("Refreshes");
        // It gets half of the time that is left, and the next refresh goes on from there.
        let left = deadline.duration_since(SystemTime::now()).unwrap_or_default();
        let _unfinished = timeout(left / 2, app.close_hours()).await;
    }
    Ok(outcome)
}

fn brief(outcome: &Outcome) -> Value {
    json!({"catalogVersion": outcome.status.catalog_version, "changes": outcome.changes})
}
