//! The verbs of tool names, in English and German, by what they do.

use std::collections::HashMap;

use once_cell::sync::Lazy;

use super::Text;

#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub(crate) enum Effect {
    /// Looks something up or works something out.
    Reads,
    /// Removes something for good.
    Deletes,
    /// Cancels, removes or overwrites, which can sometimes be undone.
    Revokes,
    /// Sends, books or pays: never without an effect on the world.
    Commits,
    /// Changes what it is applied to, be that a stored record or only the input.
    Changes,
    /// Says nothing of side effects.
    Unknown,
}

impl Effect {
    pub(crate) fn writes(self) -> bool {
        !matches!(self, Self::Reads | Self::Unknown)
    }
}

const ENGLISH: [(Effect, &str); 6] = [
    (
        Effect::Reads,
        "analyse analyze ask assess browse calculate check compare compute convert count describe \
         detect diagnose diff discover display download estimate explain explore extract fetch \
         filter find forecast geocode get grep identify inspect list locate look lookup measure \
         parse peek poll predict preview query quote rank read recognize recommend retrieve review \
         scan search see show simulate suggest summarise summarize translate troubleshoot validate \
         verify view visualize",
    ),
    (Effect::Deletes, "delete destroy erase purge wipe"),
    (
        Effect::Revokes,
        "cancel clear discard drop kill overwrite prune remove reset revoke terminate truncate \
         uninstall unregister",
    ),
    (
        Effect::Commits,
        "book buy charge pay publish purchase refund reserve send submit subscribe transfer \
         unsubscribe upload withdraw",
    ),
    (
        Effect::Changes,
        "activate add append apply approve archive assign attach change close commit create \
         deactivate deploy disable edit enable import insert install invite merge modify move patch \
         place post push put register reject rename replace reply reschedule restart restore save \
         schedule set share store update upsert write",
    ),
    (
        Effect::Unknown,
        "abort accept acknowledge adjust aggregate annotate answer audit authenticate authorize \
         backup ban begin block bookmark build call capture categorize checkout choose classify \
         clean click clone collect combine comment compile complete compose compress configure \
         confirm connect consume continue copy crawl crop customize debug decline decode decrypt define deny \
         design detach disconnect dismiss dispatch do draft drag draw dump duplicate echo embed \
         emulate encode encrypt end enrich enter eval evaluate exchange exec execute expand export \
         extend fill finalize finish fix flag flush focus follow fork format forward generate give \
         go grant gzip handle hide highlight hover index ingest init initialize initiate interact \
         invoke join launch learn leave like link lint load lock log login logout make manage map \
         mark match migrate monitor mute navigate normalize notify open optimise optimize order \
         organize pause perform pick pin ping plan play plot populate prepare press print process profile \
         promote propose protect provision pull rate react rebase rebook recall receive record redeem redo \
         refresh release reload remember remind render renew rent reopen reorder repair report \
         reprioritize request rerank rerun research resend resize resolve respond resume retry \
         return reverse revert rewrite roll rollback rotate route run sample scale score scrape \
         scroll seek select sell setup sign skip solve sort speak split stage star start stop stream \
         suspend swap swipe switch sync synthesize tag take tap tell test think toggle trace track \
         train transcribe transform transition trigger trim turn type unarchive unassign unblock \
         undo unfollow unlink unlock unpin unprotect unresolve unstar upgrade use visit vote wait watch zip \
         zoom",
    ),
];

/// Stems, which take `-e`, `-en`, `-n` or `-t`.
const GERMAN: [(Effect, &str); 6] = [
    (
        Effect::Reads,
        "abfrag abruf analysier anzeig auflist berechn durchsuch empfehl ermittl ermittel filter \
         find frag gib hol lad les lies liefer pruef schaetz such uebersetz vergleich zeig",
    ),
    (Effect::Deletes, "loesch vernicht"),
    (Effect::Revokes, "entfern kuendig stornier ueberschreib widerruf zuruecksetz"),
    (
        Effect::Commits,
        "abschliess absend bestell bezahl buch hochlad kauf reservier schick send ueberweis \
         veroeffentlich verschick versend",
    ),
    (
        Effect::Changes,
        "aender aktualisier anleg bearbeit erstell hinzufueg fueg registrier schreib setz speicher \
         umbuch verschieb",
    ),
    (
        Effect::Unknown,
        "anfrag anmeld ausfuehr beantrag bestaetig bewert erzeug meld miet oeffn plan start waehl",
    ),
];

static VERBS: Lazy<HashMap<String, Effect>> = Lazy::new(|| {
    let mut verbs = HashMap::new();
    for (lists, endings) in [(GERMAN, &["", "e", "en", "n", "t"][..]), (ENGLISH, &[""])] {
        for (effect, list) in lists {
            for stem in list.split_whitespace() {
                verbs.extend(endings.iter().map(|ending| (format!("{stem}{ending}"), effect)));
            }
        }
    }
    // Nouns that look like a stem.
    verbs.retain(|word, _| !matches!(word.as_str(), "buch" | "speicher" | "plant"));
    verbs
});

/// What a word does as a verb in a name.
pub(crate) fn effect(word: &str) -> Option<Effect> {
    VERBS.get(word).copied()
}

/// The same for prose, which also says "searches" and "returns".
pub(crate) fn effect_in_prose(word: &str) -> Option<Effect> {
    match word {
        "return" | "returns" | "provides" | "gives" | "tells" => Some(Effect::Reads),
        _ => effect(word)
            .or_else(|| effect(word.strip_suffix('s')?))
            .or_else(|| effect(word.strip_suffix("es")?))
            .or_else(|| effect(&format!("{}y", word.strip_suffix("ies")?))),
    }
}

/// The word that says what a tool does: `get` in `get_job_run`, `delete` in `review_delete`.
///
/// Many verbs are nouns too, so one that reads wins, except right before a closing verb.
pub(crate) fn of_name(name: &Text<'_>) -> Option<(usize, Effect)> {
    let verbs: Vec<_> =
        name.iter().enumerate().filter_map(|(at, word)| Some((at, effect(word)?))).collect();
    let first = |wanted: fn(Effect) -> bool| verbs.iter().copied().find(|verb| wanted(verb.1));
    let is_plain = |at: usize| super::listed(NEVER_NOUNS, name.word(at));
    let is_joined = |at: usize| at > 0 && super::listed("and or then und oder", name.word(at - 1));
    let joined = verbs.iter().copied().find(|&(at, effect)| is_joined(at) && effect.writes());
    let plain = verbs.iter().copied().find(|&(at, effect)| {
        let is_last = at + 1 == name.words.len();
        is_plain(at)
            && (effect == Effect::Reads || !name.has_in(at + 1..usize::MAX, "get list") || is_last)
    });
    joined
        .or(plain)
        .or_else(|| first(|effect| effect == Effect::Reads))
        .or_else(|| first(|effect| effect != Effect::Unknown))
        .or_else(|| verbs.first().copied())
}

const NEVER_NOUNS: &str = "get find fetch retrieve describe validate calculate estimate explain \
    suggest simulate check preview search list show read verify analyze compare delete destroy \
    erase remove create add send cancel loesch* stornier* erstell*";
