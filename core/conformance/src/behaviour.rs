//! Compares a tool's hints with what its name and description say it does.

use crate::{
    definition::Definition,
    grammar::{Clause, Reading},
    lexicon::{self, Action, Effect, Meaning},
    text::{Text, listed},
};

/// What a customer enters into. To make, start or process one is to write.
const DEALINGS: &str = "application* appointment* bid booking* cancellation checkout claim \
    complaint contract deposit dispute donation enrollment loan order orders payment payments \
    payout policy purchase refill refund registration reservation* return review ride subscription \
    trade transaction transfer withdrawal callback *antrag *auftrag *bestellung *buchung \
    *kuendigung *reservierung *termin *ueberweisung *vertrag *wechsel *zahlung retoure rueckruf \
    schaden";
/// What else is stored somewhere. `create_order` writes; `create_chart` may only compute.
const RECORDS: &str = "account* address addresses alert* autopay bag basket beneficiary branch \
    calendar card cart channel comment* contact* coupon customer* database* delivery deployment* \
    directory document* driver email* entry event* favorite* favourite* file* folder* invoice* \
    issue* item* list listing* member* message* note* page* passenger* password payee playlist \
    post preference* profile* project* promo quantity record* reminder* repo repository role* row* \
    seat* setting* slot table* task* ticket* trolley user* voucher watchlist wishlist *adresse \
    *konto *liste abo abschlag bankverbindung datei* gutschein* kunde* lieferung merkzettel \
    nachricht* profil warenkorb zaehlerstand";
/// What can be paid, sent or charged.
const MONEY: &str = "money funds cash amount bill card geld betrag rechnung";
/// Things that are worked out or asked, and kept nowhere.
const COMPUTED: &str = "completion* embedding* chart* diagram* plot* summary numbers sum query \
    queries search filter filters prompt question ping url link duplicates estimate instructions \
    comparison recommendation* itinerary";
/// What a user cannot simply start again once it is cancelled.
const COMMITMENTS: &str = "account appointment booking* contract* flight membership order* policy \
    reservation* subscription* ticket* trip *buchung buchung* *bestellung bestellung* *vertrag \
    *reservierung reservierung* abo";
const PRETENCE: &str = "dry simulat* preview* mock pretend* hypothetical* probelauf vorschau";
const FINALITY: &str = "permanent* irreversib* endgueltig* unwiderruflich*";
const WAY_BACK: &str =
    "trash soft restor* recover* reversib* undo undone papierkorb wiederherstell*";
/// Verbs that may change no more than what a widget shows.
const OF_THE_VIEW: &str = "select choose switch toggle open start begin rate mark auswaehl waehl";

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
    let is_read_only = tool.hint("readOnlyHint") == Some(true);
    if !is_read_only && tool.hint("destructiveHint") != Some(false) {
        return None;
    }
    let description = &tool.description_words;
    let (named, described) =
        (Clause::of_name(&tool.name_words), Clause::of_description(description));
    let (write, is_plain) = write(named.as_ref(), described.as_ref(), description)?;
    let destroys = destroys(write, tool);
    let (hint, should_be, is_plain) = if is_read_only {
        ("readOnlyHint", false, is_plain)
    } else if matches!(write.verb.effect, Effect::Deletes | Effect::Revokes) {
        ("destructiveHint", true, destroys && !described.as_ref().is_some_and(reads))
    } else {
        return None;
    };
    // A tool with a switch for a dry run has a real one too.
    let has_switch = tool.fields().iter().any(|field| field.name.has("dry"));
    let is_real = (has_switch || !asserts(description, PRETENCE)) && !tool.name_words.has(PRETENCE);
    Some(Conflict {
        hint,
        should_be,
        word: write.word(),
        destroys,
        is_certain: is_plain && is_real,
    })
}

