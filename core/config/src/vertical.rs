use std::time::Duration;

use indexmap::IndexMap;
use portico_conformance::RuleSet;
use portico_ledger::Publish;
use portico_privacy::Mode;
use portico_protocol::{Namespace, Object, PublicName, ToolName, VerticalId};
use portico_releases::Adapter;
use portico_verticals::SessionMode;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{GuardConfig, Secret, WebUrl, values};

/// One team's server. It needs exactly one of `url`, `command` and `builtin`.
///
/// ```toml
/// [verticals.shop]
/// url = "https://shop.example/mcp"
/// headers = { Authorization = "Bearer ${SHOP_TOKEN}" }
/// about = "Furniture and home goods. Not for groceries."
/// tools.search.annotations = { readOnlyHint = true, openWorldHint = false }
///
/// [verticals.notes]
/// command = ["npx", "some-server", "--read-only"]
/// env = { NOTES_KEY = "${NOTES_KEY}" }
/// ```
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq)]
#[serde(default, deny_unknown_fields)]
pub struct VerticalConfig {
    /// The name of an in-process vertical.
    pub builtin: Option<String>,
    /// A `builtin`'s own settings, of whatever keys it reads.
    pub settings: Secret<Object>,
    /// A server with Streamable HTTP, or with the older HTTP+SSE. A user and password in it become
    /// `Authorization: Basic`. `HTTPS_PROXY` and `NO_PROXY` apply to `https` only.
    pub url: Option<WebUrl>,
    /// A stdio server and its arguments; not on Lambda. It starts in the config's folder when first
    /// needed, and again after it exits or blocks, and all callers share it.
    /// Lines on its stdout that are
    /// not MCP are ignored. Its stderr is logged under `LOG_LEVEL=DEBUG`, and the end of it as a
    /// warning if it exits before any call.
    /// On Unix it and its children get SIGTERM when Portico ends, even by
    /// `kill -9`, and SIGKILL a second later; on Windows only the server itself is ended.
    pub command: Option<Secret<Vec<String>>>,
    /// A `command`'s variables. Of Portico's own it gets only `PATH`, `HOME`, the user, shell,
    /// locale and temporary folder, and certificate and proxy settings.
    pub env: IndexMap<String, Secret>,
    /// Sent with every request to the origin of `url`, and to no other.
    pub headers: IndexMap<String, Secret>,
    /// Signs requests with Portico's own AWS credentials.
    pub sigv4: Option<SigV4Config>,
    /// A private authority, or a client certificate.
    pub tls: Option<TlsConfig>,
    /// Who shares a [session](teams.md#sessions), if the server at `url` has sessions.
    pub sessions: SessionMode,
    /// Proves to the server that Portico is the one who calls, with a bearer token.
    pub auth: Option<crate::AuthConfig>,
    /// For one call or one probe, retries included. On Lambda it is at most 25 s, and ends 1.5 s
    /// before the function does. Unset: 10 s, and a minute for a `command`'s probe.
    #[serde(deserialize_with = "values::some_duration")]
    pub timeout: Option<Duration>,

    /// The vertical's purpose, by which the model tells it from its neighbours.
    pub about: Option<String>,
    /// A label in each tool's `_meta`, with a `brand`.
    pub domain: Option<String>,
    /// Starts each public name. With `""`, names, URIs and widgets stay as they are, and must not
    /// clash with another vertical's. Unset: the vertical's name.
    pub prefix: Option<String>,
    /// More names that work in `/mcp/scope/<name>`.
    pub scope_aliases: Vec<String>,
    /// Lets its widgets call their tools by the bare names. Turn it off for a widget that calls no
    /// tools, or uses their public names. Unset: on.
    pub bridge: Option<bool>,

    /// Its rule set. Unset: the top level's.
    pub rules: Option<RuleSet>,
    /// The only tools to publish, by the team's own names. The others have no findings. One that is
    /// already published stays listed until it is retired, and its calls are refused at once.
    /// Unset: all.
    pub expose: Option<Vec<ToolName>>,
    /// The OAuth scopes that a caller needs for its tools, resources and prompts alike; `[]` asks
    /// only for a sign-in. Its widgets hold no user's data, and need none.
    pub scopes: Option<Vec<String>>,
    /// As at the top level. Unset: the top level's.
    pub open_results: Option<bool>,
    /// Which changes wait for `portico publish`. Unset: the top level's.
    pub publish: Option<Publish>,
    /// The team's staging server: checked, compared and previewed, never published from.
    pub candidate_url: Option<WebUrl>,
    /// Sent to `candidate_url` in place of `headers`.
    pub candidate_headers: IndexMap<String, Secret>,
    /// A Slack-compatible webhook, told when something is withheld, held, down or failing, and when
    /// that ends; and when a new tool or widget domain is published.
    pub notify: Option<WebUrl>,
    /// The team's git pathspecs, for `portico manifest`.
    pub paths: Vec<String>,

