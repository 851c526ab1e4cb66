//! From what a vertical answered to a result that is fit for the host.

use portico_protocol::{Era, FailureKind, Object, VerticalError, code, json, result, widget};
use serde_json::Value;

use super::{Call, Stop, arguments::Plan};
use crate::{
    GuardAction, internal_keys,
    relay::{self, RelayError},
};

pub(super) fn publish(
    call: &mut Call<'_>,
    outcome: Result<Object, RelayError>,
    plan: &Plan<'_>,
) -> Result<Object, Box<Stop>> {
    let mut result = outcome.map_err(|error| unanswered(call, error, plan))?;
    if result::needs_input(&result) {
        return match call.exchange.era {
            Era::Modern => ask_for_input(call, result, plan),
            Era::Legacy => {
                Err(Stop::tool_error(FailureKind::UpstreamError, relay::NEEDS_MODERN_HOST.into()))
            }
        };
    }
    let failed = result::is_error(&result);
    if failed && plan.route.controls.gone {
        return Err(gone(call));
    }
    // Null is how Go writes an empty list.
    let content = result.entry("content").or_insert(Value::Null);
    if content.is_null() {
        *content = Value::Array(Vec::new());
    }
    if !content.is_array() {
        return Err(Stop::after_sending(
            plan,
            FailureKind::InvalidResult,
            "sent a result whose content is not a list",
        ));
    }

    // An alias has no published definition, so its result is checked as its target's.
    let (for_alias, adapters) =
        plan.adapters.split_at(usize::from(call.route.is_some_and(|route| route.alias.is_some())));
    if !failed {
        adapt(&mut result, adapters);
    }
    internal_keys::strip(&mut result);
    relay::items_mut(&mut result, "content").for_each(internal_keys::strip_block);
    // The guard goes first, since a validation error names the result's keys.
    guard(call, &mut result, plan)?;
    if !failed {
        // A redacted value may break a pattern, and the host's client would then reject the result.
        validate(call, &result, plan)
            .map_err(|stop| if call.guarded.is_empty() { stop } else { blocked(call, plan) })?;
        adapt(&mut result, for_alias);
    }

    let namespace = &plan.route.served.release.namespace;
    relay::items_mut(&mut result, "content")
        .for_each(|block| relay::publish_uris(block, namespace));
    if let Some(meta) = result.get_mut("_meta") {
        widget::encode_links(meta, namespace);
    }
    Ok(result)
}

/// The `requestState` is opaque, often a signed token, and must come back as it went out.
fn ask_for_input(
    call: &mut Call<'_>,
    mut result: Object,
    plan: &Plan<'_>,
) -> Result<Object, Box<Stop>> {
    let state = result.get_mut("requestState").map(Value::take);
    internal_keys::strip(&mut result);
    guard(call, &mut result, plan)?;
    if let Some(state) = state {
        result.insert("requestState".into(), state);
    }
    Ok(result)
}

/// Takes the structured result back through the adapters, and any text that repeats it.
fn adapt(result: &mut Object, adapters: &[&portico_releases::Adapter]) {
    let Some(structured) = result.get_mut("structuredContent").filter(|_| !adapters.is_empty())
    else {
        return;
    };
    let original = structured.clone();
    adapters.iter().rev().for_each(|adapter| adapter.adapt_result(structured));
    if *structured != original {
        let adapted = structured.clone();
        let repeats = |text: &&mut String| {
            json::parse(text.as_bytes(), json::MAX_DEPTH).is_ok_and(|parsed| parsed == original)
        };
        texts(result)
            .filter(repeats)
            .for_each(|text| internal_keys::rewrite_json_text(text, &adapted));
    }
}

fn texts(result: &mut Object) -> impl Iterator<Item = &mut String> {
    relay::items_mut(result, "content").filter_map(|block| match block.get_mut("text") {
        Some(Value::String(text)) => Some(text),
        _ => None,
    })
}

