//! What the verb of a tool acts on.

use std::collections::BTreeSet;

use super::context::{Catalog, Wording};
use crate::{
    grammar::{Clause, is_preposition},
    lexicon::{self, Action, Family, Meaning, Role, Term, Trade},
    text::{Text, listed},
};

/// Words that ask for one thing in full.
const DETAILS: &str = "detail details info infos information informationen";
const HISTORY: &str = "history list liste historie verlauf";
const IDENTIFIERS: &str = "id ids number no nr num nummer code ref reference token url slug sku \
    asin upc ean gtin barcode isbn symbol ticker";
/// An id of one of these says where to search, not which thing to get.
const WHEREABOUTS: &str = "store location station stop city place airport origin destination from \
    to postal zip country currency region category user customer account session dep arr iata";
/// How much a read asks for.
pub(super) enum Extent {
    /// A list to choose from, or a thing of which there is just one.
    Any,
    /// One thing that was found before.
    One,
    /// The stops of one train.
    PartsOfOne,
}

pub(super) struct Object {
    terms: Vec<Term>,
    asks_details: bool,
    asks_history: bool,
}

impl Object {
    pub(super) fn new(mut words: Vec<&str>) -> Self {
        let has = |list| words.iter().any(|word| listed(list, word));
        let (asks_details, asks_history) = (has(DETAILS) || has("*details"), has(HISTORY));
        let is_priced = has("price prices preis*");
        words.retain(|word| !listed(DETAILS, word) && word.starts_with(char::is_alphabetic));
        let mut terms = lexicon::terms(words);
        // The history of orders is their list, but that of a price is a thing of its own.
        terms.retain(|term| {
            !matches!(term.meaning, Meaning::Neutral)
                && (is_priced || !listed(HISTORY, &term.singular))
                && !listed("and or a an the und oder", &term.singular)
        });
        Self { terms, asks_details, asks_history }
    }

    /// The name without its brand and verb, and without how it asks: `get_flights_by_city`.
    pub(super) fn of_name(
        tool: &Wording<'_>,
        clause: Option<&Clause<'_, '_>>,
        catalog: &Catalog,
    ) -> Self {
        let name = &tool.name;
        // A strange word before the verb and its object is a brand too: `acme_search_hotels`.
        let is_strange = || {
            lexicon::terms([name.word(0)]).iter().all(|it| matches!(it.meaning, Meaning::Unknown))
        };
        let start = usize::from(
            clause.is_some_and(|it| it.at == 1 && name.words.len() > 2) && is_strange(),
        );
        let is_object = |at: &usize| clause.is_none_or(|it| it.at != *at);
        let is_brand = |at: &usize| catalog.brand.as_deref() == Some(name.word(*at));
        let words = (start..name.words.len()).filter(|at| is_object(at) && !is_brand(at));
        let words: Vec<_> = words.map(|at| name.word(at)).collect();
        let mut phrases = words.split(|word| is_preposition(word)).map(|it| Self::new(it.to_vec()));
        let mut object = phrases.next().unwrap_or_else(|| Self::new(Vec::new()));
        for phrase in phrases {
            if phrase.has_role(Role::Holder) || (object.is_empty() && !name.has("by")) {
                object = phrase;
            }
        }
        object.asks_details |= name.has("by") && name.ends_in("id number");
        object
    }

    /// The cart or list that the first sentence names.
    pub(super) fn holder_in(text: &Text<'_>) -> Option<Self> {
        let sentence = text.words.first().map(|_| text.sentence(0))?;
        let mut object = Self::new(sentence.map(|at| text.word(at)).collect());
        object.terms.retain(|term| role(term) == Some(Role::Holder));
        object.terms.truncate(1);
        (!object.is_empty()).then_some(object)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.terms.is_empty()
    }

    fn has_role(&self, wanted: Role) -> bool {
        self.terms.iter().any(|term| role(term) == Some(wanted))
    }

    /// A `menu_item` is a dish.
    pub(super) fn is_part_of_menu(&self) -> bool {
        matches!(&self.terms[..], [.., menu, item] if menu.singular == "menu" && item.singular == "item" && !item.is_plural)
    }

    pub(super) fn is_particular(&self) -> bool {
        self.terms.iter().any(|term| matches!(term.meaning, Meaning::Unknown | Meaning::Ware))
    }

    /// The last that it names: `hotel_shuttle_bus` is a bus.
    pub(super) fn trade(&self) -> Option<&'static Trade> {
        let mut trades = self.terms.iter().rev().filter_map(|term| match term.meaning {
            Meaning::Offer(trade) => Some(trade),
            _ => None,
        });
        let last = trades.next()?;
        // `Hausratversicherung` is the narrower of its two parts.
        Some(
            trades
                .find(|it| it.family == Family::Insurance && last.name() == "insurance")
                .unwrap_or(last),
        )
    }

    /// Within a trade, a word that the lexicon lacks only narrows a known one after it. But
    /// `get_similar_products` is no search for products.
    pub(super) fn topic(&self, has_trade: bool, action: Action) -> BTreeSet<String> {
        let is_known = |term: &Term| !matches!(term.meaning, Meaning::Unknown);
        let last_known = self.terms.iter().rposition(is_known);
        let is_plain = has_trade || self.has_role(Role::Holder);
        let is_narrowed = action != Action::Get
            || self.asks_details
            || self.terms.iter().any(|term| role(term).is_some());
        let words = self.terms.iter().enumerate().filter_map(|(at, term)| match term.meaning {
            Meaning::Aspect(aspect) if aspect.role == Role::Place && Some(at) < last_known => None,
            Meaning::Aspect(aspect) => Some(aspect.name().into()),
            Meaning::Offer(_) | Meaning::Ware if is_plain => None,
            Meaning::Unknown if is_plain && is_narrowed && Some(at) < last_known => None,
            _ => Some(term.singular.clone()),
        });
        words.collect()
    }

    pub(super) fn extent(
        &self,
        tool: &Wording<'_>,
        action: Option<Action>,
        has_trade: bool,
    ) -> Extent {
        if (self.has_role(Role::Whole) || self.has_role(Role::Holder)) && !self.is_part_of_menu() {
            return Extent::Any;
        }
        let required = tool.tool.0["inputSchema"]["required"].as_array().into_iter().flatten();
        let mut required = required.filter_map(|it| it.as_str()).map(Text::new);
        let needs_id = required.any(|it| it.ends_in(IDENTIFIERS) && !it.has(WHEREABOUTS));
        let last = self.terms.last();
        let is_plural = self.asks_history || last.is_some_and(|term| term.is_plural);
        let is_sold =
            last.is_some_and(|it| matches!(it.meaning, Meaning::Offer(_) | Meaning::Ware));
        let is_place = last.is_some_and(|term| role(term) == Some(Role::Place));
        let has_id = || tool.arguments.iter().any(|it| it.ends_in(IDENTIFIERS));
        let searches = action == Some(Action::Search);
        if self.asks_details {
            Extent::One
        } else if is_plural && needs_id && is_place {
            Extent::PartsOfOne
        } else if searches || self.asks_history {
            Extent::Any
        } else if is_plural {
            // The fares of one connection are its details, though there are several.
            if needs_id && is_sold { Extent::One } else { Extent::Any }
        } else if needs_id || (is_place && has_id()) || (!has_trade && action.is_some()) {
            Extent::One
        } else {
            Extent::Any
        }
    }
}

fn role(term: &Term) -> Option<Role> {
    match term.meaning {
        Meaning::Aspect(aspect) => Some(aspect.role),
        _ => None,
    }
}
