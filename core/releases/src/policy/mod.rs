//! Who may call what. It lies beside the contracts, so it holds while a change does not, on every
//! route, and under every name of a tool.

mod protection;
mod sign_in;
mod switches;

use std::collections::BTreeMap;

use portico_protocol::ToolName;
pub use protection::Protection;
use serde::{Deserialize, Serialize};
pub use sign_in::SignIn;
pub use switches::Switches;

use crate::contract::{Contract, Item, ItemKind, PublishedTool};

/// A tool through all its renames: the first name that its server gave it.
#[derive(Clone, Debug, Deserialize, Eq, Hash, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(transparent)]
pub struct ToolId(ToolName);

/// One vertical's. A refresh can only tighten it.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default)]
pub struct Policy {
    pub vertical: Switches,
    /// Rolled back: refreshes publish nothing until the next `publish`.
    pub pinned: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub pinned_by_team: bool,
    /// For its tools, resources and prompts alike.
    pub sign_in: SignIn,
    /// By [`Item::key`]: what holds for one public name, whatever it leads to.
    pub names: BTreeMap<String, Switches>,
    tools: BTreeMap<ToolId, ToolPolicy>,
    /// The later names of the tools that were renamed.
    ids: BTreeMap<ToolName, ToolId>,
    /// The config, as last seen.
    configured: Protection,
    /// Whether sign-ins count. They stay so when OAuth leaves the config.
    enforces_sign_in: bool,
}

#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default)]
pub struct ToolPolicy {
    pub switches: Switches,
    pub sign_in: SignIn,
    /// It was retired when its server no longer had it, so it is not missed.
    pub written_off: bool,
    /// The server has had it while the config gave it scopes, so those are no typing error.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub was_offered: bool,
}

impl Policy {
    /// `source` is any name that the server has given the tool.
    pub fn id_of(&self, source: &ToolName) -> ToolId {
        self.ids.get(source).cloned().unwrap_or_else(|| ToolId(source.clone()))
    }

    pub fn tool(&self, source: &ToolName) -> Option<&ToolPolicy> {
        self.tools.get(&self.id_of(source))
    }

    /// Each tool that has a policy of its own, by its first name.
    pub fn tools(&self) -> impl Iterator<Item = (&ToolName, &ToolPolicy)> {
        self.tools.iter().map(|(id, tool)| (&id.0, tool))
    }

    pub fn edit_tool(&mut self, source: &ToolName, edit: impl FnOnce(&mut ToolPolicy)) {
        let id = self.id_of(source);
        let mut tool = self.tools.remove(&id).unwrap_or_default();
        edit(&mut tool);
        if tool != ToolPolicy::default() {
            self.tools.insert(id, tool);
        }
    }

    pub fn edit_name(&mut self, key: &str, edit: impl FnOnce(&mut Switches)) {
        let mut switches = self.names.remove(key).unwrap_or_default();
        edit(&mut switches);
        if switches != Switches::default() {
            self.names.insert(key.into(), switches);
        }
    }

    /// What holds for this one name.
    pub fn switches(&self, kind: ItemKind, name: &str) -> Option<&Switches> {
        self.names.get(&*kind.key(name))
    }

    /// Whether this one name is retired, whatever holds for its vertical or its tool.
    pub fn retires_name(&self, kind: ItemKind, name: &str) -> bool {
        self.switches(kind, name).is_some_and(|switches| switches.retired)
    }

    /// Whether the tool is retired, under this name or as a whole.
    pub fn retires(&self, tool: &PublishedTool) -> bool {
        self.retires_name(ItemKind::Tool, tool.name())
            || self.tool(&tool.source).is_some_and(|it| it.switches.retired)
    }

    /// What is retired of a contract, whatever holds for its vertical.
    pub fn retired_in(&self, contract: &Contract) -> impl Iterator<Item = Item> {
        let tools = contract.tools.iter().filter(|tool| self.retires(tool));
        let others = contract.items().filter(|item| item.kind != ItemKind::Tool);
        let others = others.filter(|item| self.retires_name(item.kind, &item.name));
        tools.map(PublishedTool::item).chain(others)
    }

    /// The message for callers of a tool, if it or its vertical is suspended.
    pub fn suspension(&self, source: &ToolName) -> Option<&str> {
        let own = self.tool(source).and_then(|tool| tool.switches.suspended.as_deref());
        own.or(self.vertical.suspended.as_deref())
    }

    pub fn exposes(&self, source: &str) -> bool {
        self.configured.exposes(source)
    }

