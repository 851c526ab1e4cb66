//! The `tools/call` pipeline. Each stage gives the type that the next one takes.
//!
//! ```text
//! route -> permit -> bind arguments -> send -> bind result -> filter -> reply -> record
//! ```

mod answer;
mod stages;
mod stop;

use std::time::Duration;

use bytes::Bytes;
use jiff::Timestamp;
use portico_protocol::{
    FailureKind, Fault, Object, Repair, RequestId, headers, json::object_at, result,
};
use portico_releases::ReleaseId;
use serde_json::Value;
use stages::Routed;
use stop::{Stop, Told};
use tokio::time::Instant;
use uuid::Uuid;

use crate::{
    AnsweredCall, Caller, Failure, Reply, Trace, Transport, View, catalog::Route,
    exchange::Exchange, outbound::Public,
};

const REQUEST_ID_KEY: &str = "portico/requestId";

/// How a call ended.
#[derive(Debug)]
pub struct Called {
    /// A tool error is a result too.
    pub result: Result<Object, Fault>,
    /// `None` if it worked.
    pub failure: Option<FailureKind>,
}

/// The same, with the result also as the text whose size has been checked.
pub(crate) struct Ended {
    result: Result<(Public, Public<Bytes>), Fault>,
    failure: Option<FailureKind>,
}

impl From<Ended> for Called {
    fn from(Ended { result, failure }: Ended) -> Self {
        Self { result: result.map(|(result, _)| result.into_object()), failure }
    }
}

/// One call, and what the stages have learnt of it for its record.
struct Call<'a> {
    exchange: &'a Exchange<'a>,
    name: &'a str,
    request_id: String,
    caller: Caller,
    trace: Trace,
    arguments: Value,
    repairs: Vec<Repair>,
    route: Option<Route<'a>>,
    previous_release: Option<&'a ReleaseId>,
    /// Set while the vertical has the call.
    waiting_since: Option<Instant>,
    upstream: Option<Duration>,
    guarded: Vec<&'static str>,
    is_projected: bool,
}

pub(crate) async fn reply(
    exchange: &Exchange<'_>,
    id: &RequestId,
    mut params: Object,
) -> Result<Reply, Fault> {
    let Some(Value::String(name)) = params.get_mut("name").map(Value::take) else {
        return Err(Fault::InvalidParams(r#""name" must be a tool's name"#));
    };
    let arguments = params.get_mut("arguments").map(Value::take).unwrap_or_default();
    let (_, json) = run(exchange, &name, arguments, params).await.result?;
    Ok(Reply::result(id, &json))
}

/// `params` are the request's other ones.
pub(crate) async fn run(
    exchange: &Exchange<'_>,
    name: &str,
    arguments: Value,
    params: Object,
) -> Ended {
    let Exchange { services, context, .. } = *exchange;
    let meta = params.get("_meta").unwrap_or(&Value::Null);
    let mut call = Call {
        exchange,
        name,
        request_id: context.request_id.clone().unwrap_or_else(|| Uuid::now_v7().to_string()),
        caller: services.host.caller(meta, &context.headers),
        trace: Trace::continue_from(
            meta["traceparent"].as_str().or_else(|| context.header("traceparent")),
        ),
        arguments: if arguments.is_null() { Object::new().into() } else { arguments },
        repairs: Vec::new(),
        route: None,
        previous_release: None,
        waiting_since: None,
        upstream: None,
        guarded: Vec::new(),
        is_projected: false,
    };
    let (result, failure) = match call.pipeline(params).await {
        Ok((result, json)) => {
            let failure = result::is_error(result.fields()).then(|| Failure {
                upstream_code: None,
                kind: FailureKind::ToolError,
                message: result::text(result.fields()),
                violations: Vec::new(),
            });
            (Ok((result, json)), failure)
        }
        Err(stop) => {
            let Stop { failure, told } = *stop;
            (call.tell(told, &failure), Some(failure))
        }
    };
    call.record(failure.as_ref());
    Ended { result, failure: failure.map(|failure| failure.kind) }
}

impl Call<'_> {
    async fn pipeline(&mut self, params: Object) -> Result<(Public, Public<Bytes>), Box<Stop>> {
        let exchange = self.exchange;
        let routed = Routed::find(exchange, self.name)?;
        self.route = Some(routed.route);
        let permitted = routed.permit(&self.caller, &self.arguments, &params)?;
        let bound = permitted.bind(&mut self.arguments, &mut self.repairs)?;
        self.previous_release = bound.binding.earlier_release.as_ref();

        self.waiting_since = Some(Instant::now());
        let answered = bound.send(params, &self.request_id, &self.trace).await;
        self.stop_waiting();
        self.upstream = self.upstream.filter(|_| answered.was_asked());

        let (sent, mut filter) = (answered.sent, exchange.filter(answered.sent.route.served));
        let public = answered.publish(&mut filter, &mut self.is_projected);
        self.guarded = filter.found;
        let mut public = public?;
        let Route { served, tool, .. } = sent.route;
        exchange.services.host.publish_names(public.payload_mut(), served, Some(tool));
        self.encode(public).ok_or_else(|| sent.too_large(exchange.services.limits.result_bytes))
    }

    fn stop_waiting(&mut self) {
        self.upstream = self.waiting_since.take().map(|since| since.elapsed());
    }

    fn tell(&self, told: Told, failure: &Failure) -> Result<(Public, Public<Bytes>), Fault> {
        let result = match told {
            Told::Message => result::error(&failure.message),
            Told::Result(result) => result,
            Told::Fault(fault) => return Err(fault),
        };
        self.encode(Public::own(result)).ok_or_else(|| Fault::Internal(failure.message.clone()))
    }

    /// OpenAI rejects apps whose results carry request ids, so only QA's URLs show them.
    fn encode(&self, mut result: Public) -> Option<(Public, Public<Bytes>)> {
        let Exchange { context, scope, .. } = *self.exchange;
        if context.transport == Transport::Http
            && (scope.is_some() || matches!(context.view, View::Candidate(_)))
        {
            object_at(result.fields_mut(), "_meta")
                .insert(REQUEST_ID_KEY.into(), self.request_id.as_str().into());
        }
        let json = self.exchange.encode(&mut result)?;
        Some((result, json))
    }

    fn record(&self, failure: Option<&Failure>) {
        let Exchange { services, context, started, .. } = *self.exchange;
        let (latency, now) = (started.elapsed(), Timestamp::now());
        let listed = self.route.map(|route| &route.shapes.listed);
        services.recorder.record(&AnsweredCall {
            request_id: &self.request_id,
            started_at: now.checked_sub(latency).unwrap_or(now),
            vertical: self.route.map(|route| route.served.id()),
            tool: self.route.map_or(self.name, |route| route.tool.name()),
            alias: self.route.and_then(|route| route.alias).map(|alias| alias.name.as_str()),
            release: self.route.map(|route| &route.served.release),
            previous_release: self.previous_release,
            arguments: &self.arguments,
            repairs: &self.repairs,
            input_schema: listed.map(|binding| binding.input_schema.json()),
            output_schema: listed.and_then(|binding| Some(binding.output_schema()?.json())),
            failure,
            guarded: &self.guarded,
            projected: self.is_projected,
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
                upstream_code: None,
                kind: FailureKind::Abandoned,
                message: String::new(),
                violations: Vec::new(),
            }));
        }
    }
}
