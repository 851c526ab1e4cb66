//! IBANs: a country, that country's length and the mod-97 check, with or without spaces.

use std::ops::Range;

use super::{at, starts_word};

pub(crate) fn find(text: &[u8], from: usize) -> Option<Range<usize>> {
    let starts_iban = |start: &usize| {
        matches!(text[*start..], [a, b, b'0'..=b'9', b'0'..=b'9', ..] if a.is_ascii_alphabetic() && b.is_ascii_alphabetic())
            && starts_word(text, *start)
    };
    (from..text.len()).filter(starts_iban).find_map(|start| read(text, start))
}

fn read(text: &[u8], start: usize) -> Option<Range<usize>> {
    let length = length_in([text[start], text[start + 1]].map(|byte| byte.to_ascii_uppercase()))?;
    let (mut remainder, mut end) = (0, start + 4);
    for _ in 4..length {
        end += usize::from(at(text, end) == b' ');
        remainder = append(remainder, at(text, end))?;
        end += 1;
    }
    let remainder =
        text[start..start + 4].iter().try_fold(remainder, |sum, &byte| append(sum, byte))?;
    (remainder == 1 && !at(text, end).is_ascii_alphanumeric()).then_some(start..end)
}

fn append(remainder: u32, byte: u8) -> Option<u32> {
    let value = char::from(byte).to_digit(36)?;
    Some((remainder * if value < 10 { 10 } else { 100 } + value) % 97)
}

fn length_in(country: [u8; 2]) -> Option<usize> {
    const LENGTHS: [(usize, &str); 17] = [
        (15, "NO"),
        (16, "BE"),
        (18, "DK FI FO GL NL"),
        (19, "MK SI"),
        (20, "AT BA EE KZ LT LU XK"),
        (21, "CH HR LI LV"),
        (22, "BG BH CR DE GB GE IE ME RS VA"),
        (23, "AE GI IL IQ"),
        (24, "AD CZ ES MD PK RO SA SE SK TN VG"),
        (25, "PT"),
        (26, "IS TR"),
        (27, "FR GR IT MC MR SM"),
        (28, "AL AZ BY CY DO GT HU LB PL"),
        (29, "BR EG PS QA UA"),
        (30, "JO KW MU"),
        (31, "MT"),
        (33, "RU"),
    ];
    let lists = |countries: &str| countries.as_bytes().chunks(3).any(|code| code[..2] == country);
    LENGTHS.iter().find(|(_, countries)| lists(countries)).map(|&(length, _)| length)
}