    /// Wins over the top level's, key by key.
    pub guard: GuardConfig,
    /// What is recorded of its calls.
    pub telemetry: VerticalTelemetryConfig,

    /// The operator's word on a tool, under the name that the team's server now gives it.
    pub tools: IndexMap<ToolName, ToolConfig>,
    /// Names that can be called but are not listed, such as that of a tool that is gone or retired.
    pub aliases: IndexMap<PublicName, AliasConfig>,
    /// What `/widgets/preview/<name>` shows, by that name. A widget may have several. One with none
    /// is named after its file, and gets an empty result.
    pub samples: IndexMap<String, SampleConfig>,
}

impl VerticalConfig {
    pub fn namespace(&self, id: &VerticalId) -> Namespace {
        Namespace::new(self.prefix.as_deref().unwrap_or(id))
    }

    /// Whether the two reach their server in the same way, so that one client serves both. A key
    /// that is not set aside here counts as a difference.
    pub fn connects_like(&self, other: &Self) -> bool {
        let connection = |vertical: &Self| Self {
            about: None,
            domain: None,
            prefix: None,
            scope_aliases: Vec::new(),
            bridge: None,
            rules: None,
            publish: Default::default(),
            notify: None,
            expose: None,
            scopes: None,
            open_results: None,
            paths: Vec::new(),
            guard: GuardConfig::default(),
            telemetry: VerticalTelemetryConfig::default(),
            tools: IndexMap::new(),
            aliases: IndexMap::new(),
            samples: IndexMap::new(),
            ..vertical.clone()
        };
        connection(self) == connection(other)
    }
}

#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema, PartialEq)]
#[serde(default, deny_unknown_fields)]
pub struct VerticalTelemetryConfig {
    /// What is recorded of its arguments and errors. Unset: the top level's.
    pub arguments: Option<Mode>,
}

/// An overlay supplies what a server lacks and its team cannot change.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq)]
#[serde(default, deny_unknown_fields)]
pub struct ToolConfig {
    /// Replaces the team's title.
    pub title: Option<String>,
    /// Replaces the team's description.
    pub description: Option<String>,
    /// Laid over the team's, key by key. If the input schema later changes under overlaid hints, a
    /// refresh warns with `overlay_schema_changed`.
    pub annotations: Object,
    /// Keeps calls in the published shape working. It replaces the team's own adapter.
    pub adapter: Option<Adapter>,
    /// Rules, each with the reason why it does not apply. Their findings on this tool and its
    /// widget become infos that show the reason. What `off` withholds cannot be waived.
    pub waive: IndexMap<String, String>,
    /// The OAuth scopes that a caller needs; `[]` asks only for a sign-in. They hold at once, and
    /// after a rename. Taking them away needs `portico publish --force`.
    pub scopes: Option<Vec<String>>,
    /// Arguments, such as `rooms[].size`, that are recorded as under `masked` whatever
    /// `telemetry.arguments` says.
    pub keep_fields: Vec<String>,
}

/// ```toml
/// [verticals.shop]
/// url = "https://shop.example/mcp"
///
/// [verticals.shop.aliases.furniture_search]
/// tool = "search"
/// adapter = { rename_arguments = { text = "query" } }
/// ```
#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq)]
#[serde(deny_unknown_fields)]
pub struct AliasConfig {
    /// The team's own name of the tool that answers.
    pub tool: ToolName,
    /// Turns the alias's calls into that tool's.
    #[serde(default)]
    pub adapter: Adapter,
}

/// A made-up call, for the preview of a widget.
#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq)]
#[serde(deny_unknown_fields)]
pub struct SampleConfig {
    /// The team's own name of the tool whose widget is shown.
    pub tool: ToolName,
    /// The call's arguments.
    #[serde(default)]
    pub arguments: Object,
    /// The result's `structuredContent`.
    pub output: Option<Object>,
}

/// On a stack, name the function or API in the `VerticalArns` parameter too.
#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq)]
#[serde(deny_unknown_fields)]
pub struct SigV4Config {
    /// `lambda` for a function URL, `execute-api` for API Gateway.
    pub service: String,
    /// The vertical's AWS region. Unset: Portico's own.
    pub region: Option<String>,
}

/// Each value is PEM text, or the path of a PEM file. Files are not deployed, so on Lambda use
/// text.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq)]
#[serde(default, deny_unknown_fields)]
pub struct TlsConfig {
    /// The only authorities to trust for this vertical. Unset: Mozilla's and the system's, which
    /// `SSL_CERT_FILE` and `SSL_CERT_DIR` replace.
    pub ca: Option<String>,
    /// A client certificate chain.
    pub certificate: Option<String>,
    /// Its private key.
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
