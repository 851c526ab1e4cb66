use bytes::Bytes;
use portico_protocol::{Access, Era, VerticalId};
use portico_releases::ServedVertical;
use tokio::time::Instant;

use crate::{
    Context, View,
    catalog::Index,
    outbound::{Filter, Public},
    services::Services,
};

/// One admitted request on its way to a reply.
pub(crate) struct Exchange<'a> {
    pub services: &'a Services,
    pub context: &'a Context,
    pub index: &'a Index,
    /// `None` is the merged catalog.
    pub scope: Option<&'a VerticalId>,
    pub era: Era,
    pub started: Instant,
}

impl<'a> Exchange<'a> {
    /// For what this vertical answers.
    pub(crate) fn filter(&self, served: &'a ServedVertical) -> Filter<'a> {
        let client = self.services.clients.get(served.id());
        let guard = client.map(|(client, _)| &client.guard);
        Filter::new(&served.contract.namespace, guard, self.is_public())
    }

    /// The JSON text in the host's era; `None` if that is too large.
    pub(crate) fn encode(&self, result: &mut Public) -> Option<Public<Bytes>> {
        Some(result.encode(self.era, self.index.app()))
            .filter(|json| self.services.limits.allows_result(json))
    }

    pub(crate) fn in_scope(&self, vertical: &VerticalId) -> bool {
        self.scope.is_none_or(|scope| scope == vertical)
    }

    /// Whether anyone at all would get the same reply, so that shared caches may keep it.
    pub(crate) fn is_public(&self) -> bool {
        let is_anonymous =
            self.context.access == Access::Public && self.context.resource_metadata.is_none();
        is_anonymous && !self.is_unpublished()
    }

    pub(crate) fn is_unpublished(&self) -> bool {
        matches!(self.context.view, View::Bypass | View::Candidate(_))
    }
}
