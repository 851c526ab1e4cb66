//! Notices edits of the config, of the files that it includes, and of `.env`.

use std::time::Duration;

use portico_config::{ConfigSource, Environment};

use crate::{globals::Globals, output};

const LOOK_EVERY: Duration = Duration::from_millis(400);

/// All that the settings are read from.
#[derive(Clone, PartialEq)]
pub(super) struct Files {
    pub(super) source: ConfigSource,
    pub(super) environment: Environment,
}

impl Files {
    pub(super) fn read(globals: &Globals) -> anyhow::Result<Self> {
        Ok(Self { source: globals.config_source()?, environment: globals.read_environment()? })
    }
}

pub(super) struct Watcher<'a> {
    globals: &'a Globals,
    /// The files as they were last acted on, or why they could not be read.
    seen: Result<Files, String>,
    has_config_file: bool,
}

impl<'a> Watcher<'a> {
    pub(super) fn new(globals: &'a Globals, files: Files) -> Self {
        Self { globals, has_config_file: files.source.path.is_some(), seen: Ok(files) }
    }

    /// Waits for files that differ from the last ones. Those that cannot be read are reported.
    pub(super) async fn next_edit(&mut self) -> Files {
        let mut before = self.seen.clone();
        loop {
            tokio::time::sleep(LOOK_EVERY).await;
            let now = Files::read(self.globals).map_err(|error| error.to_string());
            // An editor that is saving, or a checkout, leaves files half written for a moment.
            let has_settled = now == before;
            before.clone_from(&now);
            if !has_settled || now == self.seen {
                continue;
            }
            self.seen.clone_from(&now);
            match now {
                Ok(Files { source, .. }) if self.has_config_file && source.path.is_none() => {
                    reject(anyhow::anyhow!("the config is gone"));
                }
                Ok(files) => {
                    self.has_config_file |= files.source.path.is_some();
                    return files;
                }
                Err(error) => reject(anyhow::Error::msg(error)),
            }
        }
    }
}

pub(super) fn reject(error: anyhow::Error) {
    output::error(&error.context("the earlier config stays in use"));
}
