//! From what servers offer to what is observed: overlay, check, and make public.

use std::collections::{HashMap, HashSet};

use portico_conformance::{Listed, Subject, check_all};
use portico_protocol::Tool;

use super::{Observed, Probe, builder::Builder, claims::Claims};
use crate::ServedVertical;

/// One for each of `probes`, in order. They are checked together and against what is `served`,
/// because names collide and tools look alike across verticals.
pub fn observe(
    probes: &[Probe<'_>],
    served: &[ServedVertical],
    brand: Option<&str>,
) -> Vec<Observed> {
    let offers: Vec<_> = probes.iter().map(|probe| probe.overlaid()).collect();
    let subjects: Vec<_> = (probes.iter().zip(&offers))
        .map(|(Probe { profile, .. }, offer)| Subject {
            vertical: &profile.id,
            namespace: &profile.namespace,
            offer,
            rulebook: &profile.rulebook,
            url: profile.url.as_ref(),
        })
        .collect();
    let listed: Vec<_> = served.iter().flat_map(|it| listed(it, &subjects)).collect();
    let verdicts = check_all(&subjects, &listed);

    let mut claims = Claims::new(served);
    let mut builders = Vec::new();
    for ((probe, subject), verdict) in probes.iter().zip(&subjects).zip(&verdicts) {
        let published = served.iter().find(|it| it.id() == subject.vertical);
        let mut builder = Builder::new(*probe, *subject, brand, published.map(|it| &*it.contract));
        builder.add_listed(verdict, &mut claims);
        builders.push(builder);
    }
    // Last, so that a new alias never takes the name of a new tool.
    builders.into_iter().map(|builder| builder.finish(&mut claims)).collect()
}

fn listed<'a>(served: &'a ServedVertical, subjects: &[Subject<'a>]) -> Vec<Listed<'a>> {
    let own = subjects.iter().find(|it| it.vertical == served.id());
    let offered: HashSet<_> = own.iter().flat_map(|it| &it.offer.tools).map(Tool::name).collect();
    let heirs: HashMap<_, _> = (own.iter())
        .flat_map(|it| offered.iter().map(|name| (it.namespace.public_name(name), *name)))
        .collect();
    let listed = served.tools().map(|tool| {
        // `search`, renamed to `shop_search`, does not collide with its former self.
        let heir = heirs.get(tool.name()).filter(|_| !offered.contains(&*tool.source));
        let source = heir.copied().unwrap_or(&tool.source);
        Listed { vertical: served.id(), source, definition: &tool.definition }
    });
    listed.collect()
}
