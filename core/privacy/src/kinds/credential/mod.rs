//! Credentials, known by an issuer's prefix or by the label before them.

mod labelled;
mod literal;
mod private_key;

use std::ops::Range;

pub(crate) use self::labelled::{is_secret_field, is_secret_name};
use self::{labelled::Secret, literal::is_wording};
use super::{
    Setting, Strictness, at, before, run_end,
    setting::{is_among, is_in_link},
    starts_word,
};

/// The label `secret`, a sign, and six characters.
pub(crate) const SHORTEST: usize = 13;

#[derive(Clone, Copy)]
enum Form {
    /// The anchor starts a token that goes on for at least this many bytes.
    Token(usize),
    /// A [`Self::Token`] that browsers are given too, as for a map.
    BrowserToken(usize),
    AwsKeyId,
    Jwt,
    /// The anchor comes before a JWT.
    PrefixedJwt,
    PrivateKey,
    /// The anchor is an HTTP authentication scheme.
    Scheme,
    UrlPassword,
    /// The anchor names the value after the next `=` or `:`.
    Label(Secret),
}

const ANCHORS: [(&str, Form); 38] = [
    ("AIza", Form::BrowserToken(30)),
    ("gho_", Form::Token(30)),
    ("ghp_", Form::Token(20)),
    ("ghr_", Form::Token(30)),
    ("ghs_", Form::Token(30)),
    ("ghu_", Form::Token(30)),
    ("github_pat_", Form::Token(22)),
    ("glpat-", Form::Token(20)),
    ("hf_", Form::Token(30)),
    ("npm_", Form::Token(30)),
    ("rk_live_", Form::Token(16)),
    ("sk-", Form::Token(20)),
    ("sk_live_", Form::Token(16)),
    ("sk_test_", Form::Token(16)),
    ("whsec_", Form::Token(20)),
    ("xoxa-", Form::Token(20)),
    ("xoxb-", Form::Token(20)),
    ("xoxp-", Form::Token(20)),
    ("ya29.", Form::BrowserToken(30)),
    ("AKIA", Form::AwsKeyId),
    ("ASIA", Form::AwsKeyId),
    ("eyJ", Form::Jwt),
    // Portico's own tokens.
    ("ptc1_", Form::PrefixedJwt),
    ("-----BEGIN ", Form::PrivateKey),
    ("bearer ", Form::Scheme),
    ("authorization: basic ", Form::Scheme),
    ("://", Form::UrlPassword),
    ("access_token", Form::Label(Secret::Token)),
    ("api-key", Form::Label(Secret::Key)),
    ("api_key", Form::Label(Secret::Key)),
    ("apikey", Form::Label(Secret::Key)),
    ("passwd", Form::Label(Secret::Password)),
    ("password", Form::Label(Secret::Password)),
    ("passwort", Form::Label(Secret::Password)),
    ("refresh_token", Form::Label(Secret::Password)),
    ("secret", Form::Label(Secret::Token)),
    ("secret_key", Form::Label(Secret::Password)),
    ("secret_access_key", Form::Label(Secret::Password)),
];

/// For each of an anchor's first three bytes and each value, the anchors that have it there, in
/// either case. Three look-ups rule out nearly every position of a text.
static CANDIDATES: [[u64; 256]; 3] = {
    let mut table = [[0; 256]; 3];
    let mut index = 0;
    while index < ANCHORS.len() * 3 {
        let (anchor, offset) = (index / 3, index % 3);
        let byte = ANCHORS[anchor].0.as_bytes()[offset];
        table[offset][byte.to_ascii_lowercase() as usize] |= 1 << anchor;
        table[offset][byte.to_ascii_uppercase() as usize] |= 1 << anchor;
        index += 1;
    }
    table
};

pub(crate) fn find(text: &[u8], from: usize, setting: Setting<'_>) -> Option<Range<usize>> {
    let [first, second, third] = &CANDIDATES;
    let candidates = |bytes: &[u8]| {
        first[usize::from(bytes[0])] & second[usize::from(bytes[1])] & third[usize::from(bytes[2])]
    };
    text[from..].windows(3).enumerate().find_map(|(offset, bytes)| match candidates(bytes) {
        0 => None,
        anchors => read_any(text, from + offset, anchors, setting),
    })
}

#[cold]
fn read_any(
    text: &[u8],
    start: usize,
    mut anchors: u64,
    setting: Setting<'_>,
) -> Option<Range<usize>> {
    while let Some(&(anchor, form)) = ANCHORS.get(anchors.trailing_zeros() as usize) {
        if let Some(found) = read(text, start, anchor, form, setting) {
            return Some(found);
        }
        anchors &= anchors - 1;
    }
    None
}

