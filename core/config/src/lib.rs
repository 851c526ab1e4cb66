//! `portico.toml`, key by key. The doc comments of the keys and their tables are the users' manual:
//! `docs/configuration.md` is generated from them.

mod access;
mod app;
mod auth;
mod credentials;
mod dotenv;
mod environment;
mod error;
mod expand;
mod include;
mod limits;
mod load;
mod profile;
mod schema;
mod telemetry;
mod text;
mod validate;
mod values;
mod vertical;

use std::{path::PathBuf, time::Duration};

pub use access::{AccessConfig, OAuthConfig};
pub use app::AppConfig;
pub use auth::{AuthConfig, AuthKind};
pub use credentials::STAND_IN;
pub use dotenv::DotenvError;
pub use environment::Environment;
pub use error::{ConfigError, UnknownVertical, nearest};
pub use include::Part;
use indexmap::IndexMap;
pub use limits::{CircuitBreakerConfig, GuardConfig, LimitsConfig};
pub use load::{CONFIG_FILE, ConfigSource, PUBLIC_URL};
use portico_conformance::{RuleSet, Rulebook, Waiver};
use portico_ledger::Publish;
use portico_models::ModelSettings;
use portico_protocol::VerticalId;
pub use schema::json_schema;
use schemars::JsonSchema;
use serde::Deserialize;
pub use telemetry::{HealthConfig, OtlpConfig, TelemetryConfig};
pub use text::{decode_text, read_text, write_text};
pub use values::{NotADuration, Secret, WebUrl, parse_duration};
pub use vertical::{
    AliasConfig, SampleConfig, SigV4Config, TlsConfig, ToolConfig, VerticalConfig,
    VerticalTelemetryConfig,
};

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// Further files of the config, such as `"teams/*.toml"`. They are read as if they were part of
    /// this one, with the same power and the same folder for relative paths. Tables are joined, and a
    /// key that is set twice is an error. A wildcard may match nothing, and skips hidden files.
    pub include: Vec<String>,
    /// Starts each description with `[Brand/<vertical> - <purpose>]`, ends a confusable tool's with
    /// "Not to be confused with …", and adds `x-<brand>-vertical`, `-domain`, `-source-tool` and
    /// `-disambiguates-from` to its `_meta`. An addition that would break a rule gives way: first
    /// the note, then most of the purpose, then the header.
    pub brand: Option<String>,
    /// What withholds a tool. `openai`: what OpenAI or MCP requires. `strict`: also a house style.
    /// `mcp`: only what any host needs. `off`: only what would make a client reject the whole list.
    /// `openai@1` pins a version's rules and severities, though a release may sharpen how one
    /// matches.
    pub rules: RuleSet,
    /// Publishes each `outputSchema` without `additionalProperties: false`, so that a new result
    /// field is a compatible change. One that looks personal is held all the same.
    pub open_results: bool,
    /// Which changes wait for `portico publish`, in a vertical that does not say.
    pub publish: Publish,
    /// How long an instance serves its catalog before it looks for a newer one.
    #[serde(deserialize_with = "values::duration")]
    pub catalog_ttl: Duration,
    /// How often `portico dev` probes. A stack has `RefreshSchedule`; keep the two alike, since
    /// `/health` judges staleness by this one.
    #[serde(deserialize_with = "values::positive_duration")]
    pub refresh_every: Duration,
    /// Where hosts reach Portico, without `/mcp`. It closes the dashboards of `portico dev`.
    pub public_url: Option<WebUrl>,
    /// OpenAI's domain token, served at `/.well-known/openai-apps-challenge`.
    pub openai_apps_challenge: Option<String>,
    /// The origin that widgets declare to ChatGPT. Unset: the endpoint's.
    pub widget_domain: Option<WebUrl>,
    /// The proxy's own git pathspecs, for `portico manifest`.
    pub paths: Vec<String>,
    /// The app's name and instructions.
    pub app: AppConfig,
    /// Who may use the endpoint and the dashboards.
    pub access: AccessConfig,
    /// What is recorded of each call, and where it goes.
    pub telemetry: TelemetryConfig,
    /// Bounds on requests, results and the catalog.
    pub limits: LimitsConfig,
    /// What happens to results that hold sensitive data.
    pub guard: GuardConfig,
    /// When to stop calling a vertical that is down.
    pub circuit_breaker: CircuitBreakerConfig,
    /// The models for the sandbox, `eval` and `check --deep`. With none, each provider whose key is
    /// in the environment is offered, with its default model.
    pub models: IndexMap<String, ModelSettings>,
    /// The teams' servers, each under a name of up to 64 letters, digits, `_` and `-`.
    pub verticals: IndexMap<VerticalId, VerticalConfig>,
    /// The file's folder, from which its relative paths start.
    #[serde(skip)]
    pub folder: PathBuf,
    /// Whether it comes from no file. For a command, that is the demo.
    #[serde(skip)]
    pub is_built_in: bool,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            include: Vec::new(),
            brand: None,
            rules: RuleSet::default(),
            open_results: false,
            catalog_ttl: Duration::from_secs(5),
            refresh_every: Duration::from_secs(60),
            public_url: None,
            openai_apps_challenge: None,
            widget_domain: None,
            paths: Vec::new(),
            publish: Publish::default(),
            app: AppConfig::default(),
            access: AccessConfig::default(),
            telemetry: TelemetryConfig::default(),
            limits: LimitsConfig::default(),
            guard: GuardConfig::default(),
            circuit_breaker: CircuitBreakerConfig::default(),
            models: IndexMap::new(),
            verticals: IndexMap::new(),
            folder: PathBuf::new(),
            is_built_in: false,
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

    /// The vertical that each scope alias stands for.
    pub fn scope_aliases(&self) -> std::collections::HashMap<String, VerticalId> {
        let aliases = self.verticals.iter().flat_map(|(id, vertical)| {
            vertical.scope_aliases.iter().map(move |alias| (alias.clone(), id.clone()))
        });
        aliases.collect()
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
