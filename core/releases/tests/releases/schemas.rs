//! The meaning of each keyword, as pairs of a narrower and a wider schema.

use portico_protocol::Tool;
use portico_releases::{Change, diff_tools};
use serde_json::{Value, json};

/// A tool with one argument or result field `x`. The field's definitions move to the root.
fn tool(key: &str, field: &Value) -> Tool {
    let schema = json!({"type": "object", "properties": {"x": field}, "$defs": field.get("$defs").unwrap_or(&json!({}))});
    Tool(json!({"name": "t", key: schema}))
}

fn breaks(old: &Tool, new: &Tool) -> Vec<String> {
    diff_tools(old, new).into_iter().filter(Change::breaks).map(|change| change.message).collect()
}

fn input(old: &Value, new: &Value) -> Vec<String> {
    breaks(&tool("inputSchema", old), &tool("inputSchema", new))
}

fn output(old: &Value, new: &Value) -> Vec<String> {
    breaks(&tool("outputSchema", old), &tool("outputSchema", new))
}

fn json(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

const NONE: [&str; 0] = [];

/// Narrow, wide, and what an input that goes from wide to narrow no longer accepts.
#[rustfmt::skip]
const NARROWER: &[(&str, &str, &str)] = &[
    (r#"{"type":"integer"}"#, r#"{"type":"number"}"#, "a fractional number"),
    (r#"{"type":"string"}"#, r#"{"anyOf":[{"type":"string"},{"type":"null"}]}"#, "null"),
    (r#"{"enum":["a"]}"#, r#"{"enum":["c","b","a"]}"#, r#""c" or "b""#),
    (r#"{"const":"a"}"#, r#"{"type":"string"}"#, r#"a value other than "a""#),
    (r#"{"const":true}"#, r#"{"type":"boolean"}"#, "false"),
    (r#"{"type":"number","exclusiveMinimum":0}"#, r#"{"type":"number","minimum":0}"#, "a number of 0 or less"),
    (r#"{"type":"integer","maximum":9007199254740992}"#, r#"{"type":"integer","maximum":9007199254740993}"#, "a number above 9007199254740992"),
    (r#"{"type":"number","multipleOf":0.3}"#, r#"{"type":"number","multipleOf":0.1}"#, "a number that is no multiple of 0.3"),
    (r#"{"type":"string","minLength":1}"#, r#"{"type":"string"}"#, "a string that is empty"),
    (r#"{"type":"string","pattern":"^[a-z]+$"}"#, r#"{"type":"string","pattern":"^[a-z0-9]+$"}"#, r#""0", which does not match the pattern ^[a-z]+$"#),
    (r#"{"type":"string","pattern":"^a+$"}"#, r#"{"type":"string","pattern":"a"}"#, r#""ab", which does not match the pattern ^a+$"#),
    (r#"{"type":"string","format":"date"}"#, r#"{"type":"string"}"#, "a string that is not in the format date"),
    (r#"{"type":"array","maxItems":2}"#, r#"{"type":"array"}"#, "an array with more than 2 items"),
    (r#"{"type":"array","uniqueItems":true}"#, r#"{"type":"array"}"#, "an array with repeated items"),
    (r#"{"prefixItems":[{"type":"string"}],"items":false}"#, r#"{"prefixItems":[{"type":"string"}]}"#, "an array with more than 1 item"),
    (r#"{"type":"object","additionalProperties":false}"#, r#"{"type":"object"}"#, "an object with undeclared keys"),
    (r#"{"type":"object","propertyNames":{"maxLength":3}}"#, r#"{"type":"object","propertyNames":{"maxLength":4}}"#, "an object with keys that `propertyNames` rules out"),
    (r#"{"allOf":[{"type":"integer"},{"minimum":1}]}"#, r#"{"type":"integer","minimum":0}"#, "a number below 1"),
    (r#"{"properties":{"a":{},"b":{}},"dependentRequired":{"a":["b"]}}"#, r#"{"properties":{"a":{},"b":{}}}"#, "an object with `a` and without `b`"),
];

#[test]
fn inputs_may_widen_and_outputs_may_narrow() {
    for (narrow, wide, lost) in NARROWER {
        let (narrow, wide) = (json(narrow), json(wide));
        assert_eq!(input(&narrow, &wide), NONE, "{narrow}");
        assert_eq!(output(&wide, &narrow), NONE, "{narrow}");
        assert_eq!(input(&wide, &narrow), [format!("argument `x` no longer accepts {lost}")]);
        assert_eq!(output(&narrow, &wide), [format!("result field `x` may now be {lost}")]);
    }
}

#[rustfmt::skip]
const EQUIVALENT: &[(&str, &str)] = &[
    (r#"{"anyOf":[{"not":{}},{"type":"string"}]}"#, r#"{"type":"string"}"#),
    (r#"{"type":["string","null"]}"#, r#"{"oneOf":[{"type":"null"},{"type":"string"}]}"#),
    (r#"{"enum":[1,2,3]}"#, r#"{"type":"integer","exclusiveMinimum":0,"maximum":3.5}"#),
    (r#"{"enum":[1.0,"a"]}"#, r#"{"oneOf":[{"const":"a","title":"A"},{"const":1}]}"#),
    (r#"{"type":"integer","minimum":1}"#, r#"{"type":"integer","exclusiveMinimum":0}"#),
    (r#"{"type":"integer","format":"int32"}"#, r#"{"type":"number","multipleOf":1}"#),
    (r#"{"type":"string","format":"json"}"#, r#"{"type":"string","minLength":0}"#),
    (r#"{"type":"string","pattern":"^\\d{3}$"}"#, r#"{"type":"string","pattern":"^[0-9]+$","minLength":3,"maxLength":3}"#),
    (r#"{"type":"string","pattern":"^(?!a)"}"#, r#"{"allOf":[{"type":"string"},{"pattern":"^(?!a)"}]}"#),
    (r#"{"type":"string","nullable":true}"#, r#"{"type":"string","nullable":true,"minLength":0}"#),
    (r#"{"type":"string"}"#, r#"{"type":["string","null"],"not":{"type":"null"}}"#),
    (r##"{"$ref":"#/$defs/a%20b","$defs":{"a b":{"type":"string"}}}"##, r#"{"type":"string"}"#),
    (r##"{"$ref":"#/$defs/a","$defs":{"a":{"type":"array","items":{"$ref":"#/$defs/a"}}}}"##,
     r##"{"type":"array","items":{"$ref":"#/$defs/b"},"$defs":{"b":{"type":["array"],"items":{"$ref":"#/$defs/b"}}}}"##),
    (r#"{"type":"object","required":["k"],"properties":{"k":{"enum":["a","b"]}}}"#,
     r#"{"type":"object","required":["k"],"oneOf":[{"properties":{"k":{"const":"a"}}},{"properties":{"k":{"const":"b"}}}]}"#),
    (r#"{"allOf":[{"properties":{"a":{}}}],"unevaluatedProperties":false}"#, r#"{"properties":{"a":{}},"additionalProperties":false}"#),
    (r#"{"type":"array","contains":{"const":1}}"#, r#"{"type":["array"],"contains":{"const":1,"title":"One"}}"#),
];

#[test]
fn spelling_does_not_matter() {
    for (a, b) in EQUIVALENT {
        let (a, b) = (json(a), json(b));
        for found in [input(&a, &b), input(&b, &a), output(&a, &b), output(&b, &a)] {
            assert_eq!(found, NONE, "{a} and {b}");
        }
    }
}

#[test]
fn arguments_may_come_but_not_go() {
    let one = json!({"type": "object", "properties": {"type": {"type": "string"}}});
    let mut two = one.clone();
    two["properties"]["description"] = json!({"type": "integer"});
    assert_eq!(input(&one, &two), NONE);
    assert_eq!(input(&two, &one), ["argument `x.description` is gone"]);
    assert_eq!(input(&two, &json!({"type": "object"})), NONE);
    assert!(!input(&json!({"type": "object"}), &two).is_empty());

    let whole = |schema| Tool(json!({"name": "t", "inputSchema": schema}));
    let none = whole(json!({"type": "object"}));
    assert_eq!(breaks(&none, &whole(two)), NONE);
    assert_eq!(breaks(&whole(one), &none), ["argument `type` is gone"]);
}

#[test]
fn a_result_field_may_come_unless_the_old_schema_is_closed() {
    let mut one = json!({"properties": {"a": {}}, "required": ["a"]});
    let mut two = json!({"properties": {"a": {}, "b": {}}, "required": ["a", "b"]});
    assert_eq!(output(&one, &two), NONE);
    assert_eq!(output(&two, &one), ["result field `x.b` may now be missing"]);
    one["additionalProperties"] = json!(false);
    two["additionalProperties"] = json!(false);
    assert_eq!(
        output(&one, &two),
        ["result field `x.b` may now be sent, and the old schema does not allow it"]
    );
    assert_eq!(breaks(&tool("outputSchema", &one), &Tool(json!({"name": "t"}))).len(), 1);
}

#[test]
fn openapi_nullable_is_a_promise_that_no_validator_keeps() {
    let nullable = json!({"type": "string", "nullable": true});
    let union = json!({"type": ["string", "null"]});
    assert_eq!(input(&nullable, &union), NONE);
    assert_eq!(
        input(&nullable, &json!({"type": "string"})),
        ["argument `x` no longer accepts null"]
    );
    assert!(input(&union, &nullable)[0].contains("`nullable` is not JSON Schema"));
}

#[test]
fn the_dialect_decides_what_a_keyword_means() {
    let in_draft_7 = |field| {
        let mut tool = tool("inputSchema", &field);
        tool.0["inputSchema"]["$schema"] = json!("http://json-schema.org/draft-07/schema#");
        tool
    };
    let tuple = in_draft_7(json!({"items": [{"type": "string"}], "additionalItems": false}));
    let modern = json!({"prefixItems": [{"type": "string"}], "items": false});
    assert_eq!(breaks(&tuple, &tool("inputSchema", &modern)), NONE);

    let sibling = json!({"$ref": "#/$defs/s", "maxLength": 1, "$defs": {"s": {"type": "string"}}});
    assert_eq!(breaks(&in_draft_7(sibling.clone()), &tool("inputSchema", &sibling)).len(), 1);
}

#[test]
fn a_change_inside_a_recursive_definition_is_found() {
    let tree = |leaf| {
        let children = json!({"type": "array", "items": {"$ref": "#/$defs/node"}});
        let node = json!({"properties": {"children": children, "leaf": {"type": leaf}}});
        json!({"$ref": "#/$defs/node", "$defs": {"node": node}})
    };
    assert_eq!(input(&tree("integer"), &tree("number")), NONE);
    assert_eq!(
        input(&tree("number"), &tree("integer")),
        ["argument `x.leaf` no longer accepts a fractional number"]
    );
}

#[test]
fn what_cannot_be_proven_breaks_with_the_reason() {
    let text = json!({"type": "string"});
    for (new, reason) in [
        (json!({"pattern": "^(?!a)"}), "too complex to compare"),
        (json!({"if": {"minLength": 1}, "then": {"minLength": 2}}), "its `if` is not the same"),
        (json!({"oneOf": [{"type": "string"}, {"minLength": 3}]}), "two branches of a `oneOf`"),
        (json!({"type": "text"}), "the new schema is invalid"),
        (
            json!({"$ref": "#/$defs/x", "$defs": {"x": {"$ref": "#/$defs/x"}}}),
            "leads back to itself",
        ),
    ] {
        let found = input(&text, &new);
        assert!(found.iter().any(|message| message.contains(reason)), "{found:?}");
    }
}

#[test]
fn an_exploding_schema_costs_nothing_until_it_changes() {
    let exploding = |limit: u32| {
        let choice = |n| json!({"anyOf": [{"required": [format!("a{n}")]}, {"required": [format!("b{n}")]}]});
        json!({"maxProperties": limit, "allOf": (0..60).map(choice).collect::<Vec<_>>()})
    };
    let beside = json!({"properties": {"big": exploding(99)}});
    let more = json!({"properties": {"big": exploding(99), "new": {}}});
    assert_eq!(input(&beside, &more), NONE);
    assert!(input(&exploding(99), &exploding(98))[0].contains("too many alternatives"));
}

#[test]
fn patterns_are_charged_by_the_work_they_take() {
    let many = |pattern| {
        let field = |n: u32| (format!("a{n}"), json!({"type": "string", "pattern": pattern}));
        json!({"properties": (0..300).map(field).collect::<serde_json::Map<_, _>>()})
    };
    assert_eq!(input(&many("^a$"), &many("^a+$")), NONE);
    let found = input(&many("^(a|b)*a(a|b){25}$"), &many("^[ab]*a[ab]{25}$"));
    assert!(found[0].contains("too many alternatives"), "{found:?}");
}

#[test]
fn a_long_chain_of_definitions_does_not_exhaust_the_stack() {
    let chain = |leaf| {
        let link =
            |n: u32| json!({"properties": {"next": {"$ref": format!("#/$defs/d{}", n + 1)}}});
        let mut definitions: serde_json::Map<_, _> =
            (0..150).map(|n| (format!("d{n}"), link(n))).collect();
        definitions.insert("d150".into(), json!({"type": leaf}));
        json!({"$ref": "#/$defs/d0", "$defs": definitions})
    };
    assert!(input(&chain("string"), &chain("null"))[0].contains("too many alternatives or levels"));
}

#[test]
fn a_hint_is_less_safe_only_by_what_it_means() {
    let less_safe = |old: Value, new: Value| {
        let changes =
            diff_tools(&Tool(json!({"annotations": old})), &Tool(json!({"annotations": new})));
        assert!(!changes.is_empty() && !changes.iter().any(Change::breaks));
        changes.iter().any(|change| change.less_safe)
    };
    assert!(less_safe(json!({"readOnlyHint": true}), Value::Null));
    assert!(less_safe(json!({"destructiveHint": false}), json!({})));
    assert!(less_safe(json!({"openWorldHint": false}), json!({"openWorldHint": true})));
    assert!(!less_safe(json!({}), json!({"destructiveHint": true})));
    assert!(!less_safe(json!({"readOnlyHint": false}), json!({"readOnlyHint": true})));
    assert!(!less_safe(
        json!({"readOnlyHint": true, "destructiveHint": false}),
        json!({"readOnlyHint": true})
    ));
}

#[test]
fn what_zod_4_spells_out_is_no_change() {
    let safe = 9_007_199_254_740_991_i64;
    let bounded = json!({"type": "integer", "minimum": -safe, "maximum": safe});
    assert_eq!(input(&json!({"type": "integer"}), &bounded), NONE);

    let email = json!({"type": "string", "format": "email"});
    let matching = |pattern| json!({"type": "string", "format": "email", "pattern": pattern});
    assert_eq!(input(&email, &matching(r"^(?!\.)[\w.+-]+@([\w-]+\.)+[A-Za-z]{2,}$")), NONE);
    assert_eq!(input(&email, &matching(r"@example\.com$")).len(), 1);
}

#[test]
fn patterns_over_all_letters_are_compared_exactly() {
    let name = |pattern: &str| json!({"type": "string", "pattern": pattern});
    let (short, long) = (name(r"^[\p{L}\p{N} ]{1,100}$"), name(r"^[\p{L}\p{N} ]{1,101}$"));
    assert_eq!(input(&short, &long), NONE);
    assert!(input(&long, &short)[0].contains(&"a".repeat(101)));
    assert!(input(&name(r"^\p{L}$"), &name("^[a-zA-Z]$"))[0].contains('ª'));
}
