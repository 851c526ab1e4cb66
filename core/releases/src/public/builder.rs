//! One vertical's candidate, from its offer and the verdict on it.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use portico_conformance::{Branding, Enricher, Incident, Ruling, Subject, Verdict};
use portico_protocol::{PublicName, Tool};
use serde_json::Value;

use super::{Observed, Owners};
use crate::{
    Adapter, Alias, BodyId, Candidate, Item, ItemKind, Overlay, Published, PublishedTool, Release,
    Vouched, Widget, internal,
};

pub(super) struct Builder<'a> {
    observed: Observed<'a>,
    subject: Subject<'a>,
    enricher: Enricher<'a>,
    published: HashMap<&'a str, &'a PublishedTool>,
    candidate: Candidate,
}

impl<'a> Builder<'a> {
    pub(super) fn new(
        observed: Observed<'a>,
        subject: Subject<'a>,
        brand: Option<&'a str>,
        published: Option<&'a Release>,
    ) -> Self {
        let Observed { profile, offer, .. } = observed;
        let (about, domain) = (profile.about.as_deref(), profile.domain.as_deref());
        let widgets = offer.widgets.iter().flatten().map(|(uri, body)| Widget {
            uri: profile.namespace.encode_uri(uri).into_owned(),
            body: BodyId::of(body),
        });
        let release = Release {
            vertical: profile.id.clone(),
            namespace: profile.namespace.clone(),
            about: profile.about.clone(),
            scope_aliases: profile.scope_aliases.clone(),
            bridge: profile.bridge,
            server: offer.server.clone(),
            tools: Vec::new(),
            aliases: Vec::new(),
            prompts: Vec::new(),
            resources: Vec::new(),
            resource_templates: Vec::new(),
            widgets: widgets.collect(),
        };
        let published = published.iter().flat_map(|release| &release.tools);
        Self {
            observed,
            subject,
            enricher: Enricher::new(subject, brand.map(|brand| Branding { brand, about, domain })),
            published: published.map(|tool| (tool.name(), tool)).collect(),
            candidate: Candidate {
                release,
                failing: BTreeSet::new(),
                unlistable: Vec::new(),
                adapters: BTreeMap::new(),
                findings: Vec::new(),
                vouched: BTreeMap::new(),
            },
        }
    }

    pub(super) fn add_listed(&mut self, verdict: &Verdict, owners: &mut Owners<'a>) {
        self.candidate.findings.extend(verdict.findings().cloned());
        self.add_tools(&verdict.tools, owners);
        let offer = self.subject.offer;
        self.candidate.release.prompts =
            self.entries(ItemKind::Prompt, &offer.prompts, &verdict.prompts, owners);
        self.candidate.release.resources =
            self.entries(ItemKind::Resource, &offer.resources, &verdict.resources, owners);
        self.candidate.release.resource_templates = self.entries(
            ItemKind::ResourceTemplate,
            &offer.resource_templates,
            &verdict.resource_templates,
            owners,
        );
        let unfit = verdict.widgets.values().filter(|widget| widget.is_withheld());
        self.candidate
            .failing
            .extend(unfit.map(|it| Item::new(ItemKind::Resource, &it.public_name)));
    }

    pub(super) fn finish(mut self, owners: &mut Owners<'a>) -> Candidate {
        let Observed { profile, offer, earlier } = self.observed;
        for (name, alias) in &profile.aliases {
            let target = profile.namespace.public_name(&alias.tool);
            if !self.claim(tool_item(name), name, owners) {
                self.candidate.failing.insert(Item::new(ItemKind::Alias, name));
            }
            let adapter = alias.adapter.clone();
            self.candidate.release.aliases.push(Alias { name: name.clone(), target, adapter });
        }
        let known = self.published.values().map(|tool| &*tool.source);
        let known: HashSet<_> = known.chain(offer.tools.iter().map(Tool::name)).collect();
        let named = profile.overlays.keys().chain(profile.aliases.values().map(|it| &it.tool));
        for source in named.filter(|source| !known.contains(&***source)).collect::<BTreeSet<_>>() {
            self.raise(Incident::OverlayUnused, source);
        }
        if let Some(earlier) = earlier {
            self.candidate.keep_order_of(earlier);
        }
        self.candidate
    }

