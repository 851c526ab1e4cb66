//! The mock's second step: makes up pages about each tool, on a domain reserved for examples.

use portico::ToolError;

use super::{
    MOCK_TIME, mentions,
    types::{Collected, Coverage, Source, SourceKind, SourcePolicy, SourceSearch},
};
use crate::{destination::Destination, dice::Dice, offers::word};

struct Page {
    kind: SourceKind,
    title: &'static str,
    /// Its excerpt names the criteria that it covers.
    excerpt: fn(&str, &mut Dice) -> String,
    is_vendors_own: bool,
}

const PAGES: [Page; 4] = [
    Page {
        kind: SourceKind::Pricing,
        title: "plans and prices",
        excerpt: |tool, dice| {
            format!("Pricing: {tool} starts at {} EUR a user a month.", dice.roll(4..=16))
        },
        is_vendors_own: true,
    },
    Page {
        kind: SourceKind::Docs,
        title: "product guide",
        excerpt: |tool, dice| {
            let count = dice.roll(4..=30) * 10;
            format!("{tool} has {count} integrations, and features for search and permissions.")
        },
        is_vendors_own: true,
    },
    Page {
        kind: SourceKind::Policy,
        title: "trust centre",
        excerpt: |tool, dice| {
            let region = if dice.chance(60) { "the EU" } else { "the US" };
            format!("Security and data protection: {tool} offers SSO and keeps data in {region}.")
        },
        is_vendors_own: true,
    },
    Page {
        kind: SourceKind::Review,
        title: "user reviews",
        excerpt: |tool, dice| {
            format!("Users give {tool} {} out of 10 for ease of use and support.", dice.rating())
        },
        is_vendors_own: false,
    },
];

pub(super) fn answer(search: SourceSearch) -> Result<Collected, ToolError> {
    let spec = search.comparison_spec.completed()?;
    let is_balanced = search.source_policy == SourcePolicy::Balanced;
    let mut sources: Vec<_> = spec
        .tools
        .iter()
        .flat_map(|tool| PAGES.iter().map(move |page| source(tool, page, is_balanced)))
        .collect();
    sources.sort_by(|a, b| b.relevance.total_cmp(&a.relevance));
    let (criteria_covered, missing) = (spec.decision_criteria.into_iter())
        .partition(|criterion| sources.iter().any(|source| mentions(&source.excerpt, criterion)));
    Ok(Collected { sources, coverage: Coverage { criteria_covered, missing } })
}

fn source(tool: &str, page: &Page, is_balanced: bool) -> Source {
    let mut dice = Dice::new(&format!("{tool} {}", word(page.kind)));
    let excerpt = (page.excerpt)(tool, &mut dice);
    let relevance = match (is_balanced, page.is_vendors_own) {
        (true, _) => dice.roll(70..=90),
        (false, true) => dice.roll(82..=97),
        (false, false) => dice.roll(55..=70),
    };
    let slug = Destination::new(tool).map_or("tool".into(), |name| name.slug());
    let slug: String = url::form_urlencoded::byte_serialize(slug.as_bytes()).collect();
    Source {
        title: format!("{tool}: {}", page.title),
        url: format!("https://example.com/{slug}/{}", word(page.kind)),
        publisher: page.is_vendors_own.then(|| tool.into()),
        kind: page.kind,
        accessed_at: MOCK_TIME.into(),
        excerpt,
        relevance: f64::from(relevance) / 100.0,
        notes: Some("Demo data: this page is made up.".into()),
    }
}
