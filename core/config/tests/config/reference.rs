//! The config's JSON Schema as Markdown: a section for each table, and a row for each key.

use std::collections::HashMap;

use serde_json::Value;

/// Fails with the first key that the manual could not explain.
pub fn render(schema: &Value) -> Result<String, String> {
    Reference { schema, sections: HashMap::new() }.section("", schema)
}

struct Reference<'a> {
    schema: &'a Value,
    /// Where each table is described. One that several keys share is described once.
    sections: HashMap<&'a Value, String>,
}

impl<'a> Reference<'a> {
    fn section(&mut self, path: &str, table: &'a Value) -> Result<String, String> {
        let heading = if path.is_empty() { "Top level".into() } else { format!("`[{path}]`") };
        let mut text = format!("\n## {heading}\n\n");
        if let Some(introduction) = table["description"].as_str() {
            text += &format!("{introduction}\n\n");
        }
        text += "| Key | Value | Default | Meaning |\n|---|---|---|---|\n";
        let mut below = String::new();
        for (key, property) in table["properties"].as_object().unwrap() {
            let path = format!("{path}.{key}");
            let path = path.trim_start_matches('.');
            let meaning = self.meaning(path, property)?;
            let (value, default) = match self.table_in(path, property) {
                Some((path, inner)) => {
                    if !self.sections.contains_key(inner) {
                        self.sections.insert(inner, path.clone());
                        below += &self.section(&path, inner)?;
                    }
                    let anchor = self.sections[inner].replace(['.', '<', '>'], "");
                    (format!("[table](#{anchor})"), String::new())
                }
                None if items(&table["required"]).any(|required| required == key) => {
                    (self.kind(property), "required".into())
                }
                None => (self.kind(property), self.default(path, property)?),
            };
            text += &format!("| `{key}` | {value} | {default} | {meaning} |\n");
        }
        Ok(text + &below)
    }

    /// The type behind an `Option` and a `$ref`.
    fn resolve(&self, schema: &'a Value) -> &'a Value {
        let named = schema["$ref"].as_str().and_then(|name| self.schema.pointer(&name[1..]));
        let wrapped = || schema["allOf"].get(0).or(schema["anyOf"].get(0));
        named.or_else(wrapped).map_or(schema, |inner| self.resolve(inner))
    }

    /// The table that a key holds, alone or under names of the user's choice.
    fn table_in(&self, path: &str, property: &'a Value) -> Option<(String, &'a Value)> {
        let own = self.resolve(property);
        let named = (format!("{path}.<name>"), self.resolve(&own["additionalProperties"]));
        [(path.into(), own), named].into_iter().find(|(_, table)| table["properties"].is_object())
    }

    /// The key's doc comment, and then that of each of its choices.
    fn meaning(&self, path: &str, property: &'a Value) -> Result<String, String> {
        let own = property["description"].as_str();
        let mut text =
            own.ok_or(format!("`{path}` has no description: give it a doc comment"))?.to_owned();
        let value = self.resolve(property);
        for choice in items(&self.resolve(value.get("items").unwrap_or(value))["oneOf"]) {
            if let Some(description) = choice["description"].as_str() {
                text += &format!("<br>`{}`: {description}", choice["const"]);
            }
        }
        Ok(text.replace('\n', " ").replace('|', "\\|"))
    }

    fn kind(&self, schema: &'a Value) -> String {
        if let Some(name) = ["Duration", "Size", "WebUrl"].into_iter().find(|name| is(schema, name))
        {
            return name.to_lowercase().replace("weburl", "URL");
        }
        let value = self.resolve(schema);
        let variants = items(&value["oneOf"]).chain([value]);
        let choices = variants.flat_map(|it| items(&it["enum"]).chain(it.get("const")));
        let choices: Vec<_> = choices.map(|choice| format!("`{choice}`")).collect();
        match value["type"].as_str().or(value["type"][0].as_str()) {
            _ if !choices.is_empty() => choices.join(", "),
            Some("array") => format!("list of {}", self.kind(&value["items"])),
            Some("string") => "text".into(),
            Some("object") | None => "table".into(),
            Some(other) => other.into(),
        }
    }

    fn default(&self, path: &str, property: &'a Value) -> Result<String, String> {
        let is_optional = property["anyOf"].is_array() || property["type"].is_array();
        let kind = self.kind(property);
        match property.get("default") {
            Some(Value::Array(items)) if items.is_empty() => Ok(String::new()),
            Some(Value::Object(keys)) if keys.is_empty() => Ok(String::new()),
            Some(default) => Ok(match default.as_u64() {
                Some(bytes) if is(property, "Size") && bytes.is_multiple_of(1 << 20) => {
                    format!("`\"{}MiB\"`", bytes >> 20)
                }
                _ => format!("`{default}`"),
            }),
            None if is_optional || kind == "table" || kind.starts_with("list") => Ok(String::new()),
            None => Err(format!("`{path}` has no default to show: derive Serialize for its type")),
        }
    }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn is(schema: &Value, type_name: &str) -> bool {
    let reference = format!("#/definitions/{type_name}");
    [schema, &schema["allOf"][0], &schema["anyOf"][0]].iter().any(|it| it["$ref"] == reference)
}
