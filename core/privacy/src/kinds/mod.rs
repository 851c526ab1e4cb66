//! One matcher for each kind of sensitive value.
//!
//! They are written by hand because they run on every result: a regular expression would cost
//! start-up time, and could not check a checksum. Each takes time in proportion to its text.

pub(crate) mod card;
pub(crate) mod credential;
pub(crate) mod email;
pub(crate) mod iban;
pub(crate) mod phone;
mod setting;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(crate) use self::setting::{Setting, Strictness};

#[derive(
    Clone, Copy, Debug, Deserialize, Eq, Hash, JsonSchema, Ord, PartialEq, PartialOrd, Serialize,
)]
#[serde(rename_all = "lowercase")]
pub enum Sensitive {
    /// The key prefixes of AWS, GitHub, GitLab, Google, OpenAI, Anthropic, Slack, Stripe, npm and
    /// Hugging Face; JWTs; PEM private keys; `Bearer …`; a password in a URL; a value after
    /// `password`, `secret`, `api_key` and the like.
    Credential,
    /// An issuer's prefix and length with a valid Luhn digit, plain or in the usual groups. A
    /// 16-digit id that starts like a card has a one in ten chance to pass for one.
    Card,
    /// `name@host.tld`, in any script.
    Email,
    /// `+` and a country code, a leading 0 with an area code set apart, the North American forms,
    /// German and British mobile numbers.
    Phone,
    /// The country's length and valid check digits, with or without spaces.
    Iban,
}

impl Sensitive {
    pub const ALL: [Self; 5] = [Self::Credential, Self::Card, Self::Email, Self::Phone, Self::Iban];

    pub fn name(self) -> &'static str {
        match self {
            Self::Credential => "credential",
            Self::Card => "card",
            Self::Email => "email",
            Self::Phone => "phone",
            Self::Iban => "iban",
        }
    }

    /// What stands in place of a value of this kind.
    pub fn marker(self) -> &'static str {
        match self {
            Self::Credential => "[redacted credential]",
            Self::Card => "[redacted card]",
            Self::Email => "[redacted email]",
            Self::Phone => "[redacted phone]",
            Self::Iban => "[redacted iban]",
        }
    }
}

/// The byte at `index`, or a line end beyond the text.
fn at(text: &[u8], index: usize) -> u8 {
    text.get(index).copied().unwrap_or(b'\n')
}

fn before(text: &[u8], index: usize, distance: usize) -> u8 {
    at(text, index.wrapping_sub(distance))
}

/// Where the run of bytes that starts at `from` ends.
fn run_end(text: &[u8], from: usize, belongs: impl Fn(u8) -> bool) -> usize {
    from + text.iter().skip(from).take_while(|&&byte| belongs(byte)).count()
}

fn starts_word(text: &[u8], index: usize) -> bool {
    // In JSON that is quoted as text, a new line is a backslash and a letter.
    !before(text, index, 1).is_ascii_alphanumeric() || before(text, index, 2) == b'\\'
}

/// Whether a number starts here, and is not the tail of an id or a decimal.
fn starts_number(text: &[u8], index: usize) -> bool {
    starts_word(text, index) && !joins(before(text, index, 1), before(text, index, 2))
}

fn ends_number(text: &[u8], end: usize) -> bool {
    !at(text, end).is_ascii_alphanumeric() && !joins(at(text, end), at(text, end + 1))
}

fn joins(link: u8, beyond: u8) -> bool {
    match link {
        b'-' | b'_' => beyond.is_ascii_alphanumeric(),
        b'.' => beyond.is_ascii_digit(),
        _ => false,
    }
}

/// Whether the digits are an EAN, UPC or GTIN, by its check digit.
fn is_article_number(digits: &[u8]) -> bool {
    let weighted = digits.iter().rev().zip([1, 3].into_iter().cycle());
    weighted.map(|(digit, weight)| u32::from(digit - b'0') * weight).sum::<u32>().is_multiple_of(10)
}
