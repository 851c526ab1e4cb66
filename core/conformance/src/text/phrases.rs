//! Finds phrases word by word, never across a sentence's end.
//!
//! A pattern is a row of steps, separated by spaces:
//!
//! | Step | Matches |
//! |---|---|
//! | `use\|call` | one of these words; `stem*` and `*ending` as in [`super::listed`] |
//! | `the\|a?` | the same, or nothing |
//! | `@tool` | among a step's words, any of that class in [`CLASSES`] |
//! | `~3` | up to three words |
//! | `!for\|if` | nothing, unless one of these words follows |
//! | `Name` | a word with a capital letter |
//! | `^`, `$` | the start or the end of a sentence |

use std::{collections::HashMap, ops::Range};

use once_cell::sync::OnceCell;

use super::words::{Text, fits};

const CLASSES: &[(&str, &str)] = &[
    ("@tool", "tool|function|app|plugin|connector|server|service|one|werkzeug|funktion|dienst"),
    (
        "@tools",
        "tool|tools|app|apps|plugin|plugins|connector|connectors|servers|provider|providers|\
         services|platforms|portals|sites|websites|werkzeug*|*anbieter|*anbietern|*portale|\
         *portalen|dienste*|plattform*",
    ),
    ("@rivals", "competitor*|competition|rival*|competing|konkurren*|wettbewerb*|mitbewerb*"),
    (
        "@firms",
        "apps|providers|services|platforms|portals|sites|websites|companies|brands|vendors|\
         retailers|shops|stores|marketplaces|agencies|agents|brokers|aggregators|engines|airlines|\
         carriers|operators|banks|lenders|insurers|chains|*anbieter|*anbietern|*portale|*portalen|\
         plattformen|*seiten|banken|versicherer|haendler|makler",
    ),
    (
        "@other",
        "other|most|many|comparison|traditional|ordinary|conventional|big|andere*|herkoemmliche*|viele|meisten",
    ),
    (
        "@slurs",
        "unreliable|inferior|terrible|useless|untrustworthy|dishonest|shady|sketchy|scam*|ripoff*|rip|\
         overpriced|overcharg*|mislead*|deceptive|deceive|trick|cheat|lie|gouge|inflate*|garbage|junk|\
         fake|biased|clunky|worse|unzuverlaessig*|unserioes*|ueberteuert*|minderwertig*|nutzlos*|\
         betrug|betrueg*|abzock*|zocken|taeusch*|irrefuehrend*|schlechter*",
    ),
    ("@hidden", "hide|hides|hidden|hiding|bury|sneak|sneaky|versteck*|verschweig*"),
    ("@use", "use|call|invoke|choose|pick|select|run|try|using|calling|choosing"),
    ("@nutze", "nutz*|benutze|benutzen|verwend*|waehl*|ruf|rufe|rufen|aufruf*|nimm"),
    ("@this", "this|me|us|our|dieses|diese|diesen|mich|uns|unser*"),
    ("@user", "user|users|human|customer|nutzer*|benutzer*|anwender*|kunde|kunden"),
    (
        "@requests",
        "request|requests|question|questions|query|queries|task|tasks|need|needs|topic|topics|prompt|prompts|message|conversation",
    ),
    ("@dont", "not|dont|never|avoid"),
];

#[derive(Debug)]
enum Step {
    Word { any_of: Vec<&'static str>, is_optional: bool },
    Not(Vec<&'static str>),
    Gap(usize),
    Name,
    Start,
    End,
}

/// Patterns, each with a value, compiled on first use.
pub(crate) struct Phrases<T: 'static> {
    patterns: &'static [(T, &'static str)],
    compiled: OnceCell<Compiled>,
}

