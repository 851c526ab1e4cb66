//! What a refresh does to one vertical, item by item. It is read off the states before and after
//! that refresh, and decides nothing itself.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use portico_conformance::{Finding, Report, Severity};
use portico_protocol::VerticalId;
use portico_releases::{Calls, Change, Difference, Gate, Item, ItemKind, ReleaseId, diff_tools};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{HeldChange, VerticalStatus};
use crate::model::{State, VerticalState, definitions};

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Forecast {
    pub vertical: VerticalId,
    /// The release that is published now, and the one that would be.
    pub previous_release: Option<ReleaseId>,
    pub release: Option<ReleaseId>,
    /// Whether any item has a `harm`.
    pub harmful: bool,
    pub items: Vec<ItemForecast>,
    /// The findings that the vertical would have.
    pub report: Report,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct ItemForecast {
    pub kind: ItemKind,
    /// The public name or URI.
    pub name: String,
    pub fate: Fate,
    /// Why, and then what differs from the published definition.
    pub details: Vec<String>,
    /// What becomes of a tool's calls.
    pub calls: Option<String>,
    pub harm: Option<Harm>,
    pub fixes: Vec<String>,
}

#[derive(Clone, Copy, Debug, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Fate {
    /// It fails the rules, and no earlier definition is published.
    Withheld,
    /// Hosts go on seeing what they see now, if anything.
    Held,
    Published,
    Retired,
    Unchanged,
}

/// What would be worse than it is today.
#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Harm {
    /// The tool, or its new definition, would be withheld.
    NewlyWithheld,
    CallsFail,
    SignInNeeded,
}

struct Outlook<'a> {
    before: &'a VerticalState,
    after: &'a VerticalState,
    was: BTreeMap<Item, Value>,
    is: BTreeMap<Item, Value>,
    offered: BTreeMap<Item, Value>,
    /// Between what was published and what is offered.
    differences: HashMap<Item, Difference>,
    held: HashMap<Item, HeldChange>,
    retired: BTreeSet<Item>,
    errors: HashMap<&'a str, Vec<&'a Finding>>,
    failed: BTreeSet<Item>,
    fails: BTreeSet<Item>,
}

impl Forecast {
    pub(crate) fn of(id: &VerticalId, before: &State, after: &State) -> Self {
        let new = VerticalState::new(id.clone());
        let outlook =
            Outlook::new(before.verticals.get(id).unwrap_or(&new), &after.verticals[id], after);
        let items: BTreeSet<_> =
            outlook.is.keys().chain(outlook.offered.keys()).chain(&outlook.fails).collect();
        let mut items: Vec<_> = items.into_iter().map(|item| outlook.item(item)).collect();
        items.retain(|item| item.kind != ItemKind::Vertical || !item.details.is_empty());
        items.sort_by_key(|item| (item.harm.is_none(), item.fate));
        Self {
            vertical: id.clone(),
            previous_release: outlook.before.release(),
            release: outlook.after.release(),
            harmful: items.iter().any(|item| item.harm.is_some()),
            items,
            report: Report::clone(&outlook.after.report),
        }
    }
}

impl<'a> Outlook<'a> {
    fn new(before: &'a VerticalState, after: &'a VerticalState, state: &State) -> Self {
        let observed = after.observed.as_deref();
        let decisions = observed.map(|observed| before.decide(observed, Gate::Closed)).into_iter();
        let differences = decisions.flat_map(|it| it.shipped.into_iter().chain(it.held));
        let held = VerticalStatus::of(after, state).held.into_iter();
        let mut errors = HashMap::<_, Vec<_>>::new();
        for finding in
            observed.iter().flat_map(|it| &it.findings).filter(|it| it.severity == Severity::Error)
        {
            errors
                .entry(finding.public_name.as_deref().unwrap_or(&after.id))
                .or_default()
                .push(finding);
        }
        Self {
            before,
            after,
            was: before.published_definitions(),
            is: after.published_definitions(),
            offered: observed.map(|it| after.definitions(&it.contract)).unwrap_or_default(),
            differences: differences.map(|it| (it.item(), it)).collect(),
            held: held.map(|it| (it.change.item(), it)).collect(),
            retired: after.retired(),
            errors,
            failed: failing(before),
            fails: failing(after),
        }
    }

    fn item(&self, item: &Item) -> ItemForecast {
        let (fate, held) = (self.fate(item), self.held.get(item));
        let errors = self.errors.get(&*item.name).filter(|_| self.fails.contains(item));
        let errors = errors.into_iter().flatten();
        let difference = held.map(|it| &it.change).or(self.differences.get(item));
        let difference = difference.filter(|_| matches!(fate, Fate::Held | Fate::Published));

        let mut details = Vec::from_iter(difference.map(|it| it.reason.to_string()));
        details.extend(held.filter(|it| it.frozen).map(|_| "the app is frozen".to_owned()));
        details.extend(difference.iter().flat_map(|it| it.details.iter().cloned()));
        let gaps = difference.iter().flat_map(|it| &it.adapter_gaps);
        details.extend(gaps.map(|gap| format!("its adapter is not used: {gap}")));
        details.extend(self.widget_details(item));
        details.extend(errors.clone().map(|error| format!("{}: {}", error.rule, error.message)));

        let harm = self.harm(item).filter(|_| fate != Fate::Retired);
        let mut fixes: Vec<_> = errors.map(|error| error.fix.clone()).collect();
        fixes.extend(harm.and_then(|harm| remedy(harm, held?.change.calls)).map(String::from));
        let command = held.filter(|_| !self.fails.contains(item)).map(|held| &held.command);
        fixes.extend(command.map(|command| format!("Once it is deployed: {command}")));
        let calls = (item.kind == ItemKind::Tool).then(|| self.calls(item, fate));
        ItemForecast { kind: item.kind, name: item.name.clone(), fate, details, calls, harm, fixes }
    }

