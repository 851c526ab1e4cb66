//! What version 0.1 logged and stored must stay readable. Never edit the `format-1` files.

use std::time::Duration;

use portico_telemetry::{
    CallQuery, CallReader, CallRecord, CallWriter, LineError, Period, Rollups, StoreError,
    close_hours, parse_query, read_log,
};
use serde_json::{Value, json};

use crate::rig::{ALL, Rig};

const LINE: &str = include_str!("format-1.log");
const ITEMS: &str = include_str!("format-1.items.jsonl");

fn read_line(line: &str) -> Result<Option<CallRecord>, LineError> {
    read_log(line).pop().map(|(_, call)| call).transpose()
}

fn record() -> CallRecord {
    read_line(LINE).unwrap().unwrap()
}

fn items() -> Vec<Value> {
    ITEMS.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// A request as any other client of the store would send it.
async fn send(rig: &Rig, operation: &str, table: &str, mut request: Value) -> Value {
    request["TableName"] = table.into();
    let scope = "Credential=local/20260601/eu-central-1/dynamodb/aws4_request";
    let reply = portico_testkit::http()
        .post(&rig.url)
        .header(
            "authorization",
            format!("AWS4-HMAC-SHA256 {scope}, SignedHeaders=host, Signature=0"),
        )
        .header("x-amz-target", format!("DynamoDB_20120810.{operation}"))
        .header("content-type", "application/x-amz-json-1.0")
        .body(request.to_string());
    reply.send().await.unwrap().error_for_status().unwrap().json().await.unwrap()
}

#[tokio::test]
async fn format_1_items_are_read() {
    let rig = Rig::new().await;
    let tables = rig.store.table_names();
    for item in items() {
        send(&rig, "PutItem", &tables.telemetry, json!({"Item": item})).await;
    }
    let key =
        json!({"pk": {"S": "KEY"}, "sk": {"S": "ids"}, "fmt": {"N": "1"}, "secret": {"S": "Jefe"}});
    send(&rig, "PutItem", &tables.control, json!({"Item": key})).await;

    let raw_id = "what do ya want for nothing?";
    for filter in [("limit", "5"), ("id", "req-1"), ("status", "error"), ("conversation", raw_id)] {
        assert_eq!(rig.calls(ALL, parse_query([filter]).unwrap()).await, [record()], "{filter:?}");
    }
    let table = CallReader::new(&rig.store);
    let shards = table.shards(ALL).await.unwrap();
    let tally = table.rollups(&shards, Period::Hour, 0).await.unwrap().remove(0).tally;
    assert_eq!(
        (tally.calls, tally.errors, tally.guarded, tally.previous["hotel_search"]),
        (1, 1, 1, 1)
    );
    assert_eq!(tally.percentile_ms(0.5), Some(37.88));
}

#[tokio::test]
async fn a_format_1_line_is_stored_as_format_1_items() {
    let rig = Rig::new().await;
    let writer = CallWriter::new(rig.store.clone(), 2, Duration::from_hours(36_500 * 24));
    writer.put_missing(&[record().into()]).await.unwrap();
    let mut stored = send(&rig, "Scan", &rig.store.table_names().telemetry, json!({})).await;
    let stored = stored["Items"].as_array_mut().unwrap();
    stored.sort_by_key(|item| item["pk"].to_string());
    let is_rollup = |item: &Value| item["pk"]["S"].as_str().unwrap().starts_with(['M', 'H']);
    let mut expected = items();
    for items in [&mut *stored, &mut expected] {
        items.retain(|item| !is_rollup(item));
    }
    assert_eq!(*stored, expected);
}

#[tokio::test]
async fn an_hour_that_both_formats_have_counted_in_has_each_call_once() {
    let rig = Rig::new().await;
    for mut item in items() {
        item["exp"] = json!({"N": "4933918800"});
        send(&rig, "PutItem", &rig.store.table_names().telemetry, json!({"Item": item})).await;
    }
    let writer = CallWriter::new(rig.store.clone(), 2, Duration::from_hours(36_500 * 24));
    let mut rollups = Rollups::default();
    writer.count_stored(&mut rollups, &CallRecord { bypass: false, ..record() }.into());
    writer.add_rollups(&mut rollups).await.unwrap();

    let table = CallReader::new(&rig.store);
    let shards = table.shards(ALL).await.unwrap();
    let calls = async |period| {
        let rollups = table.rollups(&shards, period, 0).await.unwrap();
        rollups.iter().map(|rollup| rollup.tally.calls).collect::<Vec<_>>()
    };
    assert_eq!([calls(Period::Minute).await, calls(Period::Hour).await], [[2], [2]]);
    close_hours(&rig.store).await.unwrap();
    assert_eq!(calls(Period::Hour).await, [2]);
}

#[tokio::test]
async fn a_newer_format_is_refused() {
    let rig = Rig::new().await;
    let mut items = items();
    items[0]["fmt"]["N"] = "2".into();
    for item in items {
        send(&rig, "PutItem", &rig.store.table_names().telemetry, json!({"Item": item})).await;
    }
    let error = rig.reader.calls(ALL, &CallQuery::default()).await.unwrap_err();
    assert!(matches!(error, StoreError::NewerFormat { found: 2, .. }), "{error}");
    let line = LINE.replace(r#""format":1"#, r#""format":2"#);
    assert!(matches!(read_line(&line), Err(LineError::NewerFormat(2))));
}

#[test]
fn a_line_is_read_however_a_log_service_wrapped_it() {
    for line in [
        format!("2026-06-01T12:00:00.300000+00:00 2026/06/01/[$LATEST]0123 {LINE}"),
        json!({"timestamp": 1, "message": LINE}).to_string(),
        format!("{:#}", json!({"events": [{"message": "START"}, {"message": LINE}]})),
        json!(record()).to_string(),
    ] {
        assert_eq!(read_line(&line).unwrap(), Some(record()), "{line}");
    }
    for other in ["", "START RequestId: 1", r#"{"level":"WARN","message":"a {brace"}"#] {
        assert_eq!(read_line(other).unwrap(), None);
    }
    for cut in [&LINE[..60], &json!(record()).to_string()[..250]] {
        assert!(matches!(read_line(cut), Err(LineError::Damaged(_))), "{cut}");
    }
}
