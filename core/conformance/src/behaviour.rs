//! Compares a tool's hints with what its name and description say it does.

use std::ops::Range;

use crate::{
    definition::Definition,
    text::{
        Text, listed,
        verbs::{self, Effect},
    },
};

/// Things that are stored somewhere. `create_order` writes; `create_chart` may only compute.
const RECORDS: &str = "account* address appointment* basket booking* branch calendar cart channel \
    comment* contact* contract* customer* database* deployment* directory document* email* entry \
    event* file* folder* invoice* issue* item* listing* member* message* note* order* page* password \
    payment* policy post profile* project* record* repo repository reservation* review* role* row* \
    setting* subscription* table* task* ticket* user* watchlist wishlist *buchung buchung* *bestellung bestellung* \
    *vertrag *konto *reservierung reservierung* datei* kunde* nachricht* termin* warenkorb";
/// Things that are worked out or asked, and kept nowhere.
const COMPUTED: &str = "completion* embedding* chart* diagram* plot* summary numbers sum query queries \
    prompt question ping url duplicates estimate instructions";
/// What a user cannot simply start again once it is cancelled.
const COMMITMENTS: &str = "account booking* contract* flight order* policy reservation* \
    subscription* ticket* trip *buchung buchung* *bestellung bestellung* *vertrag *reservierung reservierung* abo";
const PRETENCE: &str = "dry simulat* preview* mock pretend* hypothetical* probelauf vorschau";
const FINALITY: &str = "permanent* irreversib* endgueltig* unwiderruflich*";
const WAY_BACK: &str =
    "trash soft restor* recover* reversib* undo undone papierkorb wiederherstell*";
/// After a verb, these make a noun of it: `book_details`, `transfer_status`.
const ATTRIBUTES: &str = "status details info information history options policy policies fee fees \
    terms rules conditions stats summary url link instructions guide help quote rates price prices statistics box";

/// A hint that the tool's own words speak against.
pub(crate) struct Conflict<'a> {
    pub(crate) hint: &'static str,
    /// The value that the words call for.
    pub(crate) should_be: bool,
    pub(crate) word: &'a str,
    pub(crate) destroys: bool,
    /// Whether the words leave no other reading.
    pub(crate) is_certain: bool,
}

impl Conflict<'_> {
    pub(crate) fn path(&self) -> String {
        format!("/annotations/{}", self.hint)
    }
}

pub(crate) fn conflict<'a>(tool: &Definition<'a>) -> Option<Conflict<'a>> {
    let action = Action::of(tool)?;
    let (word, destroys) = (action.text.quote(&(action.at..action.at + 1)), action.destroys());
    let description = &tool.description_words;
    // A tool with a switch for a dry run has a real one too.
    let has_switch = tool.fields().iter().any(|field| field.name.has("dry"));
    let is_real = (has_switch || !asserts(description, PRETENCE)) && !tool.name_words.has(PRETENCE);
    let (hint, should_be, is_plain) = if tool.hint("readOnlyHint") == Some(true) {
        ("readOnlyHint", false, action.surely_writes())
    } else if tool.hint("destructiveHint") == Some(false)
        && matches!(action.effect, Effect::Deletes | Effect::Revokes)
    {
        ("destructiveHint", true, destroys)
    } else {
        return None;
    };
    let is_certain = is_plain
        && is_real
        && action.described != Some(Effect::Reads)
        && !names_a_thing(description);
    Some(Conflict { hint, should_be, word, destroys, is_certain })
}

/// A verb that writes, from a tool's name or else from the opening of its description.
struct Action<'t, 'a> {
    tool: &'t Definition<'a>,
    text: &'t Text<'a>,
    at: usize,
    effect: Effect,
    /// What the description opens with.
    described: Option<Effect>,
}

