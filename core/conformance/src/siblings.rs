//! Gives the tools that a description names their public names.

use std::collections::HashSet;

use portico_protocol::Namespace;

/// Rewrites each mention of one of `names` that cannot be ordinary prose or part of an address.
///
/// `is_ambiguous` marks names that mean something else too, such as one of the tool's arguments.
pub(crate) fn rename(
    text: &str,
    names: &HashSet<&str>,
    namespace: &Namespace,
    is_ambiguous: impl Fn(&str) -> bool,
) -> String {
    let is_name_char = |c: char| c.is_alphanumeric() || c == '_' || c == '-';
    let mut renamed = String::with_capacity(text.len());
    let mut at = 0;
    while let Some(offset) = text[at..].find(is_name_char) {
        let start = at + offset;
        let end = text[start..].find(|c| !is_name_char(c)).map_or(text.len(), |len| start + len);
        let (before, token, after) = (&text[..start], &text[start..end], &text[end..]);
        renamed.push_str(&text[at..start]);
        if names.contains(token) && is_mention(before, token, after, names) && !is_ambiguous(token)
        {
            renamed.push_str(&namespace.public_name(token));
        } else {
            renamed.push_str(token);
        }
        at = end;
    }
    renamed + &text[at..]
}

fn is_mention(before: &str, token: &str, after: &str, names: &HashSet<&str>) -> bool {
    let is_quoted = before.ends_with('`') && after.starts_with('`');
    (is_quoted || is_identifier(token)) && !is_in_address(before, after, names)
}

fn is_identifier(token: &str) -> bool {
    const PARTICLES: [&str; 8] = ["in", "out", "up", "on", "off", "only", "mail", "time"];
    let has_hump =
        token.as_bytes().windows(2).any(|w| w[0].is_ascii_lowercase() && w[1].is_ascii_uppercase());
    // `check-in` and `real-time` are words; `get-time` is not.
    let is_kebab = token
        .rsplit_once('-')
        .is_some_and(|(head, last)| head.starts_with("get") || !PARTICLES.contains(&last));
    token.contains('_') || has_hump || is_kebab
}

/// Whether the token is part of a URL, a path or a dotted name. `get_a/get_b` is neither.
fn is_in_address(before: &str, after: &str, names: &HashSet<&str>) -> bool {
    let is_gap = |c: char| c.is_whitespace() || "`'\"()[]<>,;*".contains(c);
    let head = before.rsplit(is_gap).next().unwrap_or_default();
    let tail =
        after.split(is_gap).next().unwrap_or_default().trim_end_matches(['.', ':', '!', '?']);
    let mut neighbours = head.split('/').chain(tail.split('/')).filter(|part| !part.is_empty());
    head.starts_with('/')
        || neighbours.any(|part| !names.contains(part) && !part.ends_with(':'))
        || head.contains("://")
}
