use std::{io::Read, path::Path};

use anyhow::{Context, bail};
use portico_config::{decode_text, read_text};
use portico_protocol::json;
use serde_json::{Value, json};

use crate::{
    Exit,
    globals::Globals,
    output::{self, Format},
    session::Session,
};

/// Call one tool through the proxy
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Its public name, as `portico list` shows it
    tool: String,

    /// Its arguments: a JSON object, @FILE, or - for stdin
    #[arg(value_name = "JSON", default_value = "{}")]
    arguments: String,
}

pub(crate) async fn run(args: Args, globals: &Globals) -> anyhow::Result<Exit> {
    let params = json!({"name": args.tool, "arguments": read_arguments(&args.arguments)?});
    match Session::open(globals).await?.request(None, "tools/call", params).await? {
        Ok(result) => {
            globals.format.print(&result, || to_text(&result))?;
            Ok(Exit::findings_if(result["isError"] == true))
        }
        Err(error) => {
            if globals.format == Format::Json {
                output::json(&json!({"error": error}))?;
            }
            output::note(format!("error: {error}"));
            Ok(Exit::Findings)
        }
    }
}

fn read_arguments(given: &str) -> anyhow::Result<Value> {
    let text = if given == "-" {
        let mut bytes = Vec::new();
        std::io::stdin().read_to_end(&mut bytes).context("cannot read stdin")?;
        decode_text(&bytes).context("cannot read stdin")?
    } else if let Some(path) = given.strip_prefix('@') {
        read_text(Path::new(path)).with_context(|| format!("cannot read {path}"))?
    } else {
        given.into()
    };
    const EXPECTED: &str = r#"the arguments must be a JSON object, such as '{"city": "Berlin"}'"#;
    match json::parse(text.as_bytes(), json::MAX_DEPTH).context(EXPECTED)? {
        arguments @ Value::Object(_) => Ok(arguments),
        _ => bail!(EXPECTED),
    }
}

/// The content as a model would read it, then the structured result unless a text has repeated it.
fn to_text(result: &Value) -> String {
    let blocks = result["content"].as_array().into_iter().flatten();
    let mut parts: Vec<_> = blocks.map(describe_block).collect();
    if let Some(structured) = result.get("structuredContent") {
        parts.retain(|part| {
            json::parse(part.as_bytes(), json::MAX_DEPTH).ok().as_ref() != Some(structured)
        });
        parts.push(format!("{structured:#}"));
    }
    if parts.is_empty() { format!("{result:#}") } else { parts.join("\n") }
}

fn describe_block(block: &Value) -> String {
    if let Some(text) = block["text"].as_str().or(block["resource"]["text"].as_str()) {
        return text.replace("\r\n", "\n");
    }
    let facts = [&block["type"], &block["mimeType"], &block["uri"], &block["resource"]["uri"]];
    let facts: Vec<_> = facts.into_iter().filter_map(Value::as_str).collect();
    format!("[{}]", facts.join(" "))
}
