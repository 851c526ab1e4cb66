//! Recorded calls held against new definitions. Nothing is executed.

mod judge;

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet, HashMap},
    sync::Arc,
};

use portico_protocol::{FailureKind, Schema, Tool, VerticalId};
use portico_releases::{Adapter, Contract, PublishedTool, ReleaseId};
use portico_telemetry::CallRecord;
use serde::Serialize;

use self::judge::Judge;

#[derive(Clone, Debug, Eq, Ord, PartialEq, PartialOrd)]
enum Verdict {
    Accepted,
    Refused(String),
    Unknown(String),
}

/// A tool as it would be, under its own or its public name.
pub(crate) struct NewTool {
    name: String,
    schema: Schema,
    adapter: Option<Adapter>,
}

impl NewTool {
    /// An `adapter` from the config wins over the one that the tool declares.
    pub(crate) fn new(tool: &Tool, adapter: Option<Adapter>) -> Self {
        Self {
            name: tool.name().into(),
            schema: Schema::new(tool.input_schema().cloned().unwrap_or(false.into())),
            adapter: adapter.or_else(|| Adapter::declared_by(tool).ok().flatten()),
        }
    }
}

/// Recorded calls, and those of the releases that served them which could be read.
pub(crate) struct Traffic {
    pub(crate) calls: Vec<CallRecord>,
    pub(crate) releases: HashMap<ReleaseId, Arc<Contract>>,
    /// What a running Portico tells of them: their public tools.
    pub(crate) listed: HashMap<ReleaseId, Vec<Tool>>,
}

#[derive(Clone, Debug, Default, Eq, PartialEq, Serialize)]
pub(crate) struct Shares {
    pub(crate) calls: usize,
    pub(crate) accepted: usize,
    pub(crate) refused: usize,
    /// The answer depends on a value that was not recorded.
    pub(crate) unknown: usize,
}

#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Replay {
    pub(crate) verticals: BTreeSet<VerticalId>,
    #[serde(flatten)]
    pub(crate) total: Shares,
    /// Those of the refused whose arguments were accepted at the time.
    pub(crate) newly_refused: usize,
    /// By public name.
    pub(crate) tools: BTreeMap<String, Shares>,
    /// The most frequent first.
    pub(crate) reasons: Vec<Reason>,
}

#[derive(Clone, Debug, Eq, PartialEq, Serialize)]
pub(crate) struct Reason {
    pub(crate) tool: String,
    /// `refused` or `unknown`.
    pub(crate) verdict: &'static str,
    pub(crate) reason: String,
    pub(crate) calls: usize,
}

impl Traffic {
    /// The verticals whose public names these tools have or, failing that, those with which they
    /// share the most own names. The flag tells which of the two it is.
    pub(crate) fn owners(&self, tools: &[Tool]) -> (BTreeSet<VerticalId>, bool) {
        let names: BTreeSet<_> = tools.iter().map(Tool::name).collect();
        let called = self.calls.iter().filter_map(|call| {
            Some((call.vertical.as_ref()?, call.tool.as_str(), self.own_name(call)))
        });
        let published = self.releases.values().flat_map(|release| {
            release
                .tools
                .iter()
                .map(|tool| (&release.vertical, tool.definition.name(), &*tool.source))
        });
        let (mut by_public, mut by_own) = (BTreeSet::new(), BTreeMap::<_, BTreeSet<_>>::new());
        for (vertical, public, own) in called.chain(published) {
            if names.contains(public) {
                by_public.insert(vertical.clone());
            } else if names.contains(own) {
                by_own.entry(vertical.clone()).or_default().insert(own);
            }
        }
        if !by_public.is_empty() {
            return (by_public, true);
        }
        let most = by_own.values().map(BTreeSet::len).max();
        by_own.retain(|_, shared| Some(shared.len()) == most);
        (by_own.into_keys().collect(), false)
    }

