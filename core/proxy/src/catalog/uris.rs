//! From a public URI to the vertical that has the resource, and its own URI for it.

use std::cmp::Reverse;

use portico_conformance::Severity;
use portico_protocol::{VerticalId, widget};
use portico_releases::Kind;

use super::{Index, Section, index::field};

impl Index {
    /// The vertical to ask for a resource that is not kept in a release, and its URI there.
    pub(crate) fn live_resource<'a>(
        &'a self,
        uri: &str,
        scope: Option<&'a VerticalId>,
    ) -> Option<(Section<'a>, String)> {
        let (section, listed_as) = self
            .listed(uri)
            .or_else(|| self.templated(uri))
            .or_else(|| Some((self.by_prefix(uri)?, uri.into())))?;
        // What is listed under an earlier prefix does not decode.
        let source = section.release.namespace.decode_uri(uri).unwrap_or(listed_as);
        let is_listed = section.resources().any(|resource| resource.source == source);
        let is_readable = section.controls.serves(Kind::Resource, uri)
            && (is_listed || !self.is_withheld(section, &source));
        (is_readable && scope.is_none_or(|scope| *scope == section.release.vertical))
            .then_some((section, source))
    }

    fn listed(&self, uri: &str) -> Option<(Section<'_>, String)> {
        self.sections(None).find_map(|section| {
            let resource = section.resources().find(|resource| field(resource, "uri") == uri)?;
            Some((section, resource.source.clone()))
        })
    }

    /// Web URIs get no prefix, so several verticals' templates may fit. The most specific wins.
    fn templated(&self, uri: &str) -> Option<(Section<'_>, String)> {
        let sections = self.sections(None).filter(|section| !self.is_foreign(uri, *section));
        let templates =
            sections.flat_map(|section| section.templates().map(move |it| (section, it)));
        let fitting = templates.filter_map(|(section, template)| {
            Some((literals_matched(field(template, "uriTemplate"), uri)?, section, template))
        });
        let (_, section, template) = fitting.min_by_key(|(length, ..)| Reverse(*length))?;
        let rest = &uri[literal_start(field(template, "uriTemplate")).len()..];
        Some((section, [literal_start(&template.source), rest].concat()))
    }

    /// Results may link resources that no list shows. A widget, though, must have been published.
    fn by_prefix(&self, uri: &str) -> Option<Section<'_>> {
        let sections = || self.sections(None);
        let has_no_prefix = |section: &Section<'_>| {
            section.release.namespace.prefix().is_empty()
                && section.release.server.offers("resources")
        };
        let owner = sections().find(|section| section.release.namespace.decode_uri(uri).is_some());
        owner
            .or_else(|| sections().find(has_no_prefix))
            .filter(|_| !uri.starts_with(widget::SCHEME))
    }

    /// Whether `uri` carries another vertical's prefix, which no wide template may claim.
    fn is_foreign(&self, uri: &str, section: Section<'_>) -> bool {
        self.sections(None).any(|other| {
            other.id != section.id && other.release.namespace.decode_uri(uri).is_some()
        })
    }

    fn is_withheld(&self, section: Section<'_>, source: &str) -> bool {
        let report = self.catalog.reports.get(&section.release.vertical);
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
