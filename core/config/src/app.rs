use schemars::JsonSchema;
use serde::Deserialize;

/// What hosts are told of the app as a whole. A refresh publishes it.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct AppConfig {
    /// The server's name and title, of up to 100 characters. Unset: `portico`.
    pub name: Option<String>,
    /// Up to 2,000 characters in place of Portico's opening sentences. Each vertical's prefix,
    /// purpose and own instructions follow. ChatGPT gives most weight to the first 512.
    pub instructions: Option<String>,
}
