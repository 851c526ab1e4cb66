//! What `logs --user` and `forget` share.

use std::{
    cell::Cell,
    time::{Duration, Instant},
};

use anyhow::{bail, ensure};
use portico_telemetry::{Progress, UserRecords};

use crate::{
    commands::releases::existing_store,
    globals::{Globals, Target},
    output,
};

const REPORT_EVERY: Duration = Duration::from_secs(2);
/// A search shows its first progress after this many calls, however fast it is.
const FIRST_REPORT_AT: u64 = 2000;

pub(crate) async fn records_of(id: &str, globals: &Globals) -> anyhow::Result<UserRecords> {
    if let Target::Remote(_) = globals.target()? {
        bail!("a user's records are for the operator, and no token opens them; use --stack");
    }
    ensure!(!id.trim().is_empty(), "--user is empty; give the host's id of the user, or its hash");
    Ok(UserRecords::of(&existing_store(globals).await?, id.trim()).await?)
}

/// Says now and then how far a long search has come.
pub(crate) fn show_progress() -> impl Fn(Progress) {
    let shown_at = Cell::new(None::<Instant>);
    move |Progress { examined, found, shards, shards_done }| {
        let is_due = shown_at.get().is_none_or(|then| then.elapsed() >= REPORT_EVERY);
        if is_due && examined >= FIRST_REPORT_AT {
            shown_at.set(Some(Instant::now()));
            output::note(format!(
                "Looked at {examined} calls and found {found}; {shards_done} of {shards} partitions are done."
            ));
        }
    }
}
