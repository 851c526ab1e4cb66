use portico_protocol::Tool;
use portico_releases::{Adapter, FieldPath};
use serde_json::{Value, json};

fn adapter(json: Value) -> Adapter {
    serde_json::from_value(json).unwrap()
}

fn adapted(adapter: &Adapter, mut arguments: Value) -> Value {
    adapter.adapt_arguments(&mut arguments).unwrap();
    arguments
}

fn object(properties: Value, required: &[&str]) -> Value {
    json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
}

fn remaining(adapter: &Adapter, key: &str, old: &Value, new: &Value) -> Vec<String> {
    let remaining = adapter.check(&Tool(json!({key: old})), &Tool(json!({key: new})));
    remaining.into_iter().map(|change| change.message).collect()
}

const NONE: [&str; 0] = [];

#[test]
fn every_operation_is_needed_to_close_its_gap() {
    let (text, number) = (json!({"type": "string"}), json!({"type": "integer"}));
    let list = |item| json!({"type": "array", "items": item});
    let old = object(
        json!({
            "q": text, "city": text, "debug": {"type": "boolean"},
            "guests": list(object(json!({"age": number, "kind": {"enum": ["adult", "child"]}}), &["age"])),
        }),
        &["q"],
    );
    let traveler = json!({"years": number, "kind": {"enum": ["ADT", "CHD"]}, "seat": text});
    let new = object(
        json!({
            "query": text, "locale": text, "place": object(json!({"city": text}), &["city"]),
            "travelers": list(object(traveler, &["years", "seat"])),
        }),
        &["query", "locale"],
    );
    let written = json!({
        "rename_arguments": {"q": "query", "city": "place.city", "guests": "travelers", "guests[].age": "travelers[].years"},
        "default_arguments": {"locale": "de-DE", "travelers[].seat": "any"},
        "drop_arguments": ["debug"],
        "map_values": {"guests[].kind": {"adult": "ADT", "child": "CHD"}},
    });
    let whole = adapter(written.clone());
    assert_eq!(serde_json::to_value(&whole).unwrap(), written);
    assert_eq!(remaining(&whole, "inputSchema", &old, &new), NONE);
    assert_eq!(
        adapted(
            &whole,
            json!({"q": "x", "city": "Ulm", "debug": true, "guests": [{"age": 7, "kind": "child"}]})
        ),
        json!({"query": "x", "locale": "de-DE", "place": {"city": "Ulm"}, "travelers": [{"years": 7, "kind": "CHD", "seat": "any"}]})
    );
    for (operation, gap) in [
        ("rename_arguments", "argument `q` is gone"),
        ("default_arguments", "argument `locale` is now required"),
        ("drop_arguments", "argument `debug` is gone"),
        ("map_values", r#"argument `travelers[].kind` no longer accepts "adult" or "child""#),
    ] {
        let mut partial = written.clone();
        partial.as_object_mut().unwrap().shift_remove(operation);
        let found = remaining(&adapter(partial), "inputSchema", &old, &new);
        assert!(found.iter().any(|message| message == gap), "{found:?}");
    }
}

#[test]
fn nothing_is_overwritten() {
    let rename =
        adapter(json!({"rename_arguments": {"q": "query"}, "default_arguments": {"n": 1}}));
    assert_eq!(
        adapted(&rename, json!({"q": "a", "query": "a", "n": null})),
        json!({"query": "a", "n": null})
    );
    let error = rename.adapt_arguments(&mut json!({"q": "a", "query": "b"})).unwrap_err();
    assert!(error.to_string().starts_with("`q` is now called `query`"));

    let (both, one) =
        (object(json!({"q": {}, "query": {}}), &[]), object(json!({"query": {}, "n": {}}), &[]));
    assert!(remaining(&rename, "inputSchema", &both, &one)[0].contains("may find another value"));

    let swap = adapter(json!({"rename_arguments": {"a": "b", "b": "a"}}));
    assert_eq!(adapted(&swap, json!({"a": 1, "b": 2})), json!({"a": 2, "b": 1}));
}

#[test]
fn an_object_can_be_flattened() {
    let flatten =
        adapter(json!({"rename_arguments": {"place.city": "city"}, "drop_arguments": ["place"]}));
    let new = object(json!({"city": {"type": "string"}}), &["city"]);
    let old = |required| object(json!({"place": new}), required);
    assert_eq!(adapted(&flatten, json!({"place": {"city": "Ulm"}})), json!({"city": "Ulm"}));
    assert_eq!(remaining(&flatten, "inputSchema", &old(&["place"]), &new), NONE);
    assert_eq!(
        remaining(&flatten, "inputSchema", &old(&[]), &new),
        ["argument `city` is now required"]
    );
}

#[test]
fn results_go_back_to_their_old_shape() {
    let list = |item| json!({"type": "array", "items": item});
    let old = object(json!({"hits": list(object(json!({"cost": {}}), &["cost"]))}), &["hits"]);
    let new = object(
        json!({"items": list(object(json!({"price": {}}), &["price"])), "took": {}}),
        &["items"],
    );
    let back = adapter(json!({
        "rename_results": {"hits": "items", "hits[].cost": "items[].price"},
        "drop_results": ["took"],
    }));
    assert_eq!(remaining(&back, "outputSchema", &old, &new), NONE);
    let mut result = json!({"items": [{"price": 3}], "took": 1});
    back.adapt_result(&mut result);
    assert_eq!(result, json!({"hits": [{"cost": 3}]}));
}

#[test]
fn a_mistake_in_the_adapter_is_named() {
    let (old, new) = (object(json!({"q": {}}), &[]), object(json!({"query": {}}), &[]));
    for (written, complaint) in [
        (
            json!({"rename_arguments": {"qq": "query"}}),
            "names `qq`, which the old inputSchema lacks",
        ),
        (json!({"rename_arguments": {"q": "a[].q"}}), "cannot enter or leave an array"),
        (json!({"rename_arguments": {"q": "query", "r": "query"}}), "both `q` and `r`"),
        (json!({"drop_arguments": ["q[]"]}), "only `map_values` can end in `[]`"),
    ] {
        let found = remaining(&adapter(written), "inputSchema", &old, &new);
        assert!(found.iter().any(|message| message.contains(complaint)), "{found:?}");
    }
}

#[test]
fn a_team_declares_an_adapter_in_meta() {
    let declared =
        |adapter| Adapter::declared_by(&Tool(json!({"_meta": {"portico/adapter": adapter}})));
    assert_eq!(declared(Value::Null).unwrap(), None);
    let valid = declared(json!({"renamed_from": "find", "default_arguments": {"radius": 1.5}}));
    assert_eq!(adapted(&valid.unwrap().unwrap(), json!({})), json!({"radius": 1.5}));
    assert!(
        declared(json!({"rename": {}})).unwrap_err().to_string().contains("unknown field `rename`")
    );
}

#[test]
fn paths_round_trip_and_bad_ones_are_refused() {
    for path in ["a", "a.b[][].c", r"price\.max", r"a\[0]", "größe"] {
        assert_eq!(path.parse::<FieldPath>().unwrap().to_string(), path);
    }
    for path in ["", "a.", ".a", "a[0]", "a[]b", "[]", "a\\"] {
        assert!(path.parse::<FieldPath>().is_err(), "{path}");
    }
}
