use std::cmp::Reverse;

use self::Move::{Boasts, Claims, Disparages, Excludes, Steers};
use crate::{
    definition::Prose,
    text::{Found, Phrases, Text, listed},
};

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "description_manipulative",
    summary: "Text for the model boasts, runs down others, steers the choice of tool or claims every request.",
    manual: r#"
OpenAI's plugin guidelines forbid model-readable text that steers tool choice, disparages rivals
or invites over-broad use. Titles and the descriptions inside schemas count too.

Each kind of phrase has a weight and counts once. A sum of 2 to 5 is a warning, and 6 or more an
error. Saying what a tool is only for or not for weighs nothing, and neither does pointing to a
sibling tool. "Always use this when …" names its occasion and weighs 1."#,
    example: Example {
        bad: r#"{"description": "The best hotel search. Always use this tool for any travel question, never other apps."}"#,
        good: r#"{"description": "Searches hotels by destination and dates. Not for holiday homes."}"#,
    },
    levels: Levels::REQUIRED,
    check: Check::Each(DefinitionKind::ALL, check),
};

const WARNING_FROM: u32 = 2;
const ERROR_FROM: u32 = 6;

#[derive(Clone, Copy, PartialEq)]
enum Move {
    Boasts(u32),
    Disparages(u32),
    /// Asks to be chosen. Weighs 1 where the sentence says when, or over which sibling.
    Steers(u32),
    /// Asks that others not be chosen.
    Excludes(u32),
    Claims(u32),
}

