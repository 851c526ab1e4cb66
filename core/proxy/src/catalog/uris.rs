//! From a public URI to the vertical that has the resource, and its own URI for it.

use std::cmp::Reverse;

use portico_protocol::{VerticalId, widget};
use portico_releases::{ItemKind, ServedVertical, UriTemplate};

use super::index::Index;

type Found<'a> = Option<(&'a ServedVertical, String)>;

impl Index {
    /// The vertical to ask for a resource that is not kept in a release, and its URI there.
    pub(crate) fn live_resource<'a>(
        &'a self,
        uri: &str,
        scope: Option<&'a VerticalId>,
    ) -> Found<'a> {
        let (served, source) = self
            .listed(uri)
            .or_else(|| self.templated(uri))
            .or_else(|| self.by_prefix(uri))
            .or_else(|| self.bare(uri, scope))?;
        let is_readable = served.serves(ItemKind::Resource, uri) && served.is_readable(&source);
        (is_readable && scope.is_none_or(|scope| scope == served.id())).then_some((served, source))
    }

    fn listed(&self, uri: &str) -> Found<'_> {
        self.verticals(None).find_map(|served| {
            let resource = served.resources().find(|it| it.name(ItemKind::Resource) == uri)?;
            Some((served, resource.source.clone()))
        })
    }

    /// Web URIs get no prefix, so several verticals' templates may fit. The most specific wins.
    fn templated(&self, uri: &str) -> Found<'_> {
        // No wide template may claim a URI that carries another vertical's prefix.
        let owner = self.verticals(None).find(|it| it.contract.namespace.decode_uri(uri).is_some());
        let verticals = self.verticals(owner.map(ServedVertical::id));
        let templates = verticals.flat_map(|served| {
            let templates = served.templates();
            templates.map(move |it| (served, UriTemplate(it.name(ItemKind::ResourceTemplate)), it))
        });
        let fitting = templates.filter(|(_, public, _)| public.fits(uri));
        let (served, public, entry) = fitting.min_by_key(|it| Reverse(it.1.specificity()))?;
        let by_template =
            || [UriTemplate(&entry.source).start(), &uri[public.start().len()..]].concat();
        Some((served, served.contract.namespace.decode_uri(uri).unwrap_or_else(by_template)))
    }

    /// A result's data may name a resource by its team's own URI, where no prefix can be added.
    fn bare<'a>(&'a self, uri: &str, scope: Option<&'a VerticalId>) -> Found<'a> {
        let mut holders = self.verticals(scope).filter(|served| {
            served.resources().any(|it| it.source == uri)
                || served.templates().any(|it| UriTemplate(&it.source).fits(uri))
        });
        let only = holders.next().filter(|_| holders.next().is_none())?;
        (!uri.starts_with(widget::SCHEME)).then(|| (only, uri.into()))
    }

    /// Results may link resources that no list shows. A widget, though, must have been published.
    fn by_prefix(&self, uri: &str) -> Found<'_> {
        if uri.starts_with(widget::SCHEME) {
            return None;
        }
        let verticals = || self.verticals(None);
        let current = verticals().find_map(|it| Some((it, it.contract.namespace.decode_uri(uri)?)));
        let former = || {
            verticals()
                .find_map(|it| Some((it, it.namespaces().find_map(|it| it.decode_uri(uri))?)))
        };
        let has_no_prefix = |served: &&ServedVertical| {
            served.contract.namespace.prefix().is_empty()
                && served.contract.server.offers("resources")
        };
        current.or_else(former).or_else(|| Some((verticals().find(has_no_prefix)?, uri.into())))
    }
}