    fn fate(&self, item: &Item) -> Fate {
        let (was, is) = (self.was.get(item), self.is.get(item));
        // A widget that no list names is held with its tool, and has no entry of its own.
        let is_behind = item.kind == ItemKind::Resource && is != self.offered.get(item);
        match () {
            () if self.after.policy.vertical.retired || self.retired.contains(item) => {
                Fate::Retired
            }
            () if is.is_none() && self.fails.contains(item) => Fate::Withheld,
            () if is.is_none() || is_behind || self.held.contains_key(item) => Fate::Held,
            () if was != is => Fate::Published,
            () => Fate::Unchanged,
        }
    }

    fn widget_details(&self, item: &Item) -> Vec<String> {
        let Some(offered) = self.offered.get(item) else { return Vec::new() };
        let was = self.was.get(item).unwrap_or(&Value::Null);
        let known: BTreeSet<_> = definitions::domains(item, was).collect();
        let new = definitions::domains(item, offered).filter(|domain| !known.contains(domain));
        let is_unlisted = item.kind == ItemKind::Resource && !self.differences.contains_key(item);
        let has_new_body = is_unlisted && !was.is_null() && was["body"] != offered["body"];
        let body = has_new_body.then(|| "its body changed".into());
        body.into_iter().chain(new.map(|domain| format!("it may newly reach {domain}"))).collect()
    }

    fn calls(&self, item: &Item, fate: Fate) -> String {
        let tool = self.after.contract.as_ref().and_then(|contract| contract.tool(&item.name));
        let Some(tool) = tool.filter(|_| fate != Fate::Retired) else {
            return "it cannot be called".into();
        };
        if self.after.policy.suspension(&tool.source).is_some() {
            return "calls are refused while it is suspended".into();
        }
        let effect = self.held.get(item).map_or(Calls::Served.to_string(), |it| it.change.effect());
        let sign_in = self.after.policy.sign_in_for(Some(&tool.source));
        match sign_in.scopes().join(", ") {
            _ if sign_in.is_open() => effect,
            scopes if scopes.is_empty() => format!("{effect}; they need a sign-in"),
            scopes => format!("{effect}; they need a sign-in with {scopes}"),
        }
    }

    fn harm(&self, item: &Item) -> Option<Harm> {
        let Self { before, after, .. } = *self;
        let is_newly_failing = self.fails.contains(item) && !self.failed.contains(item);
        let withheld =
            (item.kind == ItemKind::Tool && is_newly_failing).then_some(Harm::NewlyWithheld);
        let listed = before.contract.as_ref().filter(|_| item.kind == ItemKind::Tool);
        let Some(tool) = listed.and_then(|contract| contract.tool(&item.name)) else {
            return withheld;
        };

        let today =
            before.notes.held.iter().map(|(held, _)| held).find(|held| held.item() == *item);
        let is_dead = today.is_some_and(|held| matches!(held.calls, Calls::Refused | Calls::Tried));
        if is_dead || before.policy.suspension(&tool.source).is_some() {
            return withheld;
        }
        let breaks = self.held.get(item).map(|it| &it.change).filter(|it| fails_calls(it));
        if breaks.is_some_and(|then| !today.is_some_and(fails_calls) || self.is_worse(then, item)) {
            return Some(Harm::CallsFail);
        }
        let [now, then] = [before, after].map(|it| it.policy.sign_in_for(Some(&tool.source)));
        withheld.or((!now.implies(&then)).then_some(Harm::SignInNeeded))
    }

    /// Whether a tool that fails some calls already would fail others.
    fn is_worse(&self, then: &Difference, item: &Item) -> bool {
        let [now, offered] =
            [self.before, self.after].map(|it| it.observed.as_ref()?.contract.tool(&item.name));
        let changes = now.zip(offered).map(|(a, b)| diff_tools(&a.definition, &b.definition));
        matches!(then.calls, Calls::Refused | Calls::Tried)
            || changes.iter().flatten().any(Change::breaks)
    }
}

fn failing(vertical: &VerticalState) -> BTreeSet<Item> {
    let observed = vertical.observed.iter();
    let unlistable = observed.clone().flat_map(|it| &it.unlistable);
    let unlistable = unlistable.map(|name| Item::new(ItemKind::Tool, name));
    observed.flat_map(|it| it.failing.iter().cloned()).chain(unlistable).collect()
}

fn fails_calls(held: &Difference) -> bool {
    matches!(held.calls, Calls::IfTheyFit | Calls::Tried | Calls::Refused)
        || !held.failing_results.is_empty()
}

/// What the team can do about it by itself.
fn remedy(harm: Harm, calls: Calls) -> Option<&'static str> {
    (harm == Harm::CallsFail).then_some(match calls {
        Calls::Refused => "Keep this tool's hints, and give the new behaviour to a new tool.",
        Calls::Tried => {
            "Retire the tool first, or give its successor an adapter with `renamed_from`."
        }
        Calls::IfTheyFit => {
            "Keep accepting the old arguments, or declare an adapter that maps them."
        }
        _ => "Keep its results within the published `outputSchema`.",
    })
}
