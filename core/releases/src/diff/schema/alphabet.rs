//! One character for each group that some patterns cannot tell apart.
//!
//! `\p{L}` is hundreds of states of an automaton over bytes, each time that it repeats. Over these
//! characters it is one or two, and the patterns still differ in the same ways.

use std::collections::{BTreeSet, HashMap};

use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, Hir, HirKind, Repetition};

/// What `\b` and the line anchors tell apart.
const LOOKED_AT: [&[(char, char)]; 3] =
    [&[('0', '9'), ('A', 'Z'), ('_', '_'), ('a', 'z')], &[('\n', '\n')], &[('\r', '\r')]];

type Ranges = Vec<(char, char)>;

pub(super) struct Alphabet(ClassUnicode);

impl Alphabet {
    pub(super) fn of<'a>(patterns: impl Iterator<Item = &'a Hir>) -> Self {
        let mut sets: BTreeSet<Ranges> = LOOKED_AT.map(Vec::from).into();
        patterns.for_each(|pattern| collect(pattern, &mut sets));
        let after = |end: char| (end..=char::MAX).nth(1);
        let edges = sets.iter().flatten().flat_map(|&(start, end)| [Some(start), after(end)]);
        let edges: BTreeSet<_> = edges.flatten().chain(['\0', ' ']).collect();

        let mut groups: HashMap<Vec<bool>, char> = HashMap::new();
        for edge in edges {
            let has = |set: &Ranges| {
                set.get(set.partition_point(|it| it.1 < edge)).is_some_and(|it| it.0 <= edge)
            };
            let chosen = groups.entry(sets.iter().map(has).collect()).or_insert(edge);
            *chosen = std::cmp::min_by_key(*chosen, edge, unreadability);
        }
        Self(ClassUnicode::new(groups.into_values().map(|it| ClassUnicodeRange::new(it, it))))
    }

    /// The pattern, for strings of these characters alone.
    pub(super) fn restrict(&self, pattern: &Hir) -> Hir {
        let all = |parts: &[Hir]| parts.iter().map(|part| self.restrict(part)).collect();
        match pattern.kind() {
            HirKind::Class(Class::Unicode(class)) => {
                let mut class = class.clone();
                class.intersect(&self.0);
                Hir::class(Class::Unicode(class))
            }
            HirKind::Repetition(repeated) => {
                let Repetition { min, max, greedy, .. } = *repeated;
                Hir::repetition(Repetition {
                    min,
                    max,
                    greedy,
                    sub: self.restrict(&repeated.sub).into(),
                })
            }
            HirKind::Capture(group) => self.restrict(&group.sub),
            HirKind::Concat(parts) => Hir::concat(all(parts)),
            HirKind::Alternation(parts) => Hir::alternation(all(parts)),
            _ => pattern.clone(),
        }
    }
}

fn collect(pattern: &Hir, sets: &mut BTreeSet<Ranges>) {
    match pattern.kind() {
        HirKind::Class(Class::Unicode(class)) => {
            sets.insert(class.iter().map(|range| (range.start(), range.end())).collect());
        }
        HirKind::Class(Class::Bytes(class)) => {
            sets.insert(class.iter().map(|it| (it.start().into(), it.end().into())).collect());
        }
        HirKind::Literal(text) => {
            sets.extend(String::from_utf8_lossy(&text.0).chars().map(|it| vec![(it, it)]));
        }
        other => other.subs().iter().for_each(|part| collect(part, sets)),
    }
}

/// The characters end up in the example that a break is explained with.
fn unreadability(letter: &char) -> (bool, bool, bool, char) {
    (!letter.is_ascii_lowercase(), !letter.is_ascii_digit(), letter.is_control(), *letter)
}
