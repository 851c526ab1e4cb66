use genai::adapter::AdapterKind;
use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Clone, Copy, Debug, Deserialize, Eq, JsonSchema, PartialEq)]
#[serde(rename_all = "kebab-case")]
pub enum Provider {
    /// The Responses API, with `OPENAI_API_KEY` and by default `gpt-5.4-mini`. With
    /// `OPENAI_BASE_URL`, Chat Completions at that address.
    Openai,
    /// The Messages API, with `ANTHROPIC_API_KEY`, `ANTHROPIC_BASE_URL` and by default
    /// `claude-haiku-4-5`.
    Anthropic,
    /// `generateContent`, with `GEMINI_API_KEY` or `GOOGLE_API_KEY`, `GOOGLE_GEMINI_BASE_URL` and
    /// by default `gemini-3.5-flash`.
    Google,
    /// Any server with OpenAI's Chat Completions API, such as Ollama, vLLM or LiteLLM. It is given
    /// no key but that of `key_variable`.
    OpenaiCompatible,
}

/// What is known of a provider that has an address of its own.
pub(crate) struct Vendor {
    pub(crate) provider: Provider,
    pub(crate) name: &'static str,
    pub(crate) origin: &'static str,
    pub(crate) key_variables: &'static [&'static str],
    /// Where the vendor's own SDK looks for another address.
    pub(crate) url_variable: &'static str,
    pub(crate) default_model: &'static str,
}

pub(crate) const VENDORS: [Vendor; 3] = [
    Vendor {
        provider: Provider::Openai,
        name: "openai",
        origin: "https://api.openai.com",
        key_variables: &["OPENAI_API_KEY"],
        url_variable: "OPENAI_BASE_URL",
        default_model: "gpt-5.4-mini",
    },
    Vendor {
        provider: Provider::Anthropic,
        name: "anthropic",
        origin: "https://api.anthropic.com",
        key_variables: &["ANTHROPIC_API_KEY"],
        url_variable: "ANTHROPIC_BASE_URL",
        default_model: "claude-haiku-4-5",
    },
    Vendor {
        provider: Provider::Google,
        name: "google",
        origin: "https://generativelanguage.googleapis.com",
        key_variables: &["GEMINI_API_KEY", "GOOGLE_API_KEY"],
        url_variable: "GOOGLE_GEMINI_BASE_URL",
        default_model: "gemini-3.5-flash",
    },
];

impl Provider {
    pub(crate) fn vendor(self) -> Option<&'static Vendor> {
        VENDORS.iter().find(|vendor| vendor.provider == self)
    }

    /// Where the API lives on an address that has no path.
    pub(crate) fn api_path(self) -> &'static str {
        if self == Self::Google { "/v1beta" } else { "/v1" }
    }

    pub(crate) fn adapter(self) -> AdapterKind {
        match self {
            Self::Openai => AdapterKind::OpenAIResp,
            Self::Anthropic => AdapterKind::Anthropic,
            Self::Google => AdapterKind::Gemini,
            Self::OpenaiCompatible => AdapterKind::OpenAI,
        }
    }
}
