//! The notice of a freeze, which every page carries.

use std::time::Duration;

use askama::Template;
use portico_ledger::{Freeze, Reader};
use portico_protocol::Access;

use crate::format;

const NAMED: usize = 3;
/// A page that needs no ledger, such as the sandbox, is not held up by it.
const PATIENCE: Duration = Duration::from_secs(2);

#[derive(Clone, Template)]
#[template(path = "freeze.html")]
pub(crate) struct FreezeNotice {
    freeze: Freeze,
    /// The settings that wait, and the changes in the visitor's verticals.
    waiting: Vec<String>,
}

impl FreezeNotice {
    pub(crate) async fn read(ledger: &Reader, access: &Access) -> Option<Self> {
        let status = tokio::time::timeout(PATIENCE, ledger.status_if_frozen()).await.ok()?;
        let status = status
            .inspect_err(|error| tracing::warn!(%error, "a page could not look for a freeze"));
        let status = status.ok()??;
        let freeze = status.freeze.clone()?;
        let own = status.frozen_changes().filter(|(vertical, _)| access.covers(vertical));
        let names = own.map(|(_, held)| held.change.name.clone());
        Some(Self { waiting: freeze.settings.iter().cloned().chain(names).collect(), freeze })
    }
}
