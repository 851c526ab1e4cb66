use anyhow::ensure;
use jiff::Timestamp;
use portico_access::KeyRing;
use portico_ledger::Action;
use serde_json::json;

use crate::{Exit, globals::Globals, output};

/// Replace the key that signs for `auth = signed`, ahead of its turn
///
/// The new key is published at once and signs from a day later, so no call fails. Refreshes do the
/// same by themselves every 30 days.
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The keys have leaked: withdraw them all now. Calls fail until each server has reread the keys
    #[arg(long)]
    leaked: bool,

    #[command(flatten)]
    actor: super::releases::ActorArgs,
}

pub(crate) async fn run(args: Args, globals: &Globals) -> anyhow::Result<Exit> {
    let app = globals.app().await?;
    ensure!(app.signer().is_some(), "no vertical has `auth = {{ type = \"signed\" }}`");
    let change = if args.leaked { KeyRing::replace_all } else { KeyRing::announce_successor };
    let ring = app.change_signing_keys(change).await?;
    let summary = if args.leaked { "withdrew all signing keys" } else { "announced a signing key" };
    app.ledger.remark(Action::RotateKey, summary, &args.actor.actor(globals)).await?;

    let now = Timestamp::now();
    let keys = ring.keys().iter().map(|key| {
        let state = match ring.current(now) {
            Some(current) if current == key => "signs now",
            _ if key.signs_from > now => "announced",
            _ => "still published",
        };
        (key, state)
    });
    let described = keys
        .clone()
        .map(|(key, state)| json!({"id": key.id, "signsFrom": key.signs_from, "state": state}));
    let rows = keys
        .map(|(key, state)| [key.id.clone(), state.into(), format!("from {:.0}", key.signs_from)]);
    globals.format.print(&json!({"keys": Vec::from_iter(described)}), || output::table(rows))?;
    Ok(Exit::Fine)
}
