use std::time::Duration;

use indexmap::IndexMap;
use portico_conformance::RuleSet;
use portico_ledger::Publish;
use portico_protocol::{Namespace, Object, PublicName, ToolName, VerticalId};
use portico_releases::Adapter;
use serde::Deserialize;

use crate::{GuardConfig, Secret, WebUrl, values};

/// One team's server. Exactly one of `builtin`, `url` and `command` is set.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct VerticalConfig {
    pub builtin: Option<String>,
    pub url: Option<WebUrl>,
    pub command: Option<Secret<Vec<String>>>,
    pub env: IndexMap<String, Secret>,
    pub headers: IndexMap<String, Secret>,
    pub sigv4: Option<SigV4Config>,
    pub tls: Option<TlsConfig>,
    #[serde(deserialize_with = "values::some_duration")]
    pub timeout: Option<Duration>,

    pub about: Option<String>,
    pub domain: Option<String>,
    pub prefix: Option<String>,
    pub scope_aliases: Vec<String>,
    pub bridge: Option<bool>,

    pub rules: Option<RuleSet>,
    pub publish: Publish,
    pub candidate_url: Option<WebUrl>,
    pub notify: Option<WebUrl>,
    /// The team's paths in the git repository.
    pub paths: Vec<String>,

    pub guard: GuardConfig,

    pub tools: IndexMap<ToolName, ToolConfig>,
    pub aliases: IndexMap<PublicName, AliasConfig>,
    /// What `/widgets/preview/<name>` shows, by that name.
    pub samples: IndexMap<String, SampleConfig>,
}

impl VerticalConfig {
    pub fn namespace(&self, id: &VerticalId) -> Namespace {
        Namespace::new(self.prefix.as_deref().unwrap_or(id))
    }
}

/// The operator's word on one of a team's tools.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ToolConfig {
    pub title: Option<String>,
    pub description: Option<String>,
    pub annotations: Object,
    pub adapter: Option<Adapter>,
    /// Rules that do not apply to this tool, each with the reason.
    pub waive: IndexMap<String, String>,
    /// The OAuth scopes that a caller needs; `[]` asks only for a sign-in.
    pub scopes: Option<Vec<String>>,
    /// Arguments whose values are recorded although `telemetry.arguments` would drop them.
    pub keep_fields: Vec<String>,
}

/// A name that can be called but is not listed.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AliasConfig {
    /// The team's own name of the tool that answers.
    pub tool: ToolName,
    #[serde(default)]
    pub adapter: Adapter,
}

/// A made-up call of `tool`, for the preview of its widget.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SampleConfig {
    pub tool: ToolName,
    #[serde(default)]
    pub arguments: Object,
    /// The result's `structuredContent`.
    pub output: Option<Object>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SigV4Config {
    /// `lambda` for a function URL, `execute-api` for API Gateway.
    pub service: String,
    /// Unset: the proxy's own.
    pub region: Option<String>,
}

/// Each value is PEM text, or the path of a PEM file.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TlsConfig {
    pub ca: Option<String>,
    pub certificate: Option<String>,
    pub key: Option<Secret>,
}

impl TlsConfig {
    pub fn names_a_file(&self) -> bool {
        let values =
            [self.ca.as_ref(), self.certificate.as_ref(), self.key.as_ref().map(Secret::expose)];
        values.into_iter().flatten().any(|value| !Self::is_pem(value))
    }

    pub fn is_pem(value: &str) -> bool {
        value.contains("-----BEGIN")
    }
}
