//! `portico.toml`, key by key. `docs/configuration.md` is its manual.

mod access;
mod error;
mod expand;
mod limits;
mod load;
mod telemetry;
mod validate;
mod values;
mod vertical;

use std::{path::PathBuf, time::Duration};

pub use access::{AccessConfig, Dashboards, OAuthConfig};
pub use error::{ConfigError, nearest};
use indexmap::IndexMap;
pub use limits::{CircuitBreakerConfig, GuardAction, GuardConfig, LimitsConfig, PersonalData};
pub use load::{CONFIG_FILE, ConfigSource, DEMO_CONFIG};
use portico_protocol::VerticalId;
use serde::Deserialize;
pub use telemetry::{Arguments, HealthConfig, OtlpConfig, TelemetryConfig};
pub use values::{NotADuration, Secret, WebUrl, parse_duration};
pub use vertical::{
    AliasConfig, Publish, SampleConfig, SigV4Config, TlsConfig, ToolConfig, VerticalConfig,
};

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub brand: Option<String>,
    pub rules: String,
    #[serde(deserialize_with = "values::duration")]
    pub catalog_ttl: Duration,
    #[serde(deserialize_with = "values::positive_duration")]
    pub refresh_every: Duration,
    /// Where hosts reach the proxy, without `/mcp`.
    pub public_url: Option<WebUrl>,
    /// The token that OpenAI's domain verification looks for.
    pub openai_apps_challenge: Option<String>,
    pub widget_domain: Option<WebUrl>,
    /// The proxy's own paths in the git repository.
    pub paths: Vec<String>,
    pub access: AccessConfig,
    pub telemetry: TelemetryConfig,
    pub limits: LimitsConfig,
    pub guard: GuardConfig,
    pub circuit_breaker: CircuitBreakerConfig,
    pub models: IndexMap<String, ModelConfig>,
    pub verticals: IndexMap<VerticalId, VerticalConfig>,
    /// The file's folder, from which its relative paths start.
    #[serde(skip)]
    pub folder: PathBuf,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            brand: None,
            rules: "openai".into(),
            catalog_ttl: Duration::from_secs(5),
            refresh_every: Duration::from_secs(60),
            public_url: None,
            openai_apps_challenge: None,
            widget_domain: None,
            paths: Vec::new(),
            access: AccessConfig::default(),
            telemetry: TelemetryConfig::default(),
            limits: LimitsConfig::default(),
            guard: GuardConfig::default(),
            circuit_breaker: CircuitBreakerConfig::default(),
            models: IndexMap::new(),
            verticals: IndexMap::new(),
            folder: PathBuf::new(),
        }
    }
}

/// A model that the sandbox offers. Its key comes from the environment, never from this file.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ModelConfig {
    pub provider: String,
    pub model: String,
    pub url: Option<WebUrl>,
    pub key_variable: Option<String>,
}
