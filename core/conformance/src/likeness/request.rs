//! What a tool does and to what, in words that its synonyms share.

use std::collections::BTreeSet;

use super::{
    context::{Catalog, Wording},
    object::{Extent, Object},
};
use crate::{
    grammar::{Clause, Reading, noun_phrase},
    lexicon::{Action, Effect, Family, Trade},
    text::listed,
};

/// What a tool about the connection itself opens with. Each server's is its own.
const SESSION: &str = "login logged logout log sign signed authenticat* auth oauth session cookie* \
    credential* anmeld* angemeldet";
/// What a search for any means of transport asks.
const SAME_QUESTIONS: [&str; 4] =
    ["origin from", "destination to", "departure", "passenger* traveler* traveller*"];

#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub(super) struct Request {
    action: Action,
    /// The verb, where it has no synonyms.
    verb: &'static str,
    /// Empty for what the trade sells.
    topic: BTreeSet<String>,
    scope: Scope,
}

/// Among whom two tools with the same action and topic are alike.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
enum Scope {
    Trade(&'static str),
    Family(Family),
    /// Among tools of no trade that the lexicon knows, or for a cart, among all.
    Anywhere,
}

/// The requests that a tool answers: none if its words are too vague, and seldom more than one.
pub(super) fn read(tool: &Wording<'_>, catalog: &Catalog) -> Vec<Request> {
    let is_verb = |it: &Clause<'_, '_>| it.reading != Reading::Noun;
    let described = Clause::of_description(&tool.opening)
        .filter(|it| is_verb(it) && (it.verb.effect != Effect::Unknown || it.has_determiner()));
    let named = Clause::of_name(&tool.name).filter(|it| is_verb(it) && acts(it, tool, &described));
    let in_name = Object::of_name(tool, named.as_ref(), catalog);
    let phrase =
        described.as_ref().map_or_else(|| noun_phrase(&tool.opening, 0), |it| it.object.clone());
    let in_description = Object::new(phrase.map(|at| tool.opening.word(at)).collect());

    let trade = match (in_name.trade(), in_description.trade()) {
        // `get_insurance_quote`: "Gets a car insurance quote".
        (Some(wide), Some(narrow))
            if wide.name() == "insurance" && narrow.family == wide.family =>
        {
            Some(narrow)
        }
        (named, described) => named.or(described).or_else(|| catalog.trade_of(tool)),
    };
    let clause = named.as_ref().or(described.as_ref());
    // `flight_booking`: "Searches flights".
    let is_misnamed = named.is_none()
        && in_description.trade().is_some()
        && clause.is_some_and(|it| it.verb.action == Action::Search && it.verb.lemma != "list");
    // `add_item`: "Adds an item to the cart".
    let is_edit = |it: &Clause<'_, '_>| {
        matches!(it.verb.action, Action::Add | Action::Remove | Action::Update)
    };
    let holder = Object::holder_in(&tool.opening)
        .filter(|_| clause.is_some_and(is_edit) && in_name.topic(true, Action::Add).is_empty());
    let is_vague = in_name.is_empty() && clause.is_some_and(|it| it.verb.effect == Effect::Unknown);
    let object = match &holder {
        Some(holder) => holder,
        None if in_name.is_empty() || is_misnamed => &in_description,
        None => &in_name,
    };
    let is_about_session = tool.name.has(SESSION)
        || (tool.opening.has_in(0..6, SESSION)
            && in_name.topic(true, Action::Get).iter().all(|it| it == "status"));
    let Some(request) =
        Request::new(tool, clause, object, trade).filter(|_| !is_about_session && !is_vague)
    else {
        return Vec::new();
    };
    // A search by train and one by air answer the same request if they ask the same questions.
    let asks = |words| tool.arguments.iter().any(|argument| argument.has(words));
    let is_any_journey = request.action == Action::Search
        && request.topic.is_empty()
        && trade.is_some_and(|trade| trade.family == Family::Transport)
        && SAME_QUESTIONS.into_iter().all(asks);
    let wider = Request { scope: Scope::Family(Family::Transport), ..request.clone() };
    [request].into_iter().chain(is_any_journey.then_some(wider)).collect()
}

/// Whether a word of the name that may be a noun is its verb: not in `order_history`.
fn acts(named: &Clause<'_, '_>, tool: &Wording<'_>, described: &Option<Clause<'_, '_>>) -> bool {
    let reads = described.as_ref().is_some_and(|it| it.verb.effect == Effect::Reads)
        || tool.tool.0["annotations"]["readOnlyHint"] == true;
    named.reading == Reading::Verb
        || match named.verb.effect {
            Effect::Reads => named.at == 0 || named.verb.lemma == "track",
            Effect::Unknown => {
                described.as_ref().is_some_and(|it| it.verb.lemma == named.verb.lemma)
            }
            _ => !reads,
        }
}

impl Request {
    fn new(
        tool: &Wording<'_>,
        clause: Option<&Clause<'_, '_>>,
        object: &Object,
        trade: Option<&'static Trade>,
    ) -> Option<Self> {
        let (mut action, lemma) =
            clause.map_or((Action::Get, ""), |it| (it.verb.action, it.verb.lemma));
        let mut topic = object.topic(trade.is_some(), action);
        let is_only = |topic: &BTreeSet<String>, names| topic.iter().all(|it| listed(names, it));
        let has_route = || tool.arguments.iter().any(|it| it.has("origin destination"));
        match (action, lemma) {
            (Action::Session, _) => return None,
            (_, "track" | "verfolg") => drop(topic.insert("status".into())),
            (_, "recommend" | "suggest" | "empfehl" | "empfiehl") => {
                action = Action::Search;
                topic.insert("recommendation".into());
            }
            (_, "plan") => action = Action::Search,
            (_, "apply" | "redeem" | "einloes") if topic.contains("coupon") => action = Action::Add,
            (_, "create" | "erstell") if topic.contains("cart") => action = Action::Own,
            (Action::Add | Action::Send, _) if topic.len() == 1 && topic.contains("payment") => {
                (action, topic) = (Action::Pay, BTreeSet::new());
            }
            (Action::Add | Action::Send, _) if topic.len() == 1 && topic.contains("order") => {
                (action, topic) = (Action::Buy, BTreeSet::new());
            }
            (Action::Remove, _) if topic.len() == 1 && topic.contains("order") => {
                (action, topic) = (Action::Cancel, BTreeSet::new());
            }
            (Action::Buy | Action::Pay | Action::Cancel, _) if is_only(&topic, "order cart") => {
                topic.clear();
            }
            _ => {}
        }
        if matches!(action, Action::Search | Action::Get) {
            if trade.is_some_and(|it| it.family == Family::Transport) && has_route() {
                topic.remove("route");
            }
            if lemma == "compare"
                && (topic.contains("cart")
                    || tool.arguments.iter().any(|it| it.ends_in("ids urls skus")))
            {
                topic.insert("comparison".into());
            }
            if object.is_part_of_menu() {
                topic.clear();
            }
            action = match object.extent(tool, clause.map(|it| it.verb.action), trade.is_some()) {
                Extent::One if lemma != "track" => Action::Get,
                Extent::PartsOfOne => {
                    topic.insert("parts".into());
                    Action::Get
                }
                _ => Action::Search,
            };
        }
        let is_shopping = topic.contains("order") || matches!(action, Action::Buy | Action::Cancel);
        let scope = match trade {
            _ if topic.contains("cart") => Scope::Anywhere,
            Some(trade) if trade.family == Family::Goods && is_shopping => {
                Scope::Family(Family::Goods)
            }
            Some(trade) => Scope::Trade(trade.name()),
            None if is_shopping && tool.name.has("order* checkout *bestellung*") => {
                Scope::Family(Family::Goods)
            }
            // With no trade to say whose, "the status" or "the profile" could be anything's.
            None if object.is_particular() => Scope::Anywhere,
            None => return None,
        };
        Some(Self { action, verb: if action == Action::Own { lemma } else { "" }, topic, scope })
    }
}
