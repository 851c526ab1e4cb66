//! Credentials, known by an issuer's prefix or by the label before them.

use std::ops::Range;

use super::{at, before, run_end, starts_word};

/// As in `secret=123456`.
pub(crate) const SHORTEST: usize = 13;
const SHORTEST_PASSWORD: usize = 6;

#[derive(Clone, Copy)]
enum Form {
    /// The anchor starts a token that goes on for at least this many bytes.
    Token(usize),
    AwsKeyId,
    Jwt,
    /// The anchor comes before a JWT.
    PrefixedJwt,
    PrivateKey,
    /// The anchor is an HTTP authentication scheme.
    Scheme,
    UrlPassword,
    /// The anchor names the value after the next `=` or `:`.
    Label,
}

const ANCHORS: [(&str, Form); 37] = [
    ("AIza", Form::Token(30)),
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
    ("ya29.", Form::Token(30)),
    ("AKIA", Form::AwsKeyId),
    ("ASIA", Form::AwsKeyId),
    ("eyJ", Form::Jwt),
    // Portico's own tokens.
    ("ptc1_", Form::PrefixedJwt),
    ("-----BEGIN ", Form::PrivateKey),
    ("bearer ", Form::Scheme),
    ("authorization: basic ", Form::Scheme),
    ("://", Form::UrlPassword),
    ("access_token", Form::Label),
    ("api-key", Form::Label),
    ("api_key", Form::Label),
    ("apikey", Form::Label),
    ("passwd", Form::Label),
    ("password", Form::Label),
    ("passwort", Form::Label),
    ("refresh_token", Form::Label),
    ("secret", Form::Label),
    ("secret_access_key", Form::Label),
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

pub(crate) fn find(text: &[u8], from: usize) -> Option<Range<usize>> {
    let [first, second, third] = &CANDIDATES;
    let candidates = |bytes: &[u8]| {
        first[usize::from(bytes[0])] & second[usize::from(bytes[1])] & third[usize::from(bytes[2])]
    };
    text[from..].windows(3).enumerate().find_map(|(offset, bytes)| match candidates(bytes) {
        0 => None,
        anchors => read_any(text, from + offset, anchors),
    })
}

#[cold]
fn read_any(text: &[u8], start: usize, mut anchors: u64) -> Option<Range<usize>> {
    while let Some(&(anchor, form)) = ANCHORS.get(anchors.trailing_zeros() as usize) {
        if let Some(found) = read(text, start, anchor, form) {
            return Some(found);
        }
        anchors &= anchors - 1;
    }
    None
}

fn read(text: &[u8], start: usize, anchor: &str, form: Form) -> Option<Range<usize>> {
    let after = start + anchor.len();
    let written = text.get(start..after)?;
    if !written.eq_ignore_ascii_case(anchor.as_bytes()) {
        return None;
    }
    let is_prefix = written == anchor.as_bytes() && starts_word(text, start);
    match form {
        Form::Token(shortest) if is_prefix => {
            let head = &text[after..text.len().min(after + LOOK_AHEAD)];
            let head = &head[..run_end(head, 0, is_token_byte)];
            (head.len() >= shortest && looks_random(head))
                .then(|| start..run_end(text, after, is_token_byte))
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
        Form::Jwt if is_prefix && !b"-_".contains(&before(text, start, 1)) => jwt(text, start),
        Form::PrefixedJwt if is_prefix => jwt(text, after).map(|found| start..found.end),
        Form::PrivateKey => private_key(text, start, after),
        Form::Scheme => {
            let end = run_end(text, after, |byte| is_token_byte(byte) || b".~+/=".contains(&byte));
            let end = end - usize::from(text[end - 1] == b'.');
            (end >= after + 12 && !is_wording(&text[after..end])).then_some(after..end)
        }
        Form::UrlPassword => {
            let authority = &text
                [after..run_end(text, after, |byte| byte > b' ' && !b"/?#\"<>".contains(&byte))];
            let sign = memchr::memrchr(b'@', authority)?;
            let colon = memchr::memchr(b':', &authority[..sign])?;
            (colon + 1 < sign).then_some(after + colon + 1..after + sign)
        }
        Form::Label => labelled_value(text, after),
        Form::Token(_) | Form::AwsKeyId | Form::Jwt | Form::PrefixedJwt => None,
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

/// Tells "Password: required" from a password.
fn is_wording(value: &[u8]) -> bool {
    let is_lowercase =
        |byte: &u8| byte.is_ascii_lowercase() || b"-.!".contains(byte) || *byte > 127;
    value.len() < 20 && value.iter().skip(1).all(is_lowercase)
}

/// Paging cursors are often base 64 of JSON too, but have no dots.
fn jwt(text: &[u8], start: usize) -> Option<Range<usize>> {
    let header = run_end(text, start, is_token_byte);
    let claims = run_end(text, header + 1, is_token_byte);
    (text[header..].starts_with(b".ey") && at(text, claims) == b'.')
        .then(|| start..run_end(text, claims + 1, is_token_byte))
}

fn private_key(text: &[u8], start: usize, after: usize) -> Option<Range<usize>> {
    let label =
        &text[after..run_end(text, after, |byte| byte.is_ascii_uppercase() || byte == b' ')];
    memchr::memmem::find(label, b"PRIVATE KEY")?;
    let end = memchr::memmem::find(&text[after..], b"-----END ").map_or(text.len(), |footer| {
        let label =
            run_end(text, after + footer + 5, |byte| byte.is_ascii_uppercase() || byte == b' ');
        run_end(text, label, |byte| byte == b'-')
    });
    Some(start..end)
}

fn labelled_value(text: &[u8], after: usize) -> Option<Range<usize>> {
    let is_padding = |byte| b" \"'\\".contains(&byte);
    let sign = run_end(text, after, is_padding);
    if !b":=".contains(&at(text, sign)) {
        return None;
    }
    let start = run_end(text, sign + 1, is_padding);
    let end = run_end(text, start, |byte| byte > b' ' && !b"\"'\\&,;<>[]{}".contains(&byte));
    let is_assigned = text[sign] == b'=' && start == sign + 1;
    // A bare number after a quoted label is JSON, which a marker would break.
    let is_json_literal = sign > after && text[after] != b' ' && !b"\"'".contains(&text[start - 1]);
    let value = &text[start..end];
    (value.len() >= SHORTEST_PASSWORD && !is_json_literal && (is_assigned || !is_wording(value)))
        .then_some(start..end)
}

/// Whether a field of this name holds a credential, however the name is cased or joined.
pub(crate) fn is_secret_name(name: &str) -> bool {
    const ENDINGS: [&str; 13] = [
        "accesstoken",
        "apikey",
        "apitoken",
        "authorization",
        "authtoken",
        "idtoken",
        "passwd",
        "password",
        "passwort",
        "privatekey",
        "refreshtoken",
        "secret",
        "secretaccesskey",
    ];
    let letters = || name.bytes().rev().filter(u8::is_ascii_alphanumeric).map(|byte| byte | 0x20);
    // Most names are ruled out by their last two letters.
    matches!(name.as_bytes(), [.., a, b] if matches!(&[a | 0x20, b | 0x20], b"en" | b"ey" | b"on" | b"wd" | b"rd" | b"rt" | b"et"))
        && ENDINGS.iter().any(|ending| letters().take(ending.len()).eq(ending.bytes().rev()))
}

/// Whether the value of a field with a secret name is the secret itself, not words about it.
pub(crate) fn is_secret_value(value: &str) -> bool {
    value.len() >= SHORTEST_PASSWORD && !value.contains(' ') && !is_wording(value.as_bytes())
}
