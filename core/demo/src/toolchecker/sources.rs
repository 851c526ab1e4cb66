//! The mock's second step: makes up pages about each tool, on a domain reserved for examples.

use serde_json::{Value, json};

use super::{ComparisonSpec, MOCK_TIME, mentions};
use crate::{arguments::Arguments, destination::Destination, dice::Dice, tool::Answer};

struct Page {
    kind: &'static str,
    title: &'static str,
    /// Its excerpt names the criteria that it covers.
    excerpt: fn(&str, &mut Dice) -> String,
    is_vendors_own: bool,
}

const PAGES: [Page; 4] = [
    Page {
        kind: "pricing",
        title: "plans and prices",
        excerpt: |tool, dice| {
            format!("Pricing: {tool} starts at {} EUR a user a month.", dice.roll(4..=16))
        },
        is_vendors_own: true,
    },
    Page {
        kind: "docs",
        title: "product guide",
        excerpt: |tool, dice| {
            let count = dice.roll(4..=30) * 10;
            format!("{tool} has {count} integrations, and features for search and permissions.")
        },
        is_vendors_own: true,
    },
    Page {
        kind: "policy",
        title: "trust centre",
        excerpt: |tool, dice| {
            let region = if dice.chance(60) { "the EU" } else { "the US" };
            format!("Security and data protection: {tool} offers SSO and keeps data in {region}.")
        },
        is_vendors_own: true,
    },
    Page {
        kind: "review",
        title: "user reviews",
        excerpt: |tool, dice| {
            format!("Users give {tool} {} out of 10 for ease of use and support.", dice.rating())
        },
        is_vendors_own: false,
    },
];

pub(super) fn answer(args: Arguments) -> Answer {
    let spec = ComparisonSpec::from_argument(args)?;
    let is_balanced = args.text("source_policy") == "balanced";
    let mut found: Vec<_> = spec
        .tools
        .iter()
        .flat_map(|tool| PAGES.iter().map(move |page| source(tool, page, is_balanced)))
        .collect();
    found.sort_by_key(|(relevance, _)| std::cmp::Reverse(*relevance));
    let sources: Vec<_> = found.into_iter().map(|(_, source)| source).collect();
    let (covered, missing): (Vec<_>, Vec<_>) =
        spec.decision_criteria.iter().partition(|criterion| {
            sources.iter().any(|source| mentions(Arguments(source).text("excerpt"), criterion))
        });
    Ok(json!({"sources": sources, "coverage": {"criteria_covered": covered, "missing": missing}}))
}

/// The source, after its relevance in percent.
fn source(tool: &str, page: &Page, is_balanced: bool) -> (u32, Value) {
    let mut dice = Dice::new(&format!("{tool} {}", page.kind));
    let excerpt = (page.excerpt)(tool, &mut dice);
    let relevance = match (is_balanced, page.is_vendors_own) {
        (true, _) => dice.roll(70..=90),
        (false, true) => dice.roll(82..=97),
        (false, false) => dice.roll(55..=70),
    };
    let slug = Destination::new(tool).map_or("tool".into(), |name| name.slug().to_owned());
    let slug: String = url::form_urlencoded::byte_serialize(slug.as_bytes()).collect();
    let source = json!({
        "title": format!("{tool}: {}", page.title),
        "url": format!("https://example.com/{slug}/{}", page.kind),
        "publisher": page.is_vendors_own.then_some(tool),
        "type": page.kind,
        "accessed_at": MOCK_TIME,
        "excerpt": excerpt,
        "relevance": f64::from(relevance) / 100.0,
        "notes": "Demo data: this page is made up.",
    });
    (relevance, source)
}
