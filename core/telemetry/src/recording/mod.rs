//! From an answered call to its log line, its stored record and its span. A call waits for none.

mod line;
mod log;
mod otlp;
mod outbox;
mod rate_limit;
mod record;

use std::{
    collections::HashMap,
    io::Write,
    num::NonZeroU32,
    sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError},
    time::Duration,
};

use crate::table::{CallWriter, EncodedCall};
use arc_swap::ArcSwap;
use jiff::Timestamp;
use portico_privacy::{IdHasher, Masker, Mode};
use portico_protocol::VerticalId;
use portico_proxy::{AnsweredCall, RateLimiter, Recorder};
use portico_store::Store;
use tokio::time::{sleep, timeout};
use uuid::Uuid;

pub(crate) use self::record::{is_plain_request_id, reason};
use self::{
    line::Metrics,
    log::Log,
    otlp::Exporter,
    outbox::{Arrears, Outbox},
    rate_limit::RateLimit,
};
pub use self::{
    line::{LineError, escape_controls, metric_line, read_log},
    otlp::Otlp,
};

/// On Lambda the time after a reply is billed, and the next call waits for it.
const LAMBDA_DEADLINE: Duration = Duration::from_secs(1);
const SHUTDOWN_DEADLINE: Duration = Duration::from_secs(5);
/// A server pauses this long after writing calls, so that batches fill.
const CALLS_EVERY: Duration = Duration::from_millis(40);
const COUNTERS_EVERY: Duration = Duration::from_millis(500);
const SPANS_EVERY: Duration = Duration::from_millis(500);

#[derive(Clone, Debug)]
pub struct Settings {
    pub masker: Masker,
    /// For the verticals that have a mode of their own.
    pub modes: HashMap<VerticalId, Mode>,
    /// By public tool name, the arguments whose values are recorded even under `shapes`.
    pub keep_fields: HashMap<String, Vec<String>>,
    pub retention: Duration,
    pub shards: u16,
    pub calls_per_minute: Option<NonZeroU32>,
    pub otlp: Option<Otlp>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            masker: Masker { mode: Mode::Shapes, longest_text: 200 },
            modes: HashMap::new(),
            keep_fields: HashMap::new(),
            retention: Duration::from_hours(30 * 24),
            shards: 1,
            calls_per_minute: None,
            otlp: None,
        }
    }
}

impl Settings {
    fn writer(&self, store: &Store) -> CallWriter {
        CallWriter::new(store.clone(), self.shards, self.retention)
    }
}

/// The proxy's [`Recorder`] and [`RateLimiter`].
pub struct Telemetry {
    settings: ArcSwap<Settings>,
    store: Option<Store>,
    stored_hasher: OnceLock<IdHasher>,
    /// Stands in while there is no stored key. Its hashes cannot be looked up by the raw id.
    own_hasher: IdHasher,
    log: Option<Log>,
    /// Only on Lambda.
    metrics: Option<Metrics>,
    outbox: Option<Outbox>,
    rate_limit: RateLimit,
    exporter: Arc<Exporter>,
}

impl Telemetry {
    /// Writes in the background for as long as it is in use. Call [`Self::prepare`] before serving
    /// and [`Self::flush`] before exiting.
    pub fn for_server(
        settings: Settings,
        store: Option<Store>,
        log: Option<Box<dyn Write + Send>>,
    ) -> Arc<Self> {
        let telemetry = Arc::new(Self::new(settings, store, log.map(Log::buffered), None));
        tokio::spawn(telemetry.clone().keep_writing());
        telemetry
    }

    /// Logs each call at once, with CloudWatch metrics in `namespace`, and does nothing in the
    /// background. Call [`Self::prepare`] before each invocation and [`Self::flush`] after it.
    pub fn for_lambda(
        settings: Settings,
        store: Option<Store>,
        log: Box<dyn Write + Send>,
        namespace: &str,
    ) -> Arc<Self> {
        Arc::new(Self::new(settings, store, Some(Log::direct(log)), Some(Metrics::new(namespace))))
    }

    fn new(
        settings: Settings,
        store: Option<Store>,
        log: Option<Log>,
        metrics: Option<Metrics>,
    ) -> Self {
        Self {
            stored_hasher: OnceLock::new(),
            own_hasher: IdHasher::new(&format!("{}{}", Uuid::now_v7(), Uuid::now_v7())),
            log,
            metrics,
            outbox: store.as_ref().map(|store| Outbox::new(settings.writer(store))),
            rate_limit: RateLimit::default(),
            exporter: Arc::default(),
            settings: ArcSwap::from_pointee(settings),
            store,
        }
    }

    /// Applies to the calls from now on. What waits to be written or exported stays.
    pub fn configure(&self, settings: Settings) {
        if let (Some(outbox), Some(store)) = (&self.outbox, &self.store) {
            outbox.set_writer(settings.writer(store));
        }
        self.settings.store(Arc::new(settings));
    }

