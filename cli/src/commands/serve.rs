use portico_access::Door;
use portico_proxy::Context;
use portico_setup::Schedule;

use crate::{Exit, globals::Globals, server::stop_signal, stdio};

/// Serve the proxy over stdio, for a desktop host
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Only this vertical
    #[arg(long, value_name = "V")]
    vertical: Option<String>,
}

pub(crate) async fn run(args: Args, globals: &Globals) -> anyhow::Result<Exit> {
    let app = globals.app_with_catalog().await?;
    let proxy = app.proxy().await?;
    let mut context = Context { scopes: args.vertical.into_iter().collect(), ..Context::default() };
    context.access = app.doorman().admit(Door::Endpoint, &context.headers).unwrap_or_default();
    // A wrong scope should fail here and now, not in a host's log on every request.
    proxy.scope_summary(&context).await?;

    let (stop, mut schedule) = (stop_signal()?, Schedule::default());
    let served = tokio::select! {
        served = stdio::serve(proxy, &context) => served,
        // A store's catalog is kept fresh by whoever owns that store.
        never = schedule.keep_refreshing(&app), if app.store.is_none() => match never {},
        () = stop => Ok(()),
    };
    app.flush().await;
    served.map(|()| Exit::Fine)
}