impl<'t, 'a> Action<'t, 'a> {
    fn of(tool: &'t Definition<'a>) -> Option<Self> {
        let (name, description) = (&tool.name_words, &tool.description_words);
        let opening = opening_verb(description);
        let described = opening.map(|(_, effect)| effect);
        // In `book_details` and in `book`, "Returns a book", the verb is a noun.
        let is_verb = |&(at, effect): &(usize, Effect)| match described {
            _ if effect == Effect::Deletes => true,
            Some(described) if described.writes() => effect.writes(),
            Some(Effect::Reads) => false,
            _ => {
                effect.writes()
                    && !listed(ATTRIBUTES, name.word(at + 1))
                    && !is_computed(name, 0..usize::MAX)
            }
        };
        let is_news = |&(at, effect): &(usize, Effect)| {
            let acts_on_record = listed(RECORDS, description.word(at + 2));
            is_statement(description, at)
                && effect.writes()
                && (effect != Effect::Changes || acts_on_record)
        };
        let named = verbs::of_name(name).filter(is_verb).map(|verb| (name, verb));
        let (text, (at, effect)) =
            named.or(opening.filter(is_news).map(|verb| (description, verb)))?;
        let action = Self { tool, text, at, effect, described };
        (effect == Effect::Deletes || !action.computes() || action.is_about(RECORDS))
            .then_some(action)
    }

    fn verb_is(&self, list: &str) -> bool {
        listed(list, self.text.word(self.at))
    }

    fn is_about(&self, things: &str) -> bool {
        self.tool.name_words.has(things) || self.text.has_in(self.at + 1..self.at + 5, things)
    }

    fn computes(&self) -> bool {
        is_computed(&self.tool.name_words, 0..usize::MAX)
            || is_computed(self.text, self.at + 1..self.at + 5)
    }

    fn surely_writes(&self) -> bool {
        let is_confirmed = self.described.is_some_and(Effect::writes);
        let is_named = std::ptr::eq(self.text, &self.tool.name_words);
        let is_request = self.text.ends_in("request");
        let makes_record = is_request || self.text.ends_in(RECORDS);
        match self.effect {
            Effect::Deletes => true,
            _ if self.computes() => false,
            Effect::Commits => is_confirmed || self.verb_is("send pay buy submit"),
            Effect::Revokes => self.is_about(RECORDS) || self.is_about(COMMITMENTS),
            _ if !is_named || !(is_confirmed || self.at == 0) => false,
            _ if self.verb_is("create write add erstell* schreib*") && self.at == 0 => makes_record,
            _ => is_request || self.is_about(RECORDS),
        }
    }

    fn destroys(&self) -> bool {
        let description = &self.tool.description_words;
        let is_final = match self.effect {
            Effect::Deletes => true,
            Effect::Revokes if asserts(description, FINALITY) => true,
            _ => self.verb_is("cancel* stornier* kuendig*") && self.is_about(COMMITMENTS),
        };
        is_final && !asserts(description, WAY_BACK)
    }
}

/// An HTTP request is asked and forgotten; a pull request or a leave request is kept.
fn is_computed(text: &Text<'_>, words: Range<usize>) -> bool {
    let is_passing_request = |at: usize| {
        text.word(at) == "request"
            && (at <= 1 || listed("a an the http https api rest web get post", text.word(at - 1)))
    };
    let mut within = words.start..words.end.min(text.words.len());
    within.any(|at| listed(COMPUTED, text.word(at)) || is_passing_request(at))
}

/// "Pay stubs of an employee" says what a tool gives, not what it does.
fn names_a_thing(description: &Text<'_>) -> bool {
    let first = description.word(0);
    let is_verb = first.ends_with('s') && verbs::effect_in_prose(first).is_some_and(Effect::writes);
    description.has_in(1..3, "of") && !is_verb && !is_statement(description, 0)
}

/// The verb that a description starts with, after an adverb or "this tool".
fn opening_verb(description: &Text<'_>) -> Option<(usize, Effect)> {
    let is_lead_in = |word: &str| {
        listed("use this the tool to will dieses werkzeug", word)
            || (word.ends_with("ly") && verbs::effect(word).is_none())
    };
    let at = description.iter().take(6).position(|word| !is_lead_in(word))?;
    Some((at, verbs::effect_in_prose(description.word(at))?))
}

/// "Deletes the order" is one; "Order history" and "Updates about a flight" are not.
fn is_statement(description: &Text<'_>, verb: usize) -> bool {
    listed("a an the all one your ein* der die das den alle", description.word(verb + 1))
}

fn asserts(text: &Text<'_>, list: &str) -> bool {
    text.iter().enumerate().any(|(at, word)| listed(list, word) && !text.is_negated(at))
}