    fn add_tools(&mut self, outcomes: &[Ruling], owners: &mut Owners<'a>) {
        let (own_tools, overlaid) = (&self.observed.offer.tools, &self.subject.offer.tools);
        let holders = holders(outcomes, |index| {
            let published = self.published.get(&*outcomes[index].public_name);
            published.is_some_and(|tool| *tool.source == *own_tools[index].name())
        });
        for (index, outcome) in outcomes.iter().enumerate() {
            let (own, name) = (&own_tools[index], &outcome.public_name);
            if own.name().is_empty() || holders[name] != index {
                self.candidate.unlistable.push(name.clone());
                continue;
            }
            if outcome.is_withheld() || !self.claim(tool_item(name), own.name(), owners) {
                self.candidate.failing.insert(tool_item(name));
            }
            let published = self.published.get(&**name).map(|tool| &tool.definition);
            let offered = without_private_parts(&overlaid[index]);
            let definition = self.enricher.tool(&offered, &outcome.confused_with, published);
            let mut tool = PublishedTool::new(own.name().into(), definition);
            let overlay = self.observed.profile.overlays.get(own.name());
            if let Some(overlay) = overlay {
                tool.overruled_hints = overlay.overruled_hints(own);
                self.watch_overlaid_hints(overlay, own);
            }
            self.add_adapter(overlay, own);
            self.candidate.release.tools.push(tool);
        }
    }

    fn add_adapter(&mut self, overlay: Option<&Overlay>, tool: &Tool) {
        let configured = overlay.and_then(|overlay| overlay.adapter.clone());
        match configured.map_or_else(|| Adapter::declared_by(tool), |adapter| Ok(Some(adapter))) {
            Ok(adapter) => {
                self.candidate.adapters.extend(adapter.map(|it| (tool.name().into(), it)))
            }
            Err(error) => {
                self.raise(Incident::AdapterRefused { reason: &error.to_string() }, tool.name());
            }
        }
    }

    /// Overlaid hints vouch for the tool as it was when they were given.
    fn watch_overlaid_hints(&mut self, overlay: &Overlay, tool: &Tool) {
        if !overlay.vouches_for(tool) {
            return;
        }
        let input_schema = tool.input_schema().cloned().unwrap_or_default();
        let now = Vouched { hints: overlay.annotations.clone(), input_schema };
        let then = self.observed.earlier.and_then(|earlier| earlier.vouched.get(tool.name()));
        let vouched = then.filter(|then| then.hints == now.hints).unwrap_or(&now).clone();
        if vouched != now {
            self.raise(Incident::SchemaChangedUnderOverlay, tool.name());
        }
        self.candidate.vouched.insert(tool.name().into(), vouched);
    }

    fn entries(
        &mut self,
        kind: ItemKind,
        offered: &[Value],
        outcomes: &[Ruling],
        owners: &mut Owners<'a>,
    ) -> Vec<Published> {
        let holders = holders(outcomes, |_| false);
        let mut entries = Vec::new();
        for (index, (entry, outcome)) in offered.iter().zip(outcomes).enumerate() {
            let source = kind.name_in(entry);
            if source.is_empty() || holders[&outcome.public_name] != index {
                continue;
            }
            let item = Item::new(kind, &outcome.public_name);
            if outcome.is_withheld() || !self.claim(item.clone(), source, owners) {
                self.candidate.failing.insert(item);
            }
            entries
                .push(Published { source: source.into(), definition: self.enricher.entry(entry) });
        }
        entries
    }

    /// False, with a finding, if another vertical has the name.
    fn claim(&mut self, item: Item, source: &str, owners: &mut Owners<'a>) -> bool {
        let name = PublicName::from(item.name.as_str());
        let vertical = self.subject.vertical;
        let owner = *owners.entry(item).or_insert(vertical);
        if owner != vertical {
            let taken = Incident::NameTaken { vertical: owner, tool: &name };
            self.candidate.findings.push(taken.on_tool(vertical, source, &name));
        }
        owner == vertical
    }

    fn raise(&mut self, incident: Incident<'_>, source: &str) {
        let name = self.subject.namespace.public_name(source);
        self.candidate.findings.push(incident.on_tool(self.subject.vertical, source, &name));
    }
}

/// Which entry stands for each public name: the one that is published under it, else the first
/// that passes, else the first.
fn holders(
    outcomes: &[Ruling],
    is_published: impl Fn(usize) -> bool,
) -> HashMap<&PublicName, usize> {
    let rank = |index: usize| (!is_published(index), outcomes[index].is_withheld());
    let mut holders = HashMap::new();
    for (index, outcome) in outcomes.iter().enumerate() {
        let holder = holders.entry(&outcome.public_name).or_insert(index);
        if rank(index) < rank(*holder) {
            *holder = index;
        }
    }
    holders
}

/// An adapter is the proxy's business. Left in, its removal would send the tool back into review.
pub fn without_private_parts(tool: &Tool) -> Tool {
    let mut tool = tool.clone();
    let Some(fields) = tool.0.as_object_mut() else { return tool };
    fields.get_mut("outputSchema").into_iter().for_each(internal::strip_output_schema);
    if let Some(Value::Object(meta)) = fields.get_mut("_meta")
        && meta.shift_remove(Adapter::META_KEY).is_some()
        && meta.is_empty()
    {
        fields.shift_remove("_meta");
    }
    tool
}

fn tool_item(name: &str) -> Item {
    Item::new(ItemKind::Tool, name)
}
