use portico_protocol::VerticalId;
use portico_releases::{Overlay, Profile, UnlistedAlias};

use crate::{AliasConfig, Config, ToolConfig, VerticalConfig, WebUrl};

impl Config {
    /// All that the config says about one of its verticals' public definitions.
    pub fn profile(&self, id: &VerticalId, vertical: &VerticalConfig) -> Profile {
        let overlays = vertical.tools.iter().map(|(name, tool)| (name.clone(), overlay(tool)));
        let aliases = vertical.aliases.clone().into_iter();
        Profile {
            id: id.clone(),
            namespace: vertical.namespace(id),
            about: vertical.about.clone(),
            domain: vertical.domain.clone(),
            rulebook: self.rulebook(vertical),
            url: vertical.url.as_ref().map(WebUrl::to_url),
            overlays: overlays.collect(),
            aliases: aliases
                .map(|(name, AliasConfig { tool, adapter })| {
                    (name, UnlistedAlias { tool, adapter })
                })
                .collect(),
            scope_aliases: vertical.scope_aliases.clone(),
            bridge: vertical.bridge.unwrap_or(true),
        }
    }
}

fn overlay(tool: &ToolConfig) -> Overlay {
    let ToolConfig { title, description, annotations, scopes, adapter, .. } = tool.clone();
    Overlay { title, description, annotations, scopes, adapter }
}
