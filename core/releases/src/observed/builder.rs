//! What is observed of one vertical, from its offer and the verdict on it.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use portico_conformance::{Branding, Enricher, Incident, Ruling, Subject, Verdict};
use portico_protocol::{PublicName, Tool};
use serde_json::Value;

use super::{
    Observed, Overlay, Probe, Resources, Vouched, claims::Claims, domains::widget_domains,
};
use crate::{
    Adapter, Alias, BodyId, Contract, Item, ItemKind, Published, PublishedTool, Widget,
    contract::{opened, strip_output_schema},
};

pub(super) struct Builder<'a> {
    probe: Probe<'a>,
    subject: Subject<'a>,
    enricher: Enricher<'a>,
    published: HashMap<&'a str, &'a PublishedTool>,
    observed: Observed,
}

impl<'a> Builder<'a> {
    pub(super) fn new(
        probe: Probe<'a>,
        subject: Subject<'a>,
        brand: Option<&'a str>,
        published: Option<&'a Contract>,
    ) -> Self {
        let (profile, offer) = (probe.profile, subject.offer);
        let (about, domain) = (profile.about.as_deref(), profile.domain.as_deref());
        let widgets = offer.widgets.iter().flatten().map(|(uri, body)| Widget {
            uri: profile.namespace.encode_uri(uri).into_owned(),
            body: BodyId::of(body),
        });
        let contract = Contract {
            vertical: profile.id.clone(),
            namespace: profile.namespace.clone(),
            about: profile.about.clone(),
            instructions: published.and_then(|contract| contract.instructions.clone()),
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
        let widget_domains = widget_domains(probe, offer, published);
        let published = published.iter().flat_map(|contract| &contract.tools);
        Self {
            probe,
            subject,
            enricher: Enricher::new(subject, brand.map(|brand| Branding { brand, about, domain })),
            published: published.map(|tool| (tool.name(), tool)).collect(),
            observed: Observed {
                contract,
                failing: BTreeSet::new(),
                unlistable: Vec::new(),
                adapters: BTreeMap::new(),
                findings: Vec::new(),
                vouched: BTreeMap::new(),
                resources: Resources::default(),
                closed_results: BTreeMap::new(),
                left_out: probe.left_out(),
                stand_ins: Vec::new(),
                resembles: BTreeSet::new(),
                widget_domains,
            },
        }
    }

    pub(super) fn add_listed(&mut self, verdict: &Verdict, claims: &mut Claims<'a>) {
        self.observed.findings.extend(verdict.findings().cloned());
        if !verdict.withholds_instructions {
            self.observed.contract.instructions = self.enricher.instructions();
        }
        self.add_tools(&verdict.tools, claims);
        let offer = self.subject.offer;
        self.observed.contract.prompts =
            self.entries(ItemKind::Prompt, &offer.prompts, &verdict.prompts, claims);
        let resources =
            self.entries(ItemKind::Resource, &offer.resources, &verdict.resources, claims);
        for entry in resources {
            let Observed { contract, resources, failing, .. } = &mut self.observed;
            if entry.is_widget() {
                contract.resources.push(entry);
            } else if failing.contains(&entry.item(ItemKind::Resource)) {
                resources.withheld.insert(entry.source);
            } else {
                resources.listed.push(entry);
            }
        }
        self.observed.contract.resource_templates = self.entries(
            ItemKind::ResourceTemplate,
            &offer.resource_templates,
            &verdict.resource_templates,
            claims,
        );
        let unfit = verdict.widgets.values().filter(|widget| widget.is_withheld());
        self.observed
            .failing
            .extend(unfit.map(|it| Item::new(ItemKind::Resource, &it.public_name)));
    }

    pub(super) fn finish(mut self, claims: &mut Claims<'a>) -> Observed {
        let Probe { profile, offer, earlier, .. } = self.probe;
        for (name, alias) in &profile.aliases {
            let target = profile.namespace.public_name(&alias.tool);
            if !self.claim(tool_item(name), name, claims) {
                self.observed.failing.insert(Item::new(ItemKind::Alias, name));
            }
            let adapter = alias.adapter.clone();
            self.observed.contract.aliases.push(Alias { name: name.clone(), target, adapter });
        }
        for own in self.probe.stand_ins() {
            let stand_in = self.public_form(own, &self.probe.overlaid_tool(own), &[]);
            self.observed.stand_ins.push(stand_in);
        }
        let known = self.published.values().map(|tool| &*tool.source);
        let known: HashSet<_> = known.chain(offer.tools.iter().map(Tool::name)).collect();
        let named = profile.overlays.keys().chain(profile.aliases.values().map(|it| &it.tool));
        let named = named.chain(profile.protection.expose.iter().flatten());
        for source in named.filter(|source| !known.contains(&***source)).collect::<BTreeSet<_>>() {
            self.raise(Incident::OverlayUnused, source);
        }
        if let Some(earlier) = earlier {
            offer
                .unread
                .iter()
                .for_each(|unread| self.observed.keep_part_of(earlier, &unread.part));
            self.observed.keep_order_of(earlier);
        }
        self.observed
    }

    fn add_tools(&mut self, outcomes: &[Ruling], claims: &mut Claims<'a>) {
        let (own_tools, overlaid) =
            (Vec::from_iter(self.probe.exposed()), &self.subject.offer.tools);
        let holders = holders(outcomes, |index| {
            let published = self.published.get(&*outcomes[index].public_name);
            published.is_some_and(|tool| *tool.source == *own_tools[index].name())
        });
        for (index, outcome) in outcomes.iter().enumerate() {
            let (own, name) = (own_tools[index], &outcome.public_name);
            if own.name().is_empty() || holders[name] != index {
                self.observed.unlistable.push(name.clone());
                continue;
            }
            if outcome.is_withheld() || !self.claim(tool_item(name), own.name(), claims) {
                self.observed.failing.insert(tool_item(name));
            }
            self.observed.resembles.extend(outcome.confused_with.iter().cloned());
            let tool = self.public_form(own, &overlaid[index], &outcome.confused_with);
            self.observed.contract.tools.push(tool);
        }
    }

    /// Also notes what of the tool stays between the proxy and its server.
    fn public_form(&mut self, own: &Tool, overlaid: &Tool, alike: &[PublicName]) -> PublishedTool {
        let profile = self.probe.profile;
        let mut offered = without_private_parts(overlaid);
        if let Some(open) =
            offered.output_schema().filter(|_| profile.open_results).and_then(opened)
        {
            let closed = std::mem::replace(&mut offered.0["outputSchema"], open);
            self.observed.closed_results.insert(own.name().into(), closed);
        }
        let name = profile.namespace.public_name(own.name());
        let published = self.published.get(&*name).map(|tool| &tool.definition);
        let mut tool =
            PublishedTool::new(own.name().into(), self.enricher.tool(&offered, alike, published));
        if let Some(overlay) = profile.overlays.get(own.name()) {
            tool.overruled_hints = overlay.overruled_hints(own);
            self.watch_overlaid_hints(overlay, own);
        }
        match self.probe.adapter(own) {
            Ok(adapter) => self.observed.adapters.extend(adapter.map(|it| (own.name().into(), it))),
            Err(error) => {
                self.raise(Incident::AdapterRefused { reason: &error.to_string() }, own.name());
            }
        }
        tool
    }

    /// Overlaid hints vouch for the tool as it was when they were given.
    fn watch_overlaid_hints(&mut self, overlay: &Overlay, tool: &Tool) {
        if !overlay.vouches_for(tool) {
            return;
        }
        let input_schema = tool.input_schema().cloned().unwrap_or_default();
        let now = Vouched { hints: overlay.annotations.clone(), input_schema };
        let then = self.probe.earlier.and_then(|earlier| earlier.vouched.get(tool.name()));
        let vouched = then.filter(|then| then.hints == now.hints).unwrap_or(&now).clone();
        if vouched != now {
            self.raise(Incident::SchemaChangedUnderOverlay, tool.name());
        }
        self.observed.vouched.insert(tool.name().into(), vouched);
    }

    fn entries(
        &mut self,
        kind: ItemKind,
        offered: &[Value],
        outcomes: &[Ruling],
        claims: &mut Claims<'a>,
    ) -> Vec<Published> {
        let holders = holders(outcomes, |_| false);
        let mut entries = Vec::new();
        for (index, (entry, outcome)) in offered.iter().zip(outcomes).enumerate() {
            let source = kind.name_in(entry);
            if source.is_empty() || holders[&outcome.public_name] != index {
                continue;
            }
            let item = Item::new(kind, &outcome.public_name);
            if outcome.is_withheld() || !self.claim(item.clone(), source, claims) {
                self.observed.failing.insert(item);
            }
            entries
                .push(Published { source: source.into(), definition: self.enricher.entry(entry) });
        }
        entries
    }

    /// False, with a finding, if another vertical has the name.
    fn claim(&mut self, item: Item, source: &str, claims: &mut Claims<'a>) -> bool {
        let name = PublicName::from(item.name.as_str());
        let vertical = self.subject.vertical;
        let owner = claims.claim(item, vertical);
        if owner != vertical {
            let taken = Incident::NameTaken { vertical: owner, tool: &name };
            self.observed.findings.push(taken.on_tool(vertical, source, &name));
        }
        owner == vertical
    }

    fn raise(&mut self, incident: Incident<'_>, source: &str) {
        let name = self.subject.namespace.public_name(source);
        self.observed.findings.push(incident.on_tool(self.subject.vertical, source, &name));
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
    fields.get_mut("outputSchema").into_iter().for_each(strip_output_schema);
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
