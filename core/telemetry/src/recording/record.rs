//! The one place where a call's raw data becomes what may be kept.

use std::time::Duration;

use crate::table::{CallKey, CallRecord, RefusedField, RepairedField};
use portico_privacy::{Finder, IdHasher, Masker, Mode};
use portico_protocol::{FailureKind, UpstreamCode};
use portico_proxy::{AnsweredCall, Failure};
use serde_json::Value;

use super::Settings;

const UNKNOWN_TOOL: &str = "<unknown>";
const MOST_REFUSALS: usize = 10;
const LONGEST_REQUEST_ID: usize = 200;
/// For the proxy's own words, which `MAX_QUERY_LOG_LENGTH` is not meant to shorten.
const OWN_WORDS: Masker = Masker { mode: Mode::Masked, longest_text: 300 };

pub(super) fn mask(call: &AnsweredCall<'_>, settings: &Settings, hasher: &IdHasher) -> CallRecord {
    let own_mode = call.vertical.and_then(|vertical| settings.modes.get(vertical)).copied();
    let masker = Masker { mode: own_mode.unwrap_or(settings.masker.mode), ..settings.masker };
    let key = CallKey::new(call.request_id, call.started_at);
    let keep = settings.keep_fields.get(call.tool).map_or(&[][..], Vec::as_slice);
    let refusals = call.failure.map(|failure| refusals(call, failure, masker)).unwrap_or_default();
    let hash = |id: Option<&str>| id.map(|id| hasher.hash(id));
    CallRecord {
        id: match call.request_id {
            id if is_plain_request_id(id) => id.into(),
            id => hasher.hash(id),
        },
        time: key.time(),
        vertical: call.vertical.cloned(),
        tool: match (call.vertical, masker.mode) {
            (Some(_), _) => call.tool.into(),
            (None, Mode::Masked) => masker.text(call.tool),
            (None, Mode::Shapes | Mode::Choices) => UNKNOWN_TOOL.into(),
        },
        status: call.status(),
        error: call.failure.map(|failure| error_text(failure, &refusals, masker)),
        latency_ms: milliseconds(call.latency),
        upstream_ms: call.upstream.map(milliseconds),
        conversation: hash(call.caller.conversation.as_deref()),
        session: hash(call.session),
        release: call.release.cloned(),
        arguments: masker.arguments(call.arguments, call.input_schema, keep),
        key,
        code: call.failure.map(|failure| failure.kind),
        upstream_code: call.failure.and_then(|failure| failure.upstream_code),
        refusals,
        repairs: repairs(call, masker),
        user: hash(call.caller.user.as_deref()),
        alias: call.alias.map(String::from),
        previous_release: call.previous_release.cloned(),
        guarded: call.guarded.iter().map(|kind| (*kind).into()).collect(),
        projected: call.projected,
        bypass: call.bypass,
        trace_id: Some(call.trace.trace_id).filter(|id| *id != 0).map(|id| format!("{id:032x}")),
    }
}

/// A caller may put anything in a request id. One that is not simply an id is kept as a hash.
pub(crate) fn is_plain_request_id(id: &str) -> bool {
    uuid::Uuid::try_parse(id).is_ok()
        || (1..=LONGEST_REQUEST_ID).contains(&id.len())
            && id.bytes().all(|byte| byte.is_ascii_graphic())
            && Finder::ALL.find(id).is_empty()
}

fn milliseconds(duration: Duration) -> f64 {
    duration.as_micros() as f64 / 1000.0
}

fn refusals(call: &AnsweredCall<'_>, failure: &Failure, masker: Masker) -> Vec<RefusedField> {
    let schema: Option<&Value> = if failure.kind == FailureKind::InvalidResult {
        call.output_schema
    } else {
        call.input_schema
    };
    let mut refusals = Vec::new();
    for violation in failure.violations.iter().take(MOST_REFUSALS) {
        let refusal = RefusedField {
            field: masker.field(&violation.path, schema),
            keyword: violation.keyword.clone(),
            problem: OWN_WORDS.text(&violation.problem),
        };
        if !refusals.contains(&refusal) {
            refusals.push(refusal);
        }
    }
    refusals
}

/// The items of one array count as one field, so more are looked at than are kept.
fn repairs(call: &AnsweredCall<'_>, masker: Masker) -> Vec<RepairedField> {
    let mut repairs = Vec::new();
    for repair in call.repairs.iter().take(10 * MOST_REFUSALS) {
        let field = masker.field(&repair.path, call.input_schema);
        let repair = RepairedField { field, kind: repair.kind };
        if repairs.len() < MOST_REFUSALS && !repairs.contains(&repair) {
            repairs.push(repair);
        }
    }
    repairs
}

/// Any message may quote the caller or the vertical, so only `masked` keeps one.
fn error_text(failure: &Failure, refusals: &[RefusedField], masker: Masker) -> String {
    let summary = reason(failure.kind, failure.upstream_code);
    let described = refusals.iter().map(RefusedField::to_string);
    match masker.mode {
        _ if !refusals.is_empty() => {
            OWN_WORDS.text(&format!("{summary}: {}", described.collect::<Vec<_>>().join("; ")))
        }
        // Why a token was refused is said in Portico's words alone.
        _ if failure.kind == FailureKind::SignInRequired && !failure.message.is_empty() => {
            OWN_WORDS.text(&failure.message)
        }
        Mode::Masked if !failure.message.is_empty() => masker.text(&failure.message),
        Mode::Masked | Mode::Choices | Mode::Shapes => summary,
    }
}

pub(crate) fn reason(kind: FailureKind, code: Option<UpstreamCode>) -> String {
    match (kind, code) {
        (FailureKind::Unavailable | FailureKind::UpstreamError, Some(code)) => {
            format!("The vertical answered with {code}")
        }
        _ => summary(kind).into(),
    }
}

fn summary(kind: FailureKind) -> &'static str {
    match kind {
        FailureKind::UnknownTool => "Unknown tool",
        FailureKind::InvalidArguments => "Invalid arguments",
        FailureKind::SignInRequired => "The caller has to sign in",
        FailureKind::RateLimited => "The caller is past the rate limit",
        FailureKind::Suspended => "The tool is suspended",
        FailureKind::ToolChanged => "The tool has changed in a way that this call cannot follow",
        FailureKind::CircuitOpen => "The vertical was not asked, because its last calls failed",
        FailureKind::Unavailable => "The vertical is unavailable",
        FailureKind::Timeout => "The vertical timed out",
        FailureKind::UpstreamError => "The vertical answered with a protocol error",
        FailureKind::ToolError => "The tool reported an error",
        FailureKind::InvalidResult => "Invalid result",
        FailureKind::ResultTooLarge => "The result is too large",
        FailureKind::ResultBlocked => "The result was blocked for holding sensitive data",
        FailureKind::Abandoned => "The caller went away before the vertical answered",
    }
}
