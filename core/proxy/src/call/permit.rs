//! Whether this caller may call this tool now, whatever the arguments.

use portico_protocol::{Object, Tool};
use serde_json::Value;

use super::{Call, Stop};
use crate::{FailureKind, User, access, catalog::Route};

/// `current` is today's route for a tool that the caller knows from an old catalog version.
pub(super) fn check(
    call: &Call<'_>,
    listed: Route<'_>,
    current: Option<Route<'_>>,
    params: &Object,
) -> Result<(), Box<Stop>> {
    let route = current.unwrap_or(listed);
    check_controls(call.name, route)?;
    let (known, actual) = (&listed.tool.definition, &route.tool.definition);
    if let Some((_, risk)) = current.and_then(|_| actual.hints().new_risks(known.hints()).next()) {
        return Err(refused(call.name, &format!("unlike in this catalog version, it {risk}")));
    }
    check_sign_in(call, actual, params)?;
    check_rate(call)
}

fn check_controls(name: &str, route: Route<'_>) -> Result<(), Box<Stop>> {
    // After a rename or a new prefix, the old name is an alias of the new one in all but listing.
    let source = route.controls.live.as_ref().map_or(&route.tool.source, |live| &live.source);
    let newest_name = route.section.release.namespace.public_name(source);
    let suspensions = [
        &route.section.controls_of(name).suspended,
        &route.controls.suspended,
        &route.section.controls_of(&newest_name).suspended,
        &route.section.controls.suspended,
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
    let challenge = access::challenge(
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
