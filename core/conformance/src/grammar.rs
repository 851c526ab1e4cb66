//! Finds the verb and its object in a tool's name and in the opening of its description.

use std::ops::Range;

use crate::{
    lexicon::{self, Action, Effect, Verb},
    text::{Text, listed},
};

/// After a word that may be either, these make a verb of it: "Book a room".
const DETERMINERS: &str = "a an the all any one two some this these your their my our it them up \
    new ein* der die das den dem alle dein* ihr* mein*";
/// These make a noun of it: "Transfers between two airports", "Books matching a query".
const AFTER_NOUNS: &str = "of about between by near per that which matching available and von";
const PREPOSITIONS: &str = "of about between by near per that which matching for from to into in on \
    at with without within via using including given based so if when after before as \
    von vom fuer aus zu zum zur im an am auf mit nach bei ueber zwischen anhand";
/// What there is to know of a thing. Before these, too, a word is a noun: `transfer_offers`.
const ATTRIBUTES: &str = "status detail details info information history option options policy \
    policies fee fees terms rules conditions stats statistics summary overview url link \
    instructions guide help faq quote quotes rate rates price prices pricing cost costs estimate \
    offer offers deals point points station stations location locations stop stops time times \
    hours date dates window limit limits type types method methods availability eligibility \
    requirements review reviews ratings recommendations suggestions tips news calculator finder \
    tracker tracking catalog categories stub stubs slips box balance count";
/// What may stand before the verb of a description.
const LEAD_INS: &str = "use call this the tool function to will allows lets enables helps you user \
    users can step dieses werkzeug hiermit";
const PARTICLES: &str = "ab an auf aus ein hinzu hoch um zurueck frei fest durch vor nach";
const LISTS: &str = "shopping grocery wish watch todo reading packing mailing waiting";
/// Verbs that are what a name does wherever they stand.
const LEADING: &str = "get find fetch retrieve describe validate calculate estimate explain suggest \
    simulate check preview search list show read verify analyze compare delete destroy erase \
    remove create add send cancel loesch* stornier* erstell*";

/// A word that can be a verb, and what it would act on.
#[derive(Clone)]
pub(crate) struct Clause<'t, 'a> {
    pub(crate) text: &'t Text<'a>,
    pub(crate) at: usize,
    pub(crate) verb: Verb,
    /// The words of its direct object; empty if it has none.
    pub(crate) object: Range<usize>,
    pub(crate) reading: Reading,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Reading {
    Verb,
    Noun,
    /// Grammar cannot tell: "Order items".
    Either,
}

impl<'t, 'a> Clause<'t, 'a> {
    /// The word that says what a tool does: `get` in `get_job_run`, `delete` in `review_delete`.
    ///
    /// Many verbs are nouns too, so one that reads wins, except right before a closing verb.
    pub(crate) fn of_name(name: &'t Text<'a>) -> Option<Self> {
        let verbs: Vec<_> =
            name.iter().enumerate().filter_map(|(at, it)| Some((at, lexicon::verb(it)?))).collect();
        let first = |wanted: &dyn Fn(usize, Verb) -> bool| {
            verbs.iter().copied().find(|&(at, verb)| wanted(at, verb))
        };
        let end = name.words.len();
        let is_joined = |at: usize| at > 0 && listed("and or then und oder", name.word(at - 1));
        // `create_meta_list` lists, but `add_to_shopping_list` adds.
        let is_list = name.has(LISTS) || name.iter().any(is_preposition);
        let is_overruled = |at: usize| {
            name.has_in(at + 1..end, if at == 0 || is_list { "get" } else { "get list" })
        };
        let (at, verb) = first(&|at, verb| is_joined(at) && verb.effect.writes())
            .or_else(|| {
                first(&|at, verb| {
                    listed(LEADING, name.word(at))
                        && (verb.effect == Effect::Reads || !is_overruled(at))
                })
            })
            .or_else(|| first(&|_, verb| verb.effect == Effect::Reads && !verb.is_noun_too))
            .or_else(|| first(&|_, verb| !verb.is_noun_too))
            .or_else(|| {
                first(&|at, verb| verb.effect == Effect::Reads && (at == 0 || at + 1 == end))
            })
            .or_else(|| first(&|_, verb| verb.effect != Effect::Unknown))
            .or_else(|| verbs.first().copied())?;
        let object = if at + 1 == end { 0..at } else { noun_phrase(name, at + 1) };
        let is_compound =
            at + 2 == end && matches!(verb.action, Action::Send | Action::Pay | Action::Session);
        let reading = if at + 1 < end
            && (verb.is_noun_too || is_compound)
            && names_attribute(verb, name, &object)
        {
            Reading::Noun
        } else if !verb.is_noun_too || (is_edit(verb) && at + 1 < end) {
            Reading::Verb
        } else {
            Reading::Either
        };
        Some(Self { text: name, at, verb, object, reading })
    }

