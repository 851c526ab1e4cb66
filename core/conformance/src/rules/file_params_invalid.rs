use portico_protocol::json::pointer_to;

use crate::fields::{has_type, variants};

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "file_params_invalid",
    summary: "An input named in `openai/fileParams` does not have the shape of a file.",
    manual: "
It must be a top-level object, or an array of them, that declares the strings `download_url`,
`file_id`, `mime_type` and `file_name` and requires exactly the first two. OpenAI's scan rejects
anything else (plugin reference).",
    example: Example {
        bad: r#"{"_meta": {"openai/fileParams": ["photo"]}, "inputSchema": {"type": "object", "properties": {"photo": {"type": "string"}}}}"#,
        good: r#"{"_meta": {"openai/fileParams": ["photo"]}, "inputSchema": {"type": "object", "properties": {"photo": {"type": "object", "properties": {"download_url": {"type": "string"}, "file_id": {"type": "string"}, "mime_type": {"type": "string"}, "file_name": {"type": "string"}}, "required": ["download_url", "file_id"]}}}}"#,
    },
    levels: Levels::REQUIRED,
    check: Check::Each(DefinitionKind::TOOLS, check),
};

const PATH: &str = "/_meta/openai~1fileParams";
const KEYS: [&str; 4] = ["download_url", "file_id", "mime_type", "file_name"];

fn check(tool: &Definition<'_>, hits: &mut Hits) {
    let root = &tool.json["inputSchema"];
    let names = match tool.json.pointer(PATH) {
        None | Some(Value::Null) => return,
        Some(Value::Array(names)) => names,
        Some(_) => {
            hits.at(PATH, "`openai/fileParams` is no list")
                .fix("List the names of the file inputs.");
            return;
        }
    };
    for (index, name) in names.iter().enumerate() {
        let name = name.as_str().unwrap_or_default();
        match root["properties"].get(name) {
            Some(schema) if is_file(schema, root) => {}
            Some(_) => {
                hits.at(
                    pointer_to("/inputSchema/properties", name),
                    format!("`{name}` does not have the shape of a file"),
                )
                .matched(name)
                .fix(format!(
                    "Make it an object with the strings {}, and require the first two.",
                    KEYS.join(", ")
                ));
            }
            None => {
                hits.at(format!("{PATH}/{index}"), format!("`{name}` is no top-level input"))
                    .matched(name)
                    .fix("Name a top-level property of `inputSchema`.");
            }
        }
    }
}

fn is_file(schema: &Value, root: &Value) -> bool {
    let is_string = |schema| variants(schema, root).iter().any(|one| has_type(one, "string"));
    let shapes = variants(schema, root)
        .into_iter()
        .flat_map(|one| [vec![one], variants(&one["items"], root)]);
    shapes.flatten().any(|file| {
        let required = file["required"].as_array().map_or(&[][..], Vec::as_slice);
        KEYS.iter().all(|key| is_string(&file["properties"][key]))
            && required.len() == 2
            && KEYS[..2].iter().all(|key| required.iter().any(|name| name == key))
    })
}
