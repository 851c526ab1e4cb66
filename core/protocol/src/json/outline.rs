//! A first look at JSON text, so that what is past a limit is refused before anything is built.

use super::{JsonError, MAX_VALUES};

/// The number of entries of each array and object, in the order in which they open.
///
/// It is exact as far as the text is valid, which is as far as a parser gets.
pub(super) fn lengths(text: &[u8], max_depth: usize) -> Result<Vec<u32>, JsonError> {
    let (mut lengths, mut open) = (Vec::with_capacity(16), Vec::with_capacity(16));
    let (mut values, mut rest) = (1, text);
    while let [byte, after @ ..] = rest {
        rest = after;
        match byte {
            b'"' => rest = after_string(rest),
            b'[' | b'{' if open.len() == max_depth => {
                return Err(JsonError::TooDeep { limit: max_depth });
            }
            b'[' | b'{' => {
                let has_entry = !matches!(rest.trim_ascii_start(), [b']' | b'}', ..]);
                open.push(lengths.len());
                lengths.push(u32::from(has_entry));
                values += usize::from(has_entry);
            }
            b']' | b'}' => drop(open.pop()),
            b',' => {
                open.last().into_iter().for_each(|innermost| lengths[*innermost] += 1);
                values += 1;
            }
            b':' => values += 1,
            _ => continue,
        }
        if values > MAX_VALUES {
            return Err(JsonError::TooManyValues);
        }
    }
    Ok(lengths)
}

fn after_string(mut rest: &[u8]) -> &[u8] {
    while let Some(at) = memchr::memchr2(b'"', b'\\', rest) {
        if rest[at] == b'"' {
            return &rest[at + 1..];
        }
        rest = rest.get(at + 2..).unwrap_or_default();
    }
    &[]
}
