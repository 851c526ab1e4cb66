use std::ops::Range;

use super::before;

/// `logo@2x.png` is a file.
const FILE_ENDINGS: [&str; 7] = ["avif", "gif", "jpeg", "jpg", "png", "svg", "webp"];

pub(crate) fn find(text: &str, from: usize) -> Option<Range<usize>> {
    memchr::memchr_iter(b'@', &text.as_bytes()[from..]).find_map(|offset| {
        let sign = from + offset;
        let mut start = from
            + text[from..sign]
                .trim_end_matches(|c: char| c.is_alphanumeric() || "._%+-".contains(c))
                .len();
        // Leave the `n` of a quoted line end with its backslash.
        start += usize::from(
            before(text.as_bytes(), start, 1) == b'\\'
                && text[start..].starts_with(['n', 'r', 't']),
        );
        let mut domain =
            text[sign + 1..].split(|c: char| !c.is_alphanumeric() && !".-".contains(c));
        let domain = domain.next()?.trim_end_matches(['.', '-']);
        let (host, ending) = domain.rsplit_once('.')?;
        let is_address = start < sign
            && !host.is_empty()
            && ending.len() >= 2
            && ending.starts_with(char::is_alphabetic)
            && !FILE_ENDINGS.iter().any(|file| ending.eq_ignore_ascii_case(file))
            && !host.starts_with('.');
        is_address.then_some(start..sign + 1 + domain.len())
    })
}
