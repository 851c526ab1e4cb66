mod demo_traffic;
mod routes;

use std::{
    convert::Infallible,
    net::{Ipv4Addr, SocketAddr},
    pin::pin,
    sync::Arc,
    time::Duration,
};

use anyhow::{Context, bail};
use arc_swap::ArcSwap;
use axum::Router;
use portico_access::Area;
use portico_app::{App, Place, Schedule};
use portico_config::{ConfigSource, Environment, WebUrl};
use serde_json::json;

use crate::{
    Exit,
    globals::{Globals, Target},
    output::{self, Format},
    server,
};

const DEFAULT_HOST: &str = "127.0.0.1";
const DEFAULT_PORT: u16 = 3000;
const LOOK_AT_CONFIG_EVERY: Duration = Duration::from_secs(1);

/// Serve the endpoint, the dashboards and the sandbox on one port, following the config
#[derive(clap::Args)]
pub(crate) struct Args {
    /// 0 takes a free one [env: PORT] [default: 3000]
    #[arg(long)]
    port: Option<u16>,

    /// The address to listen on; any but loopback closes the dashboards [env: HOST] [default: 127.0.0.1]
    #[arg(long)]
    host: Option<String>,

    /// The URL of a tunnel to this server; it closes the dashboards
    #[arg(long, value_name = "URL")]
    public_url: Option<WebUrl>,

    /// Start from an empty catalog, forgetting what was published
    #[arg(long)]
    fresh: bool,

    /// Keep calling the demo verticals, so that the dashboards have something to show
    #[arg(long)]
    pub(super) demo_traffic: bool,
}

pub(crate) async fn run(args: Args, globals: &Globals) -> anyhow::Result<Exit> {
    if let Target::Stack(_) | Target::Remote(_) = globals.target()? {
        bail!("`dev` publishes what it finds, so it runs only on --data or --store");
    }
    let environment = Environment::of_process();
    let host = args.host.as_deref().or(environment.get("HOST")).unwrap_or(DEFAULT_HOST);
    let port = args.port.map_or_else(|| default_port(&environment), Ok)?;
    let mut stop = pin!(server::stop_signal()?);
    let listener = server::listen(host, port).await?;
    let dev = Dev { args: &args, globals, address: listener.local_addr()? };

    let source = globals.config_source()?;
    let first = dev.build(&source).await?;
    if args.demo_traffic {
        demo_traffic::check(&first.app, globals)?;
    }
    let mut schedule = Schedule::new(args.fresh);
    // Clients that connect meanwhile wait in the listener's queue.
    tokio::select! {
        () = schedule.refresh(&first.app) => dev.announce(&first.app, &source)?,
        () = &mut stop => return Ok(Exit::Fine),
    }

    let current = Arc::new(ArcSwap::from_pointee(first));
    let router = {
        let current = current.clone();
        move || current.load().router.clone()
    };
    let traffic = async {
        for number in 0.. {
            demo_traffic::converse(&current.load_full().app, globals, number).await;
        }
    };
    tokio::select! {
        () = server::serve(listener, router, stop) => {}
        () = traffic, if args.demo_traffic => {}
        never = dev.keep_current(&current, source, schedule) => match never {},
    }
    current.load_full().app.flush().await;
    Ok(Exit::Fine)
}

/// Where `portico dev` is reached when it is given no flags.
pub(super) fn default_url() -> anyhow::Result<WebUrl> {
    let port = default_port(&Environment::of_process())?;
    format!("http://{DEFAULT_HOST}:{port}").parse().map_err(anyhow::Error::msg)
}

fn default_port(environment: &Environment) -> anyhow::Result<u16> {
    let port = environment.get("PORT").map_or(Ok(DEFAULT_PORT), str::parse);
    port.ok().context("the environment variable PORT must be a number from 0 to 65535")
}

struct Dev<'a> {
    args: &'a Args,
    globals: &'a Globals,
    address: SocketAddr,
}

/// One state of the config, wired up.
struct Serving {
    app: App,
    router: Router,
}

impl Dev<'_> {
    async fn build(&self, source: &ConfigSource) -> anyhow::Result<Serving> {
        let environment = Environment::of_process();
        let mut config = source.parse(&environment)?;
        config.public_url = self.args.public_url.clone().or(config.public_url);
        let place = if self.address.ip().is_loopback() { Place::Loopback } else { Place::Network };
        let mut app = App::new(config, environment, place, Some(self.globals.store().await?))
            .with_program(&self.globals.portico.program);
        app.origin = self.origin().parse().ok();
        self.globals.ensure_secret(&mut app)?;
        let router = routes::all(&app, &self.origin()).await?;
        Ok(Serving { app, router })
    }

    /// Refreshes on schedule, and follows edits of the config.
    async fn keep_current(
        &self,
        current: &ArcSwap<Serving>,
        mut source: ConfigSource,
        mut schedule: Schedule,
    ) -> Infallible {
        loop {
            let serving = current.load_full();
            let next = tokio::select! {
                never = schedule.keep_refreshing(&serving.app) => match never {},
                next = self.next_good_config(&mut source) => Arc::new(next),
            };
            // Addresses first, so that no tool is listed before it can be called.
            current.store(next.clone());
            schedule.refresh(&next.app).await;
            serving.app.flush().await;
            tracing::info!("the edited config is in use");
        }
    }

    async fn next_good_config(&self, source: &mut ConfigSource) -> Serving {
        loop {
            tokio::time::sleep(LOOK_AT_CONFIG_EVERY).await;
            let Ok(edited) = self.globals.config_source() else { continue };
            // An editor that is saving may leave the file empty or absent for a moment.
            if edited.text == source.text || edited.text.is_empty() || edited.path.is_none() {
                continue;
            }
            *source = edited;
            match self.build(source).await {
                Ok(next) => return next,
                Err(error) => output::error(&error.context("the earlier config stays in use")),
            }
        }
    }

    /// Where this machine reaches the server.
    fn origin(&self) -> String {
        let mut address = self.address;
        if address.ip().is_unspecified() {
            address.set_ip(Ipv4Addr::LOCALHOST.into());
        }
        format!("http://{address}")
    }

    fn announce(&self, app: &App, source: &ConfigSource) -> anyhow::Result<()> {
        let origin = self.origin();
        let [mcp, dashboard, logs, sandbox] =
            ["mcp", "dashboard", "logs", "sandbox"].map(|path| format!("{origin}/{path}"));
        let connector = app.config.public_url.as_ref().map(|url| url.route("/mcp").to_string());
        if self.globals.format == Format::Json {
            return output::json_line(&json!({
                "mcp": mcp, "connector": connector,
                "dashboard": dashboard, "logs": logs, "sandbox": sandbox,
            }));
        }

        let config = source.path.as_ref().map(|path| path.display().to_string());
        let is_closed = !app.access_control().is_open(Area::Sandbox);
        let rows = [
            ("MCP endpoint", Some(mcp)),
            ("Connector URL", connector),
            ("Dashboard", Some(dashboard)),
            ("Logs", Some(logs)),
            ("Sandbox", Some(sandbox)),
            ("Sign-in", is_closed.then(|| "with a token from `portico token`".into())),
            ("Config", config.or(Some("the demo; `portico init` writes your own".into()))),
            ("Store", Some(self.globals.target()?.to_string())),
        ];
        let rows = rows.into_iter().filter_map(|(label, value)| Some([label.into(), value?]));
        output::line(output::table(rows))
    }
}
