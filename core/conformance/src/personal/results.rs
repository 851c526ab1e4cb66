//! Finds a person's data among the fields of a result.

use std::{collections::HashSet, ptr};

use portico_protocol::{Namespace, Offer};
use serde_json::{Value, json};

use super::{is_sensitive, restricted, sensitive::is_contact};
use crate::{
    definition::{Context, Definition, DefinitionKind},
    paths::paths_where,
};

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
    paths_where(root, |field| personal.contains(&ptr::from_ref(field)))
}