    /// Reads the key of the id hashes. Once that has worked, it costs nothing.
    pub async fn prepare(&self) {
        if let Some(store) = self.store.as_ref().filter(|_| self.stored_hasher.get().is_none()) {
            match timeout(LAMBDA_DEADLINE, store.id_key()).await {
                Ok(Ok(key)) => drop(self.stored_hasher.set(IdHasher::new(&key))),
                Ok(Err(error)) => tracing::debug!(%error, "the key of the id hashes was not read"),
                Err(_) => tracing::debug!("the key of the id hashes was not read in time"),
            }
        }
    }

    fn hasher(&self) -> &IdHasher {
        self.stored_hasher.get().unwrap_or(&self.own_hasher)
    }

    /// Writes all that is waiting, within a deadline. What misses it waits for the next flush.
    pub async fn flush(&self) {
        let deadline = if self.metrics.is_some() { LAMBDA_DEADLINE } else { SHUTDOWN_DEADLINE };
        let due = self.outbox.as_ref().map_or(0, Outbox::queued);
        let store = async {
            let Some(outbox) = &self.outbox else { return };
            outbox.write_all(due).await;
        };
        let log = async {
            let Some(log) = &self.log else { return };
            log.written().await;
        };
        let written = timeout(deadline, async { tokio::join!(store, log, self.share_rates()) });
        if let (_, Err(_)) = tokio::join!(written, timeout(deadline, self.export_spans())) {
            self.exporter.warn(&format!("it takes over {deadline:?}; the spans wait for it"));
        }
        if let Some(outbox) = &self.outbox {
            self.report(&outbox.arrears(due));
        }
    }

    fn report(&self, &Arrears { late, lost }: &Arrears) {
        if late + lost > 0 {
            tracing::warn!(
                late,
                lost,
                "calls were logged but are not stored; `portico logs import` puts their lines back"
            );
        }
        let (Some(metrics), Some(log)) = (&self.metrics, &self.log) else { return };
        for (name, count) in [("LateRecords", late), ("LostRecords", lost)] {
            if count > 0 {
                log.write(&[&metrics.count(name, count)]);
            }
        }
    }

    async fn share_rates(&self) {
        if let Some(outbox) = &self.outbox {
            self.rate_limit.share(&outbox.writer()).await;
        }
    }

    async fn export_spans(&self) {
        if let Some(otlp) = &self.settings.load_full().otlp {
            self.exporter.export(otlp).await;
        }
    }

    async fn keep_writing(self: Arc<Self>) {
        let calls = async {
            while let Some(outbox) = &self.outbox {
                outbox.filled().await;
                outbox.write_calls(outbox.queued()).await;
                sleep(CALLS_EVERY).await;
            }
        };
        let counters = async {
            while let Some(outbox) = &self.outbox {
                sleep(COUNTERS_EVERY).await;
                self.prepare().await;
                self.share_rates().await;
                let _ = timeout(SHUTDOWN_DEADLINE, outbox.write_rollups()).await;
            }
        };
        let spans = async {
            loop {
                sleep(SPANS_EVERY).await;
                self.export_spans().await;
            }
        };
        let unused = async {
            while Arc::strong_count(&self) > 1 {
                sleep(Duration::from_secs(1)).await;
            }
        };
        tokio::select! {
            _ = async { tokio::join!(calls, counters, spans) } => {}
            () = unused => self.flush().await,
        }
    }
}

impl Recorder for Telemetry {
    fn exports_spans(&self) -> bool {
        self.settings.load().otlp.is_some()
    }

    fn record(&self, call: &AnsweredCall<'_>) {
        let settings = self.settings.load();
        if self.log.is_none() && self.outbox.is_none() && settings.otlp.is_none() {
            return;
        }
        let record = record::mask(call, &settings, self.hasher());
        if settings.otlp.is_some() {
            self.exporter.add(&record, call);
        }
        let metrics = self.metrics.as_ref().filter(|_| !record.bypass).map(|it| it.of(&record));
        let encoded = EncodedCall::from(record);
        if let Some(log) = &self.log {
            line::write(log, metrics.as_deref().unwrap_or_default(), &encoded);
        }
        if let Some(outbox) = &self.outbox {
            outbox.push(encoded);
        }
    }
}

impl RateLimiter for Telemetry {
    fn admit(&self, caller: &str) -> Result<(), Duration> {
        match self.settings.load().calls_per_minute {
            Some(limit) => {
                self.rate_limit.admit(self.hasher().hash(caller), limit, Timestamp::now())
            }
            None => Ok(()),
        }
    }
}

/// A panic elsewhere leaves these plain queues usable, and recording must go on.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
