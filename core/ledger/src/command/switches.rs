//! Retire, suspend and resume. Each takes an item's key within a vertical, or `None` for all of it.

use portico_releases::{Gate, ItemKind, Switches};

use crate::{
    Refusal,
    model::{Transaction, VerticalState, audit::some_of},
};

pub(super) fn retire(
    vertical: &mut VerticalState,
    name: Option<&str>,
    transaction: &Transaction<'_>,
) -> String {
    // An earlier name goes alone. Any other takes its tool along, whatever that is called later.
    let source =
        name.filter(|it| !vertical.is_superseded(it)).and_then(|it| vertical.source_of(it));
    let is_missing = source.as_ref().is_some_and(|source| !vertical.is_offered(source));
    let by_team = transaction.actor.is_team();
    vertical.policy.edit(|policy| {
        match name {
            Some(name) => policy.edit_name(name, |switches| switches.retire(by_team)),
            None => policy.vertical.retire(by_team),
        }
        if let Some(source) = &source {
            policy.edit_tool(source, |tool| {
                tool.switches.retire(by_team);
                tool.written_off = is_missing;
            });
        }
    });
    vertical.settle(Gate::Closed, transaction);
    format!("retired {}: neither listed nor callable", name.unwrap_or(&vertical.id))
}

pub(super) fn retire_previous(
    vertical: &mut VerticalState,
    name: Option<&str>,
) -> Result<String, Refusal> {
    let retired: Vec<_> = vertical.bindings.edit(|bindings| {
        let chosen = bindings.tools.iter_mut().filter(|(it, _)| name.is_none_or(|n| ***it == *n));
        let had_shapes = chosen.filter_map(|(name, link)| {
            (!std::mem::take(&mut link.previous).is_empty()).then(|| name.clone())
        });
        let retired = had_shapes.collect();
        bindings.tidy();
        retired
    });
    if retired.is_empty() {
        return Err(Refusal::NoPreviousShape(name.unwrap_or(&vertical.id).into()));
    }
    Ok(format!("retired the previous shapes of {}", some_of(retired)))
}

pub(super) fn suspend(
    vertical: &mut VerticalState,
    name: Option<&str>,
    message: &str,
    transaction: &Transaction<'_>,
) -> Result<String, Refusal> {
    let source = name.and_then(|name| vertical.source_of(name));
    let is_alias =
        |key: &str| vertical.items().any(|it| it.kind == ItemKind::Alias && it.key() == key);
    if let Some(name) = name.filter(|name| source.is_none() && !is_alias(name)) {
        return Err(Refusal::NotSuspendable(name.into()));
    }
    let suspend = |switches: &mut Switches| switches.suspend(message, transaction.actor.is_team());
    vertical.policy.edit(|policy| match (&source, name) {
        (Some(source), _) => policy.edit_tool(source, |tool| suspend(&mut tool.switches)),
        (None, Some(alias)) => policy.edit_name(alias, suspend),
        (None, None) => suspend(&mut policy.vertical),
    });
    vertical.settle(Gate::Closed, transaction);
    Ok(format!("suspended {}: calls are told {message:?}", name.unwrap_or(&vertical.id)))
}

pub(super) fn resume(
    vertical: &mut VerticalState,
    name: Option<&str>,
    transaction: &Transaction<'_>,
) -> String {
    let source = name.and_then(|name| vertical.source_of(name));
    vertical.policy.edit(|policy| {
        match name {
            Some(name) => policy.edit_name(name, |switches| *switches = Switches::default()),
            None => policy.vertical = Switches::default(),
        }
        if let Some(source) = &source {
            policy.edit_tool(source, |it| (it.switches, it.written_off) = Default::default());
        }
    });
    vertical.settle(Gate::Closed, transaction);
    format!("resumed {}", name.unwrap_or(&vertical.id))
}
