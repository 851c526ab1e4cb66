//! What a compatible change adds to the data that leaves and the sites that a widget reaches.

use std::collections::{BTreeSet, HashMap};

use portico_conformance::field_paths;
use portico_protocol::widget;

use super::{Calls, Difference, Reason};
use crate::{Contract, ItemKind, Observed};

/// Notes the new result fields and widget domains of each compatible change.
pub(super) fn note(differences: &mut [Difference], published: &Contract, observed: &Observed) {
    let offered = domains(&observed.contract, observed);
    let known: BTreeSet<_> = domains(published, observed).into_values().flatten().collect();
    let new_domains = |uri: &str| {
        let domains = offered.get(uri).into_iter().flatten().filter(|it| !known.contains(*it));
        domains.map(|domain| format!("a widget may now reach {domain}")).collect::<Vec<_>>()
    };
    let [was, is] = [published, &observed.contract].map(|it| {
        it.tools.iter().map(|tool| (tool.name(), &tool.definition)).collect::<HashMap<_, _>>()
    });
    for difference in differences.iter_mut().filter(|it| it.reason == Reason::Compatible) {
        let name = difference.name.as_str();
        let additions = match (difference.kind, was.get(name).zip(is.get(name))) {
            (ItemKind::Resource, _) => new_domains(name),
            (ItemKind::Tool, Some((old, new))) => {
                let [known, mut fields] = [old, new]
                    .map(|tool| tool.output_schema().map(field_paths).unwrap_or_default());
                fields.retain(|field| known.binary_search(field).is_err());
                if !fields.is_empty() && old.output_schema().is_some() {
                    difference.calls = Calls::Projected;
                }
                let fields = fields.iter().map(|field| format!("results may now have `{field}`"));
                fields.chain(new.widget_uris().into_iter().flat_map(new_domains)).collect()
            }
            _ => Vec::new(),
        };
        difference.adds = !additions.is_empty();
        difference.details.splice(0..0, additions);
    }
}

/// By public URI. A CSP may stand on the body or on the list's entry.
fn domains<'a>(
    contract: &'a Contract,
    observed: &'a Observed,
) -> HashMap<&'a str, BTreeSet<&'a str>> {
    let mut domains = HashMap::<_, BTreeSet<_>>::new();
    for it in &contract.widgets {
        let of_body = observed.widget_domains.get(&it.body).into_iter().flatten();
        domains.entry(it.uri.as_str()).or_default().extend(of_body.map(String::as_str));
    }
    for entry in contract.list(ItemKind::Resource) {
        let of_entry = widget::domains(&entry.definition["_meta"]);
        domains.entry(entry.name(ItemKind::Resource)).or_default().extend(of_entry);
    }
    domains
}
