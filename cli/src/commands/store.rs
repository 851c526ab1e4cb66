use anyhow::bail;
use portico_embedded::Embedded;
use portico_store::Store;
use serde_json::json;

use crate::{
    Exit,
    globals::{Globals, Target},
    output::{self, Format},
    server,
};

/// Serve the embedded DynamoDB on loopback, for --store and `cargo lambda watch`
///
/// The store is dynoxide, on one SQLite file, and removes expired items every 15 minutes. Any
/// number of processes may use one --data folder: each serves itself on a loopback port, and
/// writers take turns on a file lock.
#[derive(clap::Args)]
pub(crate) struct Args {
    /// 0 takes a free one
    #[arg(long, default_value_t = 8000)]
    port: u16,

    /// Keep nothing on disk
    #[arg(long)]
    in_memory: bool,
}

pub(crate) async fn run(args: Args, globals: &Globals) -> anyhow::Result<Exit> {
    let folder = match globals.target()? {
        Target::Data(folder) => folder,
        // A shell that exports PORTICO_STORE for the other commands can still start the store.
        Target::Store(_) => globals.default_data(),
        Target::Stack(_) | Target::Remote(_) => {
            bail!("`store` serves a folder; name it with --data")
        }
    };
    let folder = Some(folder).filter(|_| !args.in_memory);
    let stop = server::stop_signal()?;
    let embedded = Embedded::start(folder.as_deref(), args.port)?;
    let url = embedded.url();
    Store::local(&url).create_missing_tables().await?;

    if globals.format == Format::Json {
        output::json_line(&json!({"url": url, "data": folder}))?;
    } else {
        let place = folder.map_or("memory".into(), |folder| folder.display().to_string());
        output::line(format!("DynamoDB is at {url} with its data in {place}"))?;
        output::note("Give that URL as --store, or in PORTICO_STORE.");
    }
    tokio::select! {
        () = stop => Ok(Exit::Fine),
        lost = embedded.lost() => Err(lost.into()),
    }
}
