//! Private keys in PEM.

use memchr::memmem::find;

use crate::kinds::run_end;

/// Where the key ends whose header's label starts at `label`, with or without its footer.
///
/// A header with no key under it is source code, or a manual.
pub(super) fn end(text: &[u8], label: usize) -> Option<usize> {
    let label_end = |from| run_end(text, from, |byte| byte.is_ascii_uppercase() || byte == b' ');
    let dashes_end = |from| run_end(text, from, |byte| byte == b'-');
    find(&text[label..label_end(label)], b"PRIVATE KEY")?;
    let body = dashes_end(label_end(label));
    let is_base64 = |byte: u8| byte.is_ascii_alphanumeric() || b"+/=".contains(&byte);
    let is_body = |byte: u8| is_base64(byte) || b"\\\r\n".contains(&byte);
    let footer = find(&text[body..], b"-----").map(|at| body + at);
    let (key, end) = match footer.filter(|footer| text[*footer..].starts_with(b"-----END ")) {
        Some(footer) => (&text[body..footer], dashes_end(label_end(footer + 5))),
        None => {
            let end = run_end(text, run_end(text, body, |byte| byte == b' '), is_body);
            (&text[body..end], end)
        }
    };
    let has_line = key.split(|byte| !is_base64(*byte)).any(|line| line.len() >= 40);
    let capitals = key.iter().filter(|byte| byte.is_ascii_uppercase()).count();
    (has_line || capitals >= 3 && key.iter().all(|byte| is_body(*byte))).then_some(end)
}
