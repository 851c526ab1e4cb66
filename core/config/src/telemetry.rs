use std::{num::NonZeroU16, time::Duration};

use indexmap::IndexMap;
use portico_privacy::Mode;
use portico_telemetry::Thresholds;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{Secret, WebUrl, values};

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct TelemetryConfig {
    /// What a record keeps of a call's arguments. Fields named like a secret (`password`, `apiKey`,
    /// `token`, `cvv`) or a position (`latitude`, `coordinates`) are never kept. A list or object
    /// past 50 entries, eight levels or about 4 KB becomes `<array>` or `<object>`.
    pub arguments: Mode,
    /// How long records are kept.
    #[serde(deserialize_with = "values::positive_duration")]
    pub retention: Duration,
    /// Partitions for each vertical's records. Allow one for each 500 calls a second of the
    /// busiest, since a partition takes 1,000 writes. It can be changed at any time; each adds a
    /// query to a page. The indexes by conversation and by request are not sharded.
    pub shards: NonZeroU16,
    /// Where a vertical turns yellow and red on `/logs/health`.
    pub health: HealthConfig,
    /// Sends a span for each call to an OpenTelemetry collector.
    pub otlp: Option<OtlpConfig>,
}

impl Default for TelemetryConfig {
    fn default() -> Self {
        Self {
            arguments: Mode::Shapes,
            retention: Duration::from_hours(30 * 24),
            shards: NonZeroU16::MIN,
            health: HealthConfig::default(),
            otlp: None,
        }
    }
}

/// The worse of the two figures, over the newest calls, decides the colour. A tool's own `isError`
/// counts as an error; a blocked call counts toward neither figure. Percentiles come from
/// histograms, and are within 12% of the exact value.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct HealthConfig {
    /// The share of failed calls from which it shows as degraded.
    pub yellow_error_rate: f64,
    /// The share from which it shows as failing.
    pub red_error_rate: f64,
    /// The 95th percentile of latency from which it shows as degraded.
    #[serde(deserialize_with = "values::positive_duration")]
    pub yellow_p95: Duration,
    /// The one from which it shows as slow.
    #[serde(deserialize_with = "values::positive_duration")]
    pub red_p95: Duration,
}

impl HealthConfig {
    pub fn thresholds(&self) -> Thresholds {
        Thresholds {
            yellow_error_rate: self.yellow_error_rate,
            red_error_rate: self.red_error_rate,
            yellow_p95_ms: self.yellow_p95.as_secs_f64() * 1000.0,
            red_p95_ms: self.red_p95.as_secs_f64() * 1000.0,
        }
    }
}

impl Default for HealthConfig {
    fn default() -> Self {
        let defaults = Thresholds::default();
        Self {
            yellow_error_rate: defaults.yellow_error_rate,
            red_error_rate: defaults.red_error_rate,
            yellow_p95: Duration::from_secs_f64(defaults.yellow_p95_ms / 1000.0),
            red_p95: Duration::from_secs_f64(defaults.red_p95_ms / 1000.0),
        }
    }
}

/// Each call is one server span with no arguments in it. It continues the caller's `traceparent`,
/// follows its sampling flag, and is the parent that the vertical sees. At most 10,000 wait to be
/// sent, and those that the collector does not take are dropped.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct OtlpConfig {
    /// The collector. Spans go to its `/v1/traces`, as OTLP/HTTP with JSON encoding.
    pub url: WebUrl,
    /// Sent with every export.
    #[serde(default)]
    pub headers: IndexMap<String, Secret>,
}
