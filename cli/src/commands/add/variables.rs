//! Puts a `${NAME}` in place of each secret in what the user typed.

use portico_privacy::{Finder, Sensitive};

use crate::secrets::is_secret_header;

/// A run of letters and digits this long is taken for a key.
const SHORTEST_KEY: usize = 20;

/// The variables that stand in for one vertical's secrets.
pub(super) struct Variables<'a> {
    vertical: &'a str,
    pub(super) values: Vec<(String, String)>,
}

impl<'a> Variables<'a> {
    pub(super) fn new(vertical: &'a str) -> Self {
        Self { vertical, values: Vec::new() }
    }

    pub(super) fn header(&mut self, name: &str, value: &str) -> String {
        match value.strip_prefix("Bearer ") {
            Some(token) => format!("Bearer {}", self.hide("token", token)),
            None => self.named(name, value),
        }
    }

    /// It is split as text, so that all else stays as it was typed, each `${NAME}` included.
    pub(super) fn url(&mut self, url: &str) -> String {
        let Some((scheme, rest)) = url.split_once("://") else { return url.into() };
        let (address, query) = rest.split_at(rest.find('?').unwrap_or(rest.len()));
        let (authority, path) = address.split_at(address.find('/').unwrap_or(address.len()));
        let authority = match authority.rsplit_once('@') {
            Some((login, host)) if !login.contains("${") => match login.split_once(':') {
                Some((user, "")) => format!("{}:@{host}", self.hide("token", user)),
                Some((user, password)) => {
                    let user = self.named("user", user);
                    format!("{user}:{}@{host}", self.hide("password", password))
                }
                None => format!("{}@{host}", self.hide("token", login)),
            },
            _ => authority.into(),
        };
        let path: Vec<_> = path.split('/').map(|step| self.unnamed(step)).collect();
        let query = query.strip_prefix('?').map_or_else(String::new, |query| {
            let pairs: Vec<_> = query.split('&').map(|pair| self.pair(pair)).collect();
            format!("?{}", pairs.join("&"))
        });
        format!("{scheme}://{authority}{}{query}", path.join("/"))
    }

    /// Knows `--api-key VALUE`, `--api-key=VALUE`, `API_KEY=VALUE`, a header and a URL.
    pub(super) fn command(&mut self, command: &[String]) -> Vec<String> {
        let mut flag = None;
        let words = command.iter().map(|word| {
            let name = flag.take().filter(|_| !word.starts_with('-'));
            let is_name =
                |text: &str| text.chars().all(|c| c.is_alphanumeric() || "-_".contains(c));
            match (word.split_once('='), word.split_once(':')) {
                (Some((name, value)), _) if is_name(name) && value.contains("://") => {
                    format!("{name}={}", self.url(value))
                }
                (Some((name, _)), _) if is_name(name) && !word.ends_with('=') => self.pair(word),
                _ if word.contains("://") => self.url(word),
                (_, Some((name, value))) if is_name(name) && is_secret_header(name) => {
                    format!("{name}: {}", self.header(name, value.trim()))
                }
                _ if word.starts_with("--") => {
                    flag = Some(word.as_str());
                    word.clone()
                }
                _ => name.map_or_else(|| word.clone(), |name| self.named(name, word)),
            }
        });
        let words: Vec<_> = words.collect();
        let hide_keys = |word: String| {
            if is_known_key(&word) { self.hide("key", &word) } else { word }
        };
        words.into_iter().map(hide_keys).collect()
    }

    fn pair(&mut self, pair: &str) -> String {
        match pair.split_once('=') {
            Some((name, value)) => format!("{name}={}", self.named(name, value)),
            None => self.unnamed(pair),
        }
    }

    fn named(&mut self, name: &str, value: &str) -> String {
        const ALSO_SECRET: [&str; 6] = ["code", "credential", "jwt", "pwd", "sig", "signature"];
        let name = name.trim_start_matches('-');
        let is_secret = is_secret_header(name)
            || ALSO_SECRET.iter().any(|word| word.eq_ignore_ascii_case(name))
            || looks_like_key(value);
        if is_secret { self.hide(name, value) } else { value.into() }
    }

    fn unnamed(&mut self, value: &str) -> String {
        if looks_like_key(value) { self.hide("key", value) } else { value.into() }
    }

    fn hide(&mut self, noun: &str, secret: &str) -> String {
        if secret.is_empty() || secret.contains("${") {
            return secret.into();
        }
        let stem = format!("{}_{noun}", self.vertical).to_ascii_uppercase();
        let stem = stem.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        let stem = stem.trim_start_matches(|c: char| c.is_ascii_digit());
        let mut name = stem.to_owned();
        if self.values.iter().any(|(taken, _)| *taken == name) {
            name = format!("{stem}_{}", self.values.len() + 1);
        }
        self.values.push((name.clone(), secret.into()));
        format!("${{{name}}}")
    }
}

fn is_known_key(text: &str) -> bool {
    !Finder::new([Sensitive::Credential]).find(text).is_empty()
}

/// Hosted servers put their key in the URL's path, often as a UUID.
fn looks_like_key(text: &str) -> bool {
    let is_random = |run: &str| {
        run.len() >= SHORTEST_KEY
            && run.contains(|c: char| c.is_ascii_digit())
            && run.contains(|c: char| c.is_ascii_alphabetic())
    };
    let is_hex = text.chars().all(|c| c.is_ascii_hexdigit() || c == '-');
    is_known_key(text)
        || is_hex && is_random(text)
        || text.split(|c: char| !c.is_ascii_alphanumeric()).any(is_random)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_url_loses_its_secrets_and_nothing_else() {
        for (typed, written) in [
            (
                "https://a.example/mcp?region=eu&api_key=hush",
                "https://a.example/mcp?region=eu&api_key=${SHOP_API_KEY}",
            ),
            ("https://app:p@ss@a.example", "https://app:${SHOP_PASSWORD}@a.example"),
            (
                "https://hush@a.example/?sig=a&sig=b",
                "https://${SHOP_TOKEN}@a.example/?sig=${SHOP_SIG}&sig=${SHOP_SIG_3}",
            ),
            ("https://a.example/s/Zk81mQp2Lx0aVt7RbN4c/mcp", "https://a.example/s/${SHOP_KEY}/mcp"),
            (
                "https://a.example/0b9f6c1e-52d7-4a83-9c10-7e3d5a6b8f24",
                "https://a.example/${SHOP_KEY}",
            ),
            ("https://a.example/shop-service-eu-central-1/v2/mcp?token=${T}", ""),
            ("${SHOP_URL}", ""),
        ] {
            let expected = if written.is_empty() { typed } else { written };
            assert_eq!(Variables::new("shop").url(typed), expected);
        }
    }

    #[test]
    fn so_does_a_command() {
        let typed = "env DB_PASSWORD=a npx -y shop@2 --api-key b --token=c --no-auth --port 80 \
                     postgres://app:d@db/shop -H Authorization:e";
        let typed: Vec<_> = typed.split(' ').map(String::from).collect();
        let mut variables = Variables::new("shop");
        assert_eq!(
            variables.command(&typed).join(" "),
            "env DB_PASSWORD=${SHOP_DB_PASSWORD} npx -y shop@2 --api-key ${SHOP_API_KEY} \
             --token=${SHOP_TOKEN} --no-auth --port 80 postgres://app:${SHOP_PASSWORD}@db/shop \
             -H Authorization: ${SHOP_AUTHORIZATION}"
        );
        assert_eq!(
            String::from_iter(variables.values.into_iter().map(|(_, value)| value)),
            "abcde"
        );
    }
}
