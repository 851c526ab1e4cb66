//! The fields of a schema as a value has them, whatever references and unions lead there.

use std::{collections::VecDeque, ptr};

use serde_json::Value;

use crate::fields::variants;

/// References can make a small schema describe any number of paths.
const MOST_VISITS: usize = 20_000;
const DEEPEST: usize = 32;

/// Every field at any depth as a dotted path, sorted. An array adds no step.
pub fn field_paths(schema: &Value) -> Vec<String> {
    paths_where(schema, |_| true)
}

pub(crate) fn paths_where(root: &Value, is_wanted: impl Fn(&Value) -> bool) -> Vec<String> {
    let mut paths = Vec::new();
    // Each schema with its path, and the schemas on the way there, which it may refer back to.
    let mut queue = VecDeque::from([(root, String::new(), Vec::new())]);
    for _ in 0..MOST_VISITS {
        let Some((schema, path, mut above)) = queue.pop_front() else { break };
        if !path.is_empty() && is_wanted(schema) {
            paths.push(path.clone());
        }
        let mut shapes = variants(schema, root);
        shapes.retain(|shape| above.len() < DEEPEST && !above.contains(&ptr::from_ref(*shape)));
        above.extend(shapes.iter().map(|shape| ptr::from_ref(*shape)));
        for shape in shapes {
            let inner = ["items", "additionalProperties"].map(|key| &shape[key]);
            queue.extend(
                inner
                    .into_iter()
                    .filter(|it| it.is_object())
                    .map(|it| (it, path.clone(), above.clone())),
            );
            for (name, property) in shape["properties"].as_object().into_iter().flatten() {
                let path = if path.is_empty() { name.clone() } else { format!("{path}.{name}") };
                queue.push_back((property, path, above.clone()));
            }
        }
    }
    paths.sort();
    paths.dedup();
    paths
}
