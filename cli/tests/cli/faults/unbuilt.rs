//! What a host gets does not depend on whether a result's data was built on its way.

use fastrand::Rng;
use serde_json::json;

use super::{cost::answer_with, *};

/// Each of these gives some stage a reason to change a result, or looks as if it might.
const KEYS: [&str; 14] = [
    "a",
    "b",
    "items",
    "layout",
    "ui",
    "password",
    "cardNumber",
    "_internal_cost",
    r"\u005finternal_id",
    "jane@example.com",
    "openai/preview",
    r"openai\/preview",
    r"\u00e9",
    "",
];
const LEAVES: [&str; 22] = [
    "null",
    "true",
    "0",
    "-0",
    "7",
    "1.50",
    "2.0",
    "1E400",
    "4111111111111111",
    r#""""#,
    r#""plain""#,
    r#""_internal_text""#,
    r#""line\nbreak \ud83d""#,
    r#""4111 1111 1111 1111""#,
    r#""\u0034111 1111 1111 1111""#,
    r#""Tr0ub4dor&3-x9Qz""#,
    r#""jane@example.com""#,
    r#"{"resourceUri":"ui://card.html"}"#,
    r#"{"target":{"type":"mcp_app_tool","name":"get_any"}}"#,
    r#"[{"kind":"group","items":[{"kind":"tool","tool":"get_any"}]}]"#,
    r#"[{"type":"resource_link","uri":"ui://card.html"}]"#,
    "[7, 7.0]",
];

/// Mostly from the front, so that many results need no change.
fn pick<'a>(rng: &mut Rng, choices: &[&'a str], plain: usize) -> &'a str {
    let among = if rng.bool() { plain } else { choices.len() };
    choices[rng.usize(..among)]
}

fn object(rng: &mut Rng, depth: u8) -> String {
    let members =
        (0..rng.usize(..3)).map(|_| format!(r#""{}": {}"#, pick(rng, &KEYS, 3), value(rng, depth)));
    format!("{{{}}}", members.collect::<Vec<_>>().join(",\n"))
}

fn value(rng: &mut Rng, depth: u8) -> String {
    match (depth.checked_sub(1), rng.u8(..4)) {
        (Some(depth), 0) => object(rng, depth),
        (Some(depth), 1) => {
            let items: Vec<_> = (0..rng.usize(..3)).map(|_| value(rng, depth)).collect();
            format!("[{}]", items.join(" , "))
        }
        _ => pick(rng, &LEAVES, 8).into(),
    }
}

fn tools() -> [Value; 4] {
    let strict = json!({
        "type": "object",
        "properties": {
            "a": {"type": ["integer", "string", "null"], "maxLength": 8, "minimum": 0},
            "b": {"anyOf": [{"enum": [7, 1.5, true, [], null]}, {"$ref": "#"}]},
            "items": {"uniqueItems": true, "maxProperties": 1, "propertyNames": {"maxLength": 1}},
        },
    });
    let closed = json!({"type": "object", "properties": {"a": {}}, "additionalProperties": false});
    [
        tool("get_any"),
        tool_with("get_strict", "outputSchema", strict),
        tool_with("get_closed", "outputSchema", closed),
        tool_with("get_mentions", "_meta", json!({"openai/extensions": {"mentions/search": {}}})),
    ]
}

#[tokio::test]
async fn a_result_is_the_same_whether_or_not_its_data_is_built() {
    let hotel = Stub::legacy().with_tools(tools());
    let guard = |action| format!("guard = {{ action = \"{action}\", also = [\"email\"] }}\n");
    let config = ["redact", "block", "off"].map(|action| hotel.config(action) + &guard(action));
    let portico = Project::new(&config.concat()).dev();
    let (rng, mut unchanged) = (&mut Rng::with_seed(1), 0);
    for _ in 0..600 {
        let data = if rng.u8(..8) == 0 { value(rng, 2) } else { object(rng, 2) };
        let rest = format!(
            r#""isError":{},"content":[],"structuredContent":{data},"_meta":{}}}"#,
            rng.u8(..8) == 0,
            object(rng, 1)
        );
        let vertical = pick(rng, &["redact", "block", "off"], 1);
        let tool = pick(rng, &["get_any", "get_strict", "get_closed", "get_mentions"], 2);
        let client = if rng.bool() { portico.client() } else { portico.client().modern() };
        let mut results = Vec::new();
        // A result that has a key twice is built at once.
        for start in [r#"{"x":0,"#, r#"{"x":0,"x":0,"#] {
            answer_with(&hotel, format!("{start}{rest}"));
            results.push(client.call(&format!("{vertical}_{tool}"), json!({})).await);
        }
        assert_eq!(results[0].to_string(), results[1].to_string(), "{vertical}_{tool}: {rest}");
        let sent = serde_json::from_str::<Value>(&data).ok();
        unchanged += usize::from(results[0].get("structuredContent") == sent.as_ref());
    }
    assert!((150..450).contains(&unchanged), "both ways should be common: {unchanged}");
}
