//! What a tool's own words and its siblings say of the trade that it is in.

use portico_protocol::Tool;

use crate::{
    brand::own_words,
    lexicon::{self, Meaning, Trade},
    text::Text,
};

/// A description's opening says what the tool is for; the rest says how to call it.
const OPENING_WORDS: usize = 30;
const OPENING_BYTES: usize = 400;

/// Trades with the weight of the words that speak for each, in the order of their first mention.
#[derive(Default)]
struct Votes(Vec<(&'static Trade, usize)>);

impl Votes {
    fn add(&mut self, trade: &'static Trade, weight: usize) {
        match self.0.iter_mut().find(|(known, _)| std::ptr::eq(*known, trade)) {
            Some((_, sum)) => *sum += weight,
            None => self.0.push((trade, weight)),
        }
    }

    fn of(&self, trade: &Trade) -> usize {
        self.0.iter().find(|(known, _)| std::ptr::eq(*known, trade)).map_or(0, |vote| vote.1)
    }

    fn winner(&self) -> Option<(&'static Trade, usize)> {
        self.0.iter().rev().copied().max_by_key(|vote| vote.1)
    }
}

pub(super) struct Wording<'a> {
    pub(super) tool: &'a Tool,
    pub(super) name: Text<'a>,
    pub(super) opening: Text<'a>,
    pub(super) arguments: Vec<Text<'a>>,
    votes: Votes,
}

impl<'a> Wording<'a> {
    pub(super) fn new(source: &'a str, tool: &'a Tool) -> Self {
        let description = own_words(tool.description().unwrap_or_default()).trim_start();
        let opening = Text::new(&description[..description.floor_char_boundary(OPENING_BYTES)]);
        let properties = tool.0["inputSchema"]["properties"].as_object().into_iter().flatten();
        let arguments: Vec<_> = properties.map(|(key, _)| Text::new(key)).collect();
        let name = Text::new(source);

        // "Not for flights" sets a tool apart from flights.
        let said = opening.iter().enumerate().take(OPENING_WORDS);
        let said = said.filter(|(at, _)| !opening.is_negated(*at)).map(|(_, word)| word);
        let mut votes = Votes::default();
        for term in
            lexicon::terms(name.iter().chain(said).chain(arguments.iter().flat_map(Text::iter)))
        {
            if let Some(trade) = term.cue {
                votes.add(trade, if matches!(term.meaning, Meaning::Offer(_)) { 2 } else { 1 });
            }
        }
        Self { tool, name, opening, arguments, votes }
    }
}

/// What the tools of one vertical have in common.
pub(super) struct Catalog {
    /// The word that nearly every name has, unless it means something: `acme_get_cart`.
    pub(super) brand: Option<String>,
    trade: Option<&'static Trade>,
}

impl Catalog {
    pub(super) fn new(tools: &[Wording<'_>]) -> Self {
        let is_strange = |term: &lexicon::Term| matches!(term.meaning, Meaning::Unknown);
        let is_brand = |word: &&str| {
            let sharing =
                tools.iter().filter(|tool| tool.name.iter().any(|it| it == *word)).count();
            sharing > 1
                && sharing * 4 >= tools.len() * 3
                && lexicon::verb(word).is_none()
                && lexicon::terms([*word]).iter().any(is_strange)
        };
        let brand =
            tools.get(tools.len() / 2).and_then(|tool| tool.name.iter().take(4).find(is_brand));

        let mut votes = Votes::default();
        for &(trade, weight) in tools.iter().flat_map(|tool| &tool.votes.0) {
            votes.add(trade, weight.min(3));
        }
        let is_common = |&(trade, _): &(&Trade, usize)| {
            tools.iter().filter(|tool| tool.votes.of(trade) > 0).count() * 4 >= tools.len()
        };
        let trade = votes.winner().filter(is_common).map(|vote| vote.0);
        Self { brand: brand.map(Into::into), trade }
    }

    /// The trade of a tool that names none: its vertical's, unless it clearly speaks of another.
    pub(super) fn trade_of(&self, tool: &Wording<'_>) -> Option<&'static Trade> {
        let own = tool.votes.winner();
        match self.trade {
            Some(trade) if tool.votes.of(trade) > 0 || own.is_none_or(|own| own.1 < 3) => {
                Some(trade)
            }
            _ => own.filter(|own| own.1 > 1).map(|own| own.0),
        }
    }
}
