//! A widget's Content-Security-Policy: the one that MCP Apps prescribes, inside a sandbox.

use serde_json::Value;

/// Builds the policy from the first of `metas` that declares one.
///
/// The specification's `'self'` is left out throughout: here it would mean the dashboards.
pub(super) fn for_widget<'a>(metas: impl IntoIterator<Item = &'a Value>) -> String {
    let declared = metas
        .into_iter()
        .flat_map(|meta| [&meta["ui"]["csp"], &meta["openai/widgetCSP"]])
        .find(|policy| policy.is_object())
        .unwrap_or(&Value::Null);
    let origins = |standard: &str, openai: &str| -> Vec<&str> {
        let entries = declared[standard].as_array().or(declared[openai].as_array());
        entries.into_iter().flatten().filter_map(Value::as_str).filter_map(origin).collect()
    };
    let resources = origins("resourceDomains", "resource_domains");
    let directives: [(&str, &[&str], &[&str]); 11] = [
        ("default-src", &[], &[]),
        ("script-src", &["'unsafe-inline'"], &resources),
        ("style-src", &["'unsafe-inline'"], &resources),
        ("img-src", &["data:"], &resources),
        ("media-src", &["data:"], &resources),
        ("font-src", &[], &resources),
        ("connect-src", &[], &origins("connectDomains", "connect_domains")),
        ("frame-src", &[], &origins("frameDomains", "frame_domains")),
        ("base-uri", &[], &origins("baseUriDomains", "base_uri_domains")),
        ("form-action", &[], &[]),
        ("frame-ancestors", &["'self'"], &[]),
    ];
    // Never allow-same-origin: without it the document has no origin, cookies or storage of ours.
    let mut policy = String::from("sandbox allow-scripts allow-forms");
    for (name, always, declared) in directives {
        let sources = [always, declared].concat().join(" ");
        policy += &format!("; {name} {}", if sources.is_empty() { "'none'" } else { &sources });
    }
    policy
}

/// `scheme://host[:port]`, perhaps with `*.` before the host. Anything else could rewrite the policy.
fn origin(entry: &str) -> Option<&str> {
    let entry = entry.strip_suffix('/').unwrap_or(entry);
    let (scheme, authority) = entry.split_once("://")?;
    let (host, port) = authority.split_once(':').unwrap_or((authority, "0"));
    let is_label = |label: &str| {
        !label.is_empty() && label.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
    };
    let is_origin = ["https", "http", "wss", "ws"].contains(&scheme)
        && host.strip_prefix("*.").unwrap_or(host).split('.').all(is_label)
        && is_label(port)
        && port.parse::<u16>().is_ok();
    is_origin.then_some(entry)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_widget_that_declares_nothing_reaches_nothing() {
        let policy = for_widget([]);
        assert!(policy.starts_with("sandbox allow-scripts allow-forms; default-src 'none';"));
        assert!(policy.contains("; connect-src 'none';"));
    }

    #[test]
    fn the_first_declaration_counts_in_either_spelling() {
        let read = json!({"openai/widgetCSP": {"connect_domains": ["https://api.example.com/"]}});
        let listed = json!({"ui": {"csp": {"connectDomains": ["https://old.example.com"]}}});
        assert!(for_widget([&read, &listed]).contains("; connect-src https://api.example.com;"));
        assert!(for_widget([&json!({}), &listed]).contains("connect-src https://old.example.com;"));
    }

    #[test]
    fn only_origins_enter_the_policy() {
        for good in ["https://*.example.com", "wss://example.com:8443", "http://localhost:3000"] {
            assert_eq!(origin(good), Some(good));
        }
        for bad in [
            "*",
            "https:",
            "https://*",
            "'unsafe-eval'",
            "https://example.com; sandbox allow-same-origin",
            "https://example.com https://example.org",
            "https://example.com\r\nx: y",
            "https://example.com:+1",
            "https://example.com/path",
        ] {
            assert_eq!(origin(bad), None, "{bad}");
        }
    }
}
