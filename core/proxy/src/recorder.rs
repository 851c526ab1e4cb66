//! What the proxy tells telemetry about each call.

use std::time::Duration;

use jiff::Timestamp;
use portico_protocol::{CallStatus, FailureKind, Repair, UpstreamCode, VerticalId, Violation};
use portico_releases::ReleaseId;
use serde_json::Value;

use crate::{Caller, Trace};

/// Takes note of every `tools/call`, before its reply is sent. It must not wait.
pub trait Recorder: Send + Sync {
    fn record(&self, call: &AnsweredCall<'_>);

    /// Whether each call becomes a span that a collector gets.
    fn exports_spans(&self) -> bool {
        false
    }
}

/// Counts calls for each end user or conversation. It must not wait.
pub trait RateLimiter: Send + Sync {
    /// Counts one call, or says how long the caller has to wait.
    fn admit(&self, caller: &str) -> Result<(), Duration>;
}

/// One call as it happened. Nothing here is masked or hashed yet: that is the recorder's job.
#[derive(Debug)]
pub struct AnsweredCall<'a> {
    /// The reply's `x-request-id`. A caller may choose it, so it need not be unique.
    pub request_id: &'a str,
    pub started_at: Timestamp,
    /// `None` for an unknown tool.
    pub vertical: Option<&'a VerticalId>,
    /// The public name; for an unknown tool, whatever the caller sent.
    pub tool: &'a str,
    /// The unlisted name that was called, if any.
    pub alias: Option<&'a str>,
    pub release: Option<&'a ReleaseId>,
    /// Set when the call fitted only this earlier release's definition.
    pub previous_release: Option<&'a ReleaseId>,
    /// As the caller sent them, after an alias's adapter and any repairs.
    pub arguments: &'a Value,
    pub repairs: &'a [Repair],
    /// The schema that they were checked against, which tells enum values from free text.
    pub input_schema: Option<&'a Value>,
    pub output_schema: Option<&'a Value>,
    pub failure: Option<&'a Failure>,
    /// The kinds of sensitive data that the result guard found.
    pub guarded: &'a [&'static str],
    /// Result fields that are not published were left out.
    pub projected: bool,
    pub latency: Duration,
    /// `None` when the vertical was not asked.
    pub upstream: Option<Duration>,
    pub caller: &'a Caller,
    pub session: Option<&'a str>,
    /// Served from the bypass or a preview, not from a published catalog.
    pub bypass: bool,
    pub trace: Trace,
}

impl AnsweredCall<'_> {
    pub fn status(&self) -> CallStatus {
        match (self.failure, self.upstream) {
            (None, _) => CallStatus::Ok,
            (Some(failure), None) if !failure.kind.is_outage() => CallStatus::Blocked,
            (Some(_), _) => CallStatus::Error,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Failure {
    pub kind: FailureKind,
    /// What the caller was told. It may quote the vertical, or a key that the caller made up.
    pub message: String,
    /// The arguments that were refused, or the result fields that were wrong.
    pub violations: Vec<Violation>,
    pub upstream_code: Option<UpstreamCode>,
}