fn validate(call: &Call<'_>, result: &Object, plan: &Plan<'_>) -> Result<(), Box<Stop>> {
    let Some(schema) = plan.output_schema else { return Ok(()) };
    let Some(structured) = result.get("structuredContent") else {
        return Err(Stop::after_sending(
            plan,
            FailureKind::InvalidResult,
            "sent no structuredContent, although the tool has an outputSchema",
        ));
    };
    let violations = schema.violations(structured);
    if violations.is_empty() {
        return Ok(());
    }
    let lead = format!("The result of {} does not fit its outputSchema", call.name);
    Err(Stop::violated(FailureKind::InvalidResult, &lead, violations, super::stop::caution(plan)))
}

fn guard(call: &mut Call<'_>, result: &mut Object, plan: &Plan<'_>) -> Result<(), Box<Stop>> {
    let Some((upstream, _)) = call.exchange.proxy.clients.get(&plan.route.served.release.vertical)
    else {
        return Ok(());
    };
    call.guarded = upstream.guard.redact(result);
    match upstream.guard.action {
        GuardAction::Block if !call.guarded.is_empty() => Err(blocked(call, plan)),
        _ => Ok(()),
    }
}

fn blocked(call: &Call<'_>, plan: &Plan<'_>) -> Box<Stop> {
    let kinds = call.guarded.join(", ");
    let problem =
        format!("sent a result that was blocked because it held sensitive data ({kinds})");
    Stop::after_sending(plan, FailureKind::ResultBlocked, &problem)
}

fn unanswered(call: &mut Call<'_>, error: RelayError, plan: &Plan<'_>) -> Box<Stop> {
    let release = plan.route.served.release;
    let kind = match &error {
        RelayError::Vertical(VerticalError::Rpc(_)) if plan.route.controls.gone => {
            return gone(call);
        }
        RelayError::Vertical(VerticalError::Rpc(rpc))
            if rpc.code == code::MISSING_CAPABILITY && call.exchange.era == Era::Legacy =>
        {
            return Stop::tool_error(FailureKind::UpstreamError, relay::NEEDS_MODERN_HOST.into());
        }
        RelayError::Vertical(VerticalError::Rpc(rpc)) if relay::concerns_the_host(rpc) => {
            let mut rpc = relay::publish_error(rpc.clone(), &release.namespace);
            if let Some((upstream, _)) = call.exchange.proxy.clients.get(&release.vertical) {
                call.guarded = upstream.guard.redact_error(&mut rpc);
            }
            return Stop::relayed(rpc);
        }
        RelayError::NotConfigured | RelayError::CircuitOpen(_) => {
            call.upstream = None;
            let kind = if matches!(error, RelayError::NotConfigured) {
                FailureKind::Unavailable
            } else {
                FailureKind::CircuitOpen
            };
            return Stop::tool_error(kind, format!("The {} service {error}.", release.vertical));
        }
        RelayError::Vertical(
            VerticalError::Unreachable(_) | VerticalError::Rpc(_) | VerticalError::Status(400..500),
        ) => {
            return Stop::tool_error(
                FailureKind::Unavailable,
                format!("The {} service {error}.", release.vertical),
            );
        }
        RelayError::Vertical(VerticalError::Timeout) => FailureKind::Timeout,
        RelayError::Vertical(VerticalError::Status(_) | VerticalError::Interrupted(_)) => {
            FailureKind::Unavailable
        }
        RelayError::Vertical(VerticalError::Garbled(_)) => FailureKind::InvalidResult,
        RelayError::Vertical(VerticalError::TooLarge { .. }) => FailureKind::ResultTooLarge,
    };
    Stop::after_sending(plan, kind, &error.to_string())
}

fn gone(call: &Call<'_>) -> Box<Stop> {
    let message = format!(
        "{} is no longer available: its team's server does not offer it any more. Do not retry.",
        call.name
    );
    Stop::tool_error(FailureKind::ToolChanged, message)
}
