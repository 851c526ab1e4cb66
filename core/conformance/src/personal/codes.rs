//! Tells a one-time code from the many other codes: of vouchers, bookings and airports.

use crate::{definition::Definition, fields::Field, text::Phrases};

static NAMES: Phrases<()> = Phrases::new(&[
    ((), "otp|totp|einmalcode|einmalpasswort|einmalkennwort|mtan|smstan|pushtan|phototan|chiptan"),
    ((), "mfa|fa|factor|sms|authenticator code|token|tan|pin"),
    ((), "one time code|pin|token|password|passcode"),
]);

/// How a description says that a code was sent to the person, or made for them just now.
static DELIVERIES: Phrases<()> = Phrases::new(&[
    (
        (),
        "code|pin|token|digits|number ~5 sent|texted|emailed|received|delivered ~4 sms|text|phone|mobile|email|mail|inbox|device",
    ),
    ((), "code|pin|digits ~4 texted|emailed"),
    ((), "code|pin|digits ~2 from|in|via|by ~3 sms|text|authenticator"),
    ((), "digit ~1 code ~4 sent|received|email"),
    ((), "sms|texted|emailed|authenticator|mfa|fa|factor|otp|login ~1 code|pin"),
    ((), "one time ~1 code|pin|password|passcode"),
    ((), "*code|pin|tan ~4 sms|authenticator"),
    ((), "sms|mail ~3 *code|tan $"),
    ((), "*code ~5 gesendet|geschickt|zugeschickt|zugesandt|erhalten*"),
]);

const CODES: &str = "*code pin tan token digits value";
/// Names that are nearly always of such a code.
const PROOFS: &str = "verification verify verifizierung* freigabe*";
const OTHER_CODES: &str = "voucher* promo* coupon* discount gift referral invit* booking reservation \
    order tracking ticket country area dial* calling postal zip postcode zipcode airport iata \
    currency language product barcode qr source gutschein* rabatt* aktion* buchung* laender*";
const CHECKS: &str =
    "verify verifies confirm confirms validate submit enter complete bestaetig* verifizier*";
const CHANNELS: &str =
    "phone mobile sms email otp mfa fa factor login signin identity *nummer anmeldung";

pub(super) fn is_one_time(tool: &Definition<'_>, field: &Field<'_>) -> bool {
    if field.meaning(&NAMES, &tool.name_words).is_some() {
        return true;
    }
    let (name, description) = (&field.name, &field.description);
    if !name.ends_in(CODES) || name.has(OTHER_CODES) || description.has_in(0..6, OTHER_CODES) {
        return false;
    }
    let is_bland = !name.ends_in("token value")
        && (name.words.len() == 1 || name.has("confirmation security auth"));
    let checks_a_channel = tool.name_words.has(CHECKS) && tool.name_words.has(CHANNELS);
    let is_mailed_to_sign_in = description.has("email mail")
        && tool.is_about("login signin signup anmeldung registrierung");
    let is_proof = name.ends_in("*code pin") && field.mentions(PROOFS);
    !DELIVERIES.find_asserted(description).is_empty()
        || (is_proof && (tool.is_about(CHECKS) || tool.is_about(CHANNELS)))
        || (is_bland
            && !tool.is_about(OTHER_CODES)
            && (checks_a_channel
                || is_mailed_to_sign_in
                || !DELIVERIES.find_asserted(&tool.description_words).is_empty()))
}
