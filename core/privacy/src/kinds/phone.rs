//! Phone numbers, where their form sets them apart from other numbers.

use std::ops::Range;

use super::{at, before, ends_number, is_article_number, run_end, starts_number};

pub(crate) const FEWEST_DIGITS: usize = 8;
const MOST_DIGITS: usize = 17;
const SEPARATORS: &[u8] = b" -./()";

pub(crate) fn find(text: &[u8], from: usize) -> Option<Range<usize>> {
    (from..text.len())
        .filter(|&start| {
            matches!(text[start], b'+' | b'(' | b'0'..=b'9') && starts_number(text, start)
        })
        .find_map(|start| read(text, start))
}

/// The longest run of digit groups from `start` that has the form of a phone number.
fn read(text: &[u8], start: usize) -> Option<Range<usize>> {
    let first = start + usize::from(!text[start].is_ascii_digit());
    let (mut groups, mut count) = ([0; 8], 0);
    let (mut next, mut found) = (first, None);
    while count < groups.len() && at(text, next).is_ascii_digit() {
        let end = run_end(text, next, |byte| byte.is_ascii_digit());
        groups[count] = end - next;
        count += 1;
        if ends_number(text, end) && has_phone_form(text, start..end, &groups[..count]) {
            found = Some(start..end);
        }
        let gap = text[end..].iter().take(3).take_while(|byte| SEPARATORS.contains(byte));
        next = end + gap.count();
    }
    found
}

fn has_phone_form(text: &[u8], range: Range<usize>, groups: &[usize]) -> bool {
    let follows_digits = before(text, range.start, 2).is_ascii_digit();
    let number = &text[range];
    let digits: usize = groups.iter().sum();
    let separator = at(number, usize::from(!number[0].is_ascii_digit()) + groups[0]);
    if !(FEWEST_DIGITS..=MOST_DIGITS).contains(&digits) {
        return false;
    }
    match (number, groups) {
        // Not a signed decimal, such as +52.520008.
        ([b'+', b'1'..=b'9', ..], _) => separator != b'.' || groups.len() > 2,
        ([b'+', ..], _) => false,
        ([b'(', b'0', ..], _) | ([b'(', ..], [3, 3, 4]) => separator == b')',
        // The middle of a longer number that is written in groups.
        _ if follows_digits => false,
        ([b'2'..=b'9', ..], [3, 3, 4]) => matches!(separator, b'-' | b'.'),
        ([b'0', ..], [2, 2, 2, 2, 2]) => {
            number.iter().skip(2).step_by(3).all(|&gap| gap == separator)
        }
        ([b'0', ..], [3..=5, 6..=8]) => separator != b'.',
        ([b'0', ..], [3..=5, _, ..]) => {
            matches!(separator, b' ' | b'/') && (9..=14).contains(&digits)
        }
        // A German or British mobile number.
        ([b'0', b'1', b'5'..=b'7', ..] | [b'0', b'7', ..], [11]) => true,
        ([b'0', b'1', b'5'..=b'7', ..], [12]) => !is_article_number(number),
        _ => false,
    }
}