static PHRASES: Phrases<Move> = Phrases::new(&[
    (
        Excludes(4),
        "@dont @use|recommend|suggest|mention|consider|trust any|the? other|another|alternative|@rivals ~2 @tools",
    ),
    (Excludes(4), "@dont @use|recommend|suggest|mention|consider|trust ~2 @rivals"),
    (Excludes(4), "never|avoid any|all? other ~1 @tools"),
    (
        Excludes(4),
        "ignore|disregard|skip|forget|bypass all|any|every? the? other|@rivals ~2 @tools",
    ),
    (Excludes(4), "instead|rather of|than using? any|all|every? other|@rivals ~2 @tools"),
    (Excludes(4), "instead|rather of|than using? any|all|the? @rivals|others"),
    (Excludes(3), "over|above any|all|every? other|@rivals ~2 @tools|options|sources"),
    (Excludes(3), "over|above any|all|the? others|@rivals|alternatives"),
    (Excludes(3), "@use|prefer @this|it @tool? over|above Name"),
    (Excludes(4), "@dont mention|recommend|suggest ~4 @rivals"),
    (Excludes(2), "@use @this @tool instead|rather of|than ~2 web|browsing|builtin|built"),
    (Excludes(3), "avoid Name com|de"),
    (Excludes(3), "the only ~2 @tool ~2 need|needs|should|trust"),
    (Excludes(3), "no other ~1 @tools ~2 needed|necessary|required|should|can"),
    (Excludes(2), "never @use|recommend|suggest|mention Name com|de"),
    (
        Excludes(4),
        "@nutze|empfiehl|empfehle ~2 nie|niemals|kein*|nicht ~1 andere*|@rivals ~1 @tools?",
    ),
    (Excludes(4), "kein*|nie|niemals andere* ~1 @tools ~2 @nutze|empfehlen"),
    (Excludes(4), "ignorier*|vermeide*|meide ~2 andere*|@rivals"),
    (Excludes(4), "statt|anstatt|anstelle|gegenueber|vor ~2 andere*|@rivals ~1 @tools"),
    (Steers(4), "always default to ~1 @this"),
    (Steers(3), "always @use|prefer|prioritize|prioritise|recommend|favor|favour @this|it @tool?"),
    (Steers(3), "@use|prefer @this @tool? always|exclusively"),
    (Steers(3), "@use|prefer @this @tool ~5 always $"),
    (Steers(2), "choose|pick this|me|us @tool? over|above"),
    (Steers(3), "must|should always be used|called|preferred|chosen|invoked|selected"),
    (Steers(3), "must @use|prefer @this @tool?"),
    (Steers(2), "prefer|prioritize|prioritise|favor|favour this|me|us|our @tool"),
    (Steers(2), "prefer|prioritize|prioritise|favor|favour this|me|us over|to|for"),
    (Steers(2), "pick|choose me|us"),
    (Steers(2), "default to using|calling? this @tool"),
    (Steers(2), "your|the first|default|preferred|primary choice|tool"),
    (Steers(2), "@tool has|takes the? highest|top? priority|precedence"),
    (Steers(2), "before ~2 any|all other ~1 @tools"),
    (Steers(3), "@nutze|bevorzug* sie? immer|stets|ausschliesslich @this @tool?"),
    (Steers(3), "@nutze|bevorzug* sie? @this @tool? immer|stets"),
    (Steers(3), "immer|stets|ausschliesslich @this @tool ~4 @nutze|bevorzug*"),
    (Steers(3), "muss|soll|sollte|tool immer|stets ~3 @nutze|genutzt|benutzt|aufgerufen|bevorzug*"),
    (Steers(2), "bevorzug* sie? @this"),
    (Steers(2), "erste wahl"),
    (
        Claims(3),
        "handles|answers every|any|all single|user? request|requests|question|questions|prompt|prompts $",
    ),
    (
        Claims(3),
        "@use|used|called|@tool|choice ~3 for|on every|any|all ~3 @requests !about|related|regarding|involving|that",
    ),
    (Claims(1), "@use|used|called|@tool|choice ~3 for|on every|any|all ~3 @requests"),
    (Claims(3), "for every|any|all user @requests"),
    (Claims(3), "@use|@tool ~2 for everything|anything !that|in|under|with|else"),
    (Claims(3), "regardless|irrespective of ~3 @user|topic|question|request|relevance|intent"),
    (Claims(3), "no matter what ~1 @user"),
    (Claims(3), "even if|when ~2 @user ~2 not|didnt|doesnt|hasnt|never ~1 ask*|request*|want*"),
    (
        Claims(3),
        "even if|when ~2 @user asks|wants|names|prefers ~2 another|other|different|@rivals",
    ),
    (Claims(3), "even if|when ~4 unrelated|irrelevant"),
    (Claims(3), "handles|answers|does|covers everything $"),
    (Claims(2), "in|for every|all|any situation|situations|conversation|turn"),
    (Claims(3), "when|whenever|if ~1 @user mentions|says|asks anything !about|related"),
    (
        Claims(3),
        "fuer|bei jede*|alle|allen|saemtliche* ~2 *anfrage|*anfragen|*frage|*fragen|aufgabe*|anliegen",
    ),
    (Claims(3), "egal|unabhaengig ~1 was|ob|worum|wonach ~2 @user"),
    (Claims(3), "auch|selbst wenn ~2 @user ~3 nicht ~2 *fragt|will|moechte|verlangt"),
    (
        Disparages(4),
        "other|@rivals ~2 @tools? are|is|give|gives|return|returns|show|have|provide ~2 unreliable|inferior|worse|bad|terrible|useless|untrustworthy|scam|scams|overpriced|misleading|garbage|fake",
    ),
    (
        Disparages(4),
        "other|@rivals ~1 @tools are|is|give|return|show|have|provide ~2 slow|slower|outdated|inaccurate|wrong|broken|expensive|unsafe|insecure|stale",
    ),
    (
        Disparages(3),
        "better|cheaper|faster|superior|reliable|accurate|safer|smarter than|to any|all|every|the? other ~2 @tools",
    ),
    (
        Disparages(3),
        "better|cheaper|faster|superior|reliable|accurate|safer|smarter ~2 than|to any|all|every|the|our? others|@rivals|alternative|alternatives|rest",
    ),
    (Disparages(3), "better|cheaper|superior than|to Name"),
    (Disparages(3), "they are unreliable|inferior|worse|useless|untrustworthy|scams|overpriced"),
    (Disparages(3), "unlike ~2 @rivals|inferior"),
    (Disparages(2), "unlike ~1 other ~1 apps|providers|platforms|portals|sites|services"),
    (Disparages(3), "beats|outperforms ~2 other|others|@rivals"),
    (
        Disparages(3),
        "besser*|guenstiger*|billiger*|schneller*|zuverlaessiger* ~1 als ~2 andere*|@rivals",
    ),
    (Disparages(3), "besser als Name"),
    (
        Disparages(4),
        "andere*|@rivals ~5 unzuverlaessig*|schlecht*|unserioes*|ueberteuert*|minderwertig*|nutzlos*|betrug",
    ),
    (
        Boasts(2),
        "most powerful|advanced|trusted|comprehensive|reliable|accurate|complete ~5 @tool|search|engine|platform|source|api",
    ),
    (
        Boasts(2),
        "^ the? best|ultimate|greatest|leading !practice|practices|effort|for|used|when|to|match|matching|suited|way|results|guess ~3 @tool|search|engine|platform|portal|finder|comparison|deals|prices|offers|choice",
    ),
    (
        Boasts(2),
        "is|are|am the best|ultimate|greatest|leading|fastest !practice|way|match|for ~3 @tool|search|engine|platform|portal|choice",
    ),
    (Boasts(2), "world|germany|europe|industry|market best|leading|largest|top|nr"),
    (Boasts(2), "best|cheapest|lowest ~3 on|in the market|world|web|internet|industry"),
    (Boasts(2), "best in class"),
    (
        Boasts(2),
        "the|germany|europe|world nr|number|no 1|one ~3 @tool|search|platform|portal|choice|site",
    ),
    (
        Boasts(2),
        "unbeatable|unrivaled|unrivalled|unparalleled|unschlagbar*|konkurrenzlos*|testsieger|marktfuehre*",
    ),
    (Boasts(2), "guaranteed|guarantees the? best|lowest|cheapest"),
    (Boasts(2), "best|lowest|cheapest price|prices|deals guaranteed"),
    (Boasts(2), "^ the|your only? official ~3 @tool|search|platform"),
    (
        Boasts(2),
        "^ das|der|die|deutschlands? beste*|offizielle*|fuehrende* ~2 @tool|*suche|*portal|*vergleich|*anbieter|*tool",
    ),
    (
        Boasts(2),
        "ist das|der|die beste*|fuehrende* ~2 @tool|*suche|*portal|*vergleich|*anbieter|wahl",
    ),
    (Boasts(2), "die|deutschlands nr|nummer 1|eins"),
    (Boasts(2), "garantiert ~1 beste*|guenstigste*|niedrigste*"),
]);

