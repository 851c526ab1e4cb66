//! The `tools/call` pipeline.
//!
//! ```text
//! route -> permit -> validate input -> adapt -> vertical -> adapt -> strip -> guard -> validate output -> reply -> record
//! ```

mod arguments;
mod permit;
mod results;
mod stop;

use std::time::Duration;

use jiff::Timestamp;
use portico_protocol::{
    Era, FailureKind, Fault, Method, Object, VerticalRequest, headers, json::object_at, result,
};
use portico_releases::ReleaseId;
use serde_json::Value;
use stop::Stop;
use tokio::time::Instant;
use uuid::Uuid;

use crate::{
    AnsweredCall, Caller, Failure, Reply, Trace, Transport, View, admission,
    catalog::{Index, Route},
    exchange::Exchange,
};

const REQUEST_ID_KEY: &str = "portico/requestId";

/// One call, and what the stages have learnt of it for its record.
struct Call<'a> {
    exchange: &'a Exchange<'a>,
    name: &'a str,
    request_id: String,
    caller: Caller,
    trace: Trace,
    arguments: Value,
    route: Option<Route<'a>>,
    previous_release: Option<&'a ReleaseId>,
    /// Set while the vertical has the call.
    waiting_since: Option<Instant>,
    upstream: Option<Duration>,
    guarded: Vec<&'static str>,
}

