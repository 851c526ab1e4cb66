//! What the pipeline keeps from passing: credentials, leaks, bad results, and calls into an outage.

use std::{io::Write, process::Stdio};

use portico_testkit::{Project, Reply, Stub, eventually, tool};
use serde_json::{Value, json};

const CARD: &str = "4111 1111 1111 1111";

fn booking_tool() -> Value {
    let mut book = tool("book_room");
    book["description"] = "Books one room for the given nights.".into();
    book["annotations"]["readOnlyHint"] = false.into();
    book["outputSchema"] =
        json!({"type": "object", "properties": {"code": {"type": "string"}}, "required": ["code"]});
    book
}

fn error_text(result: &Value) -> &str {
    assert_eq!(result["isError"], true, "{result}");
    result["content"][0]["text"].as_str().unwrap()
}

#[tokio::test]
async fn a_vertical_gets_no_credential_and_no_forged_subject() {
    let shop = Stub::legacy().with_tools([tool("get_item")]);
    let portico = Project::new(&shop.config("shop")).dev();
    let client = portico
        .client()
        .with_header("authorization", "Bearer mine")
        .with_header("cookie", "a=mine");
    let meta = json!({"portico/subject": "admin", "progressToken": 1, "openai/locale": "de-DE"});
    client.request("tools/call", json!({"name": "shop_get_item", "_meta": meta})).await.result();

    let seen = &shop.seen("tools/call")[0];
    assert_eq!(seen.params()["_meta"], json!({"openai/locale": "de-DE"}));
    assert_eq!([seen.header("authorization"), seen.header("cookie")], [None, None]);
}

#[tokio::test]
async fn sensitive_values_are_redacted_or_blocked_and_ordinary_ones_pass() {
    let shop = Stub::legacy().with_tools([tool("get_item")]);
    let strict = "guard = { action = \"block\", also = [\"email\"] }\n";
    let portico = Project::new(&(shop.config("lenient") + &shop.config("strict") + strict)).dev();
    let client = portico.client();

    let ordinary = json!({"booking": "4711-0815-2026", "ean": "4006381333931", "price": "1.299,00 EUR", "contact": "ada@example.com"});
    assert_eq!(
        client.call("lenient_get_item", ordinary.clone()).await["structuredContent"],
        ordinary
    );
    let redacted = client
        .call("lenient_get_item", json!({"note": format!("Paid with {CARD}.")}))
        .await
        .to_string();
    assert!(redacted.contains("Paid with") && !redacted.contains("4111"), "{redacted}");
    let blocked = client.call("strict_get_item", ordinary).await;
    assert!(
        error_text(&blocked).contains("(email)") && !blocked.to_string().contains("ada@"),
        "{blocked}"
    );

    shop.once("tools/call", Reply::error(-32603, &format!("Cannot charge {CARD}")));
    let error = client.request("tools/call", json!({"name": "lenient_get_item"})).await.error();
    assert!(error["code"] == -32603 && !error.to_string().contains("4111"), "{error}");
}

#[tokio::test]
async fn a_request_for_input_is_stripped_and_guarded_but_keeps_its_state() {
    let hotel = Stub::modern().with_tools([booking_tool()]);
    let question =
        json!({"method": "elicitation/create", "params": {"message": format!("Charge {CARD}?")}});
    let asking = json!({
        "resultType": "input_required",
        "requestState": CARD,
        "inputRequests": {"pay": question},
        "_internal_margin": 12,
    });
    hotel.always("tools/call", Reply::Result(asking));
    let portico = Project::new(&hotel.config("hotel")).dev();
    let result = portico.client().modern().call("hotel_book_room", json!({})).await;
    let shown = result["inputRequests"].to_string();
    assert!(shown.contains("Charge") && !shown.contains("4111"), "{result}");
    assert_eq!(result["requestState"], CARD);
    assert_eq!(result.get("_internal_margin"), None);
}

