use std::{fmt, iter, str::FromStr};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Rule, Severity, levels::Levels};

/// The newest version of every set. A rule added later names its version in [`Levels::since`].
const LATEST: u32 = 2;

#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
enum Family {
    Off,
    Mcp,
    #[default]
    OpenAi,
    Strict,
}

const FAMILIES: [(&str, Family); 4] = [
    ("openai", Family::OpenAi),
    ("strict", Family::Strict),
    ("mcp", Family::Mcp),
    ("off", Family::Off),
];

/// Which rules apply and how much each weighs: `openai`, or pinned to a version, `openai@1`.
#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, JsonSchema, PartialEq, Serialize)]
#[serde(try_from = "String", into = "String")]
pub struct RuleSet {
    family: Family,
    pinned: Option<u32>,
}

impl RuleSet {
    /// What OpenAI or MCP requires. The default.
    pub const OPENAI: Self = Self { family: Family::OpenAi, pinned: None };
    /// `openai`, and a house style on top.
    pub const STRICT: Self = Self { family: Family::Strict, pinned: None };
    /// What any host needs.
    pub const MCP: Self = Self { family: Family::Mcp, pinned: None };
    /// Only what would make a client reject the whole list.
    pub const OFF: Self = Self { family: Family::Off, pinned: None };
    pub const ALL: [Self; 4] = [Self::OPENAI, Self::STRICT, Self::MCP, Self::OFF];

    /// The most that `rule` weighs in this set; `None` if it is not part of it.
    pub fn severity(self, rule: &Rule) -> Option<Severity> {
        let is_current = |levels: &&Levels| levels.since <= self.pinned.unwrap_or(LATEST);
        let levels =
            iter::successors(Some(&rule.levels), |levels| levels.before).find(is_current)?;
        match self.family {
            Family::Off => levels.off,
            Family::Mcp => levels.mcp,
            Family::OpenAi => levels.openai,
            Family::Strict => levels.strict,
        }
    }
}

#[derive(Debug, Eq, PartialEq, thiserror::Error)]
pub enum UnknownRuleSet {
    #[error("there is no rule set {0:?}; use openai, strict, mcp or off, or pin one as openai@1")]
    Name(String),
    #[error("the rule set {name} has no version {version:?}; the newest is {name}@{LATEST}")]
    Version { name: &'static str, version: String },
}

impl FromStr for RuleSet {
    type Err = UnknownRuleSet;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (name, version) = text.split_once('@').map_or((text, None), |(a, b)| (a, Some(b)));
        let (name, family) = FAMILIES
            .into_iter()
            .find(|(known, _)| known.eq_ignore_ascii_case(name.trim()))
            .ok_or_else(|| UnknownRuleSet::Name(text.into()))?;
        let pinned = version.map(|version| {
            let number = version.trim().parse().ok().filter(|n| (1..=LATEST).contains(n));
            number.ok_or_else(|| UnknownRuleSet::Version { name, version: version.into() })
        });
        Ok(Self { family, pinned: pinned.transpose()? })
    }
}

impl fmt::Display for RuleSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let known = FAMILIES.into_iter().find(|(_, family)| *family == self.family);
        let name = known.map_or("", |(name, _)| name);
        match self.pinned {
            Some(version) => f.pad(&format!("{name}@{version}")),
            None => f.pad(name),
        }
    }
}

impl TryFrom<String> for RuleSet {
    type Error = UnknownRuleSet;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl From<RuleSet> for String {
    fn from(set: RuleSet) -> Self {
        set.to_string()
    }
}