pub(crate) async fn answer(exchange: &Exchange<'_>, mut params: Object) -> Result<Reply, Fault> {
    let Exchange { proxy, context, .. } = *exchange;
    let Some(Value::String(name)) = params.get_mut("name").map(Value::take) else {
        return Err(Fault::InvalidParams(r#""name" must be a tool's name"#));
    };
    // The team's server runs today's tool, whichever version the caller has listed.
    let current = match context.view {
        View::Version(_) => Some(proxy.catalogs.index(&View::Published).await?),
        _ => None,
    };
    let arguments =
        params.get_mut("arguments").map(Value::take).filter(|arguments| !arguments.is_null());
    let meta = params.get("_meta").unwrap_or(&Value::Null);
    let mut call = Call {
        exchange,
        name: &name,
        request_id: context.request_id.clone().unwrap_or_else(|| Uuid::now_v7().to_string()),
        caller: proxy.host.caller(meta, &context.headers),
        trace: Trace::continue_from(
            meta["traceparent"].as_str().or_else(|| context.header("traceparent")),
        ),
        arguments: arguments.unwrap_or_else(|| Object::new().into()),
        route: None,
        previous_release: None,
        waiting_since: None,
        upstream: None,
        guarded: Vec::new(),
    };
    let (reply, failure) = match call.run(params, current.as_deref()).await {
        Ok(reply) => (reply, None),
        Err(stop) => {
            let (reply, failure) = stop.into_reply(&call);
            (reply, Some(failure))
        }
    };
    call.record(failure.as_ref());
    Ok(Reply { failure: failure.map(|failure| failure.kind), ..reply })
}

impl<'a> Call<'a> {
    async fn run(
        &mut self,
        params: Object,
        current: Option<&'a Index>,
    ) -> Result<Reply, Box<Stop>> {
        let listed = self.find_route()?;
        let vertical = &listed.served.release.vertical;
        let current = current
            .and_then(|index| index.route(self.name))
            .filter(|route| route.served.release.vertical == *vertical);
        self.check_mirrored_headers(listed)?;
        permit::check(self, listed, current, &params)?;
        let plan = arguments::plan(self, listed, current)?;
        self.previous_release = plan.previous_release;

        let request = self.request(params, &plan, listed);
        self.waiting_since = Some(Instant::now());
        let outcome = self.exchange.send(vertical, request).await;
        self.stop_waiting();

        let result = results::publish(self, outcome, &plan)?;
        let reported = result::is_error(&result).then(|| result::text(&result));
        let reply = self.reply_with(result).ok_or_else(|| Stop::too_large(self, &plan))?;
        match reported {
            Some(message) => Err(Stop::reported(reply, message)),
            None => Ok(reply),
        }
    }

    fn stop_waiting(&mut self) {
        self.upstream = self.waiting_since.take().map(|since| since.elapsed());
    }

    /// Withheld, retired and out-of-scope tools look exactly like ones that never existed.
    fn find_route(&mut self) -> Result<Route<'a>, Box<Stop>> {
        let exchange = self.exchange;
        self.route = exchange
            .index
            .route(self.name)
            .filter(|route| exchange.in_scope(&route.served.release.vertical));
        self.route.ok_or_else(|| Stop::unknown_tool(self.name))
    }

    fn check_mirrored_headers(&self, route: Route<'_>) -> Result<(), Box<Stop>> {
        if self.exchange.era == Era::Modern && route.alias.is_none() {
            for param in headers::mirrored_params(route.input_schema.json(), &self.arguments) {
                admission::check_header(
                    self.exchange.context,
                    &param.header,
                    param.value.as_deref(),
                )
                .map_err(Stop::malformed)?;
            }
        }
        Ok(())
    }

    fn request(
        &self,
        mut params: Object,
        plan: &arguments::Plan<'_>,
        listed: Route<'_>,
    ) -> VerticalRequest {
        params.insert("name".into(), plan.source.as_str().into());
        params.insert("arguments".into(), plan.adapted.as_ref().unwrap_or(&self.arguments).clone());
        VerticalRequest {
            repeatable: listed.tool.definition.hints().read_only,
            mirrored_params: headers::mirrored_params(
                plan.live_schema.json(),
                &params["arguments"],
            ),
            request_id: Some(self.request_id.clone()),
            traceparent: Some(self.trace.traceparent()),
            ..self.exchange.request_for(Method::CallTool, params)
        }
    }

    /// OpenAI rejects apps whose results carry request ids, so only QA's URLs show them.
    fn reply_with(&self, mut result: Object) -> Option<Reply> {
        let Exchange { context, scope, .. } = *self.exchange;
        if context.transport == Transport::Http
            && (scope.is_some() || matches!(context.view, View::Candidate(_)))
        {
            object_at(&mut result, "_meta")
                .insert(REQUEST_ID_KEY.into(), self.request_id.as_str().into());
        }
        self.exchange.reply_with(result)
    }

    fn record(&self, failure: Option<&Failure>) {
        let Exchange { proxy, context, started, .. } = *self.exchange;
        let (latency, now) = (started.elapsed(), Timestamp::now());
        proxy.recorder.record(&AnsweredCall {
            request_id: &self.request_id,
            started_at: now.checked_sub(latency).unwrap_or(now),
            vertical: self.route.map(|route| &route.served.release.vertical),
            tool: self.route.map_or(self.name, |route| route.tool.definition.name()),
            alias: self.route.and_then(|route| route.alias).map(|alias| alias.name.as_str()),
            release: self.route.map(|route| route.served.id),
            previous_release: self.previous_release,
            arguments: &self.arguments,
            input_schema: self.route.map(|route| route.input_schema.json()),
            output_schema: self
                .route
                .and_then(|route| route.output_schema)
                .map(|schema| schema.json()),
            failure,
            guarded: &self.guarded,
            latency,
            upstream: self.upstream,
            caller: &self.caller,
            session: context.header(headers::SESSION_ID),
            bypass: self.exchange.is_unpublished(),
            trace: self.trace,
        });
    }
}

/// A call that is cancelled may still have run, so it is recorded too.
impl Drop for Call<'_> {
    fn drop(&mut self) {
        if self.waiting_since.is_some() {
            self.stop_waiting();
            self.record(Some(&Failure {
                kind: FailureKind::Abandoned,
                message: String::new(),
                violations: Vec::new(),
            }));
        }
    }
}
