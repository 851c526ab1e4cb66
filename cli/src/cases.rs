//! The file of cases that `eval` and `verify` read.

use std::path::Path;

use anyhow::{Context, anyhow, ensure};
use portico_config::{nearest, read_text};
use portico_protocol::Tool;
use serde::{Deserialize, Deserializer, de::Error};
use serde_json::{Number, Value};

/// Stands for a tool's name where the model should answer without one.
pub(crate) const NO_TOOL: &str = "none";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(default)]
    cases: Vec<Case>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Case {
    pub(crate) prompt: String,
    /// Public names; any of them is right.
    #[serde(rename = "tool", deserialize_with = "one_or_more")]
    pub(crate) expected: Vec<String>,
    /// What `verify` calls the first of them with.
    #[serde(default, deserialize_with = "object")]
    pub(crate) arguments: Option<Value>,
    /// JSON pointers that must lead to a value in the structured result.
    #[serde(default, rename = "expect")]
    pub(crate) pointers: Vec<String>,
    /// Whether `verify` may call a tool that is not read-only.
    #[serde(default)]
    pub(crate) writes: bool,
}

impl Case {
    fn check(&self) -> anyhow::Result<()> {
        let is_filled = !self.prompt.trim().is_empty() && !self.expected.is_empty();
        ensure!(is_filled, "has an empty `prompt` or `tool`");
        if self.arguments.is_some() {
            ensure!(self.expected[0] != NO_TOOL, "has `arguments`, but no tool to call with them");
        } else {
            let is_prompt_only = self.pointers.is_empty() && !self.writes;
            ensure!(
                is_prompt_only,
                "has `expect` or `writes`, so it needs `arguments`; write {{}} for none"
            );
        }
        for pointer in &self.pointers {
            let is_pointer = pointer.is_empty() || pointer.starts_with('/');
            ensure!(
                is_pointer,
                "expects {pointer:?}, which is no JSON pointer such as \"/hotels/0/name\""
            );
        }
        Ok(())
    }
}

fn object<'de, D: Deserializer<'de>>(reader: D) -> Result<Option<Value>, D::Error> {
    let arguments = to_json(toml::Table::deserialize(reader)?.into());
    arguments.map(Some).ok_or_else(|| D::Error::custom("JSON has no `inf` or `nan`"))
}

/// A date without quotes is the text that a model would send.
fn to_json(value: toml::Value) -> Option<Value> {
    Some(match value {
        toml::Value::String(text) => text.into(),
        toml::Value::Datetime(date) => date.to_string().into(),
        toml::Value::Integer(number) => number.into(),
        toml::Value::Float(number) => Number::from_f64(number)?.into(),
        toml::Value::Boolean(flag) => flag.into(),
        toml::Value::Array(items) => items.into_iter().map(to_json).collect::<Option<_>>()?,
        toml::Value::Table(table) => {
            table.into_iter().map(|(key, it)| Some((key, to_json(it)?))).collect::<Option<_>>()?
        }
    })
}

fn one_or_more<'de, D: Deserializer<'de>>(reader: D) -> Result<Vec<String>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected a tool's public name, \"none\", or a list of those")]
    enum Names {
        One(String),
        More(Vec<String>),
    }
    Ok(match Names::deserialize(reader)? {
        Names::One(name) => vec![name],
        Names::More(names) => names,
    })
}

pub(crate) fn read(path: &Path) -> anyhow::Result<Vec<Case>> {
    let shown = path.display();
    let text = read_text(path).with_context(|| format!("cannot read {shown}"))?;
    let file: File =
        toml::from_str(&text).with_context(|| format!("{shown} is no file of prompts"))?;
    ensure!(!file.cases.is_empty(), "{shown} has no [[cases]]; give each a `prompt` and a `tool`");
    for (case, number) in file.cases.iter().zip(1..) {
        case.check().map_err(|fault| anyhow!("case {number} of {shown} {fault}"))?;
    }
    Ok(file.cases)
}

/// What to do about a name that is none of these tools'.
pub(crate) fn advice(unknown: &str, tools: &[Tool]) -> String {
    let names = || tools.iter().map(Tool::name).chain([NO_TOOL]);
    let prefixed = names().find(|name| name.ends_with(&format!("_{unknown}")));
    match prefixed.or_else(|| nearest(unknown, names())) {
        Some(name) => format!("did you mean {name:?}?"),
        None => "`portico list` shows the public names".into(),
    }
}
