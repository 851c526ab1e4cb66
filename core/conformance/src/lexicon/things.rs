//! Reads nouns: inflected, of two words, or run together as German compounds.

use std::collections::HashMap;

use once_cell::sync::Lazy;

use super::trades::{ASPECTS, Aspect, NEUTRAL, TRADES, Trade, WARES};
use crate::text::listed;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) enum Meaning {
    /// What this trade sells.
    Offer(&'static Trade),
    /// What some trade sells; the context tells which.
    Ware,
    Aspect(&'static Aspect),
    Neutral,
    #[default]
    Unknown,
}

/// A word, or two that make one noun.
#[derive(Clone, Debug, Default)]
pub(crate) struct Term {
    pub(crate) singular: String,
    pub(crate) is_plural: bool,
    pub(crate) meaning: Meaning,
    /// The trade that it hints at.
    pub(crate) cue: Option<&'static Trade>,
    is_german: bool,
}

const SHORTEST_PART: usize = 3;
const TELLING_PART: usize = 6;
const LONGEST_COMPOUND: usize = 48;

static FORMS: Lazy<HashMap<String, Term>> = Lazy::new(|| {
    let mut forms = HashMap::<String, Term>::new();
    let mut learn = |list: &str, teach: &dyn Fn(&mut Term)| {
        let (english, german) = list.split_once('|').unwrap_or((list, ""));
        for (words, is_german) in [(english, false), (german, true)] {
            for singular in words.split_whitespace() {
                for form in inflections(singular, is_german) {
                    let is_plural = form != singular;
                    let new = || Term { singular: singular.into(), is_plural, ..Term::default() };
                    let term = forms.entry(form).or_insert_with(new);
                    term.is_german |= is_german;
                    teach(term);
                }
            }
        }
    };
    learn(NEUTRAL, &|term| term.meaning = Meaning::Neutral);
    learn(WARES, &|term| term.meaning = Meaning::Ware);
    for aspect in ASPECTS {
        learn(aspect.words, &|term| term.meaning = Meaning::Aspect(aspect));
    }
    for trade in TRADES {
        learn(trade.cues, &|term| term.cue = Some(trade));
    }
    for trade in TRADES {
        learn(trade.offers, &|term| {
            (term.meaning, term.cue) = (Meaning::Offer(trade), Some(trade))
        });
    }
    forms
});

fn inflections(singular: &str, is_german: bool) -> Vec<String> {
    let endings: &[&str] = if is_german { &["", "e", "en", "n", "er", "es", "s"] } else { &[""] };
    let mut forms: Vec<_> = endings.iter().map(|ending| format!("{singular}{ending}")).collect();
    if !is_german {
        forms.push(match singular.strip_suffix('y') {
            Some(stem) if !stem.ends_with(['a', 'e', 'o']) => format!("{stem}ies"),
            _ if listed("*s *x *ch *sh", singular) => format!("{singular}es"),
            _ => format!("{singular}s"),
        });
    }
    forms
}

pub(crate) fn terms<'a>(words: impl IntoIterator<Item = &'a str>) -> Vec<Term> {
    let mut parts = Vec::new();
    words.into_iter().for_each(|word| split(word, &mut parts));
    let mut terms = Vec::new();
    let mut parts = parts.into_iter().peekable();
    while let Some(part) = parts.next() {
        let pair = parts.peek().and_then(|next| FORMS.get(&format!("{part}_{next}")));
        if pair.is_some() {
            parts.next();
        }
        terms.push(pair.or(FORMS.get(part)).cloned().unwrap_or_else(|| unknown(part)));
    }
    terms
}

/// `Stromtarife` is `strom` and `tarife`. Both parts must be known, or one so long that no English
/// word has it by chance.
fn split<'a>(word: &'a str, parts: &mut Vec<&'a str>) {
    let is_german = |part: &str| FORMS.get(part).is_some_and(|term| term.is_german);
    let is_telling = |part: &str| part.len() >= TELLING_PART && is_german(part);
    let may_be_compound =
        word.is_ascii() && word.len() <= LONGEST_COMPOUND && !FORMS.contains_key(word);
    let last_cut = if may_be_compound { word.len().saturating_sub(SHORTEST_PART + 1) } else { 0 };
    let cuts = || (SHORTEST_PART..=last_cut).map(|at| word.split_at(at));
    let cut = cuts()
        .find(|(head, tail)| is_german(tail) && (is_telling(tail) || is_german(head)))
        .or_else(|| cuts().rev().find(|(head, _)| is_telling(head)));
    match cut {
        Some((head, tail)) => {
            split(head, parts);
            parts.push(tail);
        }
        None => parts.push(word),
    }
}

fn unknown(word: &str) -> Term {
    let singular = match word.strip_suffix("ies") {
        Some(stem) => format!("{stem}y"),
        None if word.ends_with("ss") => word.into(),
        None => word.strip_suffix('s').unwrap_or(word).into(),
    };
    Term { is_plural: singular != word, singular, ..Term::default() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn compounds_and_pairs_give_the_same_terms() {
        let read = |text: &str| {
            let terms = terms(text.split(' ')).into_iter().map(|term| match term.meaning {
                Meaning::Offer(trade) => trade.name().into(),
                Meaning::Aspect(aspect) => aspect.name().into(),
                _ => term.singular,
            });
            terms.collect::<Vec<String>>().join(" ")
        };
        assert_eq!(read("stromtarife"), "electricity tarif");
        assert_eq!(read("hotelbuchungen"), read("hotel reservations"));
        assert_eq!(read("autoversicherung"), read("motor insurance"));
        assert_eq!(read("carpet border"), "carpet border");
    }
}
