//! Two definitions of one tool, field by field.

use indexmap::IndexSet;
use portico_protocol::{Tool, json::pointer_to};
use serde_json::Value;

use super::{Change, ChangeKind, schema::Flow, schemas};

/// Empty when the two differ in nothing but their names and the order of keys.
pub fn diff_tools(old: &Tool, new: &Tool) -> Vec<Change> {
    let mut changes = Vec::new();
    for key in changed_keys(&old.0, &new.0) {
        match key {
            "name" => {}
            _ if old.0[key].is_null() && new.0[key].is_null() => {}
            "inputSchema" => changes.extend(schemas::changes(old, new, Flow::Arguments)),
            "outputSchema" => changes.extend(schemas::changes(old, new, Flow::Results)),
            "annotations" | "_meta" => {
                let inner = changed_keys(&old.0[key], &new.0[key]).into_iter();
                changes.extend(inner.map(|name| match key {
                    "annotations" => annotation_change(old, new, name),
                    _ => field_change(
                        old,
                        new,
                        &pointer_to("/_meta", name),
                        &format!("_meta {name:?}"),
                    ),
                }));
            }
            _ => changes.push(field_change(old, new, &pointer_to("", key), &format!("`{key}`"))),
        }
    }
    changes.sort_by_key(|change| (!change.breaks(), !change.less_safe));
    changes
}

pub(super) fn changed_keys<'a>(old: &'a Value, new: &'a Value) -> IndexSet<&'a str> {
    let keys = [old, new].into_iter().filter_map(Value::as_object).flat_map(|object| object.keys());
    keys.filter(|key| old.get(key) != new.get(key)).map(String::as_str).collect()
}

fn field_change(old: &Tool, new: &Tool, path: &str, label: &str) -> Change {
    let message = match (old.0.pointer(path), new.0.pointer(path)) {
        (None, _) => format!("{label} is new"),
        (_, None) => format!("{label} is gone"),
        (Some(Value::Bool(was)), Some(Value::Bool(is))) => {
            format!("{label} went from {was} to {is}")
        }
        _ => format!("{label} changed"),
    };
    Change::new(old, ChangeKind::Compatible, path, message)
}

fn annotation_change(old: &Tool, new: &Tool, name: &str) -> Change {
    let mut change =
        field_change(old, new, &pointer_to("/annotations", name), &format!("`{name}`"));
    if let Some((_, risk)) = new.hints().new_risks(old.hints()).find(|(hint, _)| *hint == name) {
        change.message += &format!(": the tool {risk}");
        change.less_safe = true;
    }
    change
}
