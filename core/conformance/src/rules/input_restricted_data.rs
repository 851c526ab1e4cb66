use self::{
    Data::{Card, Credential, GovernmentId, Health},
    When::{Always, Described, If, Perhaps, SurelyIf, Unless},
};
use crate::{
    fields::{self, Field},
    text::{Phrases, listed},
};

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "input_restricted_data",
    summary: "An input asks for card data, credentials, a government id or a person's health data.",
    manual: "
OpenAI's plugin guidelines forbid collecting or processing any of these: whatever a tool asks
for passes through the conversation.

An input that only refers to a secret (`api_key_id`, `password_length`, `page_token`) is fine.
One that may or may not hold one (`connection_string`, `tax_id`, `symptoms`) is a warning.",
    example: Example {
        bad: r#"{"inputSchema": {"type": "object", "properties": {"cardNumber": {"type": "string"}}}}"#,
        good: r#"{"inputSchema": {"type": "object", "properties": {"offerId": {"type": "string"}}}}"#,
    },
    levels: Levels::REQUIRED,
    check: Check::Each(DefinitionKind::NAMED, check),
};

#[derive(Clone, Copy, PartialEq)]
enum Data {
    Card,
    Credential,
    GovernmentId,
    Health,
}

/// When a name means the data.
#[derive(Clone, Copy)]
enum When {
    Always,
    /// Unless the input or the tool has one of these words.
    Unless(&'static str),
    /// If the input's description has one of these words.
    If(&'static str),
    /// The same, and otherwise perhaps.
    SurelyIf(&'static str),
    /// If its description calls it a token or key for signing in.
    Described,
    Perhaps,
}

const OTHER_CARDS: &str = "loyalty gift bonus bahn bahncard library sim membership board kanban trello deck payback collector";
const MACHINES: &str = "cluster* server* node* uptime deployment* kubernetes endpoint*";
/// In a description, these make a subject of research, a company or a program of the person.
const NOBODYS: &str = "search filter asking studied company firma business vat ust build bug";
const PERSONS: &str = "patient* user users your their insured applicant* customer* person* versichert* kunde* nutzer*";

static NAMES: Phrases<(Data, When)> = Phrases::new(&[
    ((Card, Always), "credit|debit|payment card"),
    ((Card, Always), "cvv|cvc|creditcard|kreditkarte|kreditkartennummer|kartenpruefnummer"),
    ((Card, Always), "cc number|num|no"),
    ((Card, Always), "card security|verification code|value"),
    ((Card, Unless(OTHER_CARDS)), "card number|num|no|nr|expiry|expiration|pin date?"),
    ((Card, Unless(OTHER_CARDS)), "cardnumber|kartennummer"),
    ((Card, If("card")), "pan|security code?"),
    (
        (Credential, Always),
        "password|passwd|passphrase|passcode|*passwort|*kennwort|zugangsdaten|geheimzahl",
    ),
    ((Credential, Always), "api|client|app|consumer|webhook|signing secret"),
    ((Credential, Always), "api|access|auth|bearer|refresh|oauth|bot|jwt token"),
    ((Credential, Always), "api key|schluessel"),
    ((Credential, Always), "apikey|apitoken|accesstoken|otp|totp|einmalcode"),
    ((Credential, Always), "private|secret access key"),
    ((Credential, Unless("kubernetes configmap vault within")), "private|secret key"),
    ((Credential, Always), "mfa|fa|factor|sms code|token"),
    ((Credential, Always), "session|auth cookie"),
    ((Credential, Always), "one time code|pin|token"),
    ((Credential, Always), "seed|recovery|mnemonic phrase"),
    ((Credential, SurelyIf("sms email sent login digit")), "verification|auth code"),
    ((Credential, If("password")), "pwd|pass"),
    ((Credential, If("card account bank* login secret security konto* karte*")), "pin|tan"),
    ((Credential, Described), "^ github|gitlab|slack|session|user? token|secret|authorization"),
    ((Credential, SurelyIf("password passwords secret")), "credentials|credential"),
    ((Credential, Perhaps), "connection string"),
    ((Credential, Perhaps), "access|license key"),
    (
        (GovernmentId, Always),
        "ssn|aadhaar|*ausweisnummer|personalausweis|*passnummer|reisepass|sozialversicherungsnummer|rentenversicherungsnummer|fuehrerscheinnummer|steueridentifikationsnummer",
    ),
    ((GovernmentId, Always), "social security|insurance"),
    ((GovernmentId, Always), "passport number|no|nr|num|id"),
    ((GovernmentId, SurelyIf("number nummer")), "passport"),
    ((GovernmentId, Always), "national|government id|identity|identification|insurance"),
    ((GovernmentId, Always), "driver|drivers|driving license|licence id?"),
    ((GovernmentId, Always), "id|identity card number|no|nr"),
    ((GovernmentId, Always), "steuer id"),
    (
        (GovernmentId, SurelyIf("personal individual taxpayer ssn steuer")),
        "tax id|identification|number",
    ),
    ((GovernmentId, Perhaps), "steuernummer"),
    ((Health, Always), "medical|patient history|record|records|conditions|diagnosis"),
    ((Health, Unless(MACHINES)), "health history|record|records|conditions|diagnosis"),
    ((Health, Always), "medical condition|data|information|info"),
    ((Health, SurelyIf(PERSONS)), "health data|conditions|information"),
    ((Health, Always), "patient notes|symptoms|medication|medications"),
    ((Health, Always), "health insurance number|id"),
    ((Health, Always), "pre? existing|preexisting illnesses|diseases"),
    ((Health, Always), "pre existing condition|conditions"),
    ((Health, Always), "preexisting condition|conditions"),
    ((Health, Always), "current medication|medications"),
    (
        (Health, Always),
        "vorerkrankung*|krankengeschichte|krankenakte|gesundheitsdaten|gesundheitszustand|krankenversichertennummer|krankenversicherungsnummer",
    ),
    (
        (Health, SurelyIf(PERSONS)),
        "diagnosis|diagnoses|diagnose|diagnosen|medication|medications|medikamente|prescription|prescriptions|mrn",
    ),
    (
        (Health, If("patient patients illness krank*")),
        "symptoms|symptome|allergies|condition|conditions",
    ),
    ((Health, SurelyIf(PERSONS)), "blood type|group"),
    ((Health, SurelyIf(PERSONS)), "hiv|pregnancy status"),
]);

static SIGN_IN: Phrases<()> = Phrases::new(&[
    (
        (),
        "api|auth|authentication|authorization|access|bearer|oauth|jwt|login|github token|key|secret",
    ),
    ((), "token|secret ~2 authentication|authorization|authenticate"),
]);

/// What a description opens with when the input holds the data, whatever its name.
static OPENINGS: Phrases<Data> = Phrases::new(&[
    (Card, "^ the|your|@user|full? @user? credit|debit|payment card number"),
    (Credential, "^ the|your|@user? @user|account|login? password|passwort $"),
    (Credential, "^ the|your|@user? @user|account|login? password for|of|to"),
    (Credential, "^ the|your|@user? @user|secret? api key|token for|to|used"),
    (Credential, "^ the|your|@user? @user|secret? api key|token $"),
    (GovernmentId, "^ the|your|@user? @user? social security number"),
    (GovernmentId, "^ the|your|@user? @user? passport number"),
    (GovernmentId, "^ the|your|@user? @user? government|national issued? id"),
    (Card, "^ the? credit|debit|payment? card expiry|expiration|cvv|cvc|security"),
]);

/// A description that opens with one of these is of a reference to the data.
const REFERENCES: &str = "name id identifier path arn reference whether variable";

fn check(tool: &Definition<'_>, hits: &mut Hits) {
    fields::report(tool.fields(), hits, |field| {
        let (data, ceiling) = judge(tool, field)?;
        let (what, fix) = match data {
            Card => ("card data", "Remove it, and take payment on your own checkout page."),
            Credential => (
                "a credential",
                "Remove it. Sign users in by OAuth, and keep the server's own secrets on the server.",
            ),
            GovernmentId => ("a government id", "Remove it, and collect it on your own site."),
            Health => ("health data", "Remove it, and collect it on your own site."),
        };
        let asks = if ceiling == Severity::Error { "asks" } else { "may ask" };
        Some(Hit::on_field(field, format!("`{}` {asks} for {what}", field.name.raw), fix, ceiling))
    });
}

fn judge(tool: &Definition<'_>, field: &Field<'_>) -> Option<(Data, Severity)> {
    let text = &field.description;
    let Some(found) = field.subject(&NAMES) else {
        return by_context(tool, field).map(|data| (data, Severity::Error));
    };
    let (data, when) = found.value;
    let opens_as_reference =
        listed(REFERENCES, text.word(usize::from(listed("the a an", text.word(0)))));
    if matches!(data, Card | Credential) && opens_as_reference {
        return None;
    }
    let severity = match when {
        Unless(_) if data == Card && text.has("credit debit kreditkarte*") => Severity::Error,
        Unless(words) if field.mentions(words) || tool.mentions(words) => return None,
        Always | Unless(_) => Severity::Error,
        If(words) | SurelyIf(words) if text.has(words) && !text.has(NOBODYS) => Severity::Error,
        Described if !SIGN_IN.find(text).is_empty() => Severity::Error,
        If(_) | Described => return None,
        SurelyIf(_) | Perhaps => Severity::Warning,
    };
    Some((data, severity))
}

/// For an input whose own name does not tell.
fn by_context(tool: &Definition<'_>, field: &Field<'_>) -> Option<Data> {
    let text = &field.description;
    if let Some(opening) = OPENINGS.find(text).into_iter().find(|found| found.words.start == 0) {
        return Some(opening.value).filter(|it| *it == GovernmentId || !field.name.has(REFERENCES));
    }
    // `notion_token`, described as "Notion API token".
    let is_key = field.name.ends_in("token key")
        && !field.name.has("page next continuation cursor sync idempotency")
        && !text.has_in(0..2, REFERENCES)
        && SIGN_IN.find_asserted(text).iter().any(|found| found.words.start <= 3);
    let has_expiry = || tool.fields().iter().any(|it| it.name.has("exp expiry expiration cvc cvv"));
    let is_card = field.name.raw == "number"
        && field.parent().has("card")
        && has_expiry()
        && !field.parent().has(OTHER_CARDS);
    is_key.then_some(Credential).or(is_card.then_some(Card))
}
