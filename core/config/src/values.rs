//! The kinds of value that several settings share.

use std::{fmt, ops::Deref, time::Duration};

use jiff::{Span, SpanRelativeTo};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, de};
use url::{Host, Url};

/// A value that no log line or error message may show.
#[derive(Clone, Default, Deserialize, Eq, JsonSchema, PartialEq)]
#[serde(transparent)]
pub struct Secret<T = String>(T);

impl<T> Secret<T> {
    pub fn new(value: T) -> Self {
        Self(value)
    }

    pub fn expose(&self) -> &T {
        &self.0
    }
}

impl<T> fmt::Debug for Secret<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("<secret>")
    }
}

/// An `http` or `https` URL. Its path or query may hold a key, so `Debug` shows only its origin.
#[derive(Clone, Deserialize, Eq, JsonSchema, PartialEq)]
#[serde(try_from = "String")]
pub struct WebUrl(Url);

impl TryFrom<String> for WebUrl {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl std::str::FromStr for WebUrl {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        url.map(Self).ok_or("expected a URL that starts with http:// or https://")
    }
}

impl WebUrl {
    /// The URL of a route such as `/mcp` on the Portico that this URL points at or into.
    pub fn route(&self, path: &str) -> Url {
        let own = self.path().trim_end_matches('/');
        let base = ["/mcp", "/dashboard"].iter().find_map(|page| own.strip_suffix(page));
        let mut url = self.0.clone();
        url.set_path(&format!("{}{path}", base.unwrap_or(own)));
        url.set_query(None);
        url
    }

    /// What stands before every route, with no final slash.
    pub fn base(&self) -> String {
        let root = self.route("");
        root.origin().ascii_serialization() + root.path().trim_end_matches('/')
    }

    pub fn to_url(&self) -> Url {
        self.0.clone()
    }

    /// Whether it names the machine that it is used on.
    pub fn is_loopback(&self) -> bool {
        match self.host() {
            Some(Host::Domain(name)) => name == "localhost" || name.ends_with(".localhost"),
            Some(Host::Ipv4(ip)) => ip.is_loopback() || ip.is_unspecified(),
            Some(Host::Ipv6(ip)) => ip.to_canonical().is_loopback() || ip.is_unspecified(),
            None => false,
        }
    }
}

impl Deref for WebUrl {
    type Target = Url;

    fn deref(&self) -> &Url {
        &self.0
    }
}

impl fmt::Debug for WebUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/…", self.0.origin().ascii_serialization())
    }
}

#[derive(Debug, thiserror::Error)]
#[error(r#"expected a duration with its unit, such as "250ms", "10s", "5m", "12h" or "30d""#)]
pub struct NotADuration;

/// Reads `250ms`, `1m 30s`, `30d` and the like. A day is 24 hours.
pub fn parse_duration(text: &str) -> Result<Duration, NotADuration> {
    let span: Span = text.trim().parse().map_err(|_| NotADuration)?;
    let signed = span.to_duration(SpanRelativeTo::days_are_24_hours()).map_err(|_| NotADuration)?;
    signed.try_into().map_err(|_| NotADuration)
}

pub(crate) fn duration<'de, D: Deserializer<'de>>(reader: D) -> Result<Duration, D::Error> {
    let text = String::deserialize(reader).map_err(|_| de::Error::custom(NotADuration))?;
    parse_duration(&text).map_err(de::Error::custom)
}

pub(crate) fn positive_duration<'de, D: Deserializer<'de>>(
    reader: D,
) -> Result<Duration, D::Error> {
    let duration = duration(reader)?;
    if duration.is_zero() { Err(de::Error::custom("it must be more than 0")) } else { Ok(duration) }
}

pub(crate) fn some_duration<'de, D: Deserializer<'de>>(
    reader: D,
) -> Result<Option<Duration>, D::Error> {
    positive_duration(reader).map(Some)
}

/// A number of bytes, or a text such as `512KiB`.
pub(crate) fn size<'de, D: Deserializer<'de>>(reader: D) -> Result<usize, D::Error> {
    let bytes = match toml::Value::deserialize(reader)? {
        toml::Value::Integer(bytes) => bytes.try_into().ok(),
        toml::Value::String(text) => parse_size(text.trim()),
        _ => None,
    };
    bytes.filter(|&bytes| bytes > 0).ok_or_else(|| {
        de::Error::custom(r#"expected a size above 0: bytes, or a text such as "512KiB" or "4MiB""#)
    })
}

fn parse_size(text: &str) -> Option<usize> {
    let unit = text.trim_start_matches(|c: char| c.is_ascii_digit());
    let count: usize = text.strip_suffix(unit)?.parse().ok()?;
    count.checked_mul(match unit.trim().to_ascii_lowercase().as_str() {
        "" | "b" => 1,
        "kb" => 1_000,
        "mb" => 1_000_000,
        "kib" => 1 << 10,
        "mib" => 1 << 20,
        _ => return None,
    })
}
