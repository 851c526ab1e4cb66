use portico_ledger::Ledger;
use serde_json::json;

use super::releases::{ActorArgs, existing_store};
use crate::{Exit, globals::Globals};

/// End a named token, and the preview URLs that were made with it
///
/// It can write no more at once, and opens nothing after `catalog_ttl`.
#[derive(clap::Args)]
pub(crate) struct Args {
    name: String,

    #[command(flatten)]
    actor: ActorArgs,
}

pub(crate) async fn run(Args { name, actor }: Args, globals: &Globals) -> anyhow::Result<Exit> {
    Ledger::stored(&existing_store(globals).await?)
        .revoke_token(&name, &actor.actor(globals))
        .await?;
    let target = globals.target()?;
    globals.format.print(&json!({"revoked": name}), || format!("Revoked {name} in {target}."))?;
    Ok(Exit::Fine)
}
