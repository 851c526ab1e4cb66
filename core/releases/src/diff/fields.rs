//! Which fields of a definition changed, whatever that means for calls.

use serde_json::Value;

/// JSON pointers to what was added, removed or given another value. A list counts as one value.
pub fn changed_fields(old: &Value, new: &Value) -> Vec<String> {
    let mut pointers = Vec::new();
    collect(old, new, "", &mut pointers);
    pointers
}

fn collect(old: &Value, new: &Value, at: &str, pointers: &mut Vec<String>) {
    let (Some(old), Some(new)) = (old.as_object(), new.as_object()) else {
        return pointers.extend((old != new).then(|| at.into()));
    };
    for key in old.keys().chain(new.keys().filter(|key| !old.contains_key(*key))) {
        let at = format!("{at}/{}", key.replace('~', "~0").replace('/', "~1"));
        match old.get(key).zip(new.get(key)) {
            Some((old, new)) => collect(old, new, &at, pointers),
            None => pointers.push(at),
        }
    }
}