    pub(crate) fn replay(&self, verticals: BTreeSet<VerticalId>, tools: &[NewTool]) -> Replay {
        let (mut replay, mut reasons) = (Replay::default(), BTreeMap::<_, usize>::new());
        // Without their values, most calls are alike.
        let mut verdicts = HashMap::new();
        for call in &self.calls {
            // Bypass and preview calls are a team's trials, not traffic.
            if call.bypass || !call.vertical.as_ref().is_some_and(|it| verticals.contains(it)) {
                continue;
            }
            let CallRecord { tool, release, previous_release, error, arguments, .. } = call;
            let was_routed = call.upstream_ms.is_some();
            let kind = (tool, release, previous_release, error, was_routed, arguments.to_string());
            let verdict = verdicts.entry(kind).or_insert_with(|| self.verdict(call, tools)).clone();
            replay.total.count(&verdict);
            replay.tools.entry(call.tool.clone()).or_default().count(&verdict);
            let is_refused = matches!(verdict, Verdict::Refused(_));
            replay.newly_refused += usize::from(is_refused && !was_refused(call));
            *reasons.entry((&call.tool, verdict)).or_default() += 1;
        }
        replay.reasons.extend(reasons.into_iter().filter_map(|((tool, verdict), calls)| {
            let (verdict, reason) = match verdict {
                Verdict::Accepted => return None,
                Verdict::Refused(reason) => ("refused", reason),
                Verdict::Unknown(reason) => ("unknown", reason),
            };
            Some(Reason { tool: tool.clone(), verdict, reason, calls })
        }));
        replay.reasons.sort_by_key(|reason| Reverse(reason.calls));
        Replay { verticals, ..replay }
    }

    fn verdict(&self, call: &CallRecord, tools: &[NewTool]) -> Verdict {
        let own_name = self.own_name(call);
        let named = |name: &str| tools.iter().find(|tool| tool.name == name);
        let is_successor = |tool: &&NewTool| {
            tool.adapter.as_ref().and_then(|one| one.renamed_from.as_deref()) == Some(own_name)
        };
        let Some(tool) = named(&call.tool)
            .or_else(|| named(own_name))
            .or_else(|| tools.iter().find(is_successor))
        else {
            return Verdict::Refused("the tool is not among the new ones".into());
        };
        if call.previous_release.is_some() {
            return Verdict::Unknown("the call fitted only a previous definition".into());
        }
        let listed =
            || self.listed.get(call.release.as_ref()?)?.iter().find(|it| it.name() == call.tool);
        let before = self.definition(call).map(|tool| &tool.definition).or_else(listed);
        let before = before.and_then(Tool::input_schema);
        let is_unchanged = before == Some(tool.schema.json());
        if let Some(refusal) = call.refusals.first().filter(|_| is_unchanged && was_refused(call)) {
            return Verdict::Refused(refusal.to_string());
        }
        if is_unchanged && call.upstream_ms.is_some() {
            return Verdict::Accepted;
        }
        let judge = Judge {
            passed: before.filter(|_| call.upstream_ms.is_some()),
            schema: &tool.schema,
            adapter: tool.adapter.as_ref().filter(|_| !is_unchanged),
        };
        judge.verdict(&call.arguments)
    }

    fn definition(&self, call: &CallRecord) -> Option<&PublishedTool> {
        let release = self.releases.get(call.release.as_ref()?)?;
        release.tools.iter().find(|tool| tool.definition.name() == call.tool)
    }

    /// What the team's server calls the tool. Without the release, the usual prefix is assumed.
    fn own_name<'a>(&'a self, call: &'a CallRecord) -> &'a str {
        let unprefixed = || call.tool.strip_prefix(call.vertical.as_deref()?)?.strip_prefix('_');
        self.definition(call).map(|tool| &*tool.source).or_else(unprefixed).unwrap_or(&call.tool)
    }
}

fn was_refused(call: &CallRecord) -> bool {
    call.code == Some(FailureKind::InvalidArguments)
}

impl Shares {
    fn count(&mut self, verdict: &Verdict) {
        self.calls += 1;
        *match verdict {
            Verdict::Accepted => &mut self.accepted,
            Verdict::Refused(_) => &mut self.refused,
            Verdict::Unknown(_) => &mut self.unknown,
        } += 1;
    }
}

#[cfg(test)]
mod tests;
