//! Which models there are, and where each gets its key.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;
use url::Url;

use crate::{
    Model, Provider,
    model::Key,
    provider::{VENDORS, Vendor},
};

/// Keys come from the environment, never from the config, and reach neither the browser nor an
/// error message. A provider that answers 429 or 5xx is asked up to three times while there is
/// time.
///
/// ```toml
/// [models.local]
/// provider = "openai-compatible"
/// model = "qwen3"
/// url = "http://127.0.0.1:11434/v1"
/// ```
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ModelSettings {
    /// Whose API to speak.
    pub provider: Provider,
    /// The provider's id for the model.
    pub model: String,
    /// The API's address, if it is not the provider's own.
    pub url: Option<Url>,
    /// The environment variable that holds the key, if it is not the provider's usual one.
    pub key_variable: Option<String>,
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum ChoiceError {
    #[error(
        "no model is set up: set OPENAI_API_KEY, ANTHROPIC_API_KEY or GEMINI_API_KEY, or add a \
         [models.NAME] table to the config"
    )]
    None,
    #[error(
        "there is no model {name:?}; name {known}a provider and its model, as in \
         `anthropic:claude-haiku-4-5`"
    )]
    Unknown { name: String, known: String },
    #[error("the model {name:?} needs a key: set {variable}")]
    NoKey { name: String, variable: String },
    #[error("the key in {variable} has characters that no key has; copy it again")]
    BadKey { variable: String },
    #[error("the model {name:?} needs a `url` that starts with http:// or https://")]
    NoUrl { name: String },
}

type Entries = IndexMap<String, Result<Model, ChoiceError>>;

/// The configured models; without any, one for each provider that the environment has a key for.
#[derive(Clone, Default)]
pub struct Models {
    configured: Entries,
    /// Each vendor's default model, with or without a key.
    vendors: Entries,
}

impl Models {
    /// `variable` reads the environment, or on Lambda the secret that stands in for it.
    pub fn new(
        settings: &IndexMap<String, ModelSettings>,
        variable: impl Fn(&str) -> Option<String>,
        http: &reqwest::Client,
    ) -> Self {
        let variable = |name: &str| {
            variable(name).map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
        };
        let entry = |name: &str, settings: &ModelSettings| {
            (name.to_owned(), connect(name, settings, &variable, http))
        };
        let from_environment = |vendor: &Vendor| match vendor_settings(vendor, &variable) {
            Some(settings) => entry(vendor.name, &settings),
            None => {
                (vendor.name.into(), Err(ChoiceError::NoUrl { name: vendor.url_variable.into() }))
            }
        };
        Self {
            configured: settings.iter().map(|(name, settings)| entry(name, settings)).collect(),
            vendors: VENDORS.iter().map(from_environment).collect(),
        }
    }

    /// By name, each ready or with the reason why not.
    pub fn offered(&self) -> impl Iterator<Item = (&str, Result<&Model, &ChoiceError>)> {
        let has_key = |model: &Result<_, _>| !matches!(model, Err(ChoiceError::NoKey { .. }));
        let vendors = self
            .vendors
            .iter()
            .filter(move |(_, model)| self.configured.is_empty() && has_key(model));
        self.configured.iter().chain(vendors).map(|(name, model)| (name.as_str(), model.as_ref()))
    }

    /// A configured model, a provider's default one, or `provider:model`. Without a name, the first
    /// that is ready.
    pub fn choose(&self, name: Option<&str>) -> Result<Model, ChoiceError> {
        let Some(name) = name else {
            let first = self.offered().map(|(_, model)| model).min_by_key(Result::is_err);
            return first.ok_or(ChoiceError::None)?.cloned().map_err(Clone::clone);
        };
        if let Some(model) = self.configured.get(name).or_else(|| self.vendors.get(name)) {
            return model.clone();
        }
        match name.split_once(':').and_then(|(vendor, id)| Some((self.vendors.get(vendor)?, id))) {
            Some((model, id)) if !id.is_empty() => Ok(model.clone()?.with_id(id)),
            _ => {
                let known = self.configured.keys().map(|name| format!("`{name}`, or ")).collect();
                Err(ChoiceError::Unknown { name: name.into(), known })
            }
        }
    }
}

/// `None` when the vendor's URL variable holds no URL.
fn vendor_settings(
    vendor: &Vendor,
    variable: &dyn Fn(&str) -> Option<String>,
) -> Option<ModelSettings> {
    let url = variable(vendor.url_variable).map(|url| url.parse()).transpose().ok()?;
    let is_set = |name: &&&str| variable(name).is_some();
    let key_variable = vendor.key_variables.iter().find(is_set).unwrap_or(&vendor.key_variables[0]);
    Some(ModelSettings {
        // Servers that stand in for OpenAI all have Chat Completions, and few have more.
        provider: match (vendor.provider, &url) {
            (Provider::Openai, Some(_)) => Provider::OpenaiCompatible,
            (provider, _) => provider,
        },
        model: vendor.default_model.into(),
        url,
        key_variable: Some((*key_variable).into()),
    })
}

fn connect(
    name: &str,
    settings: &ModelSettings,
    variable: &dyn Fn(&str) -> Option<String>,
    http: &reqwest::Client,
) -> Result<Model, ChoiceError> {
    let vendor = settings.provider.vendor();
    let url = settings.url.clone().or_else(|| vendor?.origin.parse().ok());
    let url = url.filter(|url| matches!(url.scheme(), "http" | "https"));
    let url = url.ok_or_else(|| ChoiceError::NoUrl { name: name.into() })?;

    // A compatible server gets a key only when it is told which: OpenAI's is not for everyone.
    let candidates = match &settings.key_variable {
        Some(own) => vec![own.as_str()],
        None => vendor.map_or(Vec::new(), |vendor| vendor.key_variables.to_vec()),
    };
    let key = candidates
        .iter()
        .find_map(|name| Some(Key { variable: (*name).into(), secret: variable(name)? }));
    match (key, candidates.first()) {
        (None, Some(variable)) => {
            Err(ChoiceError::NoKey { name: name.into(), variable: (*variable).into() })
        }
        (Some(key), _) if !key.secret.bytes().all(|byte| byte.is_ascii_graphic()) => {
            Err(ChoiceError::BadKey { variable: key.variable })
        }
        (key, _) => Ok(Model::new(settings.provider, &settings.model, url, key, http.clone())),
    }
}
