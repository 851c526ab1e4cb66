//! A release item by item: what the audit trail and a forecast compare.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use portico_protocol::widget;
use portico_releases::{BodyId, Contract, Item, ItemKind, changed_fields};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::VerticalState;

/// A rewritten schema can differ in thousands of places. `diff` shows them all.
const MAX_FIELDS: usize = 50;

/// How one item differs between two releases.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct ItemChange {
    pub kind: ItemKind,
    pub name: String,
    pub change: Edit,
    /// JSON pointers into its definition. A widget has `/body` and `/domains` besides.
    pub fields: Vec<String>,
}

#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Edit {
    Added,
    Changed,
    Removed,
}

impl VerticalState {
    pub(crate) fn published_definitions(&self) -> BTreeMap<Item, Value> {
        self.contract.as_deref().map(|contract| self.definitions(contract)).unwrap_or_default()
    }

    /// Of its published contract, or its observed one.
    pub(crate) fn definitions(&self, contract: &Contract) -> BTreeMap<Item, Value> {
        let Contract { namespace, about, scope_aliases, bridge, server, .. } = contract;
        let settings = json!({
            "prefix": namespace.prefix(), "about": about, "scope_aliases": scope_aliases,
            "bridge": bridge, "server": server,
        });
        let mut all = BTreeMap::from([(Item::new(ItemKind::Vertical, &self.id), settings)]);
        all.extend(contract.tools.iter().map(|tool| (tool.item(), tool.definition.0.clone())));
        all.extend(
            contract.aliases.iter().map(|it| (Item::new(ItemKind::Alias, &it.name), json!(it))),
        );
        for kind in [ItemKind::Prompt, ItemKind::Resource, ItemKind::ResourceTemplate] {
            all.extend(
                contract.list(kind).map(|entry| (entry.item(kind), entry.definition.clone())),
            );
        }
        for widget in &contract.widgets {
            let entry = all.entry(Item::new(ItemKind::Resource, &widget.uri)).or_insert(json!({}));
            let listed = widget::domains(&entry["_meta"]).map(String::from);
            let read = self.notes.domains.get(&widget.body.0).into_iter().flatten().cloned();
            let domains: BTreeSet<_> = listed.chain(read).collect();
            if let Some(fields) = entry.as_object_mut() {
                fields.extend([
                    ("body".into(), json!(widget.body)),
                    ("domains".into(), json!(domains)),
                ]);
            }
        }
        all
    }

    /// Notes which domains the probed bodies declare, so that nothing has to fetch them again.
    pub(crate) fn note_domains(&mut self, probed: &HashMap<BodyId, &Value>) {
        let declared = |id: &str| match probed.get(&BodyId(id.into())) {
            Some(body) => widget::body_domains(body).map(String::from).collect(),
            None => self.notes.domains.get(id).cloned().unwrap_or_default(),
        };
        let all = self.bodies().map(|id| (id.to_owned(), declared(id)));
        let domains = all.filter(|(_, domains): &(_, BTreeSet<_>)| !domains.is_empty()).collect();
        self.notes.edit(|notes| notes.domains = domains);
    }
}

/// The domains of one of [`VerticalState::definitions`]; none unless it is a widget's.
pub(crate) fn domains<'a>(
    item: &Item,
    definition: &'a Value,
) -> impl Iterator<Item = &'a str> + use<'a> {
    let listed = definition["domains"].as_array().filter(|_| item.kind == ItemKind::Resource);
    listed.into_iter().flatten().filter_map(Value::as_str)
}

pub(crate) fn changes(before: Option<&VerticalState>, after: &VerticalState) -> Vec<ItemChange> {
    let was = before.map(VerticalState::published_definitions).unwrap_or_default();
    let is = after.published_definitions();
    let items: BTreeSet<_> = was.keys().chain(is.keys()).collect();
    let change = |item: &Item| {
        let (change, mut fields) = match (was.get(item), is.get(item)) {
            (Some(was), Some(is)) if was == is => return None,
            (Some(was), Some(is)) => (Edit::Changed, changed_fields(was, is)),
            (None, _) => (Edit::Added, Vec::new()),
            (_, None) => (Edit::Removed, Vec::new()),
        };
        fields.truncate(MAX_FIELDS);
        Some(ItemChange { kind: item.kind, name: item.name.clone(), change, fields })
    };
    items.into_iter().filter_map(change).collect()
}
