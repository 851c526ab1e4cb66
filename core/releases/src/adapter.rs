use serde::{Deserialize, Serialize};
use serde_json::Value;

/// Turns a call in an old shape into the new one, and the result back.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Adapter {
    /// Old argument name to new.
    pub rename_arguments: indexmap::IndexMap<String, String>,
}

impl Adapter {
    /// Old arguments to new.
    pub fn adapt_arguments(&self, arguments: &mut Value) {
        let Some(arguments) = arguments.as_object_mut() else { return };
        for (old, new) in &self.rename_arguments {
            if let Some(value) = arguments.shift_remove(old) {
                arguments.insert(new.clone(), value);
            }
        }
    }

    /// New `structuredContent` to old.
    pub fn adapt_result(&self, _structured: &mut Value) {}
}
