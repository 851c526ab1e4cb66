//! The [`Host`] for ChatGPT, written so that other MCP hosts work too.
//!
//! It reads the `openai/*` request keys, starts a sign-in in ChatGPT's way, and readies widgets:
//! `bridge` makes them work behind a prefix, and `domain` and `csp` give them the keys that a host
//! expects. `extensions` keeps settings, mentions and previews working behind a prefix.

mod bridge;
mod csp;
mod domain;
mod extensions;

use http::{HeaderMap, header::USER_AGENT};
use portico_protocol::{Object, Payload, result};
use portico_proxy::{Caller, Host, WidgetContext};
use portico_releases::{PublishedTool, ServedVertical};
use serde_json::{Value, json};

const CONVERSATION_HEADER: &str = "openai-conversation-id";

#[derive(Clone, Debug, Default)]
pub struct ChatGpt {
    /// The widgets' domain, until a catalog has its own. Unset: the endpoint's origin.
    pub widget_domain: Option<String>,
}

impl Host for ChatGpt {
    fn caller(&self, meta: &Value, headers: &HeaderMap) -> Caller {
        let id = |text: Option<&str>| text.filter(|id| !id.trim().is_empty()).map(String::from);
        Caller {
            user: id(meta["openai/subject"].as_str()),
            conversation: id(meta["openai/session"].as_str())
                .or_else(|| id(header(headers, CONVERSATION_HEADER))),
        }
    }

    fn prepare_widget(&self, item: &mut Object, context: &WidgetContext<'_>) {
        bridge::install(item, context);
        let product = Product::of(&Value::Null, context.headers);
        if product == Product::ChatGpt {
            csp::add_alias(item, context.contract);
        }
        let configured = context.app.map_or(&self.widget_domain, |app| &app.widget_domain);
        domain::set(item, product, context.connector_url, configured.as_deref());
    }

    fn is_input_extension(&self, name: &str) -> bool {
        name == extensions::ELICITATION
    }

    fn extensions(&self, served: &ServedVertical) -> Object {
        extensions::declared(served)
    }

    fn publish_names(
        &self,
        result: &mut Payload,
        served: &ServedVertical,
        tool: Option<&PublishedTool>,
    ) {
        extensions::publish_names(result, served, tool);
    }

    fn sign_in_result(&self, challenge: &str, meta: &Value, headers: &HeaderMap) -> Option<Object> {
        if Product::of(meta, headers) != Product::ChatGpt {
            return None;
        }
        // ChatGPT shows its sign-in only for a challenge that has both parameters.
        let mut challenge = challenge.to_owned();
        for (name, value) in [("error", "invalid_token"), ("error_description", "Sign in first")] {
            if !challenge.contains(&format!("{name}=\"")) {
                let separator = if challenge.contains('=') { ", " } else { " " };
                challenge = format!("{challenge}{separator}{name}=\"{value}\"");
            }
        }
        let mut result = result::error("Sign in to use this tool.");
        result.insert("_meta".into(), json!({"mcp/www_authenticate": [challenge]}));
        Some(result)
    }
}

/// Which host a request seems to come from. It only picks a dialect, so a forger gains nothing.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Product {
    ChatGpt,
    Claude,
    Other,
}

impl Product {
    fn of(meta: &Value, headers: &HeaderMap) -> Self {
        let agent = header(headers, USER_AGENT.as_str()).unwrap_or_default().to_ascii_lowercase();
        let has_openai_key =
            meta.as_object().is_some_and(|meta| meta.keys().any(|key| key.starts_with("openai/")));
        if agent.starts_with("claude") {
            Self::Claude
        } else if agent.starts_with("openai-mcp")
            || has_openai_key
            || headers.contains_key(CONVERSATION_HEADER)
        {
            Self::ChatGpt
        } else {
            Self::Other
        }
    }
}

fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}
