//! Replaces `${NAME}` in a parsed file, so that no value can change the file's structure.

use std::ops::Range;

use toml::{Spanned, de::DeValue};

use crate::Environment;

/// One `${NAME}` that has no default.
pub(crate) struct Reference {
    pub(crate) name: String,
    pub(crate) span: Range<usize>,
    pub(crate) is_set: bool,
}

/// Expands every string under `value`. A reference to an unset name stays as it is written.
pub(crate) fn expand(
    value: &mut Spanned<DeValue<'_>>,
    environment: &Environment,
    references: &mut Vec<Reference>,
) {
    let span = value.span();
    match value.get_mut() {
        DeValue::String(text) if text.contains("${") => {
            *text = expand_text(text, environment, |name, is_set| {
                references.push(Reference { name: name.into(), span: span.clone(), is_set });
            })
            .into();
        }
        DeValue::Array(items) => {
            items.iter_mut().for_each(|item| expand(item, environment, references));
        }
        DeValue::Table(table) => {
            table.iter_mut().for_each(|(_, item)| expand(item, environment, references));
        }
        // JSON has no dates, and a bare date in sample data or a default means its text.
        DeValue::Datetime(date) => *value.get_mut() = DeValue::String(date.to_string().into()),
        _ => {}
    }
}

fn expand_text(text: &str, environment: &Environment, mut note: impl FnMut(&str, bool)) -> String {
    let (mut expanded, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once("${") {
        expanded.push_str(before.strip_suffix('$').unwrap_or(before));
        let escaped = before.ends_with('$');
        let Some((name, default, after_reference)) = reference(after).filter(|_| !escaped) else {
            expanded.push_str("${");
            rest = after;
            continue;
        };
        let value = environment.get(name);
        if value.is_some() || default.is_none() {
            note(name, value.is_some());
        }
        match value.or(default) {
            Some(value) => expanded.push_str(value),
            None => expanded.extend(["${", name, "}"]),
        }
        rest = after_reference;
    }
    expanded + rest
}

/// Splits `NAME}rest` or `NAME:-default}rest`.
fn reference(text: &str) -> Option<(&str, Option<&str>, &str)> {
    let (inside, rest) = text.split_once('}')?;
    let (name, default) =
        inside.split_once(":-").map_or((inside, None), |(name, default)| (name, Some(default)));
    let is_name = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    is_name.then_some((name, default, rest))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn references_defaults_and_escapes() {
        let environment = Environment::from_iter([("A", "${B}"), ("B", "b"), ("EMPTY", "")]);
        for (text, expected) in [
            ("x ${B}${B} y", "x bb y"),
            ("${A}", "${B}"),
            ("${EMPTY:-none} ${B:-none}", "none b"),
            ("$${B} costs $5", "${B} costs $5"),
            ("${not a name} ${", "${not a name} ${"),
        ] {
            assert_eq!(expand_text(text, &environment, |_, is_set| assert!(is_set)), expected);
        }
    }
}
