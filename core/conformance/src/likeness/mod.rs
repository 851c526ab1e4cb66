//! Finds tools that a model may take for one another: those that answer the same request.
//!
//! Each tool is read into a [`Request`], and those with equal ones meet in a hash table. So the
//! cost grows with the number of tools, not with its square, and a third vertical never changes
//! whether two tools are alike.

mod context;
mod object;
mod request;

use std::collections::{BTreeMap, HashMap};

use portico_protocol::{PublicName, Tool, VerticalId};

use self::{
    context::{Catalog, Wording},
    request::Request,
};
use crate::{
    rules::ambiguous_description,
    subject::{Listed, Subject, absent},
    verdict::Verdict,
};

/// How many tools with the same request a tool is compared with, on each side of its own name.
const NEIGHBOURS: usize = 16;
/// A public description has room for fewer names than a finding.
const MOST_NAMED: usize = 4;
const MOST_REPORTED: usize = 10;

struct Entry<'a> {
    vertical: &'a VerticalId,
    source: &'a str,
    public_name: PublicName,
    /// Its subject and its place there, unless it only stands in for an absent vertical.
    place: Option<(usize, usize)>,
    /// A withheld tool learns of its look-alikes, and is named to nobody.
    is_listed: bool,
    requests: Vec<Request>,
}

pub(crate) fn mark(subjects: &[Subject<'_>], published: &[Listed<'_>], verdicts: &mut [Verdict]) {
    let mut entries = entries(subjects, published, verdicts);
    entries.sort_by(|a, b| (a.source, &a.public_name).cmp(&(b.source, &b.public_name)));
    let answering = by_request(&entries);
    for (position, entry) in entries.iter().enumerate() {
        let Some((at, index)) = entry.place else { continue };
        let groups = entry.requests.iter().filter_map(|request| answering.get(request));
        let near = groups.flat_map(|group| {
            let own = group.partition_point(|&other| other < position);
            &group[own.saturating_sub(NEIGHBOURS)..group.len().min(own + NEIGHBOURS)]
        });
        let foreign = near.map(|&it| &entries[it]).filter(|it| it.vertical != entry.vertical);
        let mut others: Vec<_> = foreign
            .map(|other| (strsim::sorensen_dice(entry.source, other.source), &other.public_name))
            .collect();
        others.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(b.1)));
        others.dedup();
        if !others.is_empty() {
            let ruling = &mut verdicts[at].tools[index];
            let names: Vec<_> = others.iter().take(MOST_REPORTED).map(|it| it.1.clone()).collect();
            let hit = ambiguous_description::confusable(&names);
            ruling.confused_with = names.into_iter().take(MOST_NAMED).collect();
            subjects[at].record(&ambiguous_description::RULE, hit, entry.source, ruling);
        }
    }
}

/// The listed tools that answer each request. Of one vertical a few are enough, and more would
/// crowd out the others.
fn by_request<'e>(entries: &'e [Entry<'_>]) -> HashMap<&'e Request, Vec<usize>> {
    let mut answering = HashMap::<_, Vec<_>>::new();
    let mut counts = HashMap::<_, usize>::new();
    for (position, entry) in entries.iter().enumerate().filter(|(_, entry)| entry.is_listed) {
        for request in &entry.requests {
            let count = counts.entry((request, entry.vertical)).or_default();
            *count += 1;
            if *count <= MOST_NAMED {
                answering.entry(request).or_default().push(position);
            }
        }
    }
    answering
}

fn entries<'a>(
    subjects: &[Subject<'a>],
    published: &[Listed<'a>],
    verdicts: &[Verdict],
) -> Vec<Entry<'a>> {
    let mut entries = Vec::new();
    for (at, (subject, verdict)) in subjects.iter().zip(verdicts).enumerate() {
        let tools = &subject.offer.tools;
        let requests = requests(tools.iter().map(|tool| (tool.name(), tool)));
        for (index, (ruling, requests)) in verdict.tools.iter().zip(requests).enumerate() {
            entries.push(Entry {
                vertical: subject.vertical,
                source: tools[index].name(),
                public_name: ruling.public_name.clone(),
                place: Some((at, index)),
                is_listed: !ruling.is_withheld(),
                requests,
            });
        }
    }
    let mut others = BTreeMap::<_, Vec<_>>::new();
    for tool in absent(subjects, published) {
        others.entry(tool.vertical).or_default().push(tool);
    }
    for (vertical, tools) in others {
        let requests = requests(tools.iter().map(|tool| (tool.source, tool.definition)));
        entries.extend(tools.iter().zip(requests).map(|(tool, requests)| Entry {
            vertical,
            source: tool.source,
            public_name: tool.definition.name().into(),
            place: None,
            is_listed: true,
            requests,
        }));
    }
    entries
}

/// What each tool of one vertical answers. One that the model does not see answers nothing.
fn requests<'a>(tools: impl Iterator<Item = (&'a str, &'a Tool)>) -> Vec<Vec<Request>> {
    let tools: Vec<_> = tools.map(|(source, tool)| Wording::new(source, tool)).collect();
    let catalog = Catalog::new(&tools);
    let read = |it: &Wording<'_>| it.tool.is_for_model().then(|| request::read(it, &catalog));
    tools.iter().map(|tool| read(tool).unwrap_or_default()).collect()
}
