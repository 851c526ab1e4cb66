//! What the model sent for an argument, as far as the records tell.

use std::{cmp::Reverse, collections::BTreeMap};

use portico_privacy::placeholder::hidden_type;
use serde_json::Value;

use crate::table::CallRecord;

const MOST_SHOWN: usize = 3;

/// Counts what was recorded: types such as `<string>`, or values where the config keeps them.
#[derive(Default)]
pub(super) struct Sent(BTreeMap<String, usize>);

impl Sent {
    /// `field` is as in a refusal. Which item of a list was refused is not recorded, so a field in
    /// a list counts for nothing.
    pub(super) fn count(&mut self, call: &CallRecord, field: &str) {
        let shown = match field.split('.').try_fold(&call.arguments, |value, key| value.get(key)) {
            None => return,
            Some(Value::Object(_)) => "<object>".into(),
            Some(Value::Array(_)) => "<array>".into(),
            Some(Value::String(text)) if is_type(text) => text.clone(),
            Some(value) => value.to_string(),
        };
        *self.0.entry(shown).or_default() += 1;
    }

    pub(super) fn most_frequent(self) -> Vec<String> {
        let mut counts = Vec::from_iter(self.0);
        counts.sort_by_key(|(_, count)| Reverse(*count));
        counts.into_iter().take(MOST_SHOWN).map(|(shown, _)| shown).collect()
    }
}

/// The setting that would tell more, if any of these calls has only the type of an argument.
pub(super) fn hint(calls: &[CallRecord]) -> Option<&'static str> {
    let mut values = calls.iter().filter_map(|call| call.arguments.as_object()).flatten();
    values.any(|(_, value)| value.as_str().is_some_and(is_type)).then_some(
        "Some values were recorded only as types. For a vertical or the app, telemetry.arguments = \
         \"choices\" adds enums and booleans, and \"masked\" adds text; keep_fields adds one field.",
    )
}

fn is_type(text: &str) -> bool {
    hidden_type(text).is_some_and(|kind| text == format!("<{kind}>"))
}
