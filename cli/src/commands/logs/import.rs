use std::{
    io::Read,
    path::{Path, PathBuf},
};

use anyhow::{Context, ensure};
use portico_config::{decode_text, read_text};
use portico_telemetry::{CallWriter, EncodedCall, read_log};
use serde::Serialize;

use crate::{Exit, globals::Globals, output};

const CALLS_A_STEP: usize = 500;
const MOST_PROBLEMS_SHOWN: usize = 10;

/// Store the calls in log files that the store lacks, as after an outage
///
/// It also reads the JSON of `portico logs`, adds what it stores to the health figures, and exits
/// with 1 if a call's line was damaged. No call is stored twice, though one that a frozen instance
/// still held is counted again when that wakes.
#[derive(clap::Args)]
pub(super) struct Args {
    /// Portico's log, what `aws logs tail` or `filter-log-events` printed, or - for stdin
    #[arg(value_name = "FILE", default_value = "-")]
    files: Vec<PathBuf>,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Counts {
    imported: usize,
    already_stored: usize,
    expired: usize,
    unreadable: usize,
}

pub(super) async fn run(args: Args, globals: &Globals) -> anyhow::Result<Exit> {
    let (mut calls, mut counts) = (Vec::new(), Counts::default());
    for file in &args.files {
        let text = read(file).with_context(|| format!("cannot read {}", file.display()))?;
        for (number, call) in read_log(&text) {
            match call {
                Ok(call) => calls.push(EncodedCall::from(call)),
                Err(error) => {
                    counts.unreadable += 1;
                    if counts.unreadable <= MOST_PROBLEMS_SHOWN {
                        output::note(format!("{}:{number}: skipped: {error}", file.display()));
                    }
                }
            }
        }
    }
    ensure!(!calls.is_empty(), r#"no call was found; a call's line holds "event":"call""#);

    let telemetry = globals.app().await?.config.telemetry;
    let writer =
        CallWriter::new(globals.store().await?, telemetry.shards.get(), telemetry.retention);
    let target = globals.target()?;
    counts.expired = calls.extract_if(.., |call| writer.has_expired(call)).count();
    for step in calls.chunks(CALLS_A_STEP) {
        counts.imported += writer.put_missing(step).await.with_context(|| {
            format!("the import into {target} stopped; running it again is safe")
        })?;
    }
    counts.already_stored = calls.len() - counts.imported;

    output::note(format!("Writing to {target}."));
    globals.format.print(&counts, || {
        let Counts { imported, already_stored, expired, unreadable } = counts;
        format!(
            "{imported} imported, {already_stored} already stored, {expired} past their retention, \
             {unreadable} unreadable."
        )
    })?;
    Ok(Exit::findings_if(counts.unreadable > 0))
}

fn read(file: &Path) -> std::io::Result<String> {
    if file != Path::new("-") {
        return read_text(file);
    }
    let mut bytes = Vec::new();
    std::io::stdin().read_to_end(&mut bytes)?;
    decode_text(&bytes)
}
