//! From a public URI to the vertical that has the resource, and its own URI for it.

use std::cmp::Reverse;

use portico_conformance::Severity;
use portico_protocol::{VerticalId, widget};
use portico_releases::ItemKind;

use super::{Index, ServedVertical, index::field};

impl Index {
    /// The vertical to ask for a resource that is not kept in a release, and its URI there.
    pub(crate) fn live_resource<'a>(
        &'a self,
        uri: &str,
        scope: Option<&'a VerticalId>,
    ) -> Option<(ServedVertical<'a>, String)> {
        let (served, listed_as) = self
            .listed(uri)
            .or_else(|| self.templated(uri))
            .or_else(|| Some((self.by_prefix(uri)?, uri.into())))?;
        // What is listed under an earlier prefix does not decode.
        let source = served.release.namespace.decode_uri(uri).unwrap_or(listed_as);
        let is_listed = served.resources().any(|resource| resource.source == source);
        let is_readable = served.controls.serves(ItemKind::Resource, uri)
            && (is_listed || !self.is_withheld(served, &source));
        (is_readable && scope.is_none_or(|scope| *scope == served.release.vertical))
            .then_some((served, source))
    }

    fn listed(&self, uri: &str) -> Option<(ServedVertical<'_>, String)> {
        self.verticals(None).find_map(|served| {
            let resource = served.resources().find(|resource| field(resource, "uri") == uri)?;
            Some((served, resource.source.clone()))
        })
    }

    /// Web URIs get no prefix, so several verticals' templates may fit. The most specific wins.
    fn templated(&self, uri: &str) -> Option<(ServedVertical<'_>, String)> {
        let verticals = self.verticals(None).filter(|served| !self.is_foreign(uri, *served));
        let templates = verticals.flat_map(|served| served.templates().map(move |it| (served, it)));
        let fitting = templates.filter_map(|(served, template)| {
            Some((literals_matched(field(template, "uriTemplate"), uri)?, served, template))
        });
        let (_, served, template) = fitting.min_by_key(|(length, ..)| Reverse(*length))?;
        let rest = &uri[literal_start(field(template, "uriTemplate")).len()..];
        Some((served, [literal_start(&template.source), rest].concat()))
    }

    /// Results may link resources that no list shows. A widget, though, must have been published.
    fn by_prefix(&self, uri: &str) -> Option<ServedVertical<'_>> {
        let verticals = || self.verticals(None);
        let has_no_prefix = |served: &ServedVertical<'_>| {
            served.release.namespace.prefix().is_empty()
                && served.release.server.offers("resources")
        };
        let owner = verticals().find(|served| served.release.namespace.decode_uri(uri).is_some());
        owner
            .or_else(|| verticals().find(has_no_prefix))
            .filter(|_| !uri.starts_with(widget::SCHEME))
    }

    /// Whether `uri` carries another vertical's prefix, which no wide template may claim.
    fn is_foreign(&self, uri: &str, served: ServedVertical<'_>) -> bool {
        self.verticals(None)
            .any(|other| other.id != served.id && other.release.namespace.decode_uri(uri).is_some())
    }

    fn is_withheld(&self, served: ServedVertical<'_>, source: &str) -> bool {
        let report = self.catalog.reports.get(&served.release.vertical);
        report.into_iter().flat_map(|report| &report.findings).any(|finding| {
            finding.severity == Severity::Error && finding.tool_name.as_deref() == Some(source)
        })
    }
}

/// A URI template up to its first variable.
fn literal_start(template: &str) -> &str {
    template.split('{').next().unwrap_or_default()
}

/// The length of the template's literal parts, if `uri` has them all in order.
fn literals_matched(template: &str, uri: &str) -> Option<usize> {
    let start = literal_start(template);
    let (mut rest, mut length) = (uri.strip_prefix(start)?, start.len());
    for (_, literal) in template.split('{').skip(1).filter_map(|part| part.split_once('}')) {
        rest = rest.split_once(literal)?.1;
        length += literal.len();
    }
    Some(length)
}
