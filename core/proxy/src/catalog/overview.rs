//! What the proxy tells about its own catalog: the `proxy://` resources and `_meta.conformance`.

use std::collections::{BTreeSet, HashSet};

use portico_conformance::Report;
use portico_protocol::{Access, Object, VerticalId, widget};
use portico_releases::{ServedVertical, Widget};
use serde_json::{Value, json};

use super::index::Index;

const VERSIONS: &str = "proxy://meta/versions";
const SCOPE: &str = "proxy://meta/scope";
const CATALOG: &str = "proxy://catalog/public";
const WIDGETS: &str = "proxy://widgets/";

type Scope<'a> = Option<&'a VerticalId>;

/// The proxy's own entries in `resources/list`.
pub(crate) fn resources(index: &Index, scope: Scope<'_>) -> Vec<Value> {
    let documents = [
        (
            VERSIONS,
            "versions",
            "The catalog version, and each vertical's server version and release.",
        ),
        (SCOPE, "scope", "What this URL serves."),
        (CATALOG, "catalog", "The published tools of each vertical."),
    ];
    let documents = documents.map(|(uri, name, about)| json!({"uri": uri, "name": name, "description": about, "mimeType": "application/json"}));
    let mut seen = HashSet::new();
    let widgets = widgets(index, scope).filter(|(_, widget)| seen.insert(widget.short_name())).map(|(_, widget)| {
        let (name, about) = (widget.short_name(), format!("The widget {} under its short name.", widget.uri));
        json!({"uri": format!("{WIDGETS}{name}"), "name": name, "description": about, "mimeType": widget::MIME_TYPE})
    });
    documents.into_iter().chain(widgets).collect()
}

pub(crate) fn document(
    uri: &str,
    index: &Index,
    in_scope: Scope<'_>,
    access: &Access,
) -> Option<Value> {
    match uri {
        VERSIONS => Some(versions(index, in_scope)),
        SCOPE => Some(scope(index, in_scope, access)),
        CATALOG => Some(catalog(index, in_scope)),
        _ => None,
    }
}

pub(crate) fn named_widget<'a>(
    uri: &str,
    index: &'a Index,
    scope: Scope<'a>,
) -> Option<(&'a ServedVertical, &'a Widget)> {
    let name = uri.strip_prefix(WIDGETS)?;
    widgets(index, scope).find(|(_, widget)| widget.short_name() == name)
}

/// Counts for everyone; findings only of the verticals that `access` covers.
pub(crate) fn conformance(index: &Index, scope: Scope<'_>, access: &Access) -> Value {
    let reports =
        || index.catalog.reports.iter().filter(|(id, _)| scope.is_none_or(|scope| scope == *id));
    let covered: Vec<_> =
        reports().filter(|(id, _)| access.covers(id)).map(|(_, report)| report).collect();
    if covered.is_empty() && *access != Access::Reviewer {
        return json!({"summary": Report::merge(reports().map(|(_, report)| report)).summary});
    }
    json!(Report::merge(covered))
}

pub(crate) fn scope(index: &Index, scope: Scope<'_>, access: &Access) -> Value {
    let tools: Vec<_> = index
        .verticals(scope)
        .flat_map(ServedVertical::tools)
        .map(|tool| tool.definition.name())
        .collect();
    let resources: Vec<_> = index
        .verticals(scope)
        .flat_map(|served| served.resources_for(None))
        .map(|resource| &resource.definition["uri"])
        .collect();
    json!({
        "scope": scope.map_or("all", |scope| scope.as_str()),
        "catalogVersion": index.catalog.version,
        "verticals": versions(index, scope)["verticals"],
        "toolCount": tools.len(),
        "tools": tools,
        "resources": resources,
        "conformance": conformance(index, scope, access),
    })
}

fn versions(index: &Index, scope: Scope<'_>) -> Value {
    let describe = |served: &ServedVertical| {
        let earlier: BTreeSet<_> = served
            .bindings
            .tools
            .values()
            .flat_map(|link| &link.previous)
            .map(|previous| &previous.release)
            .collect();
        json!({"serverVersion": served.contract.server.version, "release": served.release, "acceptedReleases": earlier})
    };
    json!({
        "catalogVersion": index.catalog.version,
        "proxyVersion": env!("CARGO_PKG_VERSION"),
        "verticals": by_vertical(index, scope, describe),
    })
}

fn catalog(index: &Index, scope: Scope<'_>) -> Value {
    let describe = |served: &ServedVertical| {
        let tools = served.tools().map(|tool| &tool.definition.0);
        let tools: Vec<_> = tools.map(|tool| json!({"name": tool["name"], "description": tool["description"], "annotations": tool["annotations"]})).collect();
        json!({"prefix": served.contract.namespace, "about": served.contract.about, "tools": tools})
    };
    json!({"catalogVersion": index.catalog.version, "verticals": by_vertical(index, scope, describe)})
}

fn by_vertical(
    index: &Index,
    scope: Scope<'_>,
    describe: impl Fn(&ServedVertical) -> Value,
) -> Object {
    index.verticals(scope).map(|served| (served.id().to_string(), describe(served))).collect()
}

fn widgets<'a>(
    index: &'a Index,
    scope: Scope<'a>,
) -> impl Iterator<Item = (&'a ServedVertical, &'a Widget)> {
    index
        .verticals(scope)
        .flat_map(|served| served.contract.widgets.iter().map(move |widget| (served, widget)))
}