    /// The verb that a description opens with, or that closes its first sentence in German.
    pub(crate) fn of_description(text: &'t Text<'a>) -> Option<Self> {
        let is_lead_in = |word: &str| {
            listed(LEAD_INS, word)
                || word.starts_with(char::is_numeric)
                || (word.ends_with("ly") && lexicon::verb(word).is_none())
        };
        let at = text.iter().take(8).position(|word| !is_lead_in(word))?;
        let sentence = text.sentence(at);
        let last =
            (at..sentence.end).find(|&it| text.is_followed_by(it, &[',', '(', ':', '—', '–']));
        let last = last.unwrap_or(sentence.end - 1);
        // "Schließt einen Vertrag ab" is a form of "abschließen".
        let parted = (at + 1..=last)
            .filter(|&it| it == last || text.word(it + 1) == "und")
            .filter(|&it| listed(PARTICLES, text.word(it)))
            .find_map(|it| lexicon::verb(&format!("{}{}", text.word(it), text.word(at))));
        let opening = parted.or_else(|| lexicon::verb_in_prose(text.word(at)));
        let is_infinitive = |verb: &Verb| verb.is_german && text.word(last).ends_with('n');
        let closing = lexicon::verb(text.word(last))
            .filter(|verb| is_infinitive(verb) && !text.is_capitalised(last))
            .filter(|_| opening.is_none_or(|verb| verb.is_noun_too) && !text.is_negated(last));
        if let Some(verb) = closing {
            let object = noun_phrase(text, at);
            let object = object.start..object.end.min(last).max(object.start);
            return Some(Self { text, at: last, verb, object, reading: Reading::Verb });
        }
        let verb = opening?;
        // "Book or cancel a table": the object follows the second verb.
        let second = at + 1 + usize::from(listed("and or und oder", text.word(at + 1)));
        let is_paired = (second > at + 1 || text.is_followed_by(at, &['/']))
            && lexicon::verb_in_prose(text.word(second)).is_some();
        let next = if is_paired { second + 1 } else { at + 1 };
        let is_looked_for =
            verb.effect == Effect::Reads && listed("for through nach", text.word(next));
        let object = noun_phrase(text, next + usize::from(is_looked_for));
        let is_inflected = !verb.is_german && text.word(at) != verb.lemma;
        let follows_lead_in = at > 0 && listed("to will can tool", text.word(at - 1));
        // "Pay" is a verb unless its neighbours say otherwise: "Pay stubs of an employee".
        let may_be_noun = verb.is_noun_too || verb.lemma == "pay";
        let reading = if listed("no nothing kein* nichts", text.word(next)) {
            return None;
        } else if listed(DETERMINERS, text.word(next)) || follows_lead_in || !may_be_noun {
            Reading::Verb
        } else if listed(AFTER_NOUNS, text.word(next)) {
            Reading::Noun
        } else if is_inflected && !object.is_empty() {
            Reading::Verb
        } else if names_attribute(verb, text, &object) {
            Reading::Noun
        } else if !verb.is_noun_too || (is_edit(verb) && !object.is_empty()) {
            Reading::Verb
        } else if text.word(object.end) == "of" {
            Reading::Noun
        } else {
            Reading::Either
        };
        Some(Self { text, at, verb, object, reading })
    }

    /// The verb as it was written.
    pub(crate) fn word(&self) -> &'a str {
        self.text.quote(&(self.at..self.at + 1))
    }

    /// The noun that its object is: `link` in "a payment link".
    pub(crate) fn head(&self) -> &'t str {
        self.object.clone().last().map_or("", |at| self.text.word(at))
    }

    pub(crate) fn has_determiner(&self) -> bool {
        listed(DETERMINERS, self.text.word(self.at + 1))
    }
}

/// The words from `start` to the next preposition or punctuation, without their determiners.
pub(crate) fn noun_phrase(text: &Text<'_>, start: usize) -> Range<usize> {
    const LONGEST: usize = 7;
    if start >= text.words.len() {
        return start..start;
    }
    let limit = text.sentence(start.saturating_sub(1)).end.min(start + LONGEST).max(start);
    let start = (start..limit).find(|&at| !listed(DETERMINERS, text.word(at))).unwrap_or(limit);
    let ends_before = |&at: &usize| {
        // The "in" of "check-in date" is no preposition.
        let is_hyphenated = at > 0 && text.gap(at - 1) == "-" && text.raw.contains(' ');
        (listed(PREPOSITIONS, text.word(at)) && !is_hyphenated)
            || listed("and und", text.word(at))
            || (at > start && text.is_followed_by(at - 1, &[',', '(', ':', '—', '–', '\n']))
    };
    start..(start..limit).find(ends_before).unwrap_or(limit)
}

pub(crate) fn is_preposition(word: &str) -> bool {
    listed(PREPOSITIONS, word)
}

/// Before a noun, "update", "change" and "clear" are verbs far more often than not.
fn is_edit(verb: Verb) -> bool {
    matches!(verb.action, Action::Update | Action::Clear) && !verb.is_german
}

/// Whether the phrase after a word makes a noun of it. Details can be updated, but not booked.
fn names_attribute(verb: Verb, text: &Text<'_>, phrase: &Range<usize>) -> bool {
    let attributes = match verb.action {
        Action::Update => "fee fees cost costs history log policy rules terms options",
        Action::Clear => "",
        _ => ATTRIBUTES,
    };
    phrase.clone().last().is_some_and(|at| listed(attributes, text.word(at)))
}
