//! What the model gets wrong, from a sample of real calls.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet, HashMap},
};

use crate::table::CallRecord;
use jiff::Timestamp;
use portico_protocol::{CallStatus, FailureKind, VerticalId};
use portico_releases::{Catalog, PublishedTool};
use serde::Serialize;

use super::Funnel;

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Insights {
    /// The size of the sample.
    pub calls: usize,
    pub conversations: usize,
    /// The time of its oldest call.
    pub since: Option<Timestamp>,
    /// Each list has its most frequent entry first.
    pub refused_arguments: Vec<RefusedArgument>,
    pub retries: Vec<Retry>,
    pub switches: Vec<Switch>,
    pub funnel: Funnel,
    /// For each vertical that has a call of any stage.
    pub funnels: Vec<Funnel>,
}

#[derive(Clone, Debug, Eq, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RefusedArgument {
    pub tool: String,
    pub field: String,
    pub keyword: String,
    /// The end of a sentence that starts with the field.
    pub problem: String,
    pub refused: usize,
    /// All calls of the tool in the sample.
    pub tool_calls: usize,
}

/// What followed a tool's failures in their conversations.
#[derive(Clone, Debug, Default, Eq, PartialEq, Serialize)]
pub struct Retry {
    pub tool: String,
    pub failures: usize,
    /// The next call was to the same tool.
    pub retried: usize,
    /// And it succeeded.
    pub recovered: usize,
}

/// A call followed at once by one to a confusable tool, or after a failure to another vertical.
#[derive(Clone, Debug, Default, Eq, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Switch {
    pub from: String,
    pub to: String,
    pub count: usize,
    pub after_failure: usize,
    pub confusable: bool,
}

impl Insights {
    pub(super) fn of(mut calls: Vec<CallRecord>, catalog: &Catalog) -> Self {
        // Calls through the bypass or a preview are a team's own tests.
        calls.retain(|call| !call.bypass);
        calls.sort_by_key(|call| call.key);
        let journeys = journeys(&calls);
        let verticals: BTreeSet<&VerticalId> =
            calls.iter().flat_map(|call| &call.vertical).collect();
        let funnels = verticals.into_iter().map(|one| Funnel::of(Some(one), &calls, &journeys));
        Self {
            calls: calls.len(),
            conversations: journeys.len(),
            since: calls.first().map(|call| call.time),
            refused_arguments: refused_arguments(&calls),
            retries: retries(&journeys),
            switches: switches(&journeys, catalog),
            funnel: Funnel::of(None, &calls, &journeys),
            funnels: funnels.filter(|one| one.steps.iter().any(|step| step.calls > 0)).collect(),
        }
    }
}

/// The calls of each conversation or, for hosts that name none, of each session.
fn journeys(calls: &[CallRecord]) -> Vec<Vec<&CallRecord>> {
    let mut journeys = HashMap::<_, Vec<_>>::new();
    for call in calls {
        if let Some(id) = call.conversation.as_ref().or(call.session.as_ref()) {
            journeys.entry(id).or_default().push(call);
        }
    }
    journeys.into_values().collect()
}

fn refused_arguments(calls: &[CallRecord]) -> Vec<RefusedArgument> {
    let mut groups = BTreeMap::new();
    for call in calls.iter().filter(|call| call.code == Some(FailureKind::InvalidArguments)) {
        for refusal in &call.refusals {
            let key = (&call.tool, &refusal.field, &refusal.keyword);
            let group = groups.entry(key).or_insert_with(|| RefusedArgument {
                tool: call.tool.clone(),
                field: refusal.field.clone(),
                keyword: refusal.keyword.clone(),
                problem: String::new(),
                refused: 0,
                tool_calls: calls.iter().filter(|other| other.tool == call.tool).count(),
            });
            group.refused += 1;
            group.problem.clone_from(&refusal.problem);
        }
    }
    most_frequent_first(groups, |group| group.refused)
}

fn retries(journeys: &[Vec<&CallRecord>]) -> Vec<Retry> {
    let mut tools = BTreeMap::new();
    for journey in journeys {
        for (index, call) in journey.iter().enumerate() {
            if call.status == CallStatus::Ok || call.vertical.is_none() {
                continue;
            }
            let new = || Retry { tool: call.tool.clone(), ..Retry::default() };
            let retry = tools.entry(&call.tool).or_insert_with(new);
            retry.failures += 1;
            if let Some(next) = journey.get(index + 1).filter(|next| next.tool == call.tool) {
                retry.retried += 1;
                retry.recovered += usize::from(next.status == CallStatus::Ok);
            }
        }
    }
    most_frequent_first(tools, |retry| retry.failures)
}

fn switches(journeys: &[Vec<&CallRecord>], catalog: &Catalog) -> Vec<Switch> {
    let published = catalog.releases.iter().flat_map(|(_, release)| &release.tools);
    let tools: HashMap<_, _> = published.map(|tool| (tool.definition.name(), tool)).collect();
    let mut pairs = BTreeMap::new();
    for [from, to] in journeys.iter().flat_map(|journey| journey.array_windows()) {
        if from.tool == to.tool || from.vertical.is_none() || to.vertical.is_none() {
            continue;
        }
        let definitions = tools.get(from.tool.as_str()).zip(tools.get(to.tool.as_str()));
        let confusable = definitions.is_some_and(|(from, to)| are_confusable(from, to));
        let failed = from.status != CallStatus::Ok;
        if confusable || (failed && from.vertical != to.vertical) {
            let switch = pairs.entry((&from.tool, &to.tool)).or_insert_with(|| Switch {
                from: from.tool.clone(),
                to: to.tool.clone(),
                confusable,
                ..Switch::default()
            });
            switch.count += 1;
            switch.after_failure += usize::from(failed);
        }
    }
    most_frequent_first(pairs, |switch| switch.count)
}

/// Their teams gave them the same name, or the catalog warns the model of the pair.
fn are_confusable(one: &PublishedTool, other: &PublishedTool) -> bool {
    let warns_of = |tool: &PublishedTool, of: &PublishedTool| {
        let meta = tool.definition.0["_meta"].as_object().into_iter().flatten();
        let lists = meta.filter(|(key, _)| key.ends_with("-disambiguates-from"));
        lists
            .filter_map(|(_, names)| names.as_array())
            .flatten()
            .any(|name| name == of.definition.name())
    };
    one.source == other.source || warns_of(one, other) || warns_of(other, one)
}

fn most_frequent_first<K, T>(groups: BTreeMap<K, T>, count: impl Fn(&T) -> usize) -> Vec<T> {
    let mut groups: Vec<_> = groups.into_values().collect();
    groups.sort_by_key(|group| Reverse(count(group)));
    groups
}
