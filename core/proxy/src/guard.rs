//! Keeps credentials and personal data that a vertical lets slip from reaching the model.

use portico_privacy::{Finder, Masker, Mode, Sensitive};
use portico_protocol::{Object, RpcError, json};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, JsonSchema, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum GuardAction {
    /// Replaces each value with a marker.
    #[default]
    Redact,
    /// Replaces the whole result with a tool error.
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
    /// Redacts a tool result, and names the kinds that it found.
    pub(crate) fn redact(&self, result: &mut Object) -> Vec<&'static str> {
        self.scan(|finder, found| {
            for (key, value) in result {
                match value {
                    Value::Array(blocks) if key == "content" => {
                        blocks.iter_mut().for_each(|block| redact_block(finder, block, found))
                    }
                    value => finder.redact_json(value, found),
                }
            }
        })
    }

    pub(crate) fn redact_error(&self, error: &mut RpcError) -> Vec<&'static str> {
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

/// Base64 is left alone: enough of it spells anything by chance, and a marker would corrupt it.
fn redact_block(finder: Finder, block: &mut Value, found: &mut Vec<Sensitive>) {
    let Value::Object(fields) = block else { return finder.redact_json(block, found) };
    for (key, value) in fields {
        match key.as_str() {
            "data" | "blob" if value.is_string() => {}
            "resource" => redact_block(finder, value, found),
            _ => finder.redact_json(value, found),
        }
    }
}

/// The start of a body, masked, for debug logs.
pub(crate) fn excerpt(body: &[u8]) -> String {
    Masker { mode: Mode::Masked, longest_text: 500 }.text(&String::from_utf8_lossy(body))
}

/// Leaves out `_meta`, where hosts put the user's location and ids.
pub(crate) fn request_excerpt(request: &Value) -> String {
    let mut request = request.clone();
    let messages = match &mut request {
        Value::Array(batch) => batch.as_mut_slice(),
        one => std::slice::from_mut(one),
    };
    for params in messages.iter_mut().filter_map(|it| it.get_mut("params")?.as_object_mut()) {
        params.shift_remove("_meta");
    }
    excerpt(&json::to_bytes(&request))
}
