//! What the model gets wrong, from the calls of one period.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet, HashMap},
};

use crate::table::{CallKey, CallPage, CallRecord};
use jiff::Timestamp;
use portico_protocol::{CallStatus, FailureKind};
use portico_releases::{Catalog, PublishedTool};
use serde::Serialize;

use super::{
    Funnel, RepairedArgument,
    sent::{self, Sent},
};

#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Insights {
    /// Every figure here is of these calls and no others.
    pub calls: usize,
    pub conversations: usize,
    /// The times of the oldest and the newest of them.
    pub since: Option<Timestamp>,
    pub until: Option<Timestamp>,
    /// Set when the period has more calls than were read: the `cursor` of the part before.
    pub next: Option<CallKey>,
    /// Each list has its most frequent entry first.
    pub refused_arguments: Vec<RefusedArgument>,
    pub repaired_arguments: Vec<RepairedArgument>,
    pub retries: Vec<Retry>,
    pub switches: Vec<Switch>,
    pub funnel: Funnel,
    /// For each vertical that has a call of any stage.
    pub funnels: Vec<Funnel>,
    /// Names the setting that would tell more than these calls' records do.
    pub hint: Option<&'static str>,
}

#[derive(Clone, Debug, Eq, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RefusedArgument {
    pub tool: String,
    pub field: String,
    /// Those of the first of `problems`.
    pub keyword: String,
    pub problem: String,
    /// The calls in which the field was wrong, in whatever way.
    pub refused: usize,
    /// All calls of the tool.
    pub tool_calls: usize,
    pub problems: Vec<Problem>,
    /// What the refused calls had there most often: a type such as `<string>`, or a value.
    pub sent: Vec<String>,
}

/// One way in which an argument was wrong.
#[derive(Clone, Debug, Eq, PartialEq, Serialize)]
pub struct Problem {
    pub keyword: String,
    /// The end of a sentence that starts with the field.
    pub problem: String,
    pub refused: usize,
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
    /// How many calls one answer is made from, at most.
    pub const MOST_CALLS: usize = 10_000;

    pub(super) fn of(CallPage { mut calls, next, .. }: CallPage, catalog: &Catalog) -> Self {
        // Calls through the bypass or a preview are a team's own tests.
        calls.retain(|call| !call.bypass);
        calls.sort_by_key(|call| call.key);
        let journeys = journeys(&calls);
        let (funnel, funnels) = Funnel::all(&calls, &journeys);
        Self {
            calls: calls.len(),
            conversations: journeys.len(),
            since: calls.first().map(|call| call.time),
            until: calls.last().map(|call| call.time),
            next,
            refused_arguments: refused_arguments(&calls),
            repaired_arguments: RepairedArgument::all(&calls),
            retries: retries(&journeys),
            switches: switches(&journeys, catalog),
            funnel,
            funnels,
            hint: sent::hint(&calls),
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
    let mut tool_calls = HashMap::<_, usize>::new();
    let mut fields = BTreeMap::<_, (usize, BTreeMap<_, usize>, Sent)>::new();
    for call in calls {
        *tool_calls.entry(&call.tool).or_default() += 1;
        let mut counted = BTreeSet::new();
        for refusal in
            call.refusals.iter().filter(|_| call.code == Some(FailureKind::InvalidArguments))
        {
            let (refused, problems, sent) = fields.entry((&call.tool, &refusal.field)).or_default();
            sent.count(call, &refusal.field);
            *refused += usize::from(counted.insert(&refusal.field));
            *problems.entry((&refusal.keyword, &refusal.problem)).or_default() += 1;
        }
    }
    let mut arguments = Vec::new();
    for ((tool, field), (refused, problems, sent)) in fields {
        let problems = problems.into_iter().map(|((keyword, problem), refused)| Problem {
            keyword: keyword.clone(),
            problem: problem.clone(),
            refused,
        });
        let problems = most_frequent_first(problems, |problem| problem.refused);
        let Problem { keyword, problem, .. } = problems[0].clone();
        let (tool_calls, tool, field) = (tool_calls[tool], tool.clone(), field.clone());
        arguments.push(RefusedArgument {
            tool,
            field,
            keyword,
            problem,
            refused,
            tool_calls,
            problems,
            sent: sent.most_frequent(),
        });
    }
    most_frequent_first(arguments, |argument| argument.refused)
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
    most_frequent_first(tools.into_values(), |retry| retry.failures)
}

fn switches(journeys: &[Vec<&CallRecord>], catalog: &Catalog) -> Vec<Switch> {
    let published = catalog.verticals.iter().flat_map(|served| &served.contract.tools);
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
    most_frequent_first(pairs.into_values(), |switch| switch.count)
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

fn most_frequent_first<T>(
    groups: impl IntoIterator<Item = T>,
    count: impl Fn(&T) -> usize,
) -> Vec<T> {
    let mut groups: Vec<_> = groups.into_iter().collect();
    groups.sort_by_key(|group| Reverse(count(group)));
    groups
}
