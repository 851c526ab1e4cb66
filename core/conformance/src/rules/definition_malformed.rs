use portico_protocol::json::pointer_to;

use crate::schema::kind_of;

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "definition_malformed",
    summary: "A definition has no name, or a field of the wrong JSON type.",
    manual: "
The official clients parse a list as a whole, so one such entry would cost every team its tools
(MCP schema: `Tool`, `Prompt`, `Resource`).

A null in an optional field counts as absent, and is left out of the public definition.
A property whose schema is `true` is listed with `{}`, which means the same.",
    example: Example { bad: r#"{"title": ["Hotels"]}"#, good: r#"{"title": "Search hotels"}"# },
    levels: Levels::FATAL,
    check: Check::Each(DefinitionKind::LISTED, check),
};

#[derive(Clone, Copy)]
enum Shape {
    Text,
    Flag,
    Number,
    Schema,
    OneOf(&'static [&'static str]),
    List(&'static Shape),
    /// An object whose values all have this shape.
    Map(&'static Shape),
    Object(&'static [Field]),
}

/// A key, its shape, and whether it must be there.
type Field = (&'static str, Shape, bool);

const ANY_OBJECT: Shape = Shape::Object(&[]);
const ICON: Shape = Shape::Object(&[
    ("src", Shape::Text, true),
    ("mimeType", Shape::Text, false),
    ("sizes", Shape::List(&Shape::Text), false),
    ("theme", Shape::OneOf(&["light", "dark"]), false),
]);
const COMMON: &[Field] = &[
    ("name", Shape::Text, true),
    ("title", Shape::Text, false),
    ("description", Shape::Text, false),
    ("icons", Shape::List(&ICON), false),
    ("_meta", ANY_OBJECT, false),
];
const SCHEMA: Shape = Shape::Object(&[
    ("properties", Shape::Map(&Shape::Schema), false),
    ("required", Shape::List(&Shape::Text), false),
]);
const HINTS: Shape = Shape::Object(&[
    ("title", Shape::Text, false),
    ("readOnlyHint", Shape::Flag, false),
    ("destructiveHint", Shape::Flag, false),
    ("idempotentHint", Shape::Flag, false),
    ("openWorldHint", Shape::Flag, false),
]);
const EXECUTION: Shape =
    Shape::Object(&[("taskSupport", Shape::OneOf(&["required", "optional", "forbidden"]), false)]);
const TOOL: &[Field] = &[
    ("inputSchema", SCHEMA, false),
    ("outputSchema", SCHEMA, false),
    ("annotations", HINTS, false),
    ("execution", EXECUTION, false),
];
const ARGUMENT: Shape = Shape::Object(&[
    ("name", Shape::Text, true),
    ("title", Shape::Text, false),
    ("description", Shape::Text, false),
    ("required", Shape::Flag, false),
]);
const PROMPT: &[Field] = &[("arguments", Shape::List(&ARGUMENT), false)];
const AUDIENCE: Shape = Shape::Object(&[
    ("audience", Shape::List(&Shape::OneOf(&["user", "assistant"])), false),
    ("priority", Shape::Number, false),
    ("lastModified", Shape::Text, false),
]);
const RESOURCE: &[Field] = &[
    ("uri", Shape::Text, true),
    ("mimeType", Shape::Text, false),
    ("size", Shape::Number, false),
    ("annotations", AUDIENCE, false),
];
const TEMPLATE: &[Field] = &[
    ("uriTemplate", Shape::Text, true),
    ("mimeType", Shape::Text, false),
    ("annotations", AUDIENCE, false),
];

fn check(definition: &Definition<'_>, hits: &mut Hits) {
    let (kind, json) = (definition.kind, definition.json);
    if json[kind.key()] == "" {
        hits.at(format!("/{}", kind.key()), format!("`{}` is empty", kind.key())).fix(format!(
            "Give the {} a `{}`.",
            kind.noun(),
            kind.key()
        ));
    }
    Walk { hits, nulls: &mut Vec::new() }.definition(kind, json);
}

/// Pointers to the optional fields that are null.
pub(crate) fn null_fields(kind: DefinitionKind, json: &Value) -> Vec<String> {
    let mut nulls = Vec::new();
    Walk { hits: &mut Hits::default(), nulls: &mut nulls }.definition(kind, json);
    nulls
}

struct Walk<'a> {
    hits: &'a mut Hits,
    nulls: &'a mut Vec<String>,
}

impl Walk<'_> {
    fn definition(&mut self, kind: DefinitionKind, json: &Value) {
        self.value(json, Shape::Object(COMMON), "");
        let own = match kind {
            DefinitionKind::Tool => TOOL,
            DefinitionKind::Prompt => PROMPT,
            DefinitionKind::Resource | DefinitionKind::Widget => RESOURCE,
            DefinitionKind::Template => TEMPLATE,
        };
        if json.is_object() {
            self.value(json, Shape::Object(own), "");
        }
    }

    fn value(&mut self, value: &Value, shape: Shape, path: &str) {
        match (shape, value) {
            (Shape::Text, Value::String(_))
            | (Shape::Flag, Value::Bool(_))
            | (Shape::Schema, Value::Object(_) | Value::Bool(_))
            | (Shape::Number, Value::Number(_)) => {}
            (Shape::OneOf(words), Value::String(word)) if words.contains(&word.as_str()) => {}
            (Shape::List(item), Value::Array(items)) => {
                for (index, value) in items.iter().enumerate() {
                    self.value(value, *item, &format!("{path}/{index}"));
                }
            }
            (Shape::Map(item), Value::Object(map)) => {
                for (key, value) in map {
                    self.value(value, *item, &pointer_to(path, key));
                }
            }
            (Shape::Object(fields), Value::Object(_)) => {
                fields.iter().for_each(|field| self.field(value, *field, path));
            }
            // A schema that is no object has a rule of its own.
            _ if matches!(path, "/inputSchema" | "/outputSchema") => {}
            _ => {
                let (found, wanted) = (kind_of(value), shape.describe());
                let what =
                    path.strip_prefix('/').map_or("the entry".into(), |at| format!("`{at}`"));
                self.hits
                    .at(path, format!("{what} is {found}, where clients insist on {wanted}"))
                    .matched(&value.to_string())
                    .fix(format!("Make it {wanted}."));
            }
        }
    }

    fn field(&mut self, parent: &Value, (key, shape, is_required): Field, path: &str) {
        match parent.get(key) {
            None | Some(Value::Null) if is_required => {
                self.hits
                    .at(pointer_to(path, key), format!("`{key}` is missing"))
                    .fix(format!("Add `{key}`, as {}.", shape.describe()));
            }
            None => {}
            Some(Value::Null) => self.nulls.push(pointer_to(path, key)),
            Some(value) => self.value(value, shape, &pointer_to(path, key)),
        }
    }
}

impl Shape {
    fn describe(self) -> String {
        match self {
            Self::Text => "a string".into(),
            Self::Flag => "true or false".into(),
            Self::Number => "a number".into(),
            Self::OneOf(words) => format!("one of {}", words.join(", ")),
            Self::List(_) => "an array".into(),
            Self::Schema | Self::Map(_) | Self::Object(_) => "an object".into(),
        }
    }
}
