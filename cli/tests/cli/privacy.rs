//! Under the default settings, nothing that a user gave is kept or passed on to anyone but the
//! vertical, whichever way a call takes and however it ends.

use std::{collections::BTreeSet, fs};

use portico_testkit::{Client, Project, Reply, Running, Stub, eventually, tool};
use serde_json::{Value, json};

/// A text, a choice from an `enum`, an integer and a number. Booleans and nulls cannot be marked.
const MARKS: [&str; 4] = ["Mustermann", "hiv-positive", "73915482619", "6172.83945"];

fn arguments() -> Value {
    let every_type = json!({
        "text": "Erika Mustermann", "choice": "hiv-positive", "integer": 73915482619_u64,
        "number": 6172.83945, "boolean": true, "null": null, "Mustermann": "Mustermann",
    });
    let mut arguments = every_type.clone();
    arguments["list"] = json!([every_type, "Mustermann", false]);
    arguments["object"] = every_type;
    arguments
}

fn tools() -> [Value; 3] {
    let mut open = tool("get_quote");
    // The store holds this schema, but compressed, so the choice is not found there.
    open["inputSchema"]["properties"] = json!({
        "text": {"type": "string"}, "choice": {"enum": ["hiv-positive", "none"]},
        "integer": {"type": "integer"}, "number": {"type": "number"}, "boolean": {"type": "boolean"},
        "null": {"type": "null"}, "list": {"type": "array", "items": {"$ref": "#/properties/object"}},
        "object": {"properties": {"text": {}, "choice": {"const": "hiv-positive"}, "boolean": {}}},
    });
    let mut strict = tool("get_price");
    strict["inputSchema"] = json!({"type": "object", "additionalProperties": false, "properties": {
        "text": {"pattern": "^a$"}, "choice": {"enum": ["none"]}, "integer": {"multipleOf": 2},
        "number": {"maximum": 1}, "boolean": {"type": "array"}, "null": {"not": {}},
        "list": {"type": "array", "items": {"type": "null"}, "contains": {"type": "integer"}},
        "object": {"propertyNames": {"maxLength": 2}, "maxProperties": 1, "oneOf": [{}, {}]},
    }});
    let mut typed = tool("get_offer");
    let closed = json!({"additionalProperties": {"type": "array"}});
    typed["outputSchema"] = json!({"type": "object", "properties": {"object": closed}});
    [open, strict, typed]
}

fn failures() -> Vec<Reply> {
    let said = arguments().to_string();
    vec![
        Reply::Result(json!({"isError": true, "content": [{"type": "text", "text": said}]})),
        Reply::Error(json!({"code": -32602, "message": said, "data": arguments()})),
        Reply::Result(json!({"resultType": "Mustermann", "content": arguments()})),
        Reply::Result(json!(said)),
        Reply::text(&format!("{said} 4111 1111 1111 1111")),
        Reply::text(&said.repeat(1000)),
        Reply::raw(500, "application/json", said.clone()),
        Reply::raw(200, "application/json", said[1..].to_owned()),
        Reply::raw(200, "text/html", said.clone()),
        Reply::events(format!("data: {said}\n\n")),
        Reply::status(307).with_header("location", "http://127.0.0.1:9/Mustermann"),
        Reply::Reset,
        Reply::Hang,
    ]
}

async fn call(client: &Client, name: &str, user: &str) {
    let meta = json!({"openai/subject": user, "openai/session": user, "note": "Mustermann"});
    let params = json!({"name": name, "arguments": arguments(), "_meta": meta});
    client.request("tools/call", params).await;
}

async fn take_every_route(portico: &Running) {
    let preview = portico.project.run(&["preview", "shop"]).exits(0).stdout;
    let preview = preview.split_whitespace().find_map(|word| word.split_once("/mcp/preview/"));
    let preview = format!("/mcp/preview/{}", preview.unwrap().1);
    let paths = ["/mcp", "/api/mcp", "/mcp/messages", "/mcp/scope/shop", "/mcp/v/1"];
    for path in paths.into_iter().chain(["/mcp?bypass-conformance=true", &preview]) {
        let client = || Client::new(&portico.url(path)).with_header("mcp-session-id", "Mustermann");
        for name in ["shop_get_quote", "shop_get_price", "shop_get_offer", "old", "Mustermann"] {
            let user = format!("Mustermann {path} {name}");
            call(&client(), name, &user).await;
            call(&client().modern(), name, &user).await;
            let envelope = json!({"tool": name, "arguments": arguments(), "request_id": user});
            client().post(envelope.to_string()).await;
            let params = json!({"name": name, "arguments": arguments()});
            let message =
                json!({"jsonrpc": "2.0", "id": user, "method": "tools/call", "params": params});
            client().post(json!([message]).to_string()).await;
            client().post(message.to_string()[1..].to_owned()).await;
        }
    }
}

