use std::{num::NonZeroU32, time::Duration};

use serde::Deserialize;

use super::values;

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
    pub catalog_tokens: usize,
}

impl Default for LimitsConfig {
    fn default() -> Self {
        Self {
            request_size: 1 << 20,
            result_size: 4 << 20,
            depth: 64,
            calls_per_minute: None,
            catalog_tokens: 16_000,
        }
    }
}

/// What happens to results that hold sensitive data. A vertical's table wins key by key.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct GuardConfig {
    pub action: Option<GuardAction>,
    /// What to look for besides credentials and card numbers.
    pub also: Option<Vec<PersonalData>>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum GuardAction {
    #[default]
    Redact,
    Block,
    Off,
}

#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum PersonalData {
    Email,
    Phone,
    Iban,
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
        Self { failures: 5, cooldown: Duration::from_secs(5) }
    }
}
