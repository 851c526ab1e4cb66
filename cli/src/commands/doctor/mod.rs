mod config;
mod sign_in;
mod smoke;

use portico_config::{Environment, WebUrl};
use serde::Serialize;
use serde_json::json;

use crate::{
    Exit,
    globals::{Globals, Target},
    output,
    stack::Stack,
};

/// Find what would fail once deployed; given a URL or --stack, test the deployed Portico
#[derive(clap::Args)]
pub(crate) struct Args {
    /// A running Portico. It is only read from: no tool is called
    url: Option<WebUrl>,
}

#[derive(Clone, Copy, Eq, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Status {
    Ok,
    Warning,
    Error,
}

#[derive(Serialize)]
struct Check {
    status: Status,
    /// A config key or a route.
    subject: String,
    message: String,
}

#[derive(Default)]
struct Checks(Vec<Check>);

impl Checks {
    fn add(&mut self, status: Status, subject: impl Into<String>, message: impl Into<String>) {
        self.0.push(Check { status, subject: subject.into(), message: message.into() });
    }

    fn count(&self, status: Status) -> usize {
        self.0.iter().filter(|check| check.status == status).count()
    }

    fn to_text(&self) -> String {
        let rows = self.0.iter().map(|Check { status, subject, message }| {
            let status = match status {
                Status::Ok => "ok",
                Status::Warning => "warning",
                Status::Error => "error",
            };
            [status.into(), subject.clone(), message.clone()]
        });
        let (errors, warnings) = (self.count(Status::Error), self.count(Status::Warning));
        format!("{}\n\nErrors: {errors}. Warnings: {warnings}.", output::table(rows))
    }
}

pub(crate) async fn run(args: Args, globals: &Globals) -> anyhow::Result<Exit> {
    let mut checks = Checks::default();
    match (args.url, globals.target()?) {
        (Some(url), _) | (None, Target::Remote(url)) => {
            smoke::check(globals.remote(url), &mut checks).await;
        }
        (None, Target::Stack(name)) => {
            let deployment = Stack(&name).describe().await?;
            let environment = deployment.environment(Environment::default()).await?;
            let config = config::check(
                &deployment.config_source(),
                environment.clone(),
                globals,
                &mut checks,
            )?;
            config::check_stack_secret(&config, &environment, &mut checks);
            smoke::check(globals.remote(Stack::url(&deployment)?), &mut checks).await;
        }
        (None, Target::Data(_) | Target::Store(_)) => {
            let source = globals.config_source()?;
            config::check(&source, globals.environment().clone(), globals, &mut checks)?;
            config::list_variables(&source, &mut checks)?;
        }
    }
    let failed = checks.count(Status::Error) > 0;
    globals.format.print(&json!({"ok": !failed, "checks": checks.0}), || checks.to_text())?;
    Ok(Exit::findings_if(failed))
}
