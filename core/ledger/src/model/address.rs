//! Where a vertical's server is, as far as the audit trail may say.

use portico_protocol::json;
use reqwest::Url;
use serde::{Deserialize, Serialize};

/// A URL's path or query, or a command's arguments, may hold a key. They are kept as a hash that is
/// too short to confirm a guess, and long enough to notice a change.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct Address {
    shown: String,
    rest: String,
}

impl Address {
    pub fn of_url(url: &Url) -> Self {
        Self::new(url.origin().ascii_serialization(), &(url.path(), url.query()))
    }

    pub fn of_command(command: &[String]) -> Self {
        Self::new(format!("the command {}", command.first().map_or("", String::as_str)), &command)
    }

    pub fn of_builtin(name: &str) -> Self {
        Self::new(format!("the built-in {name}"), &())
    }

    fn new(shown: String, rest: &impl Serialize) -> Self {
        Self { shown, rest: json::content_hash(rest)[..4].into() }
    }
}

#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
pub struct Addresses {
    pub server: Option<Address>,
    pub staging: Option<Address>,
}

impl Addresses {
    /// A line for each that is not what it was.
    pub(crate) fn changes_since(&self, earlier: &Self) -> impl Iterator<Item = String> {
        let pairs = [
            ("server", &earlier.server, &self.server),
            ("staging server", &earlier.staging, &self.staging),
        ];
        pairs.into_iter().filter(|(_, was, is)| was != is).filter_map(|(role, was, is)| {
            Some(match (was.as_ref().map(|it| &it.shown), is.as_ref().map(|it| &it.shown)) {
                (Some(was), Some(is)) if was == is => {
                    format!("the address of its {role} changed within {is}")
                }
                (Some(was), Some(is)) => {
                    format!("the address of its {role} changed from {was} to {is}")
                }
                (None, Some(is)) => format!("it now has a {role}, at {is}"),
                (was, None) => format!("it no longer has a {role} at {}", was?),
            })
        })
    }
}
