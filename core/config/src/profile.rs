use portico_protocol::VerticalId;
use portico_releases::{AppSettings, Overlay, Profile, Protection, UnlistedAlias};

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
            open_results: vertical.open_results.unwrap_or(self.open_results),
            protection: self.protection(vertical),
        }
    }

    /// Who may call one of its verticals.
    pub fn protection(&self, vertical: &VerticalConfig) -> Protection {
        let tools = vertical.tools.iter();
        Protection {
            oauth: self.access.oauth.is_some(),
            scopes: vertical.scopes.clone(),
            tool_scopes: tools
                .filter_map(|(name, it)| Some((name.clone(), it.scopes.clone()?)))
                .collect(),
            expose: vertical.expose.clone().map(FromIterator::from_iter),
        }
    }

    /// What hosts see of it that belongs to no vertical.
    pub fn app_settings(&self) -> AppSettings {
        let domain = self.widget_domain.as_ref();
        AppSettings {
            widget_domain: domain.map(|url| url.origin().ascii_serialization()),
            name: self.app.name.clone(),
            opening: Some(
                self.app.instructions.as_deref().unwrap_or(AppSettings::OPENING).trim().into(),
            ),
        }
    }
}

fn overlay(tool: &ToolConfig) -> Overlay {
    let ToolConfig { title, description, annotations, adapter, .. } = tool.clone();
    Overlay { title, description, annotations, adapter }
}