fn read(
    text: &[u8],
    start: usize,
    anchor: &str,
    form: Form,
    setting: Setting<'_>,
) -> Option<Range<usize>> {
    let after = start + anchor.len();
    let written = text.get(start..after)?;
    if !written.eq_ignore_ascii_case(anchor.as_bytes()) {
        return None;
    }
    let is_lax = setting.strictness == Strictness::Suspected;
    // After one of these it is the middle of an id, or of base 64.
    let is_inside = b"-_+".contains(&before(text, start, 1));
    let is_prefix =
        written == anchor.as_bytes() && starts_word(text, start) && (is_lax || !is_inside);
    // A link is made to be handed out, and is dead without the token in it.
    let is_handed_out =
        || !is_lax && (setting.strictness == Strictness::ServerOnly || is_in_link(text, start));
    match form {
        Form::Token(shortest) if is_prefix => token(text, start, after, shortest),
        Form::BrowserToken(shortest) if is_prefix => {
            token(text, start, after, shortest).filter(|_| !is_handed_out())
        }
        Form::AwsKeyId if is_prefix && !is_in_presigned_url(&text[..start]) => {
            let id = text.get(after..after + 16)?;
            // "ASIA" also starts ordinary codes, so there the id must be base 32 and not a word.
            let fits = id.iter().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit())
                && (anchor == "AKIA"
                    || id.iter().any(u8::is_ascii_digit)
                        && !id.iter().any(|b| b"0189".contains(b)));
            (fits && !at(text, after + 16).is_ascii_alphanumeric()).then_some(start..after + 16)
        }
        Form::Jwt if is_prefix && !is_inside => jwt(text, start)
            .filter(|_| !is_handed_out() && (is_lax || !names_a_record(text, start, setting))),
        Form::PrefixedJwt if is_prefix => jwt(text, after).map(|found| start..found.end),
        Form::PrivateKey => private_key::end(text, after).map(|end| start..end),
        Form::Scheme if setting.strictness != Strictness::ServerOnly => {
            let end = run_end(text, after, |byte| is_token_byte(byte) || b".~+/=".contains(&byte));
            let end = end - usize::from(text[end - 1] == b'.');
            let value = &text[after..end];
            let is_token = value.len() >= 12 && !is_wording(value);
            let is_literal = || literal::is_literal_secret(value, false, false);
            (is_token && (is_lax || is_literal())).then_some(after..end)
        }
        Form::UrlPassword => {
            let authority = &text
                [after..run_end(text, after, |byte| byte > b' ' && !b"/?#\"<>".contains(&byte))];
            let sign = memchr::memrchr(b'@', authority)?;
            let colon = memchr::memchr(b':', &authority[..sign])?;
            let password = &authority[colon + 1..sign];
            (!password.is_empty() && (is_lax || !literal::is_placeholder(password)))
                .then_some(after + colon + 1..after + sign)
        }
        Form::Label(secret) => labelled::value(text, start..after, secret, setting.strictness),
        _ => None,
    }
}

fn token(text: &[u8], start: usize, after: usize, shortest: usize) -> Option<Range<usize>> {
    let head = &text[after..text.len().min(after + LOOK_AHEAD)];
    let head = &head[..run_end(head, 0, is_token_byte)];
    let is_blank = head.iter().rev().take(12).all(|byte| b"xX".contains(byte));
    (head.len() >= shortest && looks_random(head) && !is_blank)
        .then(|| start..run_end(text, after, is_token_byte))
}

/// Servers sign cursors, carts and quotes too, which the next call must send back as they are.
fn names_a_record(text: &[u8], start: usize, setting: Setting<'_>) -> bool {
    const RECORDS: &str = "cursor page next continuation cart basket checkout offer quote rate \
        booking order confirmation";
    match setting.words_before(text, start).as_slice() {
        [last, owner, ..] if last == "id" => owner != "session",
        [last, owner, ..] if last == "token" => is_among(owner, RECORDS),
        [last, ..] => last == "id" || is_among(last, RECORDS),
        [] => false,
    }
}

/// How much of a value decides what it is. Reading all of each candidate could take quadratic time.
const LOOK_AHEAD: usize = 128;

fn is_token_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'-' || byte == b'_'
}

/// Such a link is made to be handed out, and is dead without its key's id.
fn is_in_presigned_url(before: &[u8]) -> bool {
    before.ends_with(b"X-Amz-Credential=") || before.ends_with(b"AWSAccessKeyId=")
}

/// Tells a token from a slug such as `sk-bratislava-old-town-2026` and from a UUID.
fn looks_random(token: &[u8]) -> bool {
    let is_mixed = |part: &[u8]| {
        let classes = [u8::is_ascii_lowercase, u8::is_ascii_uppercase, u8::is_ascii_digit];
        classes.into_iter().all(|class| part.iter().any(class))
    };
    let mut parts = token.split(|byte| b"-_".contains(byte));
    parts.any(|part| part.len() >= 16 || part.len() >= 8 && is_mixed(part))
}

/// Paging cursors are often base 64 of JSON too, but have no dots.
fn jwt(text: &[u8], start: usize) -> Option<Range<usize>> {
    let header = run_end(text, start, is_token_byte);
    let claims = run_end(text, header + 1, is_token_byte);
    (text[header..].starts_with(b".ey") && at(text, claims) == b'.')
        .then(|| start..run_end(text, claims + 1, is_token_byte))
}
