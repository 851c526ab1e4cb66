//! Finds a person's data among the fields of a result.

use std::{
    collections::{HashSet, VecDeque},
    ptr,
};

use portico_protocol::{Namespace, Offer};
use serde_json::{Value, json};

use super::{is_sensitive, restricted, sensitive::is_contact};
use crate::{
    definition::{Context, Definition, DefinitionKind},
    fields::variants,
};

/// References can make a small schema describe any number of paths.
const MOST_VISITS: usize = 20_000;
const DEEPEST: usize = 32;

/// The fields of a schema that look personal, at any depth, as dotted paths: `guests.email`.
/// An array adds no step.
pub fn personal_fields(schema: &Value) -> Vec<String> {
    let (namespace, offer) = (&Namespace::default(), &Offer::default());
    let context = Context { namespace, offer, url: None, has_oauth: false };
    let json = json!({"inputSchema": schema});
    let tool = Definition::new(DefinitionKind::Tool, &json, context);
    let personal = tool.fields().iter().filter(|field| {
        restricted(&tool, field).is_some() || is_sensitive(&tool, field) || is_contact(&tool, field)
    });
    let personal: HashSet<_> =
        personal.filter_map(|field| json.pointer(&field.path)).map(ptr::from_ref).collect();

    let root = &json["inputSchema"];
    let mut paths = Vec::new();
    // Each schema with its path, and the schemas on the way there, which it may refer back to.
    let mut queue = VecDeque::from([(root, String::new(), Vec::new())]);
    for _ in 0..MOST_VISITS {
        let Some((schema, path, mut above)) = queue.pop_front() else { break };
        if personal.contains(&ptr::from_ref(schema)) {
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
