//! Compares a tool's hints with what its name and description say it does.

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
    setting* subscription* table* task* ticket* user* watchlist wishlist *buchung* *bestellung* \
    *vertrag *konto *reservierung* datei* kunde* nachricht* termin* warenkorb";
/// What a user cannot simply start again once it is cancelled.
const COMMITMENTS: &str = "account booking* contract* flight order* policy reservation* \
    subscription* ticket* trip *buchung* *bestellung* *vertrag *reservierung* abo";
const PRETENCE: &str = "dry simulat* preview* mock pretend* hypothetical* probelauf vorschau";
const FINALITY: &str = "permanent* irreversib* endgueltig* unwiderruflich*";
const WAY_BACK: &str =
    "trash soft restor* recover* reversib* undo undone papierkorb wiederherstell*";
/// After a verb, these make a noun of it: `book_details`, `transfer_status`.
const ATTRIBUTES: &str = "status details info information history options policy policies fee fees \
    terms rules conditions stats summary url link instructions guide help quote rates price prices";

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
    let (name, description) = (&tool.name_words, &tool.description_words);
    let named = verbs::of_name(name).filter(|(at, _)| !listed(ATTRIBUTES, name.word(at + 1)));
    let described = opening_verb(description);
    let writes = |effect| !matches!(effect, Effect::Reads | Effect::Unknown);
    let (text, at, effect) = match (named, described) {
        (Some((at, effect)), _) if writes(effect) => (name, at, effect),
        (_, Some((at, effect))) if writes(effect) && is_statement(description, at) => {
            (description, at, effect)
        }
        _ => return None,
    };
    let word = text.quote(&(at..at + 1));
    let says_it_reads = described.is_some_and(|(_, effect)| effect == Effect::Reads);
    let is_confirmed = described.is_some_and(|(_, effect)| writes(effect));
    let is_about = |things| name.has(things) || text.has_in(at + 1..at + 5, things);
    let is_plain = !says_it_reads && !asserts(description, PRETENCE) && !name.has(PRETENCE);
    let is_final = effect == Effect::Deletes
        || (effect == Effect::Revokes && asserts(description, FINALITY))
        || (listed("cancel* stornier* kuendig*", text.word(at)) && is_about(COMMITMENTS));
    let destroys = is_final && !asserts(description, WAY_BACK);

    if tool.hint("readOnlyHint") == Some(true) {
        let is_certain = is_plain
            && match effect {
                Effect::Deletes => true,
                Effect::Commits => is_confirmed || listed("send pay buy submit", text.word(at)),
                _ => is_about(RECORDS) && (is_confirmed || at == 0),
            };
        // `book_details`, "Returns a book": the name's verb was a noun.
        let is_noun = says_it_reads && effect != Effect::Deletes;
        return (!is_noun).then_some(Conflict {
            hint: "readOnlyHint",
            should_be: false,
            word,
            destroys,
            is_certain,
        });
    }
    if tool.hint("destructiveHint") == Some(false)
        && matches!(effect, Effect::Deletes | Effect::Revokes)
    {
        let is_certain = is_plain && destroys;
        return Some(Conflict {
            hint: "destructiveHint",
            should_be: true,
            word,
            destroys,
            is_certain,
        });
    }
    None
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
