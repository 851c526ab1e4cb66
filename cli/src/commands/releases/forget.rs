use anyhow::Context;
use portico_ledger::{Action, Ledger};
use serde_json::json;

use super::WriteArgs;
use crate::{
    Exit,
    commands::logs::user::{records_of, show_progress},
    globals::Globals,
};

/// Erase one person's recorded calls
///
/// It looks at every stored call, and deletes as it goes: after a break, run it again. The audit
/// trail notes the erasure, without the id. Health figures keep their counts, and log lines stay
/// until their own retention ends.
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The host's id of the user, or the hash that a record shows
    #[arg(long, value_name = "ID")]
    user: String,

    #[command(flatten)]
    write: WriteArgs,
}

pub(crate) async fn run(Args { user, write }: Args, globals: &Globals) -> anyhow::Result<Exit> {
    let (records, target) = (records_of(&user, globals).await?, globals.target()?);
    let unfinished = || format!("the erasure in {target} is not complete; run it again");
    let count = if write.dry_run {
        records.read(show_progress()).await?.len() as u64
    } else {
        let erased = records.erase(show_progress()).await.with_context(unfinished)?.found;
        let mut actor = write.actor.actor(globals);
        for id in [user.trim()].into_iter().chain(records.hash()) {
            actor.why = actor.why.map(|why| without(&why, id));
        }
        let ledger = Ledger::stored(&globals.store().await?);
        let summary = format!("erased {erased} recorded call(s) of one user");
        ledger.remark(Action::Forget, &summary, &actor).await.with_context(unfinished)?;
        globals.embedded().map_or(Ok(()), |store| store.scrub()).with_context(unfinished)?;
        erased
    };

    let result = json!({"target": target.to_string(), "dryRun": write.dry_run, "erased": count});
    globals.format.print(&result, || match count {
        0 => format!("No call of this user is recorded in {target}."),
        _ if write.dry_run => format!("Would erase {count} of the calls in {target}."),
        _ => format!(
            "Erased {count} of the calls in {target}. Counts remain, and log lines until their \
             retention ends."
        ),
    })?;
    Ok(Exit::Fine)
}

/// The reason with the id taken out, wherever that is not part of a longer word.
fn without(reason: &str, id: &str) -> String {
    let (mut kept, mut from) = (String::new(), 0);
    for (at, _) in reason.match_indices(id) {
        let (before, after) = (&reason[..at], &reason[at + id.len()..]);
        if !before.ends_with(char::is_alphanumeric) && !after.starts_with(char::is_alphanumeric) {
            kept.extend([&reason[from..at], "<user>"]);
            from = at + id.len();
        }
    }
    kept + &reason[from..]
}
