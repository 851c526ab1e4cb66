//! Looks for a string that some patterns match and another does not, by running their automata
//! side by side.

use std::collections::HashSet;

use regex_automata::{
    Anchored, MatchKind,
    hybrid::{
        LazyStateID,
        dfa::{Cache, DFA},
    },
    nfa::thompson,
    util::start,
};

use regex_syntax::hir::Hir;

use super::{alphabet::Alphabet, number::Count};

const MAX_STATES: usize = 20_000;
const MAX_AUTOMATON_BYTES: usize = 4 << 20;

#[derive(Debug, PartialEq)]
pub(super) enum Search {
    None,
    Found(String),
    /// Lookaround, a backreference, or too many states.
    GaveUp,
}

/// A shortest string that has all the `inside` patterns and length, but not the `outside` ones.
/// Adds the states that it visits to `work`.
pub(super) fn find_outside(
    inside: (&[&str], Count),
    outside: (Option<&str>, Count),
    work: &mut usize,
) -> Search {
    // Counting characters multiplies the states, and the answer seldom depends on it.
    match search((inside.0, Count::default()), outside, work) {
        Some(Search::None) => Search::None,
        Some(Search::Found(text)) if inside.1.contains(text.chars().count()) => Search::Found(text),
        None if inside.1 == Count::default() => Search::GaveUp,
        _ => search(inside, outside, work).unwrap_or(Search::GaveUp),
    }
}

#[derive(Clone, Eq, Hash, PartialEq)]
struct State {
    automata: Vec<LazyStateID>,
    chars: usize,
}

fn search(
    inside: (&[&str], Count),
    outside: (Option<&str>, Count),
    work: &mut usize,
) -> Option<Search> {
    // The empty pattern matches all of UTF-8. Leaving out an inside pattern only finds more.
    let own: Vec<_> = inside.0.iter().filter_map(|pattern| parse(pattern)).collect();
    let fixed = [parse(outside.0.unwrap_or_default())?, parse("")?];
    let letters = Alphabet::of(fixed.iter().chain(&own));
    let compile = |pattern| Automaton::new(&letters.restrict(pattern));
    let mut automata = fixed.iter().map(compile).collect::<Option<Vec<_>>>()?;
    automata.extend(own.iter().filter_map(compile));
    let exact = automata.len() == fixed.len() + inside.0.len();
    let limits = [inside.1.min, inside.1.max, outside.1.min, outside.1.max].into_iter();
    let counted = limits.filter(|limit| *limit < usize::MAX).max().unwrap_or(0) + 1;
    let bytes = distinct_bytes(&automata);

    let start = automata.iter_mut().map(Automaton::start).collect::<Option<_>>()?;
    let mut seen = HashSet::new();
    // Each state with the one before it and the byte in between.
    let mut queue = vec![(State { automata: start, chars: 0 }, 0, 0)];
    let mut at = 0;
    while let Some((state, ..)) = queue.get(at).cloned() {
        let ends = automata.iter_mut().zip(&state.automata).map(|(dfa, id)| dfa.accepts(*id));
        let ends = ends.collect::<Option<Vec<_>>>()?;
        let is_inside = inside.1.contains(state.chars) && ends[1..].iter().all(|end| *end);
        if is_inside && !(ends[0] && outside.1.contains(state.chars)) {
            return exact.then(|| Search::Found(spell(&queue, at)));
        }
        for &byte in &bytes {
            let next =
                automata.iter_mut().zip(&state.automata).map(|(dfa, id)| dfa.next(*id, byte));
            let chars = state.chars + usize::from(!is_continuation(byte));
            let next = State { automata: next.collect::<Option<_>>()?, chars: chars.min(counted) };
            let alive = chars <= inside.1.max && !next.automata[1..].iter().any(|id| id.is_dead());
            if alive && seen.insert(next.clone()) {
                queue.push((next, at, byte));
            }
        }
        if queue.len() > MAX_STATES {
            return None;
        }
        at += 1;
        *work += 1;
    }
    Some(Search::None)
}

fn spell(queue: &[(State, usize, u8)], mut at: usize) -> String {
    let mut bytes = Vec::new();
    while at > 0 {
        bytes.push(queue[at].2);
        at = queue[at].1;
    }
    bytes.reverse();
    String::from_utf8_lossy(&bytes).into()
}

/// One byte for each group that all automata treat alike, readable ones first.
fn distinct_bytes(automata: &[Automaton]) -> Vec<u8> {
    let mut groups = HashSet::new();
    let bytes = (b'a'..=b'z').chain(b'0'..=b'9').chain(b' '..=u8::MAX).chain(0..b' ');
    let group = |byte| automata.iter().map(|a| a.dfa.byte_classes().get(byte)).collect::<Vec<_>>();
    bytes.filter(|byte| groups.insert(group(*byte))).collect()
}

fn is_continuation(byte: u8) -> bool {
    byte & 0xC0 == 0x80
}

/// Matches the strings in which a pattern matches somewhere, as JSON Schema has it.
fn parse(pattern: &str) -> Option<Hir> {
    let pattern = jsonschema_regex::to_rust_regex(pattern).ok()?;
    regex_syntax::parse(&format!("(?s:.)*(?:{pattern})(?s:.)*")).ok()
}

struct Automaton {
    dfa: DFA,
    cache: Cache,
}

impl Automaton {
    fn new(pattern: &Hir) -> Option<Self> {
        // Clearing the cache would renumber the states that the search remembers.
        let config = DFA::config()
            .match_kind(MatchKind::All)
            .cache_capacity(MAX_AUTOMATON_BYTES)
            .minimum_cache_clear_count(Some(0));
        let limited = thompson::Config::new()
            .nfa_size_limit(Some(MAX_AUTOMATON_BYTES))
            .which_captures(thompson::WhichCaptures::None);
        let nfa = thompson::Compiler::new().configure(limited).build_from_hir(pattern).ok()?;
        let dfa = DFA::builder().configure(config).build_from_nfa(nfa).ok()?;
        Some(Self { cache: dfa.create_cache(), dfa })
    }

    fn start(&mut self) -> Option<LazyStateID> {
        self.dfa.start_state(&mut self.cache, &start::Config::new().anchored(Anchored::Yes)).ok()
    }

    fn next(&mut self, state: LazyStateID, byte: u8) -> Option<LazyStateID> {
        self.dfa.next_state(&mut self.cache, state, byte).ok()
    }

    fn accepts(&mut self, state: LazyStateID) -> Option<bool> {
        Some(self.dfa.next_eoi_state(&mut self.cache, state).ok()?.is_match())
    }
}
