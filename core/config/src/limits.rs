use std::{num::NonZeroU32, time::Duration};

use portico_privacy::Sensitive;
use portico_proxy::{GuardAction, Limits};
use serde::Deserialize;

use crate::values;

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LimitsConfig {
    #[serde(deserialize_with = "values::size")]
    pub request_size: usize,
    #[serde(deserialize_with = "values::size")]
    pub result_size: usize,
    pub depth: usize,
    /// For each end user or conversation that the host names. Unset: no limit.
    pub calls_per_minute: Option<NonZeroU32>,
    /// The estimated size past which the catalog gets a warning.
    pub token_budget: usize,
}

impl Default for LimitsConfig {
    fn default() -> Self {
        let Limits { request_bytes, result_bytes, depth, .. } = Limits::default();
        Self {
            request_size: request_bytes,
            result_size: result_bytes,
            depth,
            calls_per_minute: None,
            token_budget: portico_conformance::DEFAULT_TOKEN_BUDGET,
        }
    }
}

/// What happens to results that hold sensitive data. A vertical's table wins key by key.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct GuardConfig {
    pub action: Option<GuardAction>,
    /// What to look for besides credentials and card numbers.
    pub also: Option<Vec<Sensitive>>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CircuitBreakerConfig {
    /// Failures in a row that open the circuit; 0 never opens it.
    pub failures: u32,
    #[serde(deserialize_with = "values::positive_duration")]
    pub cooldown: Duration,
}

impl Default for CircuitBreakerConfig {
    fn default() -> Self {
        let Limits { breaker_failures, breaker_pause, .. } = Limits::default();
        Self { failures: breaker_failures, cooldown: breaker_pause }
    }
}