    /// What a caller needs for one tool or, with `None`, for the vertical's resources and prompts.
    pub fn sign_in_for(&self, source: Option<&ToolName>) -> SignIn {
        let mut required = SignIn::default();
        if self.enforces_sign_in {
            required.require(&self.sign_in);
            source.and_then(|it| self.tool(it)).iter().for_each(|it| required.require(&it.sign_in));
        }
        required
    }

    /// Takes over the config. It needs no server, so it works in every state of the vertical.
    pub fn configure(&mut self, protection: &Protection) {
        self.configured = protection.clone();
        self.enforces_sign_in |= protection.oauth;
        self.sign_in.require(&self.configured_for_vertical());
        for (source, scopes) in &protection.tool_scopes {
            self.edit_tool(source, |tool| tool.sign_in.require(&SignIn::with_scopes(scopes)));
        }
    }

    /// The same for an instance whose config may be newer or older: the stricter of the two holds.
    pub fn tighten(&mut self, protection: &Protection) {
        let stored = self.configured.expose.take();
        self.configure(protection);
        self.configured.expose = match (stored, self.configured.expose.take()) {
            (Some(stored), Some(own)) => Some(&stored & &own),
            (stored, own) => stored.or(own),
        };
    }

    /// Requires the sign-ins that these definitions declare.
    pub fn require_declared<'a>(&mut self, tools: impl IntoIterator<Item = &'a PublishedTool>) {
        for tool in tools {
            let declared = SignIn::declared_by(&tool.definition);
            self.edit_tool(&tool.source, |policy| policy.sign_in.require(&declared));
        }
    }

    pub(crate) fn note_offered(&mut self, source: &ToolName) {
        let has_scopes = self.configures_scopes(source);
        self.edit_tool(source, |tool| (tool.written_off, tool.was_offered) = (false, has_scopes));
    }

    /// Whether the config gives the tool scopes, under any of its names.
    pub(crate) fn configures_scopes(&self, source: &ToolName) -> bool {
        let id = self.id_of(source);
        self.configured.tool_scopes.keys().any(|name| self.id_of(name) == id)
    }

    /// Notes that two names are one tool, which keeps the protections of both.
    pub fn join(&mut self, earlier: &ToolName, later: &ToolName) {
        let (kept, ended) = (self.id_of(earlier), self.id_of(later));
        if kept == ended {
            return;
        }
        self.ids.values_mut().filter(|id| **id == ended).for_each(|id| *id = kept.clone());
        self.ids.insert(ended.0.clone(), kept);
        let ToolPolicy { switches, sign_in, .. } = self.tools.remove(&ended).unwrap_or_default();
        self.edit_tool(earlier, |tool| {
            tool.switches.merge(&switches);
            tool.sign_in.require(&sign_in);
        });
    }

    /// Whether the vertical requires a sign-in that the config no longer asks for.
    pub(crate) fn exceeds_config(&self) -> bool {
        let has_lost_oauth = self.enforces_sign_in && !self.configured.oauth;
        let guards_a_tool = || self.tools.values().any(|tool| !tool.sign_in.is_open());
        !self.configured_for_vertical().implies(&self.sign_in) || has_lost_oauth && guards_a_tool()
    }

    /// Whether a tool requires a sign-in that neither the config nor its `offered` form asks for.
    pub(crate) fn exceeds(&self, offered: &PublishedTool) -> bool {
        let required = self.tool(&offered.source).filter(|_| self.enforces_sign_in);
        required.is_some_and(|tool| !self.asked_for(offered).implies(&tool.sign_in))
    }

    /// An operator's word that the vertical's sign-in is to be what the config says.
    pub(crate) fn loosen_to_config(&mut self) {
        self.sign_in = self.configured_for_vertical();
        self.enforces_sign_in = self.configured.oauth;
    }

    /// The same for one tool.
    pub(crate) fn loosen_to(&mut self, offered: &PublishedTool) {
        let asked = self.asked_for(offered);
        self.edit_tool(&offered.source, |tool| tool.sign_in = asked);
    }

    fn configured_for_vertical(&self) -> SignIn {
        self.configured.scopes.as_deref().map(SignIn::with_scopes).unwrap_or_default()
    }

    fn asked_for(&self, offered: &PublishedTool) -> SignIn {
        let (id, mut asked) =
            (self.id_of(&offered.source), SignIn::declared_by(&offered.definition));
        let configured = self.configured.tool_scopes.iter();
        for (_, scopes) in configured.filter(|(source, _)| self.id_of(source) == id) {
            asked.require(&SignIn::with_scopes(scopes));
        }
        asked
    }
}