/// The clause by which a tool writes, and whether it plainly does.
fn write<'c, 't, 'a>(
    named: Option<&'c Clause<'t, 'a>>,
    described: Option<&'c Clause<'t, 'a>>,
    description: &Text<'_>,
) -> Option<(&'c Clause<'t, 'a>, bool)> {
    let says_it_reads = described.is_some_and(reads);
    let stated = described.filter(|it| writes(it));
    let is_proven = stated.is_some_and(|it| it.reading == Reading::Verb || takes_its_object(it));
    let Some(named) = named.filter(|it| writes(it) || (is_proven && it.verb.effect.writes()))
    else {
        // "Writes a report" may only describe the answer, and all the more under a name that reads.
        let stated = stated.filter(|it| is_proven && (it.has_determiner() || is_on_record(it)))?;
        let is_change = stated.verb.effect == Effect::Changes;
        let is_contested = named.is_some_and(reads) && stated.verb.effect != Effect::Deletes;
        let is_plain = is_plain(stated) && !(is_contested && is_change);
        return (!is_change || is_about(stated, RECORDS) || is_on_record(stated))
            .then_some((stated, is_plain));
    };
    if is_computed(named) || described.is_some_and(|it| !reads(it) && is_computed(it)) {
        let is_kept = named.verb.effect == Effect::Deletes || is_on_record(named);
        return is_kept.then_some((named, named.verb.effect == Effect::Deletes));
    }
    if is_proven {
        return Some((named, is_plain(named) || stated.is_some_and(is_plain)));
    }
    let names_a_thing = described
        .is_some_and(|it| it.reading == Reading::Noun && it.verb.lemma == named.verb.lemma);
    if named.reading == Reading::Verb {
        // `add_to_cart`, "Returns the new total", still adds.
        let is_doubted = says_it_reads || names_a_thing;
        let is_kept = !is_doubted || named.verb.effect == Effect::Deletes || is_on_record(named);
        return is_kept.then_some((named, !is_doubted && is_plain(named)));
    }
    // A word that may be a noun needs its usual object, or a description that does not say otherwise.
    let is_likely = takes_its_object(named) || stated.is_some() || description.words.is_empty();
    (is_likely && !says_it_reads && !names_a_thing).then_some((named, false))
}

fn reads(clause: &Clause<'_, '_>) -> bool {
    clause.verb.effect == Effect::Reads && clause.reading != Reading::Noun
}

fn writes(clause: &Clause<'_, '_>) -> bool {
    let is_dealing = clause.verb.effect == Effect::Light && listed(DEALINGS, clause.head());
    let opens_account =
        listed("open eroeffn", clause.verb.lemma) && is_about(clause, "account *konto");
    clause.reading != Reading::Noun && (clause.verb.effect.writes() || is_dealing || opens_account)
}

/// Whether a clause that writes can mean nothing else.
fn is_plain(clause: &Clause<'_, '_>) -> bool {
    match clause.verb.effect {
        Effect::Deletes => true,
        _ if is_computed(clause) || listed(OF_THE_VIEW, clause.verb.lemma) => false,
        Effect::Commits | Effect::Light => true,
        Effect::Revokes => is_on_record(clause) || is_about(clause, COMMITMENTS),
        // `create_order_summary` makes no order.
        _ if listed("create write erstell schreib", clause.verb.lemma) => {
            [RECORDS, DEALINGS, "request"].iter().any(|things| listed(things, clause.head()))
        }
        _ => is_on_record(clause) || clause.head() == "request",
    }
}

/// "Book tickets", "Transfer money" and "Place order" have no determiner, and need none.
fn takes_its_object(clause: &Clause<'_, '_>) -> bool {
    let is_sold = |term: lexicon::Term| matches!(term.meaning, Meaning::Offer(_) | Meaning::Ware);
    let head = clause.head();
    clause.object.start > clause.at
        && match clause.verb.effect {
            Effect::Commits if clause.verb.action == Action::Buy => {
                listed("appointment* seat* slot", head)
                    || (!listed("item items", head)
                        && lexicon::terms([head]).pop().is_some_and(is_sold))
            }
            Effect::Commits => listed(MONEY, head),
            Effect::Light => listed(DEALINGS, head),
            _ => !head.ends_with('s') && (listed(RECORDS, head) || listed(DEALINGS, head)),
        }
}

fn is_on_record(clause: &Clause<'_, '_>) -> bool {
    is_about(clause, RECORDS) || is_about(clause, DEALINGS)
}

/// Its object counts, and where that goes: "a meal to the cart".
fn is_about(clause: &Clause<'_, '_>, things: &str) -> bool {
    let Clause { text, at, object, .. } = clause;
    let end = text.sentence(*at).end.min(object.end + 4);
    (object.start.min(at + 1)..end).any(|it| it != *at && listed(things, text.word(it)))
}

/// An HTTP request is asked and forgotten; a pull request or a leave request is kept.
fn is_computed(clause: &Clause<'_, '_>) -> bool {
    let Clause { text, object, .. } = clause;
    let is_passing = object.len() == 1
        || text.has_in(object.clone(), "http https api rest web get post quote search price");
    listed(COMPUTED, clause.head()) || (clause.head() == "request" && is_passing)
}

fn destroys(write: &Clause<'_, '_>, tool: &Definition<'_>) -> bool {
    let description = &tool.description_words;
    let is_final = match write.verb.effect {
        Effect::Deletes => true,
        Effect::Revokes if asserts(description, FINALITY) => true,
        _ => write.verb.action == Action::Cancel && is_about(write, COMMITMENTS),
    };
    is_final && !asserts(description, WAY_BACK)
}

fn asserts(text: &Text<'_>, list: &str) -> bool {
    text.iter().enumerate().any(|(at, word)| listed(list, word) && !text.is_negated(at))
}
