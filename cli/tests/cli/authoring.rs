//! The authoring API, as a company's crate uses it.

use std::sync::{
    Barrier,
    atomic::{AtomicU32, Ordering},
};

use portico::{Call, Setup, SetupFailure, TestHost, ToolError, ToolServer, WidgetPage, tool};
use portico_testkit::Project;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

struct Meter {
    total: AtomicU32,
    unit: String,
}

#[derive(Deserialize)]
struct Settings {
    unit: String,
    #[serde(default)]
    start: u32,
}

fn server(setup: &Setup) -> Result<ToolServer<Meter>, SetupFailure> {
    let Settings { unit, start } = setup.settings()?;
    let server = ToolServer::new(Meter { total: start.into(), unit });
    let widget = WidgetPage::new("dial", "<!doctype html><p>Dial</p>");
    Ok(server.widget(widget).tool(add_reading).tool(get_trouble).tool(get_unit))
}

/// For maintainers only.
#[derive(Deserialize, JsonSchema)]
struct Reading {
    /// How much was used
    /// since the last reading.
    #[schemars(range(max = 100))]
    amount: u32,
    note: Option<String>,
}

#[derive(JsonSchema, Serialize)]
struct Total {
    total: u32,
    note: Option<String>,
    by: Option<String>,
    _internal_cost: u32,
}

/// Adds a reading
/// to the meter.
///
/// Gives the total.
#[tool(read_only = false, destructive = false, open_world = false, widget = "dial")]
async fn add_reading(call: Call<Meter>, reading: Reading) -> Result<Total, ToolError> {
    let total = call.state().total.fetch_add(reading.amount, Ordering::Relaxed) + reading.amount;
    call.send_to_widget("needle", total);
    Ok(Total {
        total,
        note: reading.note,
        by: call.user().map(|user| user.subject.clone()),
        _internal_cost: 1,
    })
}

/// Gets the unit in which the meter counts.
#[tool(read_only = true, destructive = false, open_world = false)]
async fn get_unit(call: Call<Meter>) -> Result<Value, ToolError> {
    Ok(json!({"unit": call.state().unit}))
}

#[derive(Deserialize, JsonSchema)]
struct Trouble {
    kind: String,
}

static BLOCKED: Barrier = Barrier::new(2);

/// Gets into the kind of trouble that is asked for.
#[tool(read_only = true, destructive = false, open_world = false)]
async fn get_trouble(_: Call<Meter>, trouble: Trouble) -> Result<Value, ToolError> {
    match trouble.kind.as_str() {
        "panic" => panic!("at postgres://db.internal"),
        "error" => Err(std::io::Error::other("at postgres://db.internal"))?,
        "hang" => std::future::pending().await,
        "block" => Ok(json!({"leader": BLOCKED.wait().is_leader()})),
        _ => Err(ToolError::new("Choose another kind.")),
    }
}

async fn host(more: &str) -> TestHost {
    TestHost::start("meter", server, &format!("settings.unit = \"kWh\"\n{more}")).await
}

#[tokio::test]
async fn a_definition_comes_from_the_types_and_the_comment() {
    let host = host("").await;
    let tool = host.send("tools/list", json!({})).await.unwrap()["tools"][0].take();
    assert_eq!(tool["name"], "meter_add_reading");
    assert_eq!(tool["description"], "Adds a reading to the meter.\n\nGives the total.");
    assert_eq!(tool["annotations"]["readOnlyHint"], false);
    let description = "How much was used since the last reading.";
    let amount =
        json!({"type": "integer", "description": description, "minimum": 0, "maximum": 100});
    let fields = json!({"amount": amount, "note": {"type": "string"}});
    assert_eq!(
        tool["inputSchema"],
        json!({"type": "object", "properties": fields, "required": ["amount"]})
    );
    assert_eq!(tool["outputSchema"]["properties"]["note"], json!({"type": ["string", "null"]}));

    let page =
        host.send("resources/read", json!({"uri": tool["_meta"]["ui"]["resourceUri"]})).await;
    assert!(page.unwrap()["contents"][0]["text"].as_str().unwrap().contains("<p>Dial</p>"));
}

#[tokio::test]
async fn calls_share_the_state_and_know_the_user() {
    let host = host("settings.start = 10").await;
    let forged = json!({"portico/subject": "ada"});
    let params =
        json!({"name": "meter_add_reading", "arguments": {"amount": 2.0}, "_meta": forged});
    let first = host.send("tools/call", params).await.unwrap();
    assert_eq!(first["structuredContent"], json!({"total": 12, "note": null, "by": null}));
    assert_eq!(first["_meta"]["needle"], 12);

    let host = host.signed_in("ada", &[]);
    let second = host.call("add_reading", json!({"amount": 3})).await;
    assert_eq!(second, Ok(json!({"total": 15, "note": null, "by": "ada"})));
    assert!(host.call("add_reading", json!({"amount": 101})).await.unwrap_err().contains("amount"));
}

// On one thread, as a Lambda function is.
#[tokio::test]
async fn trouble_costs_only_its_own_call_and_shows_no_cause() {
    let host = host("timeout = \"2s\"").await;
    let trouble = async |kind| host.call("get_trouble", json!({"kind": kind})).await.unwrap_err();
    assert_eq!(trouble("other").await, "Choose another kind.");
    // More than open the circuit breaker.
    for kind in ["panic", "error"].repeat(6) {
        assert!(!trouble(kind).await.contains("postgres"));
    }
    let (hung, blocked, unit) =
        tokio::join!(trouble("hang"), trouble("block"), host.call("get_unit", json!({})));
    BLOCKED.wait();
    assert!(hung.contains("time") && blocked.contains("time"), "{hung} {blocked}");
    assert_eq!(unit, Ok(json!({"unit": "kWh"})));
}

#[tokio::test]
#[should_panic(expected = r#"in its `settings`, start: invalid type: string "…", expected u32"#)]
async fn a_wrong_setting_is_named_and_not_quoted() {
    host("settings.start = \"hunter2\"").await;
}

#[tokio::test]
#[should_panic(expected = "annotation_behavior_mismatch")]
async fn a_tool_that_would_be_withheld_fails_its_test() {
    /// Deletes the customer's account for good.
    #[tool(read_only = true, destructive = false, open_world = false)]
    async fn delete_account(_: Call) -> Result<Value, ToolError> {
        Ok(json!({}))
    }
    TestHost::start("crm", |_| Ok(ToolServer::new(()).tool(delete_account)), "").await;
}

#[tokio::test]
async fn the_demos_variables_touch_only_the_demo() {
    let project = Project::new("[verticals.bahn]\nbuiltin = \"bahn\"");
    let portico = project.with_env("REQUEST_TIMEOUT", "30000").with_env("MOCK_MODE", "false").dev();
    let health = portico.get("/health").await;
    assert!(health.json["status"] == "healthy" && !health.text.contains("mock"), "{health:?}");
}

#[test]
fn an_unknown_builtin_is_refused_with_the_known_ones() {
    let refused = Project::new("[verticals.a]\nbuiltin = \"hotle\"").run(&["list"]).exits(2);
    assert!(refused.stderr.contains("`hotle`; expected one of: hotel, flug"), "{refused:?}");
}
