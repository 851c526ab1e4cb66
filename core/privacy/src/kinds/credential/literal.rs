//! Telling a secret from what programs and manuals write where one would go.

use crate::kinds::setting::{is_among, words};

/// Words of a name or a stand-in, which nobody picks for a password without adding a digit.
const STAND_INS: &str = "password passwd passwort pass pw pwd secret secrets key apikey token your \
    example placeholder redacted dummy sample changeme";
/// What a type's name starts with, before its number.
const SIZED: &str = "base bytes int sha u uint utf vec";

/// Tells "Password: required" from a password.
pub(super) fn is_wording(value: &[u8]) -> bool {
    let is_lowercase =
        |byte: &u8| byte.is_ascii_lowercase() || b"-.!".contains(byte) || *byte > 127;
    value.len() < 20 && value.iter().skip(1).all(is_lowercase)
}

/// Whether a labelled value is the secret itself. `is_setting`: it stands where no variable can.
pub(super) fn is_literal_secret(value: &[u8], is_quoted: bool, is_setting: bool) -> bool {
    let is_call = !is_quoted && value.contains(&b'(');
    if is_call || is_placeholder(value) || is_location(value) || is_publishable(value) {
        return false;
    }
    let is_member = value.iter().any(|byte| b"._".contains(byte));
    is_generated(value)
        || (is_setting && !is_member)
        || (is_quoted && !is_wording(value) && !is_name(value))
        || (!is_member && is_word_and_number(value))
}

/// `${NAME}`, `<password>`, `****`, `YOUR_API_KEY` and the like.
pub(super) fn is_placeholder(value: &[u8]) -> bool {
    let is_template = match value {
        [b'$', b'{' | b'(', ..] | [b'%', b'(', ..] => true,
        [b'$' | b'%', name @ ..] => !name.iter().any(u8::is_ascii_digit) || is_name(name),
        [first, ..] => b"{<[(=>:".contains(first),
        [] => true,
    };
    let is_blanked = value.iter().all(|byte| b"*xX.-".contains(byte) || *byte > 127)
        || value.ends_with(b"...")
        || value.ends_with(b"***")
        || value.ends_with("…".as_bytes());
    let is_stand_in = value.iter().all(|byte| byte.is_ascii_alphabetic() || b"-_".contains(byte))
        && words(value).any(|word| is_among(&word, STAND_INS));
    is_template || is_blanked || is_stand_in && !is_generated(value)
}

/// Whether letters and digits, or the two cases, alternate as they do in no name.
pub(super) fn is_generated(value: &[u8]) -> bool {
    value.split(|byte| b"._:".contains(byte)).any(|part| {
        let turns = |kind: fn(&u8) -> bool| {
            let pairs = part.windows(2).filter(|pair| pair.iter().all(u8::is_ascii_alphanumeric));
            pairs.filter(|pair| kind(&pair[0]) != kind(&pair[1])).count()
        };
        let (to_digits, to_capitals) = (turns(u8::is_ascii_digit), turns(u8::is_ascii_uppercase));
        part.len() >= 8 && to_digits >= 3 || part.len() >= 12 && to_capitals * 5 >= part.len() * 2
    })
}

/// As `hunter2` and `Summer2026!` are, and `bytes32` is not.
fn is_word_and_number(value: &[u8]) -> bool {
    let is_type = words(value).next().is_some_and(|word| is_among(&word, SIZED));
    !is_type && value.iter().any(u8::is_ascii_digit)
}

/// The name of a variable, such as `SHOP_KEY_2`.
fn is_name(value: &[u8]) -> bool {
    let belongs = |byte: &u8| byte.is_ascii_uppercase() || byte.is_ascii_digit() || *byte == b'_';
    value.contains(&b'_') && value.iter().all(belongs)
}

/// Where a secret is kept, or where one is asked for.
fn is_location(value: &[u8]) -> bool {
    const STARTS: [&str; 8] =
        ["arn:", "http:", "https:", "./", "~/", "/etc/", "/run/", "projects/"];
    STARTS.iter().any(|start| value.starts_with(start.as_bytes()))
}

/// Stripe's and Mapbox's public keys, and the secret of one Stripe payment: all made for a browser.
fn is_publishable(value: &[u8]) -> bool {
    let starts = ["pk_live_", "pk_test_", "pk.", "pi_", "seti_", "cs_live_", "cs_test_"];
    starts.iter().any(|start| value.starts_with(start.as_bytes()))
}
