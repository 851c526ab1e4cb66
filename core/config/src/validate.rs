//! The checks that involve more than one key, or more than a value's type.

use std::collections::HashMap;

use http::{HeaderName, HeaderValue};
use indexmap::IndexMap;
use portico_conformance::Waiver;
use portico_protocol::{Object, VerticalId, json::MAX_DEPTH};
use portico_releases::Adapter;

use crate::{Config, Secret, VerticalConfig, WebUrl, nearest};

pub(crate) struct Mistake {
    /// The path to the key at fault.
    pub(crate) keys: Vec<String>,
    pub(crate) message: String,
}

type Checked = Result<(), Mistake>;

fn require(holds: bool, keys: &[&str], message: impl Into<String>) -> Checked {
    if holds {
        return Ok(());
    }
    Err(Mistake { keys: keys.iter().map(|&key| key.into()).collect(), message: message.into() })
}

fn accept<T>(outcome: Result<T, impl ToString>, keys: &[&str]) -> Checked {
    outcome.map(drop).or_else(|error| require(false, keys, error.to_string()))
}

fn under(keys: &[&str], checked: Checked) -> Checked {
    checked.map_err(|mut mistake| {
        mistake.keys.splice(0..0, keys.iter().map(|&key| key.into()));
        mistake
    })
}

const NAME_RULE: &str = "a name has only letters, digits, `_` and `-`, and at most 64 of them";

fn is_name(name: &str) -> bool {
    (1..=64).contains(&name.len())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c))
}

impl Config {
    pub(crate) fn validate(&self) -> Checked {
        let depth = (8..=MAX_DEPTH).contains(&self.limits.depth);
        require(depth, &["limits", "depth"], format!("expected 8 to {MAX_DEPTH} levels"))?;
        for (key, text, longest) in
            [("name", &self.app.name, 100), ("instructions", &self.app.instructions, 2000)]
        {
            let fits =
                text.as_ref().is_none_or(|it| (1..=longest).contains(&it.trim().chars().count()));
            require(fits, &["app", key], format!("expected 1 to {longest} characters"))?;
        }
        under(&["access"], self.validate_access())?;
        under(&["telemetry"], self.validate_telemetry())?;
        for (id, vertical) in &self.verticals {
            under(&["verticals", id], self.validate_vertical(id, vertical))?;
        }
        self.validate_shared_names()
    }

    fn validate_access(&self) -> Checked {
        for origin in self.access.allowed_origins.iter().filter(|&origin| origin != "*") {
            let bare = url::Url::parse(origin).is_ok_and(|url| matches!(url.path(), "" | "/"));
            let message = r#"expected origins such as "https://example.com", or "*""#;
            require(bare, &["allowed_origins"], message)?;
        }
        for host in &self.access.allowed_hosts {
            let message = r#"expected host names such as "example.com", with no scheme or port"#;
            require(url::Host::parse(host).is_ok(), &["allowed_hosts"], message)?;
        }
        let Some(oauth) = &self.access.oauth else { return Ok(()) };
        accept(oauth.issuer.parse::<WebUrl>(), &["oauth", "issuer"])?;
        let message = "set `audience` to what the tokens' `aud` holds, or set `public_url`";
        require(!oauth.audience.is_empty() || self.public_url.is_some(), &["oauth"], message)
    }

    fn validate_telemetry(&self) -> Checked {
        let health = &self.telemetry.health;
        for (key, rate) in [
            ("yellow_error_rate", health.yellow_error_rate),
            ("red_error_rate", health.red_error_rate),
        ] {
            let message = "expected a share from 0 to 1, such as 0.05 for 5%";
            require((0.0..=1.0).contains(&rate), &["health", key], message)?;
        }
        match &self.telemetry.otlp {
            Some(otlp) => under(&["otlp"], validate_headers("headers", &otlp.headers)),
            None => Ok(()),
        }
    }

