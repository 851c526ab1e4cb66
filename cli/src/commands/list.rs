use portico_conformance::own_words;
use portico_protocol::Tool;
use serde_json::{Value, json};

use crate::{Exit, globals::Globals, output, session::Session};

const DESCRIPTION_WIDTH: usize = 80;

/// List the tools that a host would be given
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Only this vertical's
    #[arg(long, value_name = "V")]
    vertical: Option<String>,
}

pub(crate) async fn run(args: Args, globals: &Globals) -> anyhow::Result<Exit> {
    let session = Session::open(globals).await?;
    let list = session.request(args.vertical.as_deref(), "tools/list", json!({})).await?;
    let list = list.map_err(|error| anyhow::anyhow!(error.message))?;
    globals.format.print(&list, || to_text(&list))?;
    note_what_is_missing(&list["_meta"]["conformance"]);
    Ok(Exit::Fine)
}

fn to_text(list: &Value) -> String {
    let tools = list["tools"].as_array().map_or(&[][..], Vec::as_slice);
    if tools.is_empty() {
        return "No tools. `portico add NAME URL` adds a server.".into();
    }
    output::table(tools.iter().map(|tool| {
        let hints = Tool(tool.clone()).hints();
        let effect = match (hints.read_only, hints.destructive) {
            (true, _) => "reads",
            (false, false) => "writes",
            (false, true) => "destructive",
        };
        let text = |key: &str| tool[key].as_str().unwrap_or_default();
        [text("name").into(), effect.into(), shorten(text("description"))]
    }))
}

/// The start of a description, without the brand's header, which is the same for a whole vertical.
fn shorten(description: &str) -> String {
    let text = output::one_line(own_words(description));
    match text.char_indices().nth(DESCRIPTION_WIDTH) {
        Some((cut, _)) => format!("{}…", text[..cut].trim_end()),
        None => text,
    }
}

fn note_what_is_missing(conformance: &Value) {
    let findings = conformance["findings"].as_array().into_iter().flatten();
    for finding in findings.filter(|finding| finding["rule"] == "vertical_unreachable") {
        let text = |key: &str| output::one_line(finding[key].as_str().unwrap_or_default());
        output::note(format!("{}: {}", text("vertical"), text("message")));
    }
    let summary = conformance.get("summary").unwrap_or(conformance);
    if let Some(withheld @ 1..) = summary["withheld"].as_u64() {
        output::note(format!("{withheld} withheld; `portico check` says why."));
    }
}
