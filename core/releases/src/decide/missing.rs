use std::collections::HashSet;

use portico_protocol::PublicName;

use crate::{Contract, Observed, Policy, PublishedTool};

impl Policy {
    /// A protected tool that the server no longer offers. It may be back under a name that nobody
    /// announced, where nothing would protect it.
    pub fn missing(&self, published: &Contract, observed: &Observed) -> Option<PublicName> {
        let ids = |tools: &mut dyn Iterator<Item = &PublishedTool>| -> HashSet<_> {
            tools.map(|tool| self.id_of(&tool.source)).collect()
        };
        let (offered, listed) = (ids(&mut observed.reachable()), ids(&mut published.tools.iter()));
        let (source, _) = self.tools().find(|(source, tool)| {
            let id = self.id_of(source);
            // A sign-in that the whole vertical requires holds under any name.
            let needs_sign_in = !self.sign_in_for(None).implies(&self.sign_in_for(Some(source)));
            let is_known =
                listed.contains(&id) || tool.was_offered && self.configures_scopes(source);
            let is_protected = tool.switches != Default::default() || needs_sign_in && is_known;
            is_protected && !tool.written_off && !offered.contains(&id) && self.exposes(source)
        })?;
        let id = self.id_of(source);
        let newest = published.tools.iter().rfind(|tool| self.id_of(&tool.source) == id);
        Some(newest.map_or_else(|| published.namespace.public_name(source), |it| it.name().into()))
    }
}
