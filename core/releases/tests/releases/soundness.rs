//! Whatever the diff calls compatible, the validator must agree with.

use portico_protocol::{Schema, Tool};
use portico_releases::{Adapter, Change, diff_tools};
use proptest::{
    prelude::RngExt,
    test_runner::{RngAlgorithm, TestRng},
};
use serde_json::{Value, json};

const NAMES: [&str; 3] = ["a", "b", "c"];

struct Dice(TestRng);

impl Dice {
    fn below(&mut self, limit: usize) -> usize {
        self.0.random_range(0..limit)
    }

    fn pick(&mut self, options: Value) -> Value {
        options[self.below(options.as_array().unwrap().len())].clone()
    }

    fn scalar(&mut self) -> Value {
        self.pick(json!([
            null, true, false, -1, 0, 1, 2, 3, 6, 99, 0.5, 2.5, "", "a", "b", "ab", "abc", "1", "ä"
        ]))
    }

    fn schema(&mut self, depth: usize) -> Value {
        let (mut schema, extras) = match self.below(if depth == 0 { 5 } else { 11 }) {
            0 => (
                json!({"type": self.pick(json!(["integer", "number", ["number", "null"]]))}),
                json!([
                    {"minimum": 0}, {"minimum": 0.5}, {"exclusiveMinimum": 0}, {"maximum": 3},
                    {"exclusiveMaximum": 3}, {"multipleOf": 2}, {"multipleOf": 0.5}, {"not": {"const": 1}},
                ]),
            ),
            1 => (
                json!({"type": self.pick(json!(["string", ["string", "boolean"]]))}),
                json!([
                    {"minLength": 1}, {"maxLength": 1}, {"maxLength": 2}, {"pattern": "^a"},
                    {"pattern": "^[a-c]+$"}, {"pattern": "b"}, {"pattern": "^.?$"},
                    {"if": {"pattern": "a"}, "then": {"minLength": 2}},
                ]),
            ),
            2 => return json!({"enum": [self.scalar(), self.scalar(), self.scalar()]}),
            3 => return self.pick(json!([{"type": "boolean"}, {"type": "null"}, {"const": "a"}])),
            4 => return json!({"$ref": "#/$defs/shared"}),
            5 | 6 => (
                json!({"type": "array", "items": self.schema(depth - 1)}),
                json!([
                    {"minItems": 1}, {"maxItems": 1}, {"uniqueItems": true}, {"contains": {"const": 1}},
                    {"prefixItems": [self.schema(0)]},
                ]),
            ),
            7 => return json!({"anyOf": [self.schema(depth - 1), self.schema(0)]}),
            8 => return json!({"oneOf": [self.schema(depth - 1), self.schema(0)]}),
            9 => {
                return json!({"allOf": [self.schema(depth - 1), self.pick(json!([{"minimum": 1}, {"maxLength": 2}]))]});
            }
            _ => return self.object(depth - 1),
        };
        self.add_some(&mut schema, &extras);
        schema
    }

    fn object(&mut self, depth: usize) -> Value {
        let mut schema = json!({"type": "object", "properties": {"a": self.schema(depth)}});
        if self.below(2) == 0 {
            schema["properties"][NAMES[1 + self.below(2)]] = self.schema(depth);
        }
        let extras = json!([
            {"required": ["a"]}, {"required": ["b"]}, {"additionalProperties": false},
            {"additionalProperties": self.schema(0)}, {"patternProperties": {"^[bc]": self.schema(0)}},
            {"maxProperties": 1}, {"minProperties": 1}, {"dependentRequired": {"a": ["b"]}},
            {"propertyNames": {"enum": ["a", "b"]}},
        ]);
        self.add_some(&mut schema, &extras);
        schema
    }

    fn add_some(&mut self, schema: &mut Value, extras: &Value) {
        for _ in 0..self.below(3) {
            let extra = self.pick(extras.clone());
            schema.as_object_mut().unwrap().extend(extra.as_object().unwrap().clone());
        }
    }

    fn document(&mut self) -> Value {
        let mut root = self.object(2);
        let tree = json!({"type": ["array", "integer"], "items": {"$ref": "#/$defs/shared"}});
        root["$defs"] =
            json!({"shared": self.pick(json!([tree, {"type": "integer"}, {"type": "number"}]))});
        root
    }

