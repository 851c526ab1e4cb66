use std::{
    num::{NonZeroU32, NonZeroUsize},
    time::Duration,
};

use portico_privacy::Sensitive;
use portico_proxy::{GuardAction, Limits};
use portico_verticals::SessionSettings;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{schema, values};

#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq)]
#[serde(default, deny_unknown_fields)]
pub struct LimitsConfig {
    /// A larger body gets HTTP 413.
    #[serde(deserialize_with = "values::size")]
    #[schemars(with = "schema::Size")]
    pub request_size: usize,
    /// A larger result becomes a tool error. It is counted as Lambda encodes a reply, and can be at
    /// most 6.2 MB there.
    #[serde(deserialize_with = "values::size")]
    #[schemars(with = "schema::Size")]
    pub result_size: usize,
    /// Levels of JSON nesting, from 8 to 120. A deeper request gets HTTP 400, and a deeper result
    /// becomes a tool error.
    pub depth: usize,
    /// For each OAuth subject, or else each user or conversation that the host names, in each
    /// minute of the clock. An instance decides from memory and shares its count after the reply
    /// (twice a second in `dev`), so a caller can get one call more for each instance, and twice
    /// the limit around the turn of a minute. It counts 100,000 callers a minute, and does not
    /// limit further ones. Unset: no limit.
    pub calls_per_minute: Option<NonZeroU32>,
    /// How many callers can have a [session](teams.md#sessions) with one vertical. Past it,
    /// the least recently used are ended.
    pub sessions: NonZeroUsize,
    /// A caller's session is ended after this long without a request.
    #[serde(deserialize_with = "values::positive_duration")]
    pub session_idle: Duration,
    /// The estimated size, in tokens, past which the catalog gets a warning.
    pub token_budget: usize,
}

impl Default for LimitsConfig {
    fn default() -> Self {
        let Limits { request_bytes, result_bytes, depth, .. } = Limits::default();
        let SessionSettings { most, idle, .. } = SessionSettings::default();
        Self {
            request_size: request_bytes,
            result_size: result_bytes,
            depth,
            calls_per_minute: None,
            sessions: NonZeroUsize::new(most).unwrap_or(NonZeroUsize::MIN),
            session_idle: idle,
            token_budget: portico_conformance::DEFAULT_TOKEN_BUDGET,
        }
    }
}

/// A result that would break its `outputSchema` once redacted is blocked. A relayed error is
/// redacted even under `block`.
///
/// ```toml
/// [verticals.crm]
/// url = "https://crm.example/mcp"
/// guard = { action = "block", also = ["email", "phone", "iban"] }
/// ```
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq)]
#[serde(default, deny_unknown_fields)]
pub struct GuardConfig {
    /// What to do with a find. Unset: `"redact"`.
    pub action: Option<GuardAction>,
    /// What to look for besides credentials and card numbers.
    pub also: Option<Vec<Sensitive>>,
}

/// Each vertical has a breaker of its own, in each instance. An outage is no connection, a timeout,
/// a broken reply, or HTTP 5xx or 429.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct CircuitBreakerConfig {
    /// Outages in a row after which calls are refused at once; 0 is never.
    pub failures: u32,
    /// How often one call is then let through. The first answer closes the circuit.
    #[serde(deserialize_with = "values::positive_duration")]
    pub cooldown: Duration,
}

impl Default for CircuitBreakerConfig {
    fn default() -> Self {
        let Limits { breaker_failures, breaker_pause, .. } = Limits::default();
        Self { failures: breaker_failures, cooldown: breaker_pause }
    }
}
