//! Finds tools that a model may take for one another.
//!
//! A pair's likeness depends on those two tools alone, so a third never changes it. Pairs come
//! from an index of words, and each tool meets a bounded number of others, so the cost grows with
//! the number of tools and not with its square.

use std::collections::{BTreeSet, HashMap};

use portico_protocol::{PublicName, Tool, VerticalId};

use crate::{
    Listed, Subject, Verdict,
    enrich::own_words,
    rules::ambiguous_description,
    text::{
        Text, listed,
        verbs::{self, Effect},
    },
};

/// How many of the tools that share a word with it a tool meets on each side.
const NEIGHBOURS: usize = 8;
const MOST_NAMED: usize = 4;
const THRESHOLD: f32 = 0.42;
/// A description's opening says what the tool is for; the rest says how to call it.
const OPENING_WORDS: usize = 40;

const STOP_WORDS: &str = "a about all also an and any are as at be between by can for from given has \
    have if in including into is it its of on one only optional optionally or per such that the their them these this \
    to tool use used using via when which with you your specific specified available matching api mcp \
    id ids info information data result results returns up \
    am auf aus bei das dem den der des die ein eine einem einen einer eines fuer im ist mit nach \
    oder und vom von zu zum zur";
/// Arguments that say nothing of a tool's subject.
const PLUMBING: &str = "limit offset cursor page per size max min sort order format token next";

/// Words that ask for the same thing in different trades.
const SYNONYMS: [(&str, &str); 4] = [
    ("departure", "pickup abfahrt abflug"),
    ("return", "dropoff rueckfahrt rueckflug"),
    ("person", "people passenger* traveler* traveller* guest* adult* personen"),
    ("doc", "docs documentation"),
];

type Terms = Vec<u32>;

struct Profile<'a> {
    vertical: &'a VerticalId,
    public_name: PublicName,
    /// Its subject and its place there, unless it only stands in for an absent vertical.
    place: Option<(usize, usize)>,
    effect: Option<Effect>,
    /// The name's words without the verb. Each list is sorted.
    name: Terms,
    description: Terms,
    arguments: Terms,
}

pub(crate) fn mark(subjects: &[Subject<'_>], published: &[Listed<'_>], verdicts: &mut [Verdict]) {
    let profiles = profiles(subjects, published, verdicts);
    let mut alike = vec![Vec::new(); profiles.len()];
    for (a, b) in candidates(&profiles) {
        let score = likeness(&profiles[a], &profiles[b]);
        if score >= THRESHOLD {
            alike[a].push((score, &profiles[b].public_name));
            alike[b].push((score, &profiles[a].public_name));
        }
    }
    for (profile, mut others) in profiles.iter().zip(alike) {
        let Some((at, index)) = profile.place.filter(|_| !others.is_empty()) else { continue };
        others.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(b.1)));
        let (subject, outcome) = (&subjects[at], &mut verdicts[at].tools[index]);
        outcome.confused_with =
            others.iter().take(MOST_NAMED).map(|other| other.1.clone()).collect();
        let hit = ambiguous_description::confusable(&outcome.confused_with);
        subject.record(
            &ambiguous_description::RULE,
            hit,
            subject.offer.tools[index].name(),
            outcome,
        );
    }
}

fn profiles<'a>(
    subjects: &[Subject<'a>],
    published: &[Listed<'a>],
    verdicts: &[Verdict],
) -> Vec<Profile<'a>> {
    let mut vocabulary = Vocabulary::default();
    let mut profiles = Vec::new();
    for (at, (subject, verdict)) in subjects.iter().zip(verdicts).enumerate() {
        for (index, (tool, outcome)) in subject.offer.tools.iter().zip(&verdict.tools).enumerate() {
            if !outcome.is_withheld() && tool.is_for_model() {
                let name = outcome.public_name.clone();
                let profile = vocabulary.profile(subject.vertical, name, tool.name(), tool);
                profiles.push(Profile { place: Some((at, index)), ..profile });
            }
        }
    }
    for Listed { vertical, source, definition } in absent(subjects, published) {
        if definition.is_for_model() {
            profiles.push(vocabulary.profile(
                vertical,
                definition.name().into(),
                source,
                definition,
            ));
        }
    }
    profiles
}

