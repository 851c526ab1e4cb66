//! Keeps credentials and personal data that a vertical lets slip from reaching the model.

use portico_privacy::{Finder, Sensitive};
use portico_protocol::{Part, Payload, RpcError, widget};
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
    pub(super) fn redact(&self, result: &mut Payload) -> Vec<&'static str> {
        self.scan(|finder, found| {
            result.build_if(|part, value| match part {
                Part::Data => finder.finds_in(value),
                Part::Meta => finder.for_widget().finds_in(value),
            });
            for (key, value) in result.fields_mut() {
                match key.as_str() {
                    "content" | "contents" | "messages" => redact_block(finder, value, found),
                    // It is opaque, often a signed token, and must come back as it went out.
                    "requestState" => {}
                    "_meta" => redact_meta(finder, value, found),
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
    let is_widget = is_widget(block);
    match block {
        Value::Array(blocks) => blocks.iter_mut().for_each(|it| redact_block(finder, it, found)),
        Value::Object(fields) => {
            for (key, value) in fields {
                match key.as_str() {
                    "data" | "blob" if value.is_string() => {}
                    "text" if is_widget => {}
                    "_meta" => redact_meta(finder, value, found),
                    "resource" | "content" => redact_block(finder, value, found),
                    _ => finder.redact_json(value, found),
                }
            }
        }
        other => finder.redact_json(other, found),
    }
}

/// Only a widget sees `_meta`, and it is where a server puts the tokens that its widget needs.
fn redact_meta(finder: Finder, meta: &mut Value, found: &mut Vec<Sensitive>) {
    // Servers that follow OpenAI's first examples repeat their widget there.
    fn pages(meta: &mut Value) -> impl Iterator<Item = &mut Value> {
        let values = meta.as_object_mut().into_iter().flat_map(|meta| meta.values_mut());
        let resources = values.filter_map(|value| value.get_mut("resource"));
        resources.filter(|it| is_widget(it)).filter_map(|widget| widget.get_mut("text"))
    }
    let set_aside: Vec<_> = pages(meta).map(Value::take).collect();
    finder.for_widget().redact_json(meta, found);
    pages(meta).zip(set_aside).for_each(|(place, page)| *place = page);
}

fn is_widget(item: &Value) -> bool {
    item["uri"].as_str().is_some_and(|uri| uri.starts_with(widget::SCHEME))
}
