//! The file of prompts.

use std::path::Path;

use anyhow::{Context, bail, ensure};
use portico_config::{nearest, read_text};
use portico_protocol::Tool;
use serde::{Deserialize, Deserializer};

/// Stands for a tool's name where the model should answer without one.
pub(super) const NO_TOOL: &str = "none";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(default)]
    cases: Vec<Case>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Case {
    pub(super) prompt: String,
    /// Public names; any of them is right.
    #[serde(rename = "tool", deserialize_with = "one_or_more")]
    pub(super) expected: Vec<String>,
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

pub(super) fn read(path: &Path) -> anyhow::Result<Vec<Case>> {
    let shown = path.display();
    let text = read_text(path).with_context(|| format!("cannot read {shown}"))?;
    let file: File =
        toml::from_str(&text).with_context(|| format!("{shown} is no file of prompts"))?;
    ensure!(!file.cases.is_empty(), "{shown} has no [[cases]]; give each a `prompt` and a `tool`");
    for (case, number) in file.cases.iter().zip(1..) {
        let is_filled = !case.prompt.trim().is_empty() && !case.expected.is_empty();
        ensure!(is_filled, "case {number} of {shown} has an empty `prompt` or `tool`");
    }
    Ok(file.cases)
}

/// A case that expects a tool which the model is not shown would only lower the score.
pub(super) fn check_names(cases: &[Case], tools: &[Tool]) -> anyhow::Result<()> {
    let names: Vec<_> = tools.iter().map(Tool::name).chain([NO_TOOL]).collect();
    for (case, number) in cases.iter().zip(1..) {
        if let Some(unknown) = case.expected.iter().find(|name| !names.contains(&name.as_str())) {
            let prefixed =
                names.iter().copied().find(|name| name.ends_with(&format!("_{unknown}")));
            let hint = match prefixed.or_else(|| nearest(unknown, names.iter().copied())) {
                Some(name) => format!("did you mean {name:?}?"),
                None => "`portico list` shows the public names".into(),
            };
            bail!("case {number} expects {unknown:?}, which the catalog does not offer; {hint}");
        }
    }
    Ok(())
}