    fn validate_vertical(&self, id: &VerticalId, vertical: &VerticalConfig) -> Checked {
        require(is_name(id), &[], NAME_RULE)?;
        let prefix = vertical.prefix.as_deref().unwrap_or_default();
        require(prefix.is_empty() || is_name(prefix), &["prefix"], NAME_RULE)?;
        validate_address(vertical)?;
        validate_headers("headers", &vertical.headers)?;
        validate_headers("candidate_headers", &vertical.candidate_headers)?;
        let has_issuer = self.access.oauth.is_some();
        let needs_issuer = "scopes need an [access.oauth] table that names the issuer";
        require(vertical.scopes.is_none() || has_issuer, &["scopes"], needs_issuer)?;
        accept(vertical.auth.as_ref().map_or(Ok(()), |auth| auth.check(vertical)), &["auth"])?;
        for (name, tool) in &vertical.tools {
            for (rule, reason) in &tool.waive {
                accept(Waiver::new(name, rule, reason), &["tools", name, "waive", rule])?;
            }
            under(&["tools", name, "annotations"], validate_hints(&tool.annotations))?;
            if let Some(adapter) = &tool.adapter {
                under(&["tools", name], validate_adapter(adapter))?;
            }
            require(tool.scopes.is_none() || has_issuer, &["tools", name, "scopes"], needs_issuer)?;
        }
        for (name, alias) in &vertical.aliases {
            under(&["aliases", name], validate_adapter(&alias.adapter))?;
        }
        Ok(())
    }

    /// Scopes, aliases and previews are each looked up by name across all verticals.
    fn validate_shared_names(&self) -> Checked {
        let mut owners: HashMap<_, _> =
            self.verticals.keys().map(|id| (("scope_aliases", id.as_str()), id)).collect();
        for (id, vertical) in &self.verticals {
            let scopes = vertical.scope_aliases.iter().map(|name| ("scope_aliases", &**name));
            let aliases = vertical.aliases.keys().map(|name| ("aliases", name.as_str()));
            let samples = vertical.samples.keys().map(|name| ("samples", &**name));
            for (key, name) in scopes.chain(aliases).chain(samples) {
                let keys = ["verticals", id, key, name];
                require(is_name(name), &keys, NAME_RULE)?;
                let owner = *owners.entry((key, name)).or_insert(id);
                require(owner == id, &keys, format!("`{name}` already belongs to `{owner}`"))?;
            }
        }
        Ok(())
    }
}

fn validate_address(vertical: &VerticalConfig) -> Checked {
    let VerticalConfig { builtin, url, command, env, headers, sigv4, tls, .. } = vertical;
    let addresses = [builtin.is_some(), url.is_some(), command.is_some()];
    let one_address = addresses.into_iter().filter(|&set| set).count() == 1;
    require(one_address, &[], "a vertical needs exactly one of `url`, `command` and `builtin`")?;

    let has_settings = !vertical.settings.expose().is_empty();
    require(
        !has_settings || builtin.is_some(),
        &["settings"],
        "`settings` is only for a `builtin`",
    )?;
    let program = command.as_ref().is_none_or(|command| !command.expose().is_empty());
    require(program, &["command"], r#"expected the program and its arguments: ["npx", "server"]"#)?;
    require(env.is_empty() || command.is_some(), &["env"], "`env` is only for a `command`")?;

    let message =
        "`headers` go only to the origin of `url`; for `candidate_url`, use `candidate_headers`";
    require(
        headers.is_empty() || url.is_some() || vertical.candidate_url.is_none(),
        &["headers"],
        message,
    )?;
    let over_http = url.is_some() || vertical.candidate_url.is_some();
    let http_keys =
        [("headers", !headers.is_empty()), ("sigv4", sigv4.is_some()), ("tls", tls.is_some())];
    for (key, set) in http_keys {
        require(over_http || !set, &[key], format!("`{key}` is only for a vertical with a `url`"))?;
    }
    let paired = tls.as_ref().is_none_or(|tls| tls.certificate.is_some() == tls.key.is_some());
    require(paired, &["tls"], "a client certificate needs both `certificate` and `key`")
}

/// A misspelt hint would leave the real one at its default, and nobody would notice.
fn validate_hints(annotations: &Object) -> Checked {
    const HINTS: [&str; 4] = ["readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint"];
    annotations.iter().try_for_each(|(key, value)| match nearest(key, HINTS) {
        Some(hint) if hint == key => require(value.is_boolean(), &[key], "expected true or false"),
        Some(hint) if key.to_lowercase().ends_with("hint") || hint.starts_with(key.as_str()) => {
            require(false, &[key], format!("unknown hint; did you mean `{hint}`?"))
        }
        _ => Ok(()),
    })
}

fn validate_adapter(adapter: &Adapter) -> Checked {
    let flaws = adapter.flaws();
    require(flaws.is_empty(), &["adapter"], flaws.join("; "))
}

fn validate_headers(key: &str, headers: &IndexMap<String, Secret>) -> Checked {
    headers.iter().try_for_each(|(name, value)| {
        require(HeaderName::try_from(name).is_ok(), &[key, name], "this is no header name")?;
        let message = "a header's value cannot hold a line break or another control character";
        require(HeaderValue::try_from(value.expose()).is_ok(), &[key, name], message)
    })
}
