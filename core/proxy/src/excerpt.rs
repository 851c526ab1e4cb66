//! What debug logs show of a message.

use portico_privacy::{Masker, Mode};
use portico_protocol::json;
use serde_json::Value;

/// The start of a body, masked, for debug logs.
pub(crate) fn of(body: &[u8]) -> String {
    Masker { mode: Mode::Masked, longest_text: 500 }.text(&String::from_utf8_lossy(body))
}

/// Leaves out `_meta`, where hosts put the user's location and ids.
pub(crate) fn of_request(request: &Value) -> String {
    let mut request = request.clone();
    let messages = match &mut request {
        Value::Array(batch) => batch.as_mut_slice(),
        one => std::slice::from_mut(one),
    };
    for params in messages.iter_mut().filter_map(|it| it.get_mut("params")?.as_object_mut()) {
        params.shift_remove("_meta");
    }
    of(&json::to_bytes(&request))
}