/// The published tools of the verticals that are not being checked.
pub(crate) fn absent<'a>(subjects: &[Subject<'_>], published: &[Listed<'a>]) -> Vec<Listed<'a>> {
    let present: BTreeSet<_> = subjects.iter().map(|subject| subject.vertical).collect();
    published.iter().filter(|tool| !present.contains(tool.vertical)).copied().collect()
}

/// Pairs from different verticals that share a word.
fn candidates(profiles: &[Profile<'_>]) -> Vec<(usize, usize)> {
    // In this order, the likeliest partners are neighbours even under a word that hundreds share.
    let mut order: Vec<_> = (0..profiles.len()).collect();
    order.sort_by_key(|&at| (&profiles[at].name, &profiles[at].public_name));
    let mut index: HashMap<(u8, u32), Vec<usize>> = HashMap::new();
    for at in order {
        let Profile { name, description, arguments, .. } = &profiles[at];
        for (part, terms) in [(0, name), (1, description), (2, arguments)] {
            terms.iter().for_each(|&term| index.entry((part, term)).or_default().push(at));
        }
    }
    let mut pairs = Vec::new();
    for sharing in index.values() {
        for (position, &a) in sharing.iter().enumerate() {
            let near = sharing[position + 1..].iter().take(NEIGHBOURS);
            let foreign = near.filter(|&&b| profiles[a].vertical != profiles[b].vertical);
            pairs.extend(foreign.map(|&b| (a.min(b), a.max(b))));
        }
    }
    pairs.sort_unstable();
    pairs.dedup();
    pairs
}

fn likeness(a: &Profile<'_>, b: &Profile<'_>) -> f32 {
    if a.effect.zip(b.effect).is_some_and(|(a, b)| a != b) {
        return 0.0;
    }
    if a.effect == b.effect && !a.name.is_empty() && a.name == b.name {
        return 1.0;
    }
    let name = overlap(&a.name, &b.name, 1);
    let description = overlap(&a.description, &b.description, 4);
    let arguments = overlap(&a.arguments, &b.arguments, 4);
    let overall = 0.4 * name * name + 0.4 * description + 0.3 * arguments;
    // Under different names, the same purpose or the same questions are enough.
    overall.max(0.65 * description).max(0.6 * arguments + 0.3 * description)
}

/// The cosine of two sets. One with fewer than `least` terms is too small to prove much.
fn overlap(a: &Terms, b: &Terms, least: usize) -> f32 {
    let shared = a.iter().filter(|term| b.binary_search(term).is_ok()).count();
    shared as f32 / ((a.len().max(least) * b.len().max(least)) as f32).sqrt()
}

#[derive(Default)]
struct Vocabulary {
    /// By word; `None` for one that carries no meaning.
    words: HashMap<String, Option<u32>>,
    stems: HashMap<String, u32>,
}

impl Vocabulary {
    fn profile<'a>(
        &mut self,
        vertical: &'a VerticalId,
        public_name: PublicName,
        source: &str,
        tool: &Tool,
    ) -> Profile<'a> {
        let name = Text::new(source);
        let verb = verbs::of_name(&name).filter(|verb| verb.1 != Effect::Unknown);
        let is_object = |at: usize| verb.is_none_or(|verb| verb.0 != at) || name.words.len() == 1;
        let objects = name.iter().enumerate().filter(|(at, _)| is_object(*at));

        let description = Text::new(own_words(tool.description().unwrap_or_default()));
        let opening = description.iter().enumerate().take(OPENING_WORDS).filter(|&(at, word)| {
            // "Not for flights" sets a tool apart from flights.
            !description.is_negated(at) && (at > 0 || verbs::effect_in_prose(word).is_none())
        });

        let properties = tool.0["inputSchema"]["properties"].as_object().into_iter().flatten();
        let arguments: Vec<_> = properties.map(|(key, _)| Text::new(key)).collect();
        let arguments =
            arguments.iter().flat_map(Text::iter).filter(|word| !listed(PLUMBING, word));
        Profile {
            vertical,
            public_name,
            place: None,
            effect: verb.map(|verb| verb.1),
            name: self.terms(objects.map(|(_, word)| word)),
            description: self.terms(opening.map(|(_, word)| word)),
            arguments: self.terms(arguments),
        }
    }

    fn terms<'w>(&mut self, words: impl Iterator<Item = &'w str>) -> Terms {
        let terms: BTreeSet<_> = words.filter_map(|word| self.term(word)).collect();
        terms.into_iter().collect()
    }

    fn term(&mut self, word: &str) -> Option<u32> {
        if let Some(term) = self.words.get(word) {
            return *term;
        }
        let is_meaningful = !listed(STOP_WORDS, word) && word.starts_with(char::is_alphabetic);
        let synonym = SYNONYMS.iter().find(|(_, others)| listed(others, word));
        let stem = stem(synonym.map_or(word, |(usual, _)| usual));
        let next = self.stems.len() as u32;
        let term = is_meaningful.then(|| *self.stems.entry(stem.into()).or_insert(next));
        self.words.insert(word.into(), term);
        term
    }
}

/// Just enough to make one word of singular and plural.
fn stem(word: &str) -> &str {
    let endings = ["ies", "ing", "es", "en", "s", "e", "y"].into_iter();
    let mut stems = endings.filter_map(|ending| word.strip_suffix(ending));
    stems.find(|stem| stem.len() >= 3).unwrap_or(word)
}
