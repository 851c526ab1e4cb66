use std::{fs::File, io::Write};

use anyhow::Context;
use portico_config::CONFIG_FILE;
use serde_json::json;

use crate::{Exit, globals::Globals};

const STARTER: &str = include_str!("../../assets/starter.toml");

/// Write a portico.toml to start from
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Write the demo's config, with its built-in verticals
    #[arg(long)]
    demo: bool,
}

pub(crate) async fn run(args: Args, globals: &Globals) -> anyhow::Result<Exit> {
    let path = globals.config_path().unwrap_or_else(|| CONFIG_FILE.into());
    let shown = path.display();
    anyhow::ensure!(!path.exists(), "{shown} exists; move it away, or name another with --config");
    let (text, next) = match args.demo {
        true => (globals.portico.demo.as_ref().context("this program has no demo")?.config, "dev"),
        false => (STARTER, "add NAME URL"),
    };
    path.parent()
        .map_or(Ok(()), std::fs::create_dir_all)
        .and_then(|()| File::create_new(&path)?.write_all(text.as_bytes()))
        .with_context(|| format!("cannot write {shown}"))?;
    globals
        .format
        .print(&json!({"config": path}), || format!("Wrote {shown}. Next: portico {next}"))?;
    Ok(Exit::Fine)
}
