mod demo_traffic;
mod reload;
mod routes;

use std::{
    net::{Ipv4Addr, SocketAddr},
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
use tokio::{sync::watch, time::sleep};

use self::reload::{Files, Watcher};
use crate::{
    Exit,
    globals::{Globals, Target},
    output::{self, Format},
    server,
};

const DEFAULT_HOST: &str = "127.0.0.1";
const DEFAULT_PORT: u16 = 3000;
/// How long requests wait for the first refresh when the store has a catalog to serve meanwhile.
const FIRST_REFRESH_WAIT: Duration = Duration::from_secs(2);

/// Serve the endpoint, the dashboards and the sandbox on one port, following the config
///
/// Requests wait for the first refresh, but only for 2 s if the store has a catalog to serve
/// meanwhile. The first config after the demo starts from an empty catalog.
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
    let files = Files::read(globals)?;
    let host = args.host.as_deref().or(files.environment.get("HOST")).unwrap_or(DEFAULT_HOST);
    let port = args.port.map_or_else(|| default_port(&files.environment), Ok)?;
    let stop = server::stop_signal()?;
    let listener = server::listen(host, port).await?;
    let address = listener.local_addr()?;
    let dev = Dev { args: &args, globals, address, is_ready: watch::Sender::new(false) };

    let first = dev.build(&files, None).await?;
    if args.demo_traffic {
        demo_traffic::check(&first.app, globals)?;
    }
    let current = Arc::new(ArcSwap::from_pointee(first));
    let router = {
        let current = current.clone();
        move || current.load().router.clone()
    };
    let announce = async {
        dev.until_ready(&current.load_full().app).await;
        dev.announce(&current.load().app, &files.source)?;
        for number in (0..).take_while(|_| args.demo_traffic) {
            demo_traffic::converse(&current.load_full().app, globals, number).await;
        }
        std::future::pending().await
    };
    let ended = tokio::select! {
        () = server::serve(listener, router, stop) => Ok(Exit::Fine),
        failed = announce => failed,
        error = dev.keep_current(&current, Watcher::new(globals, files.clone())) => Err(error),
    };
    current.load_full().app.flush().await;
    ended
}

/// Where `portico dev` is reached when it is given no flags.
pub(super) fn default_url(globals: &Globals) -> anyhow::Result<WebUrl> {
    let port = default_port(globals.environment())?;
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
    /// Until it is, requests wait.
    is_ready: watch::Sender<bool>,
}

/// One state of the config, wired up.
struct Serving {
    files: Files,
    app: App,
    router: Router,
}

impl Dev<'_> {
    async fn build(&self, files: &Files, earlier: Option<&App>) -> anyhow::Result<Serving> {
        let mut config = files.source.parse(&files.environment)?;
        config.public_url = self.args.public_url.clone().or(config.public_url);
        let place = if self.address.ip().is_loopback() { Place::Loopback } else { Place::Network };
        let store = Some(self.globals.store().await?);
        let mut app = App::new(config, files.environment.clone(), place, store)
            .with_program(&self.globals.portico.program);
        app.origin = self.origin().parse().ok();
        if let Some(earlier) = earlier {
            app = app.succeeding(earlier);
        }
        app.flags = self.globals.as_flags(files.source.path.clone())?;
        self.globals.ensure_secret(&mut app)?;
        let router = routes::all(&app, &self.origin()).await?;
        let router = routes::once_ready(router, self.is_ready.subscribe());
        Ok(Serving { files: files.clone(), app, router })
    }

    /// Ends with the first refresh, or sooner if that is slow and the store has a catalog.
    async fn until_ready(&self, app: &App) {
        let can_serve_meanwhile = async {
            sleep(FIRST_REFRESH_WAIT).await;
            let is_kept = !self.args.fresh && app.replaces_demo().await.is_ok_and(|it| !it);
            app.prepare_recording().await;
            is_kept && app.has_catalog().await
        };
        let mut is_ready = self.is_ready.subscribe();
        tokio::select! {
            _ = is_ready.wait_for(|is_ready| *is_ready) => {}
            true = can_serve_meanwhile => {}
        }
        self.is_ready.send_replace(true);
    }

    /// Refreshes on schedule, and follows edits. It ends only if nothing more can be served.
    async fn keep_current(
        &self,
        current: &ArcSwap<Serving>,
        mut watcher: Watcher<'_>,
    ) -> anyhow::Error {
        let (mut schedule, mut is_edited) = (Schedule::new(self.args.fresh), false);
        loop {
            let serving = current.load_full();
            let refreshes = async {
                if let Err(error) = schedule.refresh(&serving.app).await {
                    return error;
                }
                self.is_ready.send_replace(true);
                if is_edited {
                    tracing::info!("the edited config is in use");
                }
                schedule.keep_refreshing(&serving.app).await
            };
            let edit = async {
                loop {
                    match self.build(&watcher.next_edit().await, Some(&serving.app)).await {
                        Ok(next) => return next,
                        Err(error) => reload::reject(error),
                    }
                }
            };
            is_edited = tokio::select! {
                error = refreshes => return error.into(),
                lost = self.globals.store_lost() => {
                    tracing::warn!("{lost}; starting again from nothing");
                    match self.build(&serving.files, None).await {
                        Ok(next) => current.store(Arc::new(next)),
                        Err(error) => return error,
                    }
                    false
                }
                // Addresses before the refresh, so that no tool is listed before it can be called.
                next = edit => {
                    current.store(Arc::new(next));
                    true
                }
            };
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
