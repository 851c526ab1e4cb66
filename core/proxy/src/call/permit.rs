//! Whether this caller may call this tool now, whatever the arguments.

use portico_protocol::{FailureKind, Object, Tool, User, challenge};
use portico_releases::{ItemKind, PublishedTool};
use serde_json::Value;

use super::{Call, Stop};
use crate::catalog::Route;

/// `current` is today's route for a tool that the caller knows from an old catalog version.
pub(super) fn check(
    call: &Call<'_>,
    listed: Route<'_>,
    current: Option<Route<'_>>,
    params: &Object,
) -> Result<(), Box<Stop>> {
    let route = current.unwrap_or(listed);
    let successor = successor(route);
    check_controls(call.name, route, successor)?;
    let (known, actual) = (&listed.tool.definition, &route.tool.definition);
    if let Some((_, risk)) = current.and_then(|_| actual.hints().new_risks(known.hints()).next()) {
        return Err(refused(call.name, &format!("unlike in this catalog version, it {risk}")));
    }
    check_sign_in(call, actual, params)?;
    successor.map_or(Ok(()), |tool| check_sign_in(call, &tool.definition, params))?;
    check_rate(call)
}

/// The same tool under the name that it has since a rename or a new prefix. The old name's
/// definition is frozen, so whatever restricts the new one has to hold for it too.
fn successor(route: Route<'_>) -> Option<&PublishedTool> {
    let release = route.served.release;
    let source = route.controls.live.as_ref().map_or(&route.tool.source, |live| &live.source);
    let newest_name = release.namespace.public_name(source);
    let is_renamed = *newest_name != *route.tool.name();
    is_renamed.then(|| release.tools.iter().find(|tool| *tool.name() == *newest_name)).flatten()
}

fn check_controls(
    name: &str,
    route: Route<'_>,
    successor: Option<&PublishedTool>,
) -> Result<(), Box<Stop>> {
    let suspension = |kind, name| route.served.controls_of(kind, name).suspended.as_ref();
    let suspensions = [
        route.alias.and_then(|_| suspension(ItemKind::Alias, name)),
        suspension(ItemKind::Tool, name),
        route.controls.suspended.as_ref(),
        successor.and_then(|tool| suspension(ItemKind::Tool, tool.name())),
        route.served.controls.suspended.as_ref(),
    ];
    if let Some(message) = suspensions.into_iter().flatten().next() {
        return Err(Stop::tool_error(
            FailureKind::Suspended,
            format!("{name} is suspended: {message}"),
        ));
    }
    route.controls.refused.as_ref().map_or(Ok(()), |reason| Err(refused(name, reason)))
}

fn refused(name: &str, reason: &str) -> Box<Stop> {
    let reason = reason.trim_end_matches('.');
    Stop::tool_error(
        FailureKind::ToolChanged,
        format!("{name} is refused until its change has been reviewed: {reason}. Nothing was run."),
    )
}

fn check_sign_in(call: &Call<'_>, tool: &Tool, params: &Object) -> Result<(), Box<Stop>> {
    let context = call.exchange.context;
    let Some(metadata) = &context.resource_metadata else { return Ok(()) };
    let Some(scopes) = lacking_scopes(tool, context.user.as_ref()) else { return Ok(()) };
    let (error, description) = match context.user {
        Some(_) => ("insufficient_scope", "This tool needs more permissions"),
        None => ("invalid_token", "Sign in to use this tool"),
    };
    let challenge = challenge(
        metadata,
        &[("error", error), ("error_description", description), ("scope", &scopes.join(" "))],
    );
    let meta = params.get("_meta").unwrap_or(&Value::Null);
    let result = call.exchange.proxy.host.sign_in_result(&challenge, meta, &context.headers);
    Err(Stop::sign_in(description, challenge, result))
}

/// The scopes to ask for, unless the user meets one of the tool's `securitySchemes`.
fn lacking_scopes<'a>(tool: &'a Tool, user: Option<&User>) -> Option<Vec<&'a str>> {
    let schemes = tool.0["securitySchemes"]
        .as_array()
        .or_else(|| tool.0["_meta"]["securitySchemes"].as_array())?;
    let scopes = |scheme: &'a Value| {
        scheme["scopes"].as_array().into_iter().flatten().filter_map(Value::as_str)
    };
    let is_met = |scheme: &'a Value| {
        scheme["type"] == "noauth"
            || user.is_some_and(|user| {
                scopes(scheme).all(|scope| user.scopes.iter().any(|held| held == scope))
            })
    };
    let first = schemes.first()?;
    (!schemes.iter().any(is_met)).then(|| scopes(first).collect())
}

fn check_rate(call: &Call<'_>) -> Result<(), Box<Stop>> {
    let verified = call.exchange.context.user.as_ref().map(|user| &user.subject);
    let caller = verified.or(call.caller.user.as_ref()).or(call.caller.conversation.as_ref());
    let Some((limiter, caller)) = call.exchange.proxy.rate_limiter.as_ref().zip(caller) else {
        return Ok(());
    };
    limiter.admit(caller).map_err(|wait| {
        let seconds = wait.as_millis().div_ceil(1000).max(1);
        Stop::tool_error(
            FailureKind::RateLimited,
            format!("Rate limit reached: too many calls. Retry in {seconds} seconds."),
        )
    })
}