    /// Replaces, widens or loosens one subschema.
    fn mutate(&mut self, schema: &mut Value) {
        for pointer in
            ["/properties/a", "/properties/b", "/items", "/anyOf/0", "/oneOf/1", "/allOf/0"]
        {
            if let Some(inner) = schema.pointer_mut(pointer)
                && self.below(3) > 0
            {
                match self.below(5) {
                    0 => *inner = self.schema(1),
                    1 => *inner = json!({"anyOf": [inner.take(), self.schema(0)]}),
                    _ => self.mutate(inner),
                }
                return;
            }
        }
        let fields = schema.as_object_mut().unwrap();
        let key =
            fields.keys().nth(self.below(fields.len() + 1)).filter(|key| *key != "$defs").cloned();
        match (key, self.schema(1)) {
            (Some(key), _) => _ = fields.shift_remove(&key),
            (None, Value::Object(more)) => fields.extend(more.into_iter().skip(1)),
            (None, _) => {}
        }
    }

    /// A value that is likely to fit `schema`, with declared keys only.
    fn value(&mut self, schema: &Value) -> Value {
        if let Some(branches) = ["anyOf", "oneOf"].iter().find_map(|key| schema.get(key)) {
            let branch = self.pick(branches.clone());
            return self.value(&branch);
        }
        if let Some(first) = schema.pointer("/allOf/0") {
            return self.value(first);
        }
        if let Some(properties) = schema["properties"].as_object() {
            let mut object = json!({});
            for name in NAMES {
                let required = schema["required"][0] == name;
                let mapped = schema["additionalProperties"].is_object();
                if required || ((mapped || properties.contains_key(name)) && self.below(3) > 0) {
                    object[name] = self.value(&schema["properties"][name]);
                }
            }
            return object;
        }
        match (schema.get("items"), schema.get("enum")) {
            (Some(items), _) => (0..self.below(3)).map(|_| self.value(items)).collect(),
            (_, Some(values)) => self.pick(values.clone()),
            _ => self.scalar(),
        }
    }

    fn adapter(&mut self) -> Adapter {
        let written = self.pick(json!([
            {"rename_arguments": {"a": "b"}}, {"rename_arguments": {"a": "b", "b": "a"}},
            {"rename_arguments": {"b": "a.b"}}, {"rename_arguments": {"a.a": "c"}},
            {"drop_arguments": ["b"]}, {"drop_arguments": ["a[].a"]},
            {"default_arguments": {"b": 1}}, {"default_arguments": {"a.a": "a"}},
            {"map_values": {"a": {"a": 1, "null": "b", "2": 0}}}, {"map_values": {"a[]": {"1": 2}}},
        ]));
        serde_json::from_value(written).unwrap()
    }
}

/// Sends generated values through every pair that `judge` lets pass, and counts the valid ones.
fn check_passing_pairs(judge: impl Fn(&mut Dice, &Value, &Value) -> Option<Adapter>) -> usize {
    let mut dice = Dice(TestRng::from_seed(RngAlgorithm::ChaCha, &[4; 32]));
    let mut checked = 0;
    for _ in 0..1500 {
        let narrow = dice.document();
        let mut wide = narrow.clone();
        (0..=dice.below(3)).for_each(|_| dice.mutate(&mut wide));
        let Some(adapter) = judge(&mut dice, &narrow, &wide).filter(|_| narrow != wide) else {
            continue;
        };
        let (narrow, wide) = (Schema::new(narrow), Schema::new(wide));
        for _ in 0..40 {
            let value = dice.value(narrow.json());
            if narrow.accepts(&value) {
                let mut sent = value.clone();
                let fits = adapter.adapt_arguments(&mut sent).is_ok() && wide.accepts(&sent);
                assert!(
                    fits,
                    "{value}\nfits {}\nbut not {}\n{adapter:?}",
                    narrow.json(),
                    wide.json()
                );
                checked += 1;
            }
        }
    }
    checked
}

fn tool(key: &str, schema: &Value) -> Tool {
    Tool(json!({key: schema}))
}

fn passes(key: &str, old: &Value, new: &Value) -> Option<Adapter> {
    let changes = diff_tools(&tool(key, old), &tool(key, new));
    (!changes.iter().any(Change::breaks)).then(Adapter::default)
}

#[test]
fn old_calls_fit_an_input_that_is_called_compatible() {
    assert!(check_passing_pairs(|_, narrow, wide| passes("inputSchema", narrow, wide)) > 5_000);
}

#[test]
fn new_results_fit_an_output_that_is_called_compatible() {
    assert!(check_passing_pairs(|_, narrow, wide| passes("outputSchema", wide, narrow)) > 5_000);
}

#[test]
fn adapted_calls_fit_when_the_adapter_is_accepted() {
    let checked = check_passing_pairs(|dice, old, new| {
        let adapter = dice.adapter();
        adapter
            .check(&tool("inputSchema", old), &tool("inputSchema", new))
            .is_empty()
            .then_some(adapter)
    });
    assert!(checked > 2_500);
}
