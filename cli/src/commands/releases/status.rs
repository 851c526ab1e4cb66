use anyhow::bail;
use portico_protocol::VerticalId;
use portico_refresh::{AuditEntry, Reader, Status};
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

    /// The same as V
    #[arg(long = "vertical", value_name = "V", conflicts_with = "vertical", hide = true)]
    vertical_flag: Option<String>,

    /// How many entries of the audit trail to show
    #[arg(long, value_name = "N", default_value_t = 10)]
    audit: usize,
}

/// Also the JSON of `/versioning`.
#[derive(Deserialize, Serialize)]
struct Standing {
    #[serde(flatten)]
    status: Status,
    #[serde(default)]
    audit: Vec<AuditEntry>,
}

pub(crate) async fn run(args: Args, globals: &Globals) -> anyhow::Result<Exit> {
    let only = args.vertical.or(args.vertical_flag).map(VerticalId::from);
    let mut standing: Standing = match globals.target()? {
        Target::Remote(url) => globals.remote(url).get("/versioning").await?,
        Target::Data(folder) if !folder.exists() => {
            Standing { status: Status::default(), audit: Vec::new() }
        }
        _ => {
            let reader = Reader::new(&globals.store().await?);
            let audit = reader.audit(only.as_ref(), args.audit);
            let (status, audit) = tokio::try_join!(reader.status(), audit)?;
            Standing { status, audit }
        }
    };
    if let Some(id) = &only {
        standing.keep_only(id)?;
    }
    standing.audit.truncate(args.audit);

    let target = globals.target()?;
    let text = || {
        let Standing { status, audit } = &standing;
        let history = status.verticals.first().filter(|_| only.is_some()).map(text::history);
        let parts = [text::heading(status, &target), text::overview(status)];
        text::paragraphs(parts.into_iter().chain(history).chain([text::audit(audit)]))
    };
    globals.format.print(&standing, text)?;
    Ok(Exit::Fine)
}

impl Standing {
    fn keep_only(&mut self, id: &VerticalId) -> anyhow::Result<()> {
        let known: Vec<_> = self.status.verticals.iter().map(|it| it.vertical.as_str()).collect();
        match known.as_slice() {
            [] => bail!(portico_refresh::Error::NothingPublished),
            known if known.contains(&id.as_str()) => {}
            known => bail!("there is no vertical {:?}; there are: {}", &**id, known.join(", ")),
        }
        self.status.verticals.retain(|status| status.vertical == *id);
        self.audit.retain(|entry| entry.vertical == *id);
        Ok(())
    }
}
