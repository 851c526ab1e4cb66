//! `portico.toml`, key by key. `docs/configuration.md` is its manual.

mod access;
mod dotenv;
mod environment;
mod error;
mod expand;
mod limits;
mod load;
mod profile;
mod telemetry;
mod text;
mod validate;
mod values;
mod vertical;

use std::{path::PathBuf, time::Duration};

pub use access::{AccessConfig, OAuthConfig};
pub use dotenv::{DotenvError, load_dotenv};
pub use environment::Environment;
pub use error::{ConfigError, UnknownVertical, nearest};
use indexmap::IndexMap;
pub use limits::{CircuitBreakerConfig, GuardConfig, LimitsConfig};
pub use load::{CONFIG_FILE, ConfigSource, DEMO_CONFIG, PUBLIC_URL};
use portico_conformance::{RuleSet, Rulebook, Waiver};
use portico_models::ModelSettings;
use portico_protocol::VerticalId;
use serde::Deserialize;
pub use telemetry::{HealthConfig, OtlpConfig, TelemetryConfig};
pub use text::{decode_text, read_text};
pub use values::{NotADuration, Secret, WebUrl, parse_duration};
pub use vertical::{AliasConfig, SampleConfig, SigV4Config, TlsConfig, ToolConfig, VerticalConfig};

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub brand: Option<String>,
    pub rules: RuleSet,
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
    pub models: IndexMap<String, ModelSettings>,
    pub verticals: IndexMap<VerticalId, VerticalConfig>,
    /// The file's folder, from which its relative paths start.
    #[serde(skip)]
    pub folder: PathBuf,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            brand: None,
            rules: RuleSet::default(),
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

impl Config {
    /// The vertical that a user means by `name`: its key, or one of its scope aliases.
    pub fn vertical_id(&self, name: &str) -> Result<&VerticalId, UnknownVertical> {
        let mut verticals = self.verticals.iter();
        let found = verticals.find(|(id, vertical)| {
            id.as_str() == name || vertical.scope_aliases.iter().any(|alias| alias == name)
        });
        found.map(|(id, _)| id).ok_or_else(|| UnknownVertical {
            name: name.into(),
            known: self.verticals.keys().cloned().collect(),
        })
    }

    /// How one of its verticals is checked.
    pub fn rulebook(&self, vertical: &VerticalConfig) -> Rulebook {
        let waivers = vertical.tools.iter().flat_map(|(name, tool)| {
            // Loading has refused every waiver that fails here.
            tool.waive.iter().filter_map(|(rule, reason)| Waiver::new(name, rule, reason).ok())
        });
        Rulebook {
            rules: vertical.rules.unwrap_or(self.rules),
            waivers: waivers.collect(),
            oauth: self.access.oauth.is_some(),
            token_budget: self.limits.token_budget,
        }
    }
}