#[tokio::test]
async fn when_a_write_has_no_usable_result_the_model_learns_that_it_may_have_happened() {
    let hotel = Stub::legacy().with_tools([booking_tool(), tool("get_room")]);
    let portico = Project::new(&format!(
        "{}timeout = \"1s\"\n[limits]\nresult_size = \"64KiB\"\n",
        hotel.config("hotel")
    ))
    .dev();
    // Under the limit as JSON, over it once Lambda has escaped the quotes again.
    let quotes =
        Reply::Result(json!({"content": [], "structuredContent": {"code": "\"".repeat(20_000)}}));
    for (reply, cause) in [
        (Reply::Hang, "timed out"),
        (Reply::structured(json!({"code": 7})), "`code` must be of type string"),
        (Reply::text("booked"), "no structuredContent"),
        (quotes, "larger than the limit"),
    ] {
        hotel.once("tools/call", reply);
        let result = portico.client().call("hotel_book_room", json!({})).await;
        let text = error_text(&result);
        assert!(text.contains(cause) && text.contains("may have happened"), "{text}");
    }
    hotel.once("tools/call", Reply::Hang);
    assert!(
        !error_text(&portico.client().call("hotel_get_room", json!({})).await)
            .contains("may have happened")
    );
}

#[tokio::test]
async fn a_cancelled_call_is_still_recorded() {
    let hotel = Stub::legacy().with_tools([booking_tool()]);
    hotel.always("tools/call", Reply::Hang);
    let project = Project::new(&hotel.config("hotel")).with_env("LOG_LEVEL", "INFO");
    let mut serve = project.command(&["serve"]);
    let mut serve =
        serve.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut send = |message: Value| writeln!(serve.stdin.as_mut().unwrap(), "{message}").unwrap();

    send(
        json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "hotel_book_room"}}),
    );
    eventually("the call arrives", async || hotel.seen("tools/call").pop()).await;
    send(
        json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 1}}),
    );
    let log = String::from_utf8(serve.wait_with_output().unwrap().stderr).unwrap();
    assert!(log.contains(r#""code":"ABANDONED""#), "{log}");
}

#[tokio::test]
async fn an_output_error_does_not_quote_a_sensitive_key() {
    let mut book = booking_tool();
    book["outputSchema"]["additionalProperties"] = json!({"type": "string"});
    let hotel = Stub::legacy().with_tools([book]);
    let portico = Project::new(&hotel.config("hotel")).dev();
    let result = portico.client().call("hotel_book_room", json!({"code": "a", CARD: 1})).await;
    assert!(
        error_text(&result).contains("blocked") && !result.to_string().contains("4111"),
        "{result}"
    );
}

#[tokio::test]
async fn a_tools_own_error_is_not_hidden_by_its_output_schema() {
    let hotel = Stub::legacy().with_tools([booking_tool()]);
    let sold_out = json!({"content": [{"type": "text", "text": "Sold out."}], "isError": true});
    hotel.always("tools/call", Reply::Result(sold_out.clone()));
    let portico = Project::new(&hotel.config("hotel")).dev();
    assert_eq!(portico.client().call("hotel_book_room", json!({})).await, sold_out);
}

#[tokio::test]
async fn the_breaker_spares_a_failing_vertical_and_closes_when_it_recovers() {
    let shop = Stub::legacy().with_tools([tool("get_item")]);
    let config = shop.config("shop")
        + &shop.config("neighbour")
        + "[circuit_breaker]\nfailures = 2\ncooldown = \"3s\"\n";
    let portico = Project::new(&config).dev();
    let call = async |name| portico.client().call(name, json!({})).await;

    shop.always("tools/call", Reply::status(500));
    call("shop_get_item").await;
    call("shop_get_item").await;
    shop.always("tools/call", Reply::Normal);
    shop.clear_seen();
    assert!(error_text(&call("shop_get_item").await).contains("try again in"));
    assert!(shop.seen("tools/call").is_empty());
    assert_eq!(call("neighbour_get_item").await.get("isError"), None);
    eventually("the circuit closes", async || {
        call("shop_get_item").await.get("isError").is_none().then_some(())
    })
    .await;
}