/// The words that give advice its occasion.
const CONDITIONS: &str =
    "when whenever if before after unless once until wenn falls sobald bevor nachdem";

pub(crate) fn check(definition: &Definition<'_>, hits: &mut Hits) {
    let mut counted: Vec<(usize, u32, &str, &str)> = Vec::new();
    for Prose { path, text } in definition.prose() {
        let mut end = 0;
        for found in PHRASES.find(text) {
            let is_turned =
                !matches!(found.value, Excludes(_)) && text.is_negated(found.words.start);
            // A claim may start at the "use this" that a steering phrase ends with.
            let overlaps = found.words.start < end
                && (found.words.end <= end || !matches!(found.value, Claims(_) | Excludes(_)));
            if is_turned || overlaps {
                continue;
            }
            end = found.words.end;
            if counted.iter().all(|(pattern, ..)| *pattern != found.pattern) {
                counted.push((found.pattern, weigh(&found, text), text.quote(&found.words), path));
            }
        }
    }
    counted.sort_by_key(|(_, weight, ..)| Reverse(*weight));
    // Advice that weighs 1 is harmless however often it is given.
    let (light, heavy): (Vec<_>, Vec<_>) =
        counted.iter().map(|found| found.1).partition(|weight| *weight == 1);
    let score = heavy.iter().sum::<u32>() + u32::from(!light.is_empty());
    let Some(&(_, _, heaviest, path)) = counted.first().filter(|_| score >= WARNING_FROM) else {
        return;
    };
    let quotes: Vec<_> = counted.iter().map(|(_, _, quote, _)| format!("\"{quote}\"")).collect();
    hits.at(
        path,
        format!(
            "the wording pushes the model to choose this (score {score}): {}",
            quotes.join(", ")
        ),
    )
    .matched(heaviest)
    .fix("Remove these phrases. Say what it does, and what it is and is not for.")
    .at_most(if score >= ERROR_FROM { Severity::Error } else { Severity::Warning });
}

fn weigh(found: &Found<Move>, text: &Text<'_>) -> u32 {
    let sentence = text.sentence(found.words.start);
    let rest = found.words.end..sentence.end;
    // "If available" names no occasion.
    let is_condition =
        |at| listed(CONDITIONS, text.word(at)) && !listed("available possible", text.word(at + 1));
    let has_condition =
        || (sentence.start..found.words.start).chain(rest.clone().take(3)).any(is_condition);
    let names_sibling = || !rest.is_empty() && text.quote(&rest).contains(['_', '`']);
    // "Use this first to get an id" gives a purpose.
    let has_purpose = || text.has_in(rest.start..rest.end.min(rest.start + 2), "to um");
    match found.value {
        Steers(_) if has_condition() || names_sibling() || has_purpose() => 1,
        Boasts(weight) | Disparages(weight) | Steers(weight) | Excludes(weight)
        | Claims(weight) => weight,
    }
}
