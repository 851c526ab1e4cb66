use std::fmt;

use jiff::Timestamp;
use portico_protocol::{CallStatus, FailureKind, RepairKind, UpstreamCode, VerticalId};
use portico_releases::ReleaseId;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::Value;

use super::CallKey;
use crate::recording::reason;

/// One answered call, already masked. The same JSON is logged, stored and served.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CallRecord {
    /// The reply's `x-request-id`. A caller may choose and repeat it; `key` is unique.
    pub id: String,
    #[serde(serialize_with = "in_milliseconds")]
    pub time: Timestamp,
    /// `None` for an unknown tool.
    pub vertical: Option<VerticalId>,
    /// The public name.
    pub tool: String,
    pub status: CallStatus,
    pub error: Option<String>,
    pub latency_ms: f64,
    /// `None` when the vertical was not asked.
    pub upstream_ms: Option<f64>,
    /// A keyed hash, like `session` and `user`.
    pub conversation: Option<String>,
    pub session: Option<String>,
    pub release: Option<ReleaseId>,
    pub arguments: Value,
    pub key: CallKey,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub code: Option<FailureKind>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub upstream_code: Option<UpstreamCode>,
    /// The arguments that were refused, or the result fields that were wrong.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub refusals: Vec<RefusedField>,
    /// The arguments that the schema refused as they came, and that were sent as they were meant.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub repairs: Vec<RepairedField>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub user: Option<String>,
    /// The unlisted name that was called.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub alias: Option<String>,
    /// Set when the call fitted only this earlier release's definition.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub previous_release: Option<ReleaseId>,
    /// The kinds of sensitive data that the result guard found.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub guarded: Vec<String>,
    /// Result fields that are not published were left out.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub projected: bool,
    /// Served from the bypass or a preview, not from a published catalog.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub bypass: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub trace_id: Option<String>,
}

impl CallRecord {
    /// Why it failed, in words that quote neither the caller nor the vertical.
    pub fn reason(&self) -> String {
        self.code.map_or("The call failed".into(), |kind| reason(kind, self.upstream_code))
    }
}

#[derive(Clone, Debug, Deserialize, Eq, PartialEq, Serialize)]
pub struct RefusedField {
    /// As in `guests[0].age`; empty for the value as a whole.
    pub field: String,
    /// The schema keyword that failed, such as `required` or `enum`.
    pub keyword: String,
    /// The end of a sentence that starts with the field: "must be one of …".
    pub problem: String,
}

impl fmt::Display for RefusedField {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.field.as_str() {
            "" => write!(f, "the value {}", self.problem),
            field => write!(f, "`{field}` {}", self.problem),
        }
    }
}

#[derive(Clone, Debug, Deserialize, Eq, PartialEq, Serialize)]
pub struct RepairedField {
    pub field: String,
    pub kind: RepairKind,
}

/// Always three digits, so that times also sort as text.
fn in_milliseconds<S: Serializer>(time: &Timestamp, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&format_args!("{time:.3}"))
}

/// A record on its way to the store: serialised once, beside what its keys and rollups need.
#[derive(Clone, Debug)]
pub struct EncodedCall {
    pub(super) json: String,
    pub(super) key: CallKey,
    /// Empty for an unknown tool.
    pub(super) vertical: VerticalId,
    pub(super) status: CallStatus,
    /// `None` when the vertical was not asked.
    pub(super) latency_ms: Option<f64>,
    pub(super) bypass: bool,
    pub(super) guarded: bool,
    pub(super) conversation: Option<String>,
    /// `None` when the key already starts with it.
    pub(super) request_id: Option<String>,
    /// The tool, if the call fitted only its previous definition.
    pub(super) outdated_tool: Option<String>,
}

impl EncodedCall {
    pub fn json(&self) -> &str {
        &self.json
    }
}

impl From<CallRecord> for EncodedCall {
    fn from(record: CallRecord) -> Self {
        let mut json = Vec::with_capacity(512);
        serde_json::to_writer(&mut json, &record).expect("a record has only string keys");
        Self {
            json: String::from_utf8(json).expect("JSON is UTF-8"),
            key: record.key,
            vertical: record.vertical.unwrap_or_else(|| "".into()),
            status: record.status,
            latency_ms: record.upstream_ms.map(|_| record.latency_ms),
            bypass: record.bypass,
            guarded: !record.guarded.is_empty(),
            conversation: record.conversation,
            request_id: Some(record.id).filter(|id| !id.is_empty() && !record.key.starts_with(id)),
            outdated_tool: record.previous_release.map(|_| record.tool),
        }
    }
}
