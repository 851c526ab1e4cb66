//! The config's JSON Schema, for editors and for the manual.

use std::{borrow::Cow, time::Duration};

use schemars::{
    JsonSchema, Schema, SchemaGenerator, generate::SchemaSettings, transform::RecursiveTransform,
};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::Config;

/// In draft 7, which is the newest that TOML editors read.
pub fn json_schema() -> Value {
    let settings = SchemaSettings::draft07().with_transform(RecursiveTransform(as_written));
    let mut schema = settings.into_generator().into_root_schema_for::<Config>().to_value();
    schema["title"] = "portico.toml".into();
    schema["definitions"]["Duration"] = json!({"type": "string"});
    schema
}

/// A number of bytes, or a text such as `512KiB`.
pub(crate) struct Size;

impl JsonSchema for Size {
    fn schema_name() -> Cow<'static, str> {
        "Size".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        schemars::json_schema!({"type": ["integer", "string"], "minimum": 1})
    }
}

/// The derive describes values as Rust holds them; this describes them as a user writes them.
fn as_written(schema: &mut Schema) {
    schema.remove("format");
    match schema.get("default").map(|default| (default.is_null(), Duration::deserialize(default))) {
        Some((true, _)) => drop(schema.remove("default")),
        Some((_, Ok(duration))) => drop(schema.insert("default".into(), spell(duration).into())),
        _ => {}
    }
    // A variable may stand for one of a key's choices.
    if let Some(Value::Array(choices)) = schema.get_mut("oneOf") {
        choices.push(json!({"type": "string", "pattern": r"\$\{"}));
    }
}

fn spell(duration: Duration) -> String {
    let millis = duration.as_millis();
    let units = [(86_400_000, "d"), (3_600_000, "h"), (60_000, "m"), (1_000, "s")];
    let whole = units.into_iter().find(|&(length, _)| millis.is_multiple_of(length));
    let (length, unit) = whole.unwrap_or((1, "ms"));
    format!("{}{unit}", millis / length)
}
