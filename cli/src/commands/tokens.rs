use jiff::Timestamp;
use portico_ledger::{NamedToken, Reader};
use serde_json::json;

use crate::{
    Exit,
    globals::{Globals, Target},
    output,
};

/// List the named tokens that have not been revoked
#[derive(clap::Args)]
pub(crate) struct Args {}

pub(crate) async fn run(_: Args, globals: &Globals) -> anyhow::Result<Exit> {
    let tokens = match globals.target()? {
        Target::Data(folder) if !folder.exists() => Vec::new(),
        _ => Reader::new(&globals.store().await?).tokens().await?,
    };
    let text = || match tokens.as_slice() {
        [] => "There are no named tokens. `portico token --name NAME` makes one.".into(),
        tokens => {
            let head = ["NAME", "VERTICALS", "MAY", "MADE", "EXPIRES"].map(String::from);
            output::table([head].into_iter().chain(tokens.iter().map(row)))
        }
    };
    globals.format.print(&json!({"tokens": tokens}), text)?;
    Ok(Exit::Fine)
}

fn row(NamedToken { name, verticals, write, created, expires, .. }: &NamedToken) -> [String; 5] {
    [
        name.clone(),
        if verticals.is_empty() { "all".into() } else { verticals.join(", ") },
        if *write { "write" } else { "read" }.into(),
        format!("{created:.0}"),
        if *expires > Timestamp::now() { format!("{expires:.0}") } else { "expired".into() },
    ]
}
