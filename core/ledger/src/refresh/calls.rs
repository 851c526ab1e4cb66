//! Whether each vertical's calls work. A server can answer every probe and fail every call.

use std::time::Duration;

use portico_protocol::Access;
use portico_telemetry::{Health, Light, Reader, Window};
use tokio::time::timeout;

use crate::{Outage, model::State};

/// No refresh waits longer than this for the call records, or fails for them.
const PATIENCE: Duration = Duration::from_secs(5);

pub(super) async fn health(calls: Option<&Reader>) -> Option<Health> {
    let read = timeout(PATIENCE, calls?.health(&Access::Reviewer, Window::Hour, &[])).await;
    let read = read
        .map_err(|error| error.to_string())
        .and_then(|it| it.map_err(|error| error.to_string()));
    read.inspect_err(|error| tracing::warn!(%error, "the verticals' calls could not be read")).ok()
}

/// An outage keeps the time and reason that it began with, and only a good call ends it.
pub(super) fn note(health: &Health, state: &mut State) {
    for own in health.verticals.iter().filter(|own| own.condition.light != Light::Idle) {
        let Some(vertical) = state.verticals.get_mut(&own.vertical) else { continue };
        let failing = match (&own.condition.failing, &vertical.notes.failing) {
            (Some(failing), None) if failing.confirmed => Some(Outage::of_calls(failing)),
            (None, Some(_)) => None,
            _ => continue,
        };
        vertical.notes.edit(|notes| notes.failing = failing);
    }
}
