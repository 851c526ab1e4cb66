//! From what servers offer to candidates: overlay, check, and make public.

mod builder;

use std::collections::{HashMap, HashSet};

use builder::Builder;
pub use builder::without_private_parts;
use indexmap::IndexMap;
use portico_conformance::{Listed, Rulebook, Subject, check_all};
use portico_protocol::{Namespace, Offer, PublicName, ToolName, VerticalId};
use url::Url;

use crate::{Adapter, Candidate, Item, ItemKind, Overlay, Release, VerticalControls};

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
        }
    }

    /// The offer as the rules see it.
    pub fn overlaid(&self, offer: &Offer) -> Offer {
        let mut offer = offer.clone();
        for tool in &mut offer.tools {
            if let Some(overlay) = self.overlays.get(tool.name()) {
                overlay.apply(tool);
            }
        }
        offer
    }
}

/// One vertical's successful probe.
#[derive(Clone, Copy, Debug)]
pub struct Observed<'a> {
    pub profile: &'a Profile,
    pub offer: &'a Offer,
    /// Its candidate from the probe before.
    pub earlier: Option<&'a Candidate>,
}

/// What hosts are being served of one vertical.
#[derive(Clone, Copy, Debug)]
pub struct Serving<'a> {
    pub release: &'a Release,
    pub controls: &'a VerticalControls,
}

impl Serving<'_> {
    /// The public names and URIs that no other vertical can have. What is retired gives them up.
    pub fn claims(self) -> impl Iterator<Item = Item> {
        let items = self.release.items();
        items.filter(move |item| self.controls.serves(item.kind, &item.name)).map(Item::claim)
    }
}

/// A candidate for each of `observed`, in order. They are checked together, because names collide
/// and tools look alike across verticals.
pub fn candidates(
    observed: &[Observed<'_>],
    serving: &[Serving<'_>],
    brand: Option<&str>,
) -> Vec<Candidate> {
    let offers: Vec<_> = observed.iter().map(|it| it.profile.overlaid(it.offer)).collect();
    let subjects: Vec<_> = (observed.iter().zip(&offers))
        .map(|(Observed { profile, .. }, offer)| Subject {
            vertical: &profile.id,
            namespace: &profile.namespace,
            offer,
            rulebook: &profile.rulebook,
            url: profile.url.as_ref(),
        })
        .collect();
    let listed: Vec<_> = serving.iter().flat_map(|it| listed(*it, observed)).collect();
    let verdicts = check_all(&subjects, &listed);

    let mut owners: HashMap<_, _> = (serving.iter())
        .flat_map(|it| it.claims().map(|item| (item, &it.release.vertical)))
        .collect();
    let mut builders = Vec::new();
    for ((observed, subject), verdict) in observed.iter().zip(subjects).zip(&verdicts) {
        let published = serving.iter().find(|it| it.release.vertical == observed.profile.id);
        let mut builder = Builder::new(*observed, subject, brand, published.map(|it| it.release));
        builder.add_listed(verdict, &mut owners);
        builders.push(builder);
    }
    // Last, so that a new alias never takes the name of a new tool.
    builders.into_iter().map(|builder| builder.finish(&mut owners)).collect()
}

/// Which vertical has each public name and URI.
type Owners<'a> = HashMap<Item, &'a VerticalId>;

fn listed<'a>(serving: Serving<'a>, observed: &[Observed<'a>]) -> Vec<Listed<'a>> {
    let vertical = &serving.release.vertical;
    let own = observed.iter().find(|it| it.profile.id == *vertical);
    let sources = own.iter().flat_map(|it| &it.offer.tools).map(|tool| tool.name());
    let offered: HashSet<_> = sources.collect();
    let heirs: HashMap<_, _> = (own.iter())
        .flat_map(|it| offered.iter().map(|name| (it.profile.namespace.public_name(name), *name)))
        .collect();
    let tools = serving
        .release
        .tools
        .iter()
        .filter(|tool| serving.controls.serves(ItemKind::Tool, tool.name()));
    tools
        .map(|tool| {
            // `search`, renamed to `shop_search`, does not collide with its former self.
            let heir = heirs.get(tool.name()).filter(|_| !offered.contains(&*tool.source));
            let source = heir.copied().unwrap_or(&tool.source);
            Listed { vertical, source, definition: &tool.definition }
        })
        .collect()
}
