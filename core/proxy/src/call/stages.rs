//! A call's way to its vertical.

use portico_protocol::{
    Era, FailureKind, Fault, Method, Object, Repair, VerticalRequest, headers, json::object_at,
};
use portico_releases::{Binding, Carried, Misfit};
use serde_json::Value;

use super::{
    answer::{Answered, Sent},
    stop::Stop,
};
use crate::{
    Caller, Trace, admission,
    catalog::Route,
    exchange::Exchange,
    permit::{Denial, Permit},
};

/// The name leads to a tool.
pub(super) struct Routed<'a> {
    exchange: &'a Exchange<'a>,
    name: &'a str,
    pub(super) route: Route<'a>,
}

/// This caller may call it now.
pub(super) struct Permitted<'a> {
    routed: Routed<'a>,
    permit: Permit<'a>,
}

/// The arguments fit, and are in the server's shape.
pub(super) struct Bound<'a> {
    permitted: Permitted<'a>,
    pub(super) binding: &'a Binding,
    arguments: Value,
}

impl<'a> Routed<'a> {
    /// Withheld, retired and out-of-scope tools look exactly like ones that never existed.
    pub(super) fn find(exchange: &'a Exchange<'a>, name: &'a str) -> Result<Self, Box<Stop>> {
        let route = exchange.index.route(name).filter(|it| exchange.in_scope(it.served.id()));
        let unknown = || Stop::fault(FailureKind::UnknownTool, Fault::UnknownTool(name.into()));
        Ok(Self { exchange, name, route: route.ok_or_else(unknown)? })
    }

    pub(super) fn permit(
        self,
        caller: &Caller,
        arguments: &Value,
        params: &Object,
    ) -> Result<Permitted<'a>, Box<Stop>> {
        if let Some(reason) = &self.exchange.context.turned_away {
            return Err(Stop::tool_error(FailureKind::SignInRequired, reason.clone()));
        }
        self.check_mirrored_headers(arguments)?;
        let permit = Permit::for_call(self.exchange, self.route);
        let permit = permit.map_err(|denial| self.denied(denial, params))?;
        self.check_rate(caller)?;
        Ok(Permitted { routed: self, permit })
    }

    fn check_mirrored_headers(&self, arguments: &Value) -> Result<(), Box<Stop>> {
        let Self { exchange, route, .. } = self;
        if exchange.era == Era::Modern && route.alias.is_none() {
            let schema = route.shapes.listed.input_schema.json();
            for param in headers::mirrored_params(schema, arguments) {
                admission::check_param(exchange.context, &param)
                    .map_err(|fault| Stop::fault(FailureKind::InvalidArguments, fault))?;
            }
        }
        Ok(())
    }

    fn denied(&self, denial: Denial, params: &Object) -> Box<Stop> {
        let Self { exchange, name, .. } = self;
        match denial {
            Denial::Suspended(message) => {
                Stop::tool_error(FailureKind::Suspended, format!("{name} is suspended: {message}"))
            }
            Denial::Refused(why) => Stop::tool_error(
                FailureKind::ToolChanged,
                format!("{name} is refused {why}. Nothing was run."),
            ),
            Denial::SignIn(needed) => {
                let meta = params.get("_meta").unwrap_or(&Value::Null);
                let result = needed.challenge.as_ref().and_then(|challenge| {
                    exchange.services.host.sign_in_result(
                        challenge,
                        meta,
                        &exchange.context.headers,
                    )
                });
                Stop::sign_in(needed, result)
            }
        }
    }

    fn check_rate(&self, caller: &Caller) -> Result<(), Box<Stop>> {
        let verified = self.exchange.context.user.as_ref().map(|user| &user.subject);
        let caller = verified.or(caller.user.as_ref()).or(caller.conversation.as_ref());
        let Some((limiter, caller)) = self.exchange.services.rate_limiter.as_ref().zip(caller)
        else {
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
}

impl<'a> Permitted<'a> {
    /// `sent` is left as the listed definition reads it.
    pub(super) fn bind(
        self,
        sent: &mut Value,
        repaired: &mut Vec<Repair>,
    ) -> Result<Bound<'a>, Box<Stop>> {
        let Routed { name, route, .. } = self.routed;
        if !sent.is_object() {
            let fault = Fault::InvalidParams(r#""arguments" must be an object"#);
            return Err(Stop::fault(FailureKind::InvalidArguments, fault));
        }
        let carried = route.shapes.arguments(sent).map_err(|misfit| match misfit {
            Misfit::Invalid(violations) => {
                let lead = format!("Invalid arguments for {name}");
                Stop::violated(FailureKind::InvalidArguments, &lead, violations, "")
            }
            Misfit::Ambiguous(error) => Stop::tool_error(
                FailureKind::InvalidArguments,
                format!("Invalid arguments: {error}"),
            ),
            Misfit::Outdated(problems) => Stop::tool_error(
                FailureKind::ToolChanged,
                format!(
                    "{name} has changed since it was published, and this call no longer fits it: \
                     {}. Nothing was run.",
                    problems.join("; ")
                ),
            ),
        })?;
        let Carried { binding, arguments, repairs } = carried;
        *repaired = repairs;
        Ok(Bound { permitted: self, binding, arguments })
    }
}

impl<'a> Bound<'a> {
    pub(super) async fn send(
        self,
        mut params: Object,
        request_id: &str,
        trace: &Trace,
    ) -> Answered<'a> {
        let Self { permitted: Permitted { routed, permit }, binding, arguments } = self;
        let Routed { exchange, name, route } = routed;
        let schema = binding.server_input_schema().json();
        let mirrored_params = headers::mirrored_params(schema, &arguments);
        params.insert("name".into(), binding.source.as_str().into());
        params.insert("arguments".into(), arguments);
        // The Python SDK reads only this one. A span that is not exported can be nobody's parent.
        if exchange.services.recorder.exports_spans() {
            object_at(&mut params, "_meta")
                .insert("traceparent".into(), trace.traceparent().into());
        }
        let request = VerticalRequest {
            repeatable: route.tool.definition.hints().read_only,
            mirrored_params,
            request_id: Some(request_id.into()),
            traceparent: Some(trace.traceparent()),
            ..exchange.request_for(Method::CallTool, params)
        };
        let sent = Sent { name, route, binding, era: exchange.era };
        Answered { sent, answer: permit.send(request).await }
    }
}
