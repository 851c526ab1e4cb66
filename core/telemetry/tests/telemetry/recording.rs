use std::{io::Write, sync::mpsc, time::Duration};

use portico_protocol::FailureKind;
use portico_proxy::Caller;
use portico_telemetry::{Masker, Mode, Settings, Telemetry};
use serde_json::json;

use crate::rig::{ALL, Call, Rig};

fn calls_about_jane() -> [Call; 4] {
    let caller = Caller { user: Some("Jane-user".into()), conversation: Some("Jane-chat".into()) };
    let arguments = json!({"city": "Jane, jane@example.com"});
    [
        Call { id: "jane@example.com".into(), arguments, caller, ..Call::to("hotel_search") },
        Call::to("hotel_search").failing(FailureKind::ToolError, "No Jane at +49 171 1234567"),
        Call::to("hotel_search").refused_for(json!({"board": "Jane's", "Jane is ill": true})),
        Call::to("find Jane").failing(FailureKind::UnknownTool, "Unknown tool: find Jane"),
    ]
}

#[tokio::test]
async fn by_default_no_free_text_is_logged_or_stored() {
    let rig = Rig::new().await;
    rig.record(Settings::default(), calls_about_jane()).await;
    let calls = rig.all_calls().await;
    assert_eq!((calls.len(), rig.log.lines().len()), (4, 4));
    for kept in [json!(calls).to_string(), rig.log.text()] {
        assert!(!kept.to_lowercase().contains("jane"), "{kept}");
    }
    let refused = calls.iter().find(|call| !call.refusals.is_empty()).unwrap();
    let error = refused.error.as_deref().unwrap();
    assert!(
        error.contains("`city` is required") && error.contains("`board` must be one of"),
        "{error}"
    );
}

#[tokio::test]
async fn masked_keeps_the_words_and_takes_out_what_is_sensitive() {
    let rig = Rig::new().await;
    let masker = Masker { mode: Mode::Masked, longest_text: 200 };
    rig.record(Settings { masker, ..Settings::default() }, calls_about_jane()).await;
    for kept in [json!(rig.all_calls().await).to_string(), rig.log.text()] {
        for words in ["Jane, [redacted email]", "No Jane at [redacted phone]", "find Jane"] {
            assert!(kept.contains(words), "{words}: {kept}");
        }
        assert!(!kept.contains("example.com") && !kept.contains("Jane-"), "{kept}");
    }
}

#[tokio::test]
async fn a_log_line_cannot_steer_a_terminal_and_keeps_its_value() {
    let rig = Rig::new().await;
    let masker = Masker { mode: Mode::Masked, longest_text: 200 };
    let arguments = json!({"city": "Köln\u{1b}[2J\u{9b}2J\u{7f}\u{202e}\u{2028}"});
    let call = Call { arguments: arguments.clone(), ..Call::to("hotel_search") };
    rig.record(Settings { masker, ..Settings::default() }, [call]).await;
    assert!(rig.log.text().contains(r"Köln\u001b[2J\u009b2J\u007f\u202e\u2028"));
    assert_eq!(rig.log.lines()[0]["arguments"], arguments);
}

#[tokio::test]
async fn on_lambda_the_line_comes_at_once_and_the_store_is_asked_only_in_the_flush() {
    let rig = Rig::new().await;
    let telemetry = rig.lambda(Settings::default()).await;
    Call::to("hotel_search").record(&telemetry);
    telemetry.flush().await;
    rig.relay.take_usage();

    let call = Call::to("hotel_search").failing(FailureKind::Timeout, "");
    call.record(&telemetry);
    let line = rig.log.lines().pop().unwrap();
    assert_eq!((&line["id"], &line["VerticalErrors"]), (&json!(call.id), &json!(1)));
    assert!(rig.relay.take_usage().operations.is_empty());

    // CloudWatch drops a line that names a metric or a dimension which it does not hold.
    let directive = &line["_aws"]["CloudWatchMetrics"][0];
    assert_eq!(directive["Dimensions"], json!([[], ["vertical"]]));
    assert!(line["_aws"]["Timestamp"].is_u64() && line["vertical"].is_string());
    for metric in directive["Metrics"].as_array().unwrap() {
        assert!(line[metric["Name"].as_str().unwrap()].is_number(), "{metric}");
    }

    telemetry.prepare().await;
    telemetry.flush().await;
    let mut operations = rig.relay.take_usage().operations;
    operations.sort();
    assert_eq!(operations, ["BatchWriteItem", "UpdateItem"]);
    assert_eq!(rig.all_calls().await.len(), 2);
}

#[tokio::test]
async fn calls_of_a_previous_definition_are_counted_by_tool() {
    let rig = Rig::new().await;
    let outdated = |hours| Call {
        previous: Some(portico_releases::ReleaseId("old".into())),
        ..Call::to("hotel_search").ago(Duration::from_hours(hours))
    };
    rig.record(
        Settings::default(),
        [outdated(0), outdated(50), outdated(200), Call::to("hotel_book")],
    )
    .await;
    let uses = rig.reader.previous_use(ALL).await.unwrap();
    assert_eq!(json!(uses), json!({"hotel_search": {"lastDay": 1, "lastWeek": 2}}));
}

/// A pipe that takes nothing until its gate is dropped.
struct FullPipe<W>(mpsc::Receiver<()>, W);

impl<W: Write> Write for FullPipe<W> {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        let _ = self.0.recv();
        self.1.write(bytes)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

#[tokio::test]
async fn a_full_pipe_stops_no_call_and_the_log_says_what_it_dropped() {
    let log = crate::rig::SharedLog::default();
    let (gate, closed) = mpsc::channel();
    let pipe = Box::new(FullPipe(closed, log.clone()));
    let masker = Masker { mode: Mode::Masked, longest_text: 4000 };
    let telemetry =
        Telemetry::for_server(Settings { masker, ..Settings::default() }, None, Some(pipe));
    let call = Call { arguments: json!({"city": "x ".repeat(2000)}), ..Call::to("hotel_search") };
    (0..2500).for_each(|_| call.record(&telemetry));
    drop(gate);
    telemetry.flush().await;

    let lines = log.lines();
    let written = lines.iter().filter(|line| line["event"] == "call").count() as u64;
    let dropped: u64 = lines.iter().filter_map(|line| line["dropped"].as_u64()).sum();
    assert!(dropped > 0);
    assert_eq!(written + dropped, 2500);
}

#[tokio::test]
async fn new_settings_keep_what_waits_and_a_vertical_has_its_own_mode() {
    let rig = Rig::new().await;
    let telemetry = rig.lambda(Settings::default()).await;
    Call::to("hotel_search").ago(Duration::from_secs(2)).record(&telemetry);
    let modes = [("hotel".into(), Mode::Choices)].into();
    telemetry.configure(Settings { modes, ..Settings::default() });
    Call::to("hotel_search").ago(Duration::from_secs(1)).record(&telemetry);
    Call::to("bank_search").record(&telemetry);
    telemetry.flush().await;
    let boards = rig.all_calls().await.into_iter().map(|call| call.arguments["board"].clone());
    assert_eq!(Vec::from_iter(boards), ["<string>", "half", "<string>"]);
}
