//! The commands that show and change what is published, and what they share.

pub(super) mod forget;
pub(super) mod freeze;
pub(super) mod publish;
pub(super) mod refresh;
pub(super) mod rehearse;
pub(super) mod resume;
pub(super) mod retire;
pub(super) mod rollback;
pub(super) mod status;
pub(super) mod suspend;
mod text;
pub(super) mod unfreeze;

use anyhow::bail;
use portico_fn_refresh::control::Change;
use portico_ledger::{Actor, Command, Ledger, Outcome, Subject};
use portico_store::Store;
use serde::Serialize;

use crate::{
    Exit,
    globals::{Globals, Target},
    output,
    remote::Remote,
};

/// The flags of every command that writes.
#[derive(clap::Args)]
struct WriteArgs {
    /// Show what would happen, and change nothing
    #[arg(long)]
    dry_run: bool,

    #[command(flatten)]
    actor: ActorArgs,
}

/// The flags of every command that enters the audit trail.
#[derive(clap::Args)]
pub(super) struct ActorArgs {
    /// Why, for the audit trail
    #[arg(long, value_name = "TEXT", value_parser = short_text)]
    reason: Option<String>,

    /// Who, for the audit trail; with --remote, always the token's name [env: PORTICO_ACTOR] [default: your user name]
    #[arg(long, value_name = "NAME", value_parser = short_text)]
    actor: Option<String>,
}

#[derive(clap::Args)]
struct SubjectArgs {
    /// A vertical, the public name of a tool, alias or prompt, or the public URI of a resource
    #[arg(value_name = "X")]
    name: String,

    /// Look for X in this vertical, where the name alone is ambiguous
    #[arg(long, value_name = "V")]
    vertical: Option<String>,
}

impl From<SubjectArgs> for Subject {
    fn from(args: SubjectArgs) -> Self {
        Self { name: args.name, within: args.vertical.map(Into::into) }
    }
}

impl ActorArgs {
    pub(super) fn actor(&self, globals: &Globals) -> Actor {
        let variables = ["PORTICO_ACTOR", "GITHUB_ACTOR", "USER", "USERNAME", "LOGNAME"];
        let mut names = variables.into_iter().filter_map(|name| globals.variable(name));
        let who = self.actor.clone().or_else(|| names.find_map(|name| short_text(&name).ok()));
        Actor { why: self.reason.clone(), ..Actor::new(who.unwrap_or_else(|| "unknown".into())) }
    }
}

impl WriteArgs {
    /// Has a running Portico carry out a command or, with `None`, a refresh.
    async fn send(&self, command: Option<Command>, remote: Remote) -> anyhow::Result<Outcome> {
        let change = Change { command, why: self.actor.reason.clone(), dry_run: self.dry_run };
        remote.ask("/control/changes", &change).await
    }

    /// Carries out a command on the target's ledger, and shows how its vertical stands afterwards.
    async fn apply(&self, command: Command, globals: &Globals) -> anyhow::Result<Exit> {
        self.apply_forced(command, false, globals).await
    }

    /// The same, past a freeze if `force` is set.
    async fn apply_forced(
        &self,
        command: Command,
        force: bool,
        globals: &Globals,
    ) -> anyhow::Result<Exit> {
        let outcome = if let Target::Remote(url) = globals.target()? {
            anyhow::ensure!(!force, "only an operator can use --force: use --stack, not --remote");
            self.send(Some(command.clone()), globals.remote(url)).await?
        } else {
            let ledger = Ledger::stored(&existing_store(globals).await?).passing_freeze(force);
            ledger.apply(&command, &self.actor.actor(globals), self.dry_run).await?
        };
        let changed =
            outcome.changes.first().and_then(|it| outcome.status.vertical(it.vertical.as_deref()?));
        let shown = match &command {
            Command::Publish { vertical, .. } => outcome.status.vertical(vertical),
            _ => changed,
        };
        print(&outcome, &shown.map(text::vertical).unwrap_or_default(), globals)
    }
}

/// Opening a folder makes a store in it, which a mistyped `--data` should not.
pub(super) async fn existing_store(globals: &Globals) -> anyhow::Result<Store> {
    match globals.target()? {
        Target::Data(folder) if !folder.exists() => bail!(
            "there is no store in {}; run `portico refresh` or `portico dev` first, or name \
             another with --data, --store or --stack",
            folder.display()
        ),
        _ => globals.store().await,
    }
}

fn print(outcome: &Outcome, standing: &str, globals: &Globals) -> anyhow::Result<Exit> {
    #[derive(Serialize)]
    struct Written<'a> {
        target: &'a str,
        #[serde(flatten)]
        outcome: &'a Outcome,
    }
    let target = globals.target()?.to_string();
    let text = || format!("{}\n\n{standing}", text::outcome(outcome, &target));
    globals.format.print(&Written { target: &target, outcome }, text)?;
    Ok(Exit::Fine)
}

fn short_text(text: &str) -> Result<String, String> {
    const LIMIT: usize = 1000;
    match output::one_line(text) {
        line if line.is_empty() => Err("it is empty".into()),
        line if line.chars().count() > LIMIT => Err(format!("it has more than {LIMIT} characters")),
        line => Ok(line),
    }
}
