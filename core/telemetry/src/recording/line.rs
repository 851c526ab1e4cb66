//! A call's log line: its record, after a few fields that say what the line is.

use crate::table::{CallRecord, EncodedCall};
use jiff::Timestamp;
use portico_protocol::CallStatus;
use serde::Deserialize;
use serde_json::{Value, json};

use super::log::Log;

const START: &str = r#"{"level":"INFO","event":"call","format":1,"#;
const NEWEST_FORMAT: u64 = 1;

#[derive(Debug, thiserror::Error)]
pub enum LineError {
    #[error("it is in format {0}, which this version of Portico cannot read; upgrade Portico")]
    NewerFormat(u64),
    #[error("it is not a whole call record: {0}")]
    Damaged(#[from] serde_json::Error),
}

pub(super) fn write(log: &Log, metrics: &str, call: &EncodedCall) {
    let fields = &call.json()[1..];
    if fields.is_ascii() && !fields.contains('\u{7f}') {
        log.write(&[START, metrics, fields]);
    } else {
        log.write(&[START, metrics, &escape_controls(fields)]);
    }
}

/// Writes whatever would steer a terminal or break a line as a JSON escape. JSON itself escapes only
/// the first 32 such characters.
pub fn escape_controls(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}') {
            escaped += &format!("\\u{:04x}", u32::from(c));
        } else {
            escaped.push(c);
        }
    }
    escaped
}

/// The calls in a log, each with its line's number. The log may also be the one JSON document that
/// `aws logs filter-log-events` prints, or an array of records; there, entries are numbered.
pub fn read_log(text: &str) -> Vec<(usize, Result<CallRecord, LineError>)> {
    let document: Value = serde_json::from_str(text).unwrap_or_default();
    let entries =
        [&document, &document["events"], &document["calls"]].into_iter().find_map(Value::as_array);
    let calls: Vec<_> = match entries {
        Some(entries) => entries.iter().map(read_json).collect(),
        None => text.lines().map(read_line).collect(),
    };
    (1..).zip(calls).filter_map(|(number, call)| Some((number, call.transpose()?))).collect()
}

/// The call in a log line, or in a line of `portico logs --format json`; `None` for any other
/// line. What a log service puts before and after the JSON is skipped.
fn read_line(line: &str) -> Result<Option<CallRecord>, LineError> {
    let Some(start) = line.find('{') else { return Ok(None) };
    match serde_json::Deserializer::from_str(&line[start..]).into_iter::<Value>().next() {
        Some(Ok(json)) => read_json(&json),
        Some(Err(error))
            if line.contains(r#""event":"call""#) || line.contains(r#""latencyMs":"#) =>
        {
            Err(error.into())
        }
        _ => Ok(None),
    }
}

fn read_json(json: &Value) -> Result<Option<CallRecord>, LineError> {
    if json["event"] != "call" && (json.get("key").is_none() || json.get("latencyMs").is_none()) {
        // CloudWatch's events hold the line as their message.
        return json["message"].as_str().map_or(Ok(None), read_line);
    }
    match json["format"].as_u64() {
        Some(format) if format > NEWEST_FORMAT => Err(LineError::NewerFormat(format)),
        _ => Ok(Some(CallRecord::deserialize(json)?)),
    }
}

/// CloudWatch's embedded metric format, which makes metrics of a log line's own fields.
pub(super) struct Metrics {
    namespace: Value,
}

impl Metrics {
    pub(super) fn new(namespace: &str) -> Self {
        Self { namespace: namespace.into() }
    }

    /// The fields to add to a call's line, each followed by a comma.
    pub(super) fn of(&self, call: &CallRecord) -> String {
        let dimensions = if call.vertical.is_some() { r#"[[],["vertical"]]"# } else { "[[]]" };
        format!(
            concat!(
                r#""_aws":{{"Timestamp":{},"CloudWatchMetrics":[{{"Namespace":{},"Dimensions":{},"#,
                r#""Metrics":[{{"Name":"Calls","Unit":"Count"}},"#,
                r#"{{"Name":"VerticalErrors","Unit":"Count"}},"#,
                r#"{{"Name":"latencyMs","Unit":"Milliseconds"}}]}}]}},"#,
                r#""Calls":1,"VerticalErrors":{},"#
            ),
            call.time.as_millisecond(),
            self.namespace,
            dimensions,
            u8::from(call.status == CallStatus::Error),
        )
    }

    pub(super) fn count(&self, name: &str, count: usize) -> String {
        metric_line(self.namespace.as_str().unwrap_or_default(), name, count)
    }
}

/// A log line from which CloudWatch makes one count.
pub fn metric_line(namespace: &str, name: &str, count: usize) -> String {
    let metrics = json!({
        "Namespace": namespace,
        "Dimensions": [[]],
        "Metrics": [{"Name": name, "Unit": "Count"}],
    });
    let now = Timestamp::now().as_millisecond();
    json!({"_aws": {"Timestamp": now, "CloudWatchMetrics": [metrics]}, name: count}).to_string()
}
