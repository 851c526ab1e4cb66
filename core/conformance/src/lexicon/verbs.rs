//! Finds a verb by any of its forms.

use std::collections::HashMap;

use once_cell::sync::Lazy;

use super::verb_lists::{Action, Effect, VERBS};
use crate::text::listed;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Verb {
    /// The English infinitive, or the German stem.
    pub(crate) lemma: &'static str,
    pub(crate) action: Action,
    pub(crate) effect: Effect,
    /// Whether this form is as often a noun: `book`, `Kauf`.
    pub(crate) is_noun_too: bool,
    pub(crate) is_german: bool,
}

/// Words that only look like a form of a German stem.
const NO_FORMS: &str = "buch speicher plant plane hole leg zahl stelle stellen liste laden miete \
    rechn leer sperre wechsel erwerb";
const GERMAN_NOUNS: &str = "zahlen spende spenden mieten leere anfrage anfragen";

static FORMS: Lazy<HashMap<String, Verb>> = Lazy::new(|| {
    let mut forms = HashMap::new();
    for &(action, effect, _, stems) in VERBS {
        for lemma in stems.split_whitespace() {
            for ending in ["", "e", "en", "n", "t", "et"] {
                let form = format!("{lemma}{ending}");
                let is_noun_too = ending.is_empty() || listed(GERMAN_NOUNS, &form);
                if !listed(NO_FORMS, &form) {
                    forms
                        .insert(form, Verb { lemma, action, effect, is_noun_too, is_german: true });
                }
            }
        }
    }
    for &(action, effect, words, _) in VERBS {
        for word in words.split_whitespace() {
            let lemma = word.trim_end_matches('~');
            let is_noun_too = lemma != word || effect == Effect::Unknown;
            forms.insert(
                lemma.into(),
                Verb { lemma, action, effect, is_noun_too, is_german: false },
            );
        }
    }
    forms
});

/// A word of a name as a verb.
pub(crate) fn verb(word: &str) -> Option<Verb> {
    FORMS.get(word).copied()
}

/// The same for prose, which also says "searches", and where to return is to answer.
pub(crate) fn verb_in_prose(word: &str) -> Option<Verb> {
    match word {
        "return" | "returns" | "provide" | "provides" | "gives" | "tells" | "gibt" | "nennt" => {
            verb("get")
        }
        _ => verb(word)
            .or_else(|| verb(word.strip_suffix('s')?).filter(|verb| !verb.is_german))
            .or_else(|| verb(word.strip_suffix("es")?).filter(|verb| !verb.is_german))
            .or_else(|| verb(&format!("{}y", word.strip_suffix("ies")?))),
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn no_verb_is_listed_twice() {
        let english = VERBS.iter().flat_map(|row| row.2.split_whitespace());
        let mut seen = HashSet::new();
        let twice: Vec<_> = english.filter(|it| !seen.insert(it.trim_end_matches('~'))).collect();
        assert_eq!(twice, [""; 0]);
    }
}
