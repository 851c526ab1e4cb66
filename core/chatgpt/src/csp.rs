//! A widget's CSP in ChatGPT's own spelling, which is all that some of its clients read.

use portico_protocol::{Object, json::object_at};
use portico_releases::Contract;
use serde_json::Value;

const ALIAS: &str = "openai/widgetCSP";
/// Each list's standard name, and ChatGPT's.
const LISTS: [(&str, &str); 3] = [
    ("connectDomains", "connect_domains"),
    ("resourceDomains", "resource_domains"),
    ("frameDomains", "frame_domains"),
];

/// A list that the team has written in both spellings stays as it is.
pub(crate) fn add_alias(item: &mut Object, contract: &Contract) {
    // Hosts fall back on the list entry for a key that the item lacks.
    let entry = contract.resources.iter().find(|it| item.get("uri") == it.definition.get("uri"));
    let declared = |key: &str| {
        let metas = [item.get("_meta"), entry.and_then(|it| it.definition.get("_meta"))];
        metas.into_iter().flatten().find_map(|meta| meta.get(key))
    };
    let Some(standard) = declared("ui").and_then(|ui| ui["csp"].as_object()) else { return };
    let mut alias = declared(ALIAS).and_then(Value::as_object).cloned().unwrap_or_default();
    for (name, spelling) in LISTS {
        // Frames have to be justified in review, so their list is there only if it has any.
        let none = (name != "frameDomains").then(|| Value::Array(Vec::new()));
        let listed =
            standard.get(name).filter(|list| list.as_array().is_some_and(|it| !it.is_empty()));
        if let Some(list) = listed.cloned().or(none) {
            alias.entry(spelling).or_insert(list);
        }
    }
    object_at(item, "_meta").insert(ALIAS.into(), alias.into());
}
