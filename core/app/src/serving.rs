//! The call flow, wired: catalog, proxy and telemetry.

use std::{
    io::{self, Write},
    sync::Arc,
    time::Duration,
};

use portico_chatgpt::ChatGpt;
use portico_ledger::Catalogs;
use portico_privacy::Masker;
use portico_proxy::{CatalogSource, Host, Proxy, ProxyParts, RateLimiter, View};
use portico_telemetry::{Otlp, Reader, Settings, Telemetry, metric_line};
use tracing::Level;

use crate::{App, SetupError, clients::header_map, lambda::STACK};
use portico_config::ConfigError;

impl App {
    pub async fn proxy(&self) -> Result<&Arc<Proxy>, SetupError> {
        let build = async || {
            let clients = self.clients_to_serve().await?;
            // Last, since it changes the recorder that an earlier app may still have to go on with.
            let telemetry = self.telemetry()?;
            let limiter = || telemetry.clone() as Arc<dyn RateLimiter>;
            let proxy = Proxy::new(ProxyParts {
                catalogs: self.catalogs(),
                clients,
                host: self.host(),
                recorder: telemetry.clone(),
                rate_limiter: self.config.limits.calls_per_minute.map(|_| limiter()),
                limits: self.limits(),
            });
            Ok::<_, SetupError>(Arc::new(proxy))
        };
        self.proxy.get_or_try_init(build).await
    }

    pub fn catalogs(&self) -> Arc<dyn CatalogSource> {
        // No other process can change a catalog in memory.
        let ttl = if self.store.is_some() { self.config.catalog_ttl } else { Duration::MAX };
        let new = || Arc::new(Catalogs::new(self.ledger.reader(), ttl));
        self.runtime.catalogs.get_or_init(new).clone()
    }

    /// Whether a catalog can be read now. It then stays in memory for the first request.
    pub async fn has_catalog(&self) -> bool {
        self.catalogs().catalog(&View::Published).await.is_ok()
    }

    pub fn host(&self) -> Arc<dyn Host> {
        Arc::new(ChatGpt { widget_domain: self.config.app_settings().widget_domain })
    }

    /// Reads the recorded calls, and can do nothing else.
    pub fn calls(&self) -> Reader {
        Reader::new(self.store.as_ref(), self.config.telemetry.health.thresholds())
    }

    /// Reads what the proxy's recorder needs from the store. Once that has worked, it is free.
    pub async fn prepare_recording(&self) {
        if let Some(telemetry) = self.runtime.telemetry.get() {
            telemetry.prepare().await;
        }
    }

    /// Writes the records of the calls so far, and ends a read of the catalog that is under way.
    pub async fn flush(&self) {
        if let Some(catalogs) = self.runtime.catalogs.get() {
            catalogs.finish_reading().await;
        }
        if let Some(telemetry) = self.runtime.telemetry.get() {
            telemetry.flush().await;
        }
    }

    /// Counts one event for a function's CloudWatch metrics, through its log.
    pub fn count_metric(&self, name: &str) {
        let _unlogged =
            writeln!(io::stdout(), "{}", metric_line(&self.metrics_namespace(), name, 1));
    }

    fn metrics_namespace(&self) -> String {
        format!("Portico/{}", self.environment.get(STACK).unwrap_or("local"))
    }

    fn telemetry(&self) -> Result<Arc<Telemetry>, SetupError> {
        let settings = self.telemetry_settings()?;
        let telemetry = self.runtime.telemetry.get_or_init(|| self.new_telemetry(settings.clone()));
        telemetry.configure(settings);
        Ok(telemetry.clone())
    }

    fn new_telemetry(&self, settings: Settings) -> Arc<Telemetry> {
        let store = self.store.clone();
        if self.place.is_function() {
            let namespace = self.metrics_namespace();
            return Telemetry::for_lambda(settings, store, Box::new(io::stdout()), &namespace);
        }
        let log =
            tracing::enabled!(Level::INFO).then(|| Box::new(io::stderr()) as Box<dyn Write + Send>);
        Telemetry::for_server(settings, store, log)
    }

    fn telemetry_settings(&self) -> Result<Settings, ConfigError> {
        const LONGEST_TEXT: &str = "MAX_QUERY_LOG_LENGTH";
        let longest_text = match self.environment.get(LONGEST_TEXT).map(str::parse) {
            None => Settings::default().masker.longest_text,
            Some(length) => length.map_err(|_| ConfigError::Variable {
                name: LONGEST_TEXT,
                problem: "must be a whole number, such as 200",
            })?,
        };
        let keep_fields = self.config.verticals.iter().flat_map(|(id, vertical)| {
            let namespace = vertical.namespace(id);
            let tools = vertical.tools.iter().filter(|(_, tool)| !tool.keep_fields.is_empty());
            tools.map(move |(name, tool)| {
                (namespace.public_name(name).to_string(), tool.keep_fields.clone())
            })
        });
        let verticals = self.config.verticals.iter();
        let modes = verticals.filter_map(|(id, it)| Some((id.clone(), it.telemetry.arguments?)));
        let telemetry = &self.config.telemetry;
        Ok(Settings {
            masker: Masker { mode: telemetry.arguments, longest_text },
            modes: modes.collect(),
            keep_fields: keep_fields.collect(),
            retention: telemetry.retention,
            shards: telemetry.shards.get(),
            calls_per_minute: self.config.limits.calls_per_minute,
            otlp: telemetry.otlp.as_ref().map(|otlp| Otlp {
                url: otlp.url.to_url(),
                headers: header_map(&otlp.headers),
                client: portico_verticals::http_client(),
            }),
        })
    }
}
