//! The verbs of tools, by what they ask for and what they do to the world.

use self::{
    Action::{Add, Buy, Cancel, Clear, Get, Own, Pay, Remove, Search, Send, Session, Update},
    Effect::{Changes, Commits, Deletes, Light, Reads, Revokes, Unknown},
};

/// What a user asks for. Verbs of one action are synonyms.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub(crate) enum Action {
    Search,
    Get,
    Add,
    Update,
    Remove,
    Clear,
    Cancel,
    Buy,
    Pay,
    Send,
    /// Signing in or out.
    Session,
    /// Like no other verb's.
    Own,
}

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
    /// Takes its meaning from its object: "process a payment", but "process an image".
    Light,
    /// Says nothing of side effects.
    Unknown,
}

impl Effect {
    pub(crate) fn writes(self) -> bool {
        matches!(self, Deletes | Revokes | Commits | Changes)
    }
}

/// English verbs, then German stems. A `~` marks one that is as often a noun or an adjective.
pub(super) const VERBS: &[(Action, Effect, &str, &str)] = &[
    (
        Search,
        Reads,
        "browse compare discover explore filter~ find list locate query~ search",
        "auflist durchsuch filter find list such vergleich",
    ),
    (
        Get,
        Reads,
        "calculate check compute describe display estimate fetch forecast~ get inspect look lookup \
         peek preview quote~ read retrieve review~ see show track~ view",
        "abfrag abruf anseh anzeig berechn ermittel ermittl frag gib hol kalkulier lad les lies \
         liefer pruef rechn schaetz ueberpruef verfolg zeig",
    ),
    (
        Own,
        Reads,
        "analyse analyze ask assess convert count~ detect diagnose diff~ download explain extract \
         geocode grep identify measure parse poll predict rank recognize recommend scan simulate \
         suggest summarise summarize translate troubleshoot validate verify visualize",
        "analysier berat empfehl empfiehl erklaer uebersetz umrechn",
    ),
    (Remove, Deletes, "delete destroy erase purge wipe", "loesch vernicht"),
    (Remove, Revokes, "discard drop~ remove", "entfern verwerf verwirf"),
    (Clear, Revokes, "clear~ empty~ reset", "leer zuruecksetz"),
    (Cancel, Revokes, "cancel revoke terminate void~", "absag abbestell kuendig stornier widerruf"),
    (Own, Revokes, "kill overwrite prune truncate uninstall unregister", "ueberschreib"),
    (
        Buy,
        Commits,
        "book~ buy checkout~ hire~ order~ preorder purchase~ rent~ reserve~",
        "abschliess beauftrag bestell buch erwerb kauf miet reservier vereinbar vorbestell",
    ),
    (Pay, Commits, "pay repay settle", "begleich bezahl zahl"),
    (
        Send,
        Commits,
        "email~ message~ notify resend send submit text~",
        "abschick absend benachrichtig einreich schick send uebermittel uebermittl verschick versend",
    ),
    (
        Own,
        Commits,
        "bet~ bid~ borrow charge~ claim~ deposit~ dispute~ donate enrol enroll invest lend \
         publish rebook recharge~ redeem refund~ renew reorder return~ rsvp sell ship~ signup~ \
         subscribe tip~ topup~ trade~ transfer~ unsubscribe upload wager~ wire~ withdraw",
        "abbuch abheb abonnier auflad auszahl beantrag bewerb einloes einzahl erstatt hochlad \
         investier nachbestell reklamier retournier spend ueberweis umbuch umtausch unterschreib \
         verkauf verlaenger veroeffentlich zurueckgeb zuruecksend",
    ),
    (
        Add,
        Changes,
        "add append bookmark~ create insert put register save store~",
        "anleg einricht eintrag erfass erstell fueg hinterleg hinzufueg leg merk registrier speicher",
    ),
    (
        Update,
        Changes,
        "adjust amend change~ decrease edit increase modify patch~ replace reschedule set update~ \
         upsert",
        "aender aktualisier anpass bearbeit erhoeh ersetz festleg korrigier setz verschieb",
    ),
    (
        Own,
        Changes,
        "accept activate apply approve archive~ assign attach block~ choose close commit~ \
         deactivate decline deploy disable downgrade enable extend favorite~ favourite~ follow \
         freeze hold~ import~ install invite join like~ lock~ mark merge move pause post~ push \
         rate~ reactivate reject rename reply restart restore resume~ schedule~ select share~ sign \
         skip suspend swap~ switch~ toggle unblock uncheck unfavorite unfollow unfreeze unlock unpause \
         unsave unskip upgrade~ vote~ write",
        "ablehn aktivier akzeptier annehm aussetz auswaehl bewert deaktivier einlad entsperr \
         freigeb freischalt markier pausier schreib sperr ueberspring umbenenn waehl wechsel wechsl \
         zustimm",
    ),
    (Session, Changes, "authenticate login logout signin signout", "abmeld anmeld einlogg auslogg"),
    (
        Add,
        Light,
        "authorize begin bind capture complete~ confirm execute file~ finalise finalize finish \
         initiate issue~ leave~ lodge make open~ perform place~ process~ raise report~ request~ \
         start",
        "anforder anfrag aufgeb ausfuehr ausloes bestaetig durchfuehr eroeffn meld start stell \
         taetig",
    ),
    (
        Own,
        Unknown,
        "abort acknowledge aggregate annotate answer audit backup ban build call categorize \
         classify clean click clone collect combine comment compile compose compress configure \
         connect consume continue copy crawl crop customize debug decode decrypt define deny design \
         detach disconnect dismiss dispatch do draft drag draw dump duplicate echo embed emulate \
         encode encrypt end enrich enter eval evaluate exchange exec expand export fill fix flag \
         flush focus fork format forward generate give go grant gzip handle hide highlight hover \
         index ingest init initialize interact invoke launch learn link lint load log manage map \
         match migrate monitor mute navigate normalize optimise optimize organize pick pin ping \
         plan play plot populate prepare press print profile promote propose protect provision pull \
         react rebase recall receive record redo refresh release reload remember remind render \
         reopen repair reprioritize rerank rerun research resize resolve respond retry reverse \
         revert rewrite roll rollback rotate route run sample scale score scrape scroll seek setup \
         solve sort speak split stage star stop stream swipe sync synthesize tag take tap tell test \
         think trace train transcribe transform transition trigger trim turn type unarchive \
         unassign undo unlink unpin unprotect unresolve unstar use visit wait watch zip zoom",
        "erzeug oeffn plan verwalt",
    ),
];
