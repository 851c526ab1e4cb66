//! Replaces `${NAME}` in a parsed file, so that no value can change the file's structure.

use std::ops::Range;

use toml::{
    Spanned,
    de::{DeArray, DeTable, DeValue},
};

use crate::Environment;

/// One `${NAME}` that has no default.
pub(crate) struct Reference {
    pub(crate) name: String,
    pub(crate) span: Range<usize>,
    pub(crate) is_set: bool,
}

/// A setting that was left out because it expands to nothing.
pub(crate) struct Absent {
    /// The path to it, its own key last.
    pub(crate) keys: Vec<String>,
    pub(crate) span: Range<usize>,
}

/// What expanding a config came across.
#[derive(Default)]
pub(crate) struct Expansion {
    pub(crate) references: Vec<Reference>,
    pub(crate) absent: Vec<Absent>,
    /// The path to the value at hand.
    keys: Vec<String>,
}

impl Expansion {
    /// Expands every string in `table`. A reference to an unset name stays as it is written.
    pub(crate) fn of(table: &mut DeTable<'_>, environment: &Environment) -> Self {
        let mut expansion = Self::default();
        expansion.table(table, environment);
        expansion
    }

    fn table(&mut self, table: &mut DeTable<'_>, environment: &Environment) {
        let entries = std::mem::take(table).into_iter().filter_map(|(key, mut value)| {
            self.keys.push(key.to_string());
            let is_present = self.value(&mut value, environment);
            if !is_present {
                self.absent.push(Absent { keys: self.keys.clone(), span: value.span() });
            }
            self.keys.pop();
            is_present.then_some((key, value))
        });
        *table = entries.collect();
    }

    /// Says whether the value is still there.
    fn value(&mut self, value: &mut Spanned<DeValue<'_>>, environment: &Environment) -> bool {
        let span = value.span();
        match value.get_mut() {
            DeValue::String(text) if text.contains("${") => {
                *text = expand_text(text, environment, |name, is_set| {
                    let (name, span) = (name.into(), span.clone());
                    self.references.push(Reference { name, span, is_set });
                })
                .into();
                return !text.is_empty() || self.is_data();
            }
            DeValue::Array(items) => {
                let present = std::mem::replace(items, DeArray::new())
                    .into_iter()
                    .filter_map(|mut item| self.value(&mut item, environment).then_some(item));
                *items = present.collect();
            }
            DeValue::Table(table) => {
                let had_url = table.contains_key("url");
                self.table(table, environment);
                // With nowhere to export to, the export's other settings mean nothing.
                return !(self.keys == ["telemetry", "otlp"] && had_url)
                    || table.contains_key("url");
            }
            // JSON has no dates, and a bare date in sample data or a default means its text.
            DeValue::Datetime(date) => *value.get_mut() = DeValue::String(date.to_string().into()),
            _ => {}
        }
        true
    }

    /// Whether the value is passed on to someone else, to whom an empty text may mean something.
    fn is_data(&self) -> bool {
        matches!(
            Vec::from_iter(self.keys.iter().map(String::as_str))[..],
            ["verticals", _, "command" | "env" | "samples", ..]
                | ["verticals", _, "tools" | "aliases", _, "adapter", ..]
        )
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
