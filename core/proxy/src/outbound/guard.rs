//! Keeps credentials and personal data that a vertical lets slip from reaching the model.

use portico_privacy::{Finder, Sensitive};
use portico_protocol::{Object, RpcError, widget};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, JsonSchema, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum GuardAction {
    /// Replaces each value with a marker.
    #[default]
    Redact,
    /// Replaces the whole result with an error.
    Block,
    Off,
}

/// One vertical's result guard. Unless it is off, it looks for credentials and card numbers.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Guard {
    pub action: GuardAction,
    /// Further kinds to look for.
    pub personal: Vec<Sensitive>,
}

impl Guard {
    /// Redacts a result of any kind, and names the kinds that it found.
    pub(super) fn redact(&self, result: &mut Object) -> Vec<&'static str> {
        self.scan(|finder, found| {
            for (key, value) in result {
                match key.as_str() {
                    "content" | "contents" | "messages" => redact_block(finder, value, found),
                    // It is opaque, often a signed token, and must come back as it went out.
                    "requestState" => {}
                    _ => finder.redact_json(value, found),
                }
            }
        })
    }

    pub(super) fn redact_error(&self, error: &mut RpcError) -> Vec<&'static str> {
        self.scan(|finder, found| {
            finder.redact_string(&mut error.message, found);
            error.data.iter_mut().for_each(|data| finder.redact_json(data, found));
        })
    }

    fn scan(&self, redact: impl FnOnce(Finder, &mut Vec<Sensitive>)) -> Vec<&'static str> {
        let mut found = Vec::new();
        if self.action != GuardAction::Off {
            redact(
                Finder::new(
                    [Sensitive::Credential, Sensitive::Card]
                        .into_iter()
                        .chain(self.personal.iter().copied()),
                ),
                &mut found,
            );
        }
        found.into_iter().map(Sensitive::name).collect()
    }
}

/// Base64 is left alone: enough of it spells anything by chance, and a marker would corrupt it. So
/// is a widget's page, which is code.
fn redact_block(finder: Finder, block: &mut Value, found: &mut Vec<Sensitive>) {
    let is_widget = block["uri"].as_str().is_some_and(|uri| uri.starts_with(widget::SCHEME));
    match block {
        Value::Array(blocks) => blocks.iter_mut().for_each(|it| redact_block(finder, it, found)),
        Value::Object(fields) => {
            for (key, value) in fields {
                match key.as_str() {
                    "data" | "blob" if value.is_string() => {}
                    "text" if is_widget => {}
                    "resource" | "content" => redact_block(finder, value, found),
                    _ => finder.redact_json(value, found),
                }
            }
        }
        other => finder.redact_json(other, found),
    }
}
