use portico_app::{App, Place};
use portico_config::Environment;
use portico_ledger::{Actor, RefreshOptions};

use super::{existing_store, print, text};
use crate::{
    Exit,
    globals::{Globals, Target},
    stack::Stack,
};

/// Show what hosts would see change if this binary and this config were deployed
///
/// It refreshes from this machine, against the target's releases and with a stack's own secret, and
/// writes nothing. A vertical that cannot be reached from here shows as down.
#[derive(clap::Args)]
pub(crate) struct Args {}

pub(crate) async fn run(_: Args, globals: &Globals) -> anyhow::Result<Exit> {
    let (environment, store) = match globals.target()? {
        Target::Stack(name) => {
            let deployment = Stack(&name).describe().await?;
            (deployment.environment(Environment::default()).await?, deployment.store().await)
        }
        _ => (globals.environment().clone(), existing_store(globals).await?),
    };
    let config = globals.config_file()?.parse(&environment)?;
    let app = App::new(config, environment, Place::Loopback, Some(store));
    let refresher = app.with_program(&globals.portico.program).refresher().await?;
    let options = RefreshOptions { dry_run: true, ..RefreshOptions::default() };
    let outcome = refresher.refresh(&Actor::new("rehearsal"), options).await?;
    print(&outcome, &text::overview(&outcome.status), globals)
}
