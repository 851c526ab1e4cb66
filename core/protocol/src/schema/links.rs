//! Where each reference in a schema leads.

use std::{collections::HashMap, ptr};

use jsonschema::{Draft, Registry, uri};
use serde_json::Value;

const BASE: &str = "json-schema:///";
const KEYWORDS: [&str; 3] = ["$ref", "$dynamicRef", "$recursiveRef"];

/// The targets of the subschemas that have any, by the subschema's address.
#[derive(Default)]
pub(super) struct Links<'a>(HashMap<*const Value, Vec<&'a Value>>);

impl<'a> Links<'a> {
    pub(super) fn targets(&self, schema: &Value) -> impl Iterator<Item = &'a Value> {
        self.0.get(&ptr::from_ref(schema)).into_iter().flatten().copied()
    }

    /// Resolves as the validator does, so that anchors, `$id`s and escapes hide no target.
    fn find(root: &'a Value, registry: &'a Registry<'_>) -> Option<Self> {
        let draft = Draft::default().detect(root);
        let mut links = Self::default();
        let mut pending = vec![(root, registry.resolver(uri::from_str(BASE).ok()?))];
        while let Some((value, outer)) = pending.pop() {
            let resolver = outer.in_subresource(draft.create_resource_ref(value)).unwrap_or(outer);
            for reference in KEYWORDS.iter().filter_map(|keyword| value[keyword].as_str()) {
                if let Ok(target) = resolver.lookup(reference) {
                    links.0.entry(ptr::from_ref(value)).or_default().push(target.contents());
                }
            }
            let fields = value.as_object().into_iter().flat_map(|fields| fields.values());
            let nested = fields.chain(value.as_array().into_iter().flatten());
            let nested = nested.filter(|inner| inner.is_object() || inner.is_array());
            pending.extend(nested.map(|inner| (inner, resolver.clone())));
        }
        Some(links)
    }
}

/// A reference that leads nowhere has no link; the compiler reports it.
pub(super) fn with_links<T>(root: &Value, inspect: impl FnOnce(&Links<'_>) -> T) -> T {
    let registry = Registry::new().add(BASE, root).and_then(|builder| builder.prepare()).ok();
    inspect(&registry.as_ref().and_then(|registry| Links::find(root, registry)).unwrap_or_default())
}
