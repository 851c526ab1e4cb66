use std::{num::NonZeroU16, time::Duration};

use indexmap::IndexMap;
use portico_privacy::Mode;
use portico_telemetry::Thresholds;
use serde::Deserialize;

use crate::{Secret, WebUrl, values};

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TelemetryConfig {
    pub arguments: Mode,
    #[serde(deserialize_with = "values::positive_duration")]
    pub retention: Duration,
    /// Partitions for each vertical's records; one takes about 500 calls a second.
    pub shards: NonZeroU16,
    pub health: HealthConfig,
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

/// From where a vertical's health shows yellow and red.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct HealthConfig {
    pub yellow_error_rate: f64,
    pub red_error_rate: f64,
    #[serde(deserialize_with = "values::positive_duration")]
    pub yellow_p95: Duration,
    #[serde(deserialize_with = "values::positive_duration")]
    pub red_p95: Duration,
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

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct OtlpConfig {
    pub url: WebUrl,
    #[serde(default)]
    pub headers: IndexMap<String, Secret>,
}
