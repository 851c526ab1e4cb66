use anyhow::bail;
use portico_access::Area;
use portico_app::Schedule;
use portico_proxy::Context;

use crate::{
    Exit,
    globals::{Globals, Target},
    output,
    server::stop_signal,
    stdio,
};

/// Serve the proxy over stdio, for a desktop host
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Only this vertical
    #[arg(long, value_name = "V")]
    vertical: Option<String>,
}

pub(crate) async fn run(args: Args, globals: &Globals) -> anyhow::Result<Exit> {
    let target = globals.named_target()?.or_else(|| globals.data_in_use().map(Target::Data));
    let store = match &target {
        Some(Target::Stack(_) | Target::Remote(_)) => {
            bail!("`serve` runs the proxy here; give the host a deployed one's URL instead")
        }
        Some(Target::Data(folder)) => Some(globals.embedded_store(folder)?),
        Some(Target::Store(_)) => Some(globals.store().await?),
        None => None,
    };
    target.iter().for_each(|target| output::note(format!("Publishing to {target}.")));
    let app = globals.app_on(store)?;
    let proxy = app.proxy().await?;
    app.refresh(false).await?;
    let context = Context { scopes: args.vertical.into_iter().collect(), ..Context::default() };
    let mut context = context.in_session(&portico_access::new_secret()?);
    context.access =
        app.access_control().admit(Area::Endpoint, &context.headers).await.unwrap_or_default();
    // A wrong scope should fail here and now, not in a host's log on every request.
    proxy.scope_summary(&context).await?;

    let (stop, mut schedule) = (stop_signal()?, Schedule::default());
    let served = tokio::select! {
        served = stdio::serve(proxy, &context) => served,
        error = schedule.keep_refreshing(&app) => Err(error.into()),
        lost = globals.store_lost() => Err(lost),
        () = stop => Ok(()),
    };
    app.flush().await;
    served.map(|()| Exit::Fine)
}
