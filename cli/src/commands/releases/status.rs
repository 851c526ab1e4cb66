use std::collections::BTreeMap;

use anyhow::bail;
use portico_ledger::{AuditEntry, Reader, Status};
use portico_protocol::{Access, VerticalId};
use portico_store::Store;
use portico_telemetry::{PreviousUse, Thresholds, Window};
use serde::{Deserialize, Serialize};

use super::text;
use crate::{
    Exit,
    globals::{Globals, Target},
};

/// Show what is published, what is held and why, and the command that resolves it
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Show this vertical alone, with its releases
    #[arg(value_name = "V")]
    vertical: Option<String>,

    /// How many entries of the audit trail to show
    #[arg(long, value_name = "N", default_value_t = 10)]
    audit: usize,
}

/// Also the JSON of `/versioning`.
#[derive(Default, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
struct Standing {
    #[serde(flatten)]
    status: Status,
    #[serde(default)]
    audit: Vec<AuditEntry>,
    /// For each tool that accepts calls in earlier shapes.
    #[serde(default)]
    previous_use: BTreeMap<String, PreviousUse>,
}

pub(crate) async fn run(args: Args, globals: &Globals) -> anyhow::Result<Exit> {
    let only = args.vertical.map(VerticalId::from);
    let mut standing: Standing = match globals.target()? {
        Target::Remote(url) => globals.remote(url).get("/versioning").await?,
        Target::Data(folder) if !folder.exists() => Standing::default(),
        _ => {
            // It needs no config, and follows the thresholds of one that is at hand.
            let thresholds = globals
                .config()
                .map(|config| config.telemetry.health.thresholds())
                .unwrap_or_default();
            Standing::read(&globals.store().await?, only.as_ref(), args.audit, thresholds).await?
        }
    };
    if let Some(id) = &only {
        standing.keep_only(id)?;
    }
    standing.audit.truncate(args.audit);

    let target = globals.target()?;
    let text = || {
        let Standing { status, audit, previous_use } = &standing;
        let history = status.verticals.first().filter(|_| only.is_some()).map(text::history);
        let parts = [
            text::heading(status, &target),
            text::overview(status),
            text::previous_use(previous_use),
        ];
        text::paragraphs(parts.into_iter().chain(history).chain([text::audit(audit)]))
    };
    globals.format.print(&standing, text)?;
    Ok(Exit::Fine)
}

impl Standing {
    async fn read(
        store: &Store,
        only: Option<&VerticalId>,
        entries: usize,
        thresholds: Thresholds,
    ) -> anyhow::Result<Self> {
        let reader = Reader::new(store);
        let (mut status, audit) = tokio::try_join!(reader.status(), reader.audit(only, entries))?;
        let calls = portico_telemetry::Reader::new(Some(store), thresholds);
        // Where calls cannot be read, what the last refresh saw of them stands.
        if let Ok(health) = calls.health(&Access::Reviewer, Window::Hour, &[]).await {
            status.note_health(&health);
        }
        let tools = status.verticals.iter().flat_map(|vertical| &vertical.tools);
        let adapted = tools.filter(|tool| !tool.previous.is_empty());
        let mut previous_use: BTreeMap<_, _> =
            adapted.map(|tool| (tool.name.to_string(), PreviousUse::default())).collect();
        if !previous_use.is_empty() {
            let counted = calls.previous_use(&Access::Reviewer).await?;
            for (tool, used) in &mut previous_use {
                *used = counted.get(tool).copied().unwrap_or_default();
            }
        }
        Ok(Self { status, audit, previous_use })
    }

    fn keep_only(&mut self, id: &VerticalId) -> anyhow::Result<()> {
        let known: Vec<_> = self.status.verticals.iter().map(|it| it.vertical.as_str()).collect();
        match known.as_slice() {
            [] => bail!(portico_ledger::Error::NothingPublished),
            known if known.contains(&id.as_str()) => {}
            known => bail!("there is no vertical {:?}; there are: {}", &**id, known.join(", ")),
        }
        self.status.verticals.retain(|status| status.vertical == *id);
        let tools = self.status.verticals.iter().flat_map(|status| &status.tools);
        self.previous_use.retain(|name, _| tools.clone().any(|tool| *tool.name == **name));
        self.audit.retain(|entry| entry.vertical.as_ref() == Some(id));
        Ok(())
    }
}