#[tokio::test]
async fn no_value_reaches_the_store_the_log_a_span_or_a_webhook() {
    let shop = Stub::legacy().with_tools(tools());
    shop.set_prompts([json!({"name": "offer"})]);
    shop.set_resource_templates([json!({"name": "order", "uriTemplate": "order://{id}"})]);
    let [collector, webhook] = [(); 2].map(|()| Stub::legacy());
    collector.always("*", Reply::status(200));
    webhook.always("*", Reply::status(200));
    let config = format!(
        "rules = \"off\"\ncatalog_ttl = \"0s\"\nlimits = {{ result_size = \"64KiB\", calls_per_minute = 2 }}\n\
         guard.action = \"block\"\ncircuit_breaker.failures = 0\ntelemetry.otlp.url = {:?}\n\
         {}\ntimeout = \"3s\"\nnotify = {:?}\naliases.old.tool = \"get_quote\"\n{CRASHING_CHILD}",
        collector.url(),
        shop.config("shop"),
        webhook.url(),
    );
    let project = Project::new(&config);
    project.write("child.sh", CHILD);
    let portico = project.dev();
    let client = portico.client();

    take_every_route(&portico).await;
    for (number, failure) in failures().into_iter().enumerate() {
        let others = [
            ("prompts/get", json!({"name": "shop_offer", "arguments": {"a": "Mustermann"}})),
            ("resources/read", json!({"uri": "order://shop/Mustermann"})),
        ];
        shop.always("tools/call", failure.clone());
        call(&client, "shop_get_quote", &format!("Mustermann {number}")).await;
        for (method, params) in others.into_iter().filter(|_| !matches!(failure, Reply::Hang)) {
            shop.always(method, failure.clone());
            client.request(method, params).await;
        }
    }
    call(&client, "desk_get_desk", "Mustermann at the desk").await;
    project.run(&["suspend", "shop"]).exits(0);
    // Enough to pass the rate limit even at the turn of a minute.
    for name in ["shop_get_quote"].into_iter().chain(["desk_get_desk"; 5]) {
        call(&client, name, "Mustermann").await;
    }
    shop.always("*", Reply::status(503));
    project.run(&["refresh"]).exits(0);
    eventually("the team is told", async || webhook.seen("*").pop()).await;
    let ended = portico.stop().exits(0);

    let records = project.run(&["logs", "-n", "1000", "--format", "json"]).exits(0).stdout;
    let records = Vec::from_iter(records.lines().map(|line| line.parse::<Value>().unwrap()));
    let codes = BTreeSet::from_iter(records.iter().filter_map(|record| record["code"].as_str()));
    let expected = "INVALID_ARGUMENTS INVALID_RESULT RATE_LIMITED RESULT_BLOCKED RESULT_TOO_LARGE \
                    SUSPENDED TIMEOUT TOOL_ERROR UNAVAILABLE UNKNOWN_TOOL UPSTREAM_ERROR";
    assert!(expected.split(' ').all(|code| codes.contains(code)), "{codes:?}");
    assert!(records.iter().any(|record| record["arguments"]["boolean"] == "<boolean>"));
    for arguments in records.iter().map(|record| record["arguments"].to_string()) {
        assert!(!arguments.contains("true") && !arguments.contains("false"), "{arguments}");
    }

    let posted = |to: &Stub| to.seen("*").into_iter().flat_map(|seen| seen.bytes).collect();
    let files = fs::read_dir(project.path().join(".portico")).unwrap();
    let places: [(&str, Vec<u8>); 4] = [
        ("store", files.flat_map(|file| fs::read(file.unwrap().path()).unwrap()).collect()),
        ("log", (ended.stdout + &ended.stderr).into()),
        ("spans", posted(&collector)),
        ("webhook", posted(&webhook)),
    ];
    for (place, bytes) in places {
        let text = String::from_utf8_lossy(&bytes);
        assert!(text.contains("shop"), "nothing reached the {place}");
        for mark in MARKS {
            let line = text.lines().find(|line| line.contains(mark));
            assert_eq!(line, None, "{mark} is in the {place}");
        }
    }
}

const CRASHING_CHILD: &str = "[verticals.desk]\ncommand = [\"sh\", \"child.sh\"]";

/// A stdio server that dies of its first call, and quotes it on stderr as a traceback would.
const CHILD: &str = r#"while read -r line; do
  id=$(echo "$line" | sed -n 's/.*"id":\([^,}]*\).*/\1/p')
  case $line in
    *tools/call*) echo "cannot handle $line" >&2; exit 1 ;;
    *'"initialize"'*) reply='"result":{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"desk","version":"1"}}' ;;
    *tools/list*) reply='"result":{"tools":[{"name":"get_desk","inputSchema":{"type":"object"}}]}' ;;
    *) reply='"error":{"code":-32601,"message":"unknown"}' ;;
  esac
  [ -z "$id" ] || echo "{\"jsonrpc\":\"2.0\",\"id\":$id,$reply}"
done
"#;