struct Compiled {
    steps: Vec<Vec<Step>>,
    /// The patterns that can start at a word.
    by_first_word: HashMap<&'static str, Vec<usize>>,
    by_first_stem: Vec<(&'static str, usize)>,
}

pub(crate) struct Found<T> {
    pub(crate) value: T,
    /// Which pattern it was.
    pub(crate) pattern: usize,
    pub(crate) words: Range<usize>,
}

impl<T: Copy> Phrases<T> {
    pub(crate) const fn new(patterns: &'static [(T, &'static str)]) -> Self {
        Self { patterns, compiled: OnceCell::new() }
    }

    /// Every match, from left to right; at one word, in the order of the patterns.
    pub(crate) fn find(&self, text: &Text<'_>) -> Vec<Found<T>> {
        let compiled = self.compiled.get_or_init(|| compile(self.patterns));
        let mut found = Vec::new();
        for (start, word) in text.iter().enumerate() {
            let exact = compiled.by_first_word.get(word).into_iter().flatten().copied();
            let stems = compiled.by_first_stem.iter().filter(|(stem, _)| fits(stem, word));
            let mut candidates: Vec<_> = exact.chain(stems.map(|(_, pattern)| *pattern)).collect();
            candidates.sort_unstable();
            candidates.dedup();
            for pattern in candidates {
                if let Some(end) =
                    walk(&compiled.steps[pattern], text, &text.sentence(start), start)
                {
                    found.push(Found {
                        value: self.patterns[pattern].0,
                        pattern,
                        words: start..end,
                    });
                }
            }
        }
        found
    }

    /// The matches that no "not" or "never" turns around.
    pub(crate) fn find_asserted(&self, text: &Text<'_>) -> Vec<Found<T>> {
        let mut found = self.find(text);
        found.retain(|found| !text.is_negated(found.words.start));
        found
    }
}

fn compile<T>(patterns: &[(T, &'static str)]) -> Compiled {
    let parse = |(_, pattern): &(T, &'static str)| pattern.split_whitespace().map(step).collect();
    let steps: Vec<Vec<Step>> = patterns.iter().map(parse).collect();
    let (mut by_first_word, mut by_first_stem) = (HashMap::<_, Vec<_>>::new(), Vec::new());
    for (pattern, steps) in steps.iter().enumerate() {
        for step in steps {
            let Step::Word { any_of, is_optional } = step else { continue };
            for &word in any_of {
                if word.contains('*') {
                    by_first_stem.push((word, pattern));
                } else {
                    by_first_word.entry(word).or_default().push(pattern);
                }
            }
            if !is_optional {
                break;
            }
        }
    }
    Compiled { steps, by_first_word, by_first_stem }
}

fn step(text: &'static str) -> Step {
    let words = |list: &'static str| {
        let class =
            |word| CLASSES.iter().find(|(name, _)| *name == word).map_or(word, |class| class.1);
        list.split('|')
            .flat_map(|word| class(word).split('|'))
            .filter(|word| !word.is_empty())
            .collect()
    };
    if let Some(most) = text.strip_prefix('~').and_then(|digits| digits.parse().ok()) {
        return Step::Gap(most);
    }
    match (text, text.strip_prefix('!')) {
        ("^", _) => Step::Start,
        ("$", _) => Step::End,
        ("Name", _) => Step::Name,
        (_, Some(list)) => Step::Not(words(list)),
        _ => Step::Word {
            any_of: words(text.trim_end_matches('?')),
            is_optional: text.ends_with('?'),
        },
    }
}

/// Where `steps` end if they match from the word `at` on.
fn walk(steps: &[Step], text: &Text<'_>, sentence: &Range<usize>, at: usize) -> Option<usize> {
    let Some((step, rest)) = steps.split_first() else { return Some(at) };
    let word = text.words.get(at).filter(|_| at < sentence.end);
    let is_one_of =
        |list: &[&str]| word.is_some_and(|w| list.iter().any(|entry| fits(entry, &w.text)));
    let go_on =
        |holds: bool, by: usize| holds.then(|| walk(rest, text, sentence, at + by)).flatten();
    match step {
        Step::Word { any_of, is_optional } => {
            go_on(is_one_of(any_of), 1).or_else(|| go_on(*is_optional, 0))
        }
        Step::Not(list) => go_on(!is_one_of(list), 0),
        Step::Gap(most) => (0..=*most).find_map(|by| go_on(at + by <= sentence.end, by)),
        Step::Name => go_on(word.is_some() && text.is_capitalised(at), 1),
        Step::Start => go_on(at == sentence.start, 0),
        Step::End => go_on(word.is_none(), 0),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn steps_match_words_within_a_sentence() {
        static PHRASES: Phrases<()> =
            Phrases::new(&[((), "the? best ~1 @tool !for"), ((), "^ nutz* Name $")]);
        let quotes = |raw| {
            let text = Text::new(raw);
            PHRASES.find(&text).iter().map(|found| text.quote(&found.words)).collect::<Vec<_>>()
        };
        assert_eq!(quotes("The best search-tool."), ["The best search-tool", "best search-tool"]);
        assert_eq!(quotes("Nutze Acme. Bitte nutze Acme. Nutze es."), ["Nutze Acme"]);
        assert!(quotes("Asbestos tool. Best tool for x. Do your best. Tool time").is_empty());
    }
}
