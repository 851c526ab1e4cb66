//! Card data, credentials and government ids.

use self::When::{Always, Described, If, Named, Perhaps, SurelyIf, Unless, WithExpiry};
use super::{
    Restricted::{self, Card, Credential, GovernmentId, OneTimeCode},
    is_of_animal,
};
use crate::{
    definition::Definition,
    fields::{Field, Said},
    finding::Severity,
    text::{Phrases, Text, listed},
};

/// When a phrase means the data.
#[derive(Clone, Copy)]
enum When {
    Always,
    /// As a name. A description that opens with it may only say what is chosen: "Credit card".
    Named,
    /// Unless the input or the tool has one of these words.
    Unless(&'static str),
    /// If the input, its parent or its tool's purpose has one of these words.
    If(&'static str),
    /// The same, and otherwise perhaps.
    SurelyIf(&'static str),
    /// If its description calls it a token or key for signing in.
    Described,
    /// If the tool also takes an expiry date or a security code.
    WithExpiry,
    Perhaps,
}

const OTHER_CARDS: &str = "loyalty gift bonus bahn bahncard library sim membership member rewards club \
    board kanban trello deck payback collector transit travelcard kundenkarte gutschein*";
const CARD_PARTS: &str = "cvv cvc cvv2 exp expiry expiration";
/// A description with one of these asks which kind of card or paper it is.
const KINDS: &str =
    "which whether name type kind brand class category country welche* art klasse land";
const BANKING: &str = "card account bank* *banking login secret security konto* karte*";
const DRIVERS: &str = "driver* driving dl dmv fahrer* fuehrerschein*";
const PAPERS: &str = "passport* identity government *ausweis* reisepass*";
/// In a description, these make a company's or a vehicle's number of it.
const NOBODYS: &str = "company firma business vat ust plate software product";
/// A description that opens with one of these is of a reference to the data.
const REFERENCES: &str = "name id identifier path arn reference whether variable";
/// What a token is for when it opens no door.
const BOOKKEEPING: &str = "page next continuation cursor sync idempotency";
/// The parts of a card or a paper that identify nobody.
const HARMLESS_PARTS: &str = "type brand status state country issued class age years id last";

#[rustfmt::skip]
static NAMES: Phrases<(Restricted, When)> = Phrases::new(&[
    ((Card, Always), "credit|debit|payment card number|no|nr|num"),
    ((Card, Always), "credit|debit|payment card expiry|expiration|security date|code?"),
    ((Card, Named), "credit|debit|payment card"),
    ((Card, Named), "creditcard|kreditkarte"),
    ((Card, Always), "cvv|cvc|cvn|kreditkartennummer|kreditkartendaten|kartenpruef*"),
    ((Card, Always), "cc number|num|no|exp|expiry"),
    ((Card, Always), "card security|verification code|value|number"),
    ((Card, Always), "primary account number"),
    ((Card, Unless(OTHER_CARDS)), "card number|num|no|nr|expiry|expiration|exp|pin date|month|year?"),
    ((Card, Unless(OTHER_CARDS)), "karte nummer"),
    ((Card, WithExpiry), "payment|zahlung method? number|nummer"),
    ((Card, Unless(OTHER_CARDS)), "cardnumber|kartennummer|kartendaten"),
    ((Card, If("card *karte karten*")), "pan|pruefziffer|pruefnummer|sicherheitscode"),
    ((Card, If("card")), "security code"),
    ((Credential, Always), "password|passwd|passphrase|passcode|*passwort|*kennwort|zugangsdaten|geheimzahl|puk"),
    ((Credential, Always), "api|client|app|consumer|webhook|signing secret"),
    ((Credential, Always), "api|access|auth|bearer|refresh|oauth|bot|jwt token"),
    ((Credential, Always), "api key|schluessel"),
    ((Credential, Always), "apikey|apitoken|accesstoken"),
    ((Credential, Always), "private|secret access key"),
    ((Credential, Unless("kubernetes configmap vault within")), "private|secret key"),
    ((Credential, Always), "session|auth|login cookie|cookies"),
    ((Credential, Always), "recovery|backup code|codes"),
    ((Credential, If("depot *konto *banking login")), "zugangscode"),
    ((Credential, Always), "seed|recovery|mnemonic phrase"),
    ((Credential, Always), "security|secret question? answer|answers"),
    ((Credential, Always), "mother|mothers maiden name"),
    ((OneTimeCode, SurelyIf("sms email sent login digit")), "verification|auth code"),
    ((Credential, If("password")), "pwd|pass"),
    ((Credential, SurelyIf("password account login")), "^ pw"),
    ((OneTimeCode, If(BANKING)), "tan"),
    ((Credential, If(BANKING)), "pin"),
    ((Credential, If("browser login logged authenticat*")), "cookie|cookies"),
    ((Credential, Described), "^ github|gitlab|slack|session|user? token|secret|authorization"),
    ((Credential, SurelyIf("password passwords secret")), "credentials|credential"),
    ((Credential, Perhaps), "connection string"),
    ((Credential, Perhaps), "access|license key"),
    ((GovernmentId, Always), "ssn|itin|nino|aadhaar|aadhar|bsn|cpf|curp|nric|tckn|pesel|personnummer"),
    ((GovernmentId, Always), "ssn|social last four?"),
    ((GovernmentId, Always), "ausweisnummer|ausweisnr|personalausweisnummer|passnummer|reisepassnummer|sozialversicherungsnummer|rentenversicherungsnummer|fuehrerscheinnummer|steueridentifikationsnummer|steuerid"),
    ((GovernmentId, Always), "personalausweis*|ausweis*|reisepass*|fuehrerschein* number|nummer|nr"),
    ((GovernmentId, Named), "personalausweis|reisepass"),
    ((GovernmentId, Always), "social security|insurance"),
    ((GovernmentId, Always), "passport number|no|nr|num|id|mrz|scan"),
    ((GovernmentId, SurelyIf("number nummer")), "^ passport"),
    ((GovernmentId, Always), "national|government issued? id|identity|identification|insurance"),
    ((GovernmentId, Always), "driver|drivers|driving license|licence number|no|nr|num|id"),
    ((GovernmentId, Named), "driver|drivers|driving license|licence"),
    ((GovernmentId, Always), "dl|medicare|medicaid|nhs|ahv|alien|sv number|no|nr|nummer"),
    ((GovernmentId, SurelyIf(DRIVERS)), "license|licence number|no|nr|num"),
    ((GovernmentId, Always), "id|identity card|document number|no|nr"),
    ((GovernmentId, Always), "travel document number|no|nr"),
    ((GovernmentId, If(PAPERS)), "document|doc|id number|no|nr"),
    ((GovernmentId, Always), "steuer|steuerliche id|idnr|identifikationsnummer"),
    ((GovernmentId, Always), "codice fiscale"),
    ((GovernmentId, Always), "tax file number"),
    ((GovernmentId, SurelyIf("personal individual taxpayer ssn steuer")), "tax|taxpayer id|identification|number"),
    ((GovernmentId, If("social national tax")), "^ sin|tin|dni|nie|nif"),
    ((GovernmentId, Perhaps), "steuernummer"),
    ((GovernmentId, Perhaps), "known traveler|traveller number"),
    ((GovernmentId, Perhaps), "redress|visa number"),
]);

/// What gives the data away anywhere in a description.
static DESCRIPTIONS: Phrases<Restricted> = Phrases::new(&[
    (Card, "digits|code|number ~3 back|front of ~2 card"),
    (Card, "zahl|ziffern|*code|*nummer ~3 kartenrueckseite"),
    (Card, "zahl|ziffern|*code|*nummer ~3 rueckseite ~2 karte|kreditkarte"),
    (Credential, "^ the? answer|antwort ~3 security|sicherheitsfrage"),
]);

static SIGN_IN: Phrases<()> = Phrases::new(&[
    (
        (),
        "api|auth|authentication|authorization|access|bearer|oauth|jwt|login|github token|key|secret",
    ),
    ((), "token|secret ~2 authentication|authorization|authenticate"),
]);

pub(super) fn judge(tool: &Definition<'_>, field: &Field<'_>) -> Option<(Restricted, Severity)> {
    if field.name.has(BOOKKEEPING) {
        return None;
    }
    let described = || {
        let mut found = DESCRIPTIONS.find_asserted(&field.description).into_iter();
        found.next().map(|it| it.value).or(is_key(field).then_some(Credential))
    };
    let mut meanings = field.meanings(&NAMES, &tool.name_words);
    let weighed = meanings
        .find_map(|((data, when), said)| Some((data, weigh(tool, field, data, when, said)?)));
    weighed.or_else(|| Some((described()?, Severity::Error)))
}

fn weigh(
    tool: &Definition<'_>,
    field: &Field<'_>,
    data: Restricted,
    when: When,
    said: Said,
) -> Option<Severity> {
    let text = &field.description;
    let opens_as_reference =
        listed(REFERENCES, text.word(usize::from(listed("the a an", text.word(0)))));
    let mut parts = field.children().map(Text::new).peekable();
    let is_harmless = parts.peek().is_some() && parts.all(|part| part.has(HARMLESS_PARTS));
    if is_harmless
        || (data != GovernmentId && opens_as_reference)
        || (data == GovernmentId && is_of_animal(tool, field))
    {
        return None;
    }
    let says = |words| field.mentions(words) || field.parent.has(words);
    let is_meant = |words| {
        let is_in_context =
            text.has(words) || field.parent.has(words) || tool.name_words.has(words);
        // "Passport" does not make a passport number of `passport`, and "card" makes a card's PIN.
        let is_in_name =
            field.name.words.len() > 1 && field.name.has(words) && data != GovernmentId;
        let is_beside = data == GovernmentId
            && words == DRIVERS
            && (tool.mentions(words) || tool.takes("driver drivers"));
        (is_in_context || is_in_name || is_beside) && !says(NOBODYS)
    };
    let is_payment =
        || text.has("credit debit kreditkarte*") || (tool.takes(CARD_PARTS) && !says(OTHER_CARDS));
    Some(match (when, said) {
        (Named, _) if text.has(KINDS) && !text.has("number *nummer") => return None,
        (WithExpiry, _) if tool.takes(CARD_PARTS) && !says(OTHER_CARDS) => Severity::Error,
        (Unless(_), _) if data == Card && is_payment() => Severity::Error,
        (Unless(words), _) if says(words) || tool.mentions(words) => return None,
        (Unless(_), Said::InDescription) if data == Credential => Severity::Warning,
        (Always | Unless(_), _) | (Named, Said::InName) => Severity::Error,
        (If(_), _) if says(OTHER_CARDS) => return None,
        (If(words) | SurelyIf(words), _) if is_meant(words) => Severity::Error,
        (Described, _) if !SIGN_IN.find(text).is_empty() => Severity::Error,
        (SurelyIf(_) | Perhaps, Said::InName) => Severity::Warning,
        _ => return None,
    })
}

/// `notion_token`, described as "Notion API token".
fn is_key(field: &Field<'_>) -> bool {
    let text = &field.description;
    field.name.ends_in("token key")
        && !text.has_in(0..2, REFERENCES)
        && SIGN_IN.find_asserted(text).iter().any(|found| found.words.start <= 3)
}
