//! Payment card numbers: an issuer's prefix, that issuer's length and a Luhn check digit.

use std::ops::Range;

use super::{
    Setting, Strictness, at, ends_number, is_article_number, run_end,
    setting::{is_among, is_in_link, words},
    starts_number,
};

pub(crate) const FEWEST_DIGITS: usize = 14;

const GROUPINGS: [&[usize]; 7] =
    [&[16], &[15], &[14], &[4, 4, 4, 4, 3], &[4, 4, 4, 4], &[4, 6, 5], &[4, 6, 4]];

/// Words near a number that make it a card's.
const PAYING: &str = "card cards cardnumber cardno creditcard ccnum cc pan credit debit visa mastercard \
    amex discover diners jcb unionpay maestro pay paid charge charged billed karte kreditkarte \
    kartennummer kreditkartennummer carte tarjeta carta exp expiry expires cvv cvc";
/// Words right before a number that make it something else's.
const NAMING: &str = "id ids ref reference order booking tracking invoice transaction ticket voucher \
    coupon code serial sku imei";
/// Words before "card" that make it no payment card.
const OTHER_CARDS: &str = "gift loyalty bonus member membership sim";
/// Words that say no more than that a number follows.
const FILLERS: &str = "number no nr num value is";

pub(crate) fn find(text: &[u8], from: usize, setting: Setting<'_>) -> Option<Range<usize>> {
    let belongs = |byte: u8| byte.is_ascii_digit() || byte == b' ' || byte == b'-';
    // No card number fits between two probes, so most bytes are never looked at.
    let mut probe = from + FEWEST_DIGITS - 1;
    while probe < text.len() {
        if belongs(text[probe]) {
            let behind = text[from..probe].iter().rev().take_while(|&&byte| belongs(byte));
            let first = probe - behind.count();
            probe = run_end(text, probe, belongs);
            let found = (first..(probe + 1).saturating_sub(FEWEST_DIGITS))
                .filter(|&start| matches!(text[start], b'2'..=b'6') && starts_number(text, start))
                .filter_map(|start| GROUPINGS.iter().find_map(|groups| read(text, start, groups)))
                .find(|number| is_meant_as_a_card(text, number, setting));
            if found.is_some() {
                return found;
            }
        }
        probe += FEWEST_DIGITS;
    }
    None
}

/// One in ten ids with the right length and first digit has the right check digit too. So it takes
/// a card's groups of digits, or a word of paying nearby.
fn is_meant_as_a_card(text: &[u8], number: &Range<usize>, setting: Setting<'_>) -> bool {
    if setting.strictness == Strictness::Suspected {
        return true;
    }
    let before = setting.words_before(text, number.start);
    let mut label = before.iter().filter(|word| !is_among(word, FILLERS));
    let is_named_otherwise = match label.next().map(String::as_str) {
        Some("card") => label.next().is_some_and(|word| is_among(word, OTHER_CARDS)),
        word => word.is_some_and(|word| is_among(word, NAMING)),
    };
    if is_named_otherwise || is_in_link(text, number.start) {
        return false;
    }
    let after = words(&text[number.end..text.len().min(number.end + 16)]).take(1);
    !text[number.clone()].iter().all(u8::is_ascii_digit)
        || before.into_iter().take(4).chain(after).any(|word| is_among(&word, PAYING))
}

fn read(text: &[u8], start: usize, groups: &[usize]) -> Option<Range<usize>> {
    let separator = at(text, start + groups[0]);
    let (mut digits, mut count, mut end) = ([0; 19], 0, start);
    for (index, &length) in groups.iter().enumerate() {
        if index > 0 {
            (matches!(separator, b' ' | b'-') && at(text, end) == separator).then_some(())?;
            end += 1;
        }
        (run_end(text, end, |byte| byte.is_ascii_digit()) == end + length).then_some(())?;
        digits[count..count + length].copy_from_slice(&text[end..end + length]);
        count += length;
        end += length;
    }
    let digits = &digits[..count];
    let is_article = groups == [14] && is_article_number(digits);
    (ends_number(text, end) && has_issuer(digits) && passes_luhn(digits) && !is_article)
        .then_some(start..end)
}

fn has_issuer(digits: &[u8]) -> bool {
    let prefix = digits[..4].iter().fold(0, |prefix, digit| prefix * 10 + u32::from(digit - b'0'));
    matches!(
        (digits.len(), prefix),
        (16 | 19, 4000..=4999) // Visa
        | (16, 2221..=2720 | 5100..=5599) // Mastercard
        | (15, 3400..=3499 | 3700..=3799) // American Express
        | (14, 3000..=3059 | 3600..=3699 | 3800..=3899) // Diners Club
        | (16 | 19, 3528..=3589 | 6011 | 6200..=6299 | 6440..=6599) // JCB, Discover, UnionPay
    )
}

fn passes_luhn(digits: &[u8]) -> bool {
    let weighted = digits.iter().rev().zip([1, 2].into_iter().cycle());
    let products = weighted.map(|(digit, weight)| u32::from(digit - b'0') * weight);
    products.map(|product| product / 10 + product % 10).sum::<u32>().is_multiple_of(10)
}
