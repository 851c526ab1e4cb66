//! What the config makes of an offer before the rules see it.

use std::collections::{BTreeSet, HashSet};

use indexmap::IndexMap;
use portico_conformance::Rulebook;
use portico_protocol::{Namespace, Offer, PublicName, Tool, ToolName, VerticalId, json};
use serde_json::Value;
use url::Url;

use super::{Observed, Overlay};
use crate::{Adapter, Policy, Protection, SignIn};

/// All that the config says about one vertical's public definitions.
#[derive(Clone, Debug)]
pub struct Profile {
    pub id: VerticalId,
    pub namespace: Namespace,
    pub about: Option<String>,
    pub domain: Option<String>,
    pub rulebook: Rulebook,
    /// Where the team's server is, for the rules alone. No release holds it.
    pub url: Option<Url>,
    pub overlays: IndexMap<ToolName, Overlay>,
    pub aliases: IndexMap<PublicName, UnlistedAlias>,
    pub scope_aliases: Vec<String>,
    pub bridge: bool,
    /// Whether output schemas are published without their closed objects.
    pub open_results: bool,
    pub protection: Protection,
}

#[derive(Clone, Debug)]
pub struct UnlistedAlias {
    /// The team's own name of the tool that answers.
    pub tool: ToolName,
    pub adapter: Adapter,
}

impl Profile {
    /// A vertical with every setting at its default.
    pub fn new(id: &str) -> Self {
        Self {
            id: id.into(),
            namespace: Namespace::new(id),
            about: None,
            domain: None,
            rulebook: Rulebook::default(),
            url: None,
            overlays: IndexMap::new(),
            aliases: IndexMap::new(),
            scope_aliases: Vec::new(),
            bridge: true,
            open_results: false,
            protection: Protection::default(),
        }
    }

    /// The offer as the rules see it.
    pub fn overlaid(&self, offer: &Offer) -> Offer {
        let probe = Probe { profile: self, offer, policy: &Policy::default(), earlier: None };
        probe.overlaid()
    }
}

/// One vertical's successful probe.
#[derive(Clone, Copy, Debug)]
pub struct Probe<'a> {
    pub profile: &'a Profile,
    pub offer: &'a Offer,
    pub policy: &'a Policy,
    /// What the probe before it found.
    pub earlier: Option<&'a Observed>,
}

impl<'a> Probe<'a> {
    /// The tools that `expose` lets through, as the server has them.
    pub(super) fn exposed(self) -> impl Iterator<Item = &'a Tool> {
        self.offer.tools.iter().filter(|tool| self.profile.protection.exposes(tool.name()))
    }

    /// The tools that have taken over from an exposed one, under a name that is not exposed. One
    /// that was left out before cannot come in by claiming to be a rename.
    pub(super) fn stand_ins(self) -> impl Iterator<Item = &'a Tool> {
        let offered: HashSet<_> = self.offer.tools.iter().map(Tool::name).collect();
        let exposed = self.profile.protection.expose.iter().flatten();
        let missing: Vec<_> = exposed.filter(|name| !offered.contains(name.as_str())).collect();
        self.offer.tools.iter().filter(move |tool| {
            !self.profile.protection.exposes(tool.name())
                && self.earlier.is_none_or(|earlier| !earlier.left_out.contains(tool.name()))
                && missing.iter().any(|name| self.is_also_called(tool, name))
        })
    }

    pub(super) fn left_out(self) -> BTreeSet<ToolName> {
        let kept: HashSet<_> = self.exposed().chain(self.stand_ins()).map(Tool::name).collect();
        let offered = self.offer.tools.iter().map(Tool::name);
        offered.filter(|name| !kept.contains(name)).map(ToolName::from).collect()
    }

    /// The exposed tools with their overlays, and no widget that only the others use.
    pub(super) fn overlaid(self) -> Offer {
        let links = |tools: &mut dyn Iterator<Item = &'a Tool>| -> HashSet<&'a str> {
            tools.flat_map(Tool::widget_uris).collect()
        };
        let used = links(&mut self.exposed().chain(self.stand_ins()));
        let unused = &links(&mut self.offer.tools.iter()) - &used;
        let mut offer = self.offer.clone();
        offer.tools = self.exposed().map(|tool| self.overlaid_tool(tool)).collect();
        offer.resources.retain(|entry| entry["uri"].as_str().is_none_or(|it| !unused.contains(it)));
        offer.widgets.iter_mut().for_each(|all| all.retain(|uri, _| !unused.contains(&**uri)));
        offer
    }

    pub(super) fn overlaid_tool(self, own: &Tool) -> Tool {
        let mut tool = own.clone();
        self.profile.overlays.get(own.name()).iter().for_each(|overlay| overlay.apply(&mut tool));
        let protection = &self.profile.protection;
        let configured = protection.tool_scopes.get(own.name()).or_else(|| {
            let mut by_other_names = protection.tool_scopes.iter();
            Some(by_other_names.find(|(name, _)| self.is_also_called(own, name))?.1)
        });
        let schemes = match (configured, protection.scopes.as_deref()) {
            (None, None) => return tool,
            (Some(scopes), None) => SignIn::default().schemes_with(scopes),
            (Some(scopes), Some(shared)) => SignIn::with_scopes(scopes).schemes_with(shared),
            (None, Some(shared)) => SignIn::declared_by(own).schemes_with(shared),
        };
        if let Value::Object(fields) = &mut tool.0 {
            // Twice, since some clients drop a top-level field that they do not know.
            fields.insert("securitySchemes".into(), schemes.clone());
            json::object_at(fields, "_meta").insert("securitySchemes".into(), schemes);
        }
        tool
    }

    /// The operator's adapter for a tool, or else its team's.
    pub(super) fn adapter(self, tool: &Tool) -> Result<Option<Adapter>, crate::InvalidAdapter> {
        let configured = self.profile.overlays.get(tool.name()).and_then(|it| it.adapter.clone());
        configured.map_or_else(|| Adapter::declared_by(tool), |adapter| Ok(Some(adapter)))
    }

    /// Whether the tool had this name before, by its own word now or at an earlier probe.
    pub(super) fn is_also_called(self, tool: &Tool, name: &ToolName) -> bool {
        let announced = self.adapter(tool).ok().flatten().and_then(|it| it.renamed_from);
        let id = self.policy.id_of(name);
        announced.into_iter().chain([tool.name().into()]).any(|it| self.policy.id_of(&it) == id)
    }
}
