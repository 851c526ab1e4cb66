//! What generators write and JavaScript's validators accept, in terms that ours does too.

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde_json::Value;

/// The schema to compile in place of `schema`. Hosts are still given the original.
pub(super) fn adjusted(schema: &Value, compiles: &impl Fn(&str) -> bool) -> Value {
    let mut schema = schema.clone();
    adjust(&mut schema, compiles);
    schema
}

fn adjust(schema: &mut Value, compiles: &impl Fn(&str) -> bool) {
    let keywords = match schema {
        Value::Object(keywords) => keywords,
        Value::Array(schemas) => return schemas.iter_mut().for_each(|it| adjust(it, compiles)),
        _ => return,
    };
    // Not enforced, which leaves the last word to the team's server.
    if keywords.get("pattern").and_then(Value::as_str).is_some_and(|it| is_foreign(it, compiles)) {
        keywords.shift_remove("pattern");
    }
    let is_nullable = keywords.get("nullable") == Some(&Value::Bool(true));
    for (keyword, value) in keywords {
        match (keyword.as_str(), value) {
            ("$ref", Value::String(target)) if target.starts_with("#/") => {
                *target = escaped(&target[1..])
            }
            ("type", kind) if is_nullable && kind.is_string() && *kind != "null" => {
                *kind = Value::Array(vec![kind.take(), "null".into()]);
            }
            ("properties" | "$defs" | "definitions", Value::Object(named)) => {
                named.values_mut().for_each(|it| adjust(it, compiles));
            }
            ("const" | "default" | "enum" | "examples", _) => {}
            (_, value) => adjust(value, compiles),
        }
    }
}

/// Whether a pattern has syntax that JavaScript reads in one way, and Rust in another or not at all.
fn is_foreign(pattern: &str, compiles: &impl Fn(&str) -> bool) -> bool {
    const WORD_BOUNDARIES_IN_RUST: [&str; 2] = [r"\<", r"\>"];
    // An empty negated class, a class as the end of a range, half a surrogate pair.
    const PERHAPS_REFUSED: [&str; 9] =
        ["[^]", r"\w-", r"\d-", r"\s-", r"-\w", r"-\d", r"-\s", r"\uD", r"\ud"];
    let has = |forms: &[&str]| forms.iter().any(|form| pattern.contains(form));
    let has_literal_brace = pattern.split('{').skip(1).any(|it| !it.starts_with(char::is_numeric));
    has(&WORD_BOUNDARIES_IN_RUST)
        || ((has(&PERHAPS_REFUSED) || has_literal_brace) && !compiles(pattern))
}

/// Generators leave `Größe` and `Page[Item]` as they are, although a URI cannot hold them.
fn escaped(fragment: &str) -> String {
    const UNFIT: &AsciiSet = &CONTROLS
        .add(b' ')
        .add(b'"')
        .add(b'#')
        .add(b'<')
        .add(b'>')
        .add(b'[')
        .add(b'\\')
        .add(b']')
        .add(b'^')
        .add(b'`')
        .add(b'{')
        .add(b'|')
        .add(b'}');
    format!("#{}", utf8_percent_encode(fragment, UNFIT))
}
