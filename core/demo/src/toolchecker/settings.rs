//! ToolChecker's environment variables.

use std::time::Duration;

use reqwest::header::HeaderValue;
use url::Url;

/// A tool, the variable that holds its Core API path, and that path's default.
const PATHS: [(&str, &str, &str); 3] = [
    ("extract", "CORE_API_EXTRACT_PATH", "/extract"),
    ("sources", "CORE_API_SOURCES_PATH", "/sources"),
    ("report", "CORE_API_REPORT_PATH", "/report"),
];

/// It never repeats a value, which might be a secret.
#[derive(Debug, thiserror::Error)]
pub(super) enum SettingError {
    #[error("{name} must be {expected}")]
    Invalid { name: &'static str, expected: &'static str },
    #[error(
        "MOCK_MODE is false but CORE_API_BASE_URL is not set; set it to the Core API's address, \
         or set MOCK_MODE=true"
    )]
    NoBaseUrl,
}

pub(super) struct Settings {
    /// `REQUEST_TIMEOUT`: how long one call may take, retries included.
    pub(super) timeout: Duration,
    /// `None` in mock mode.
    pub(super) core_api: Option<CoreApiSettings>,
}

pub(super) struct CoreApiSettings {
    base_url: Url,
    endpoints: Vec<(&'static str, Url)>,
    pub(super) authorization: Option<HeaderValue>,
    pub(super) max_retries: usize,
    pub(super) backoff_factor: f32,
}

impl Settings {
    pub(super) fn from_env(lookup: impl Fn(&str) -> Option<String>) -> Result<Self, SettingError> {
        let env = Env(&lookup);
        let mock_mode = env.parse("MOCK_MODE", "true or false", parse_flag)?.unwrap_or(true);
        let timeout =
            env.parse("REQUEST_TIMEOUT", "0.001 to 3600 seconds, such as 30", |text| {
                let seconds = text.strip_suffix('s').unwrap_or(text).trim().parse().ok()?;
                (0.001..=3600.0).contains(&seconds).then(|| Duration::from_secs_f64(seconds))
            })?;
        Ok(Self {
            timeout: timeout.unwrap_or(Duration::from_secs(30)),
            core_api: if mock_mode { None } else { Some(CoreApiSettings::from_env(&env)?) },
        })
    }
}

impl CoreApiSettings {
    /// The base URL as `/health` shows it: without credentials or a query.
    pub(super) fn shown_url(&self) -> String {
        let path = self.base_url.path().trim_end_matches('/');
        format!("{}{path}", self.base_url.origin().ascii_serialization())
    }

    pub(super) fn endpoint(&self, tool: &str) -> &Url {
        self.endpoints.iter().find(|(name, _)| *name == tool).map_or(&self.base_url, |(_, url)| url)
    }

    fn from_env(env: &Env) -> Result<Self, SettingError> {
        let base_url = env.parse("CORE_API_BASE_URL", "an http:// or https:// URL", |text| {
            Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"))
        })?;
        let base_url = base_url.ok_or(SettingError::NoBaseUrl)?;
        let endpoints = PATHS.map(|(tool, variable, default)| {
            let path = env.get(variable).unwrap_or_else(|| default.into());
            let (base, path) =
                (base_url.path().trim_end_matches('/'), path.trim_start_matches('/'));
            let mut url = base_url.clone();
            url.set_path(&format!("{base}/{path}"));
            (tool, url)
        });
        let authorization = env.parse("CORE_API_KEY", "one line of printable text", |key| {
            let mut header = HeaderValue::try_from(format!("Bearer {key}")).ok()?;
            header.set_sensitive(true);
            Some(header)
        })?;
        let max_retries =
            env.parse("MAX_RETRIES", "a whole number, such as 2", |text| text.parse().ok())?;
        let backoff_factor =
            env.parse("RETRY_BACKOFF_FACTOR", "0 to 100, such as 2.0", |text| {
                text.parse().ok().filter(|factor| (0.0..=100.0).contains(factor))
            })?;
        Ok(Self {
            base_url,
            endpoints: endpoints.into(),
            authorization,
            max_retries: max_retries.unwrap_or(2),
            backoff_factor: backoff_factor.unwrap_or(2.0),
        })
    }
}

struct Env<'a>(&'a dyn Fn(&str) -> Option<String>);

impl Env<'_> {
    fn get(&self, name: &str) -> Option<String> {
        self.0(name)
    }

    fn parse<T>(
        &self,
        name: &'static str,
        expected: &'static str,
        parse: impl Fn(&str) -> Option<T>,
    ) -> Result<Option<T>, SettingError> {
        let invalid = SettingError::Invalid { name, expected };
        self.get(name).map(|text| parse(&text).ok_or(invalid)).transpose()
    }
}

fn parse_flag(text: &str) -> Option<bool> {
    match text.to_ascii_lowercase().as_str() {
        "true" | "1" | "yes" | "on" => Some(true),
        "false" | "0" | "no" | "off" => Some(false),
        _ => None,
    }
}
