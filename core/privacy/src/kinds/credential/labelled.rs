//! Secrets that only their name gives away: a label in a text, or a JSON field's name.

use std::ops::Range;

use super::{
    LOOK_AHEAD,
    literal::{is_generated, is_literal_secret, is_wording},
};
use crate::kinds::{Strictness, at, run_end, setting::is_in_link};

const SHORTEST: usize = 6;

#[derive(Clone, Copy, Eq, PartialEq)]
pub(super) enum Secret {
    /// Never meant for a browser.
    Password,
    /// A widget may have one for a map or a search, but a link has no need of one.
    Key,
    /// A link or a widget may carry one.
    Token,
}

/// The secret after the `=` or `:` that follows `label`.
pub(super) fn value(
    text: &[u8],
    label: Range<usize>,
    secret: Secret,
    strictness: Strictness,
) -> Option<Range<usize>> {
    let (after, is_padding) = (label.end, |byte| b" \"'\\".contains(&byte));
    let sign = run_end(text, after, is_padding);
    if !b":=".contains(&at(text, sign)) {
        return None;
    }
    let start = run_end(text, sign + 1, is_padding);
    let belongs = |byte| byte > b' ' && !b"\"'`\\&,;<>[]{}".contains(&byte);
    let head = &text[..text.len().min(start + LOOK_AHEAD)];
    let value = &text[start..run_end(head, start, belongs)];
    let is_assigned = text[sign] == b'=' && start == sign + 1;
    let is_quoted = b"\"'".contains(&text[start - 1]);
    // A bare number after a quoted label is JSON, which a marker would break.
    let is_json_literal = sign > after && text[after] != b' ' && !is_quoted;
    let is_secret = || match strictness {
        Strictness::Suspected => is_assigned || !is_wording(value),
        Strictness::ServerOnly if secret != Secret::Password => false,
        _ if secret == Secret::Token && is_in_link(text, label.start) => false,
        _ => {
            // In a program a bare word is a variable. In an environment or a URL it is the value.
            let is_setting = is_assigned
                && (text[label.end - 1].is_ascii_uppercase()
                    || text[..label.start].last().is_some_and(|it| b"?&;".contains(it)));
            let is_sentence = is_quoted && at(text, start + value.len()) == b' ';
            let is_indexed = !is_quoted && b"[<{".contains(&at(text, start + value.len()));
            !is_sentence && !is_indexed && is_literal_secret(value, is_quoted, is_setting)
        }
    };
    (value.len() >= SHORTEST && !is_json_literal && is_secret())
        .then(|| start..run_end(text, start, belongs))
}

/// Whether a JSON field holds a secret itself, and not words about one.
pub(crate) fn is_secret_field(name: &str, value: &str, strictness: Strictness) -> bool {
    let named = (value.len() >= SHORTEST).then(|| secret_named(name)).flatten();
    let Some((ending, secret)) = named else { return false };
    let (is_one_word, value) = (!value.contains(' '), value.as_bytes());
    let head = &value[..value.len().min(LOOK_AHEAD)];
    let is_secret = match strictness {
        Strictness::Suspected => !is_wording(value),
        Strictness::ServerOnly if secret != Secret::Password => false,
        // A payment has an authorization too, whose code is short.
        _ if ending == "authorization" => value.len() >= 20 && is_generated(head),
        _ => is_literal_secret(head, true, false),
    };
    is_one_word && is_secret
}

pub(crate) fn is_secret_name(name: &str) -> bool {
    secret_named(name).is_some()
}

/// By the end of a field's name, however that is cased or joined.
fn secret_named(name: &str) -> Option<(&'static str, Secret)> {
    const ENDINGS: [(&str, Secret); 14] = [
        ("accesstoken", Secret::Token),
        ("apikey", Secret::Key),
        ("apitoken", Secret::Key),
        ("authorization", Secret::Token),
        ("authtoken", Secret::Token),
        ("idtoken", Secret::Token),
        ("passwd", Secret::Password),
        ("password", Secret::Password),
        ("passwort", Secret::Password),
        ("privatekey", Secret::Password),
        ("refreshtoken", Secret::Password),
        ("secret", Secret::Token),
        ("secretaccesskey", Secret::Password),
        ("secretkey", Secret::Password),
    ];
    let letters = || name.bytes().rev().filter(u8::is_ascii_alphanumeric).map(|byte| byte | 0x20);
    // Most names are ruled out by their last two letters.
    let [.., a, b] = name.as_bytes() else { return None };
    if !matches!(&[a | 0x20, b | 0x20], b"en" | b"ey" | b"on" | b"wd" | b"rd" | b"rt" | b"et") {
        return None;
    }
    ENDINGS.into_iter().find(|(ending, _)| letters().take(ending.len()).eq(ending.bytes().rev()))
}
