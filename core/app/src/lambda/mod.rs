//! What the five functions share: their settings, and the loop that serves a router.
//!
//! | Runs under | Store | Refresh |
//! |---|---|---|
//! | the stack | its tables | the refresh function |
//! | `cargo lambda watch` | `PORTICO_STORE` | the endpoint: at start, then every `refresh_every` |
//! | another emulator | `PORTICO_STORE` | the endpoint, at start, if the store is empty |
//! | any emulator | none | each function, at start, in memory |

mod deployment;
mod gateway;
mod pages_secret;
mod runtime;

use std::sync::OnceLock;

pub use deployment::Deployment;
pub use pages_secret::update_pages_secret;
use portico_store::Store;
pub use runtime::{serve_control, serve_endpoint, serve_pages};
use tracing::Level;

use crate::{App, LogFormat, Place, Program, SetupError, secrets::add_secret};
use portico_config::{ConfigError, Environment, PUBLIC_URL};

/// The template sets it to the stack's name.
pub(crate) const STACK: &str = "PORTICO_STACK";
const STORE: &str = "PORTICO_STORE";

static PROGRAM: OnceLock<Program> = OnceLock::new();

/// Which function a binary is, and of which version. `portico bundle` finds it in the file, which it
/// may not be able to run.
#[macro_export]
macro_rules! stamp {
    ($function:literal) => {
        concat!("portico-function/", $function, "/", env!("CARGO_PKG_VERSION"), ";")
    };
}

/// Makes this process the function that `stamp` names. Call it first.
pub fn start(stamp: &'static str, program: Program) {
    PROGRAM.get_or_init(|| program);
    start_logging();
    tracing::debug!(stamp, "started");
}

fn program() -> &'static Program {
    PROGRAM.get_or_init(Program::default)
}

fn start_logging() {
    let start = |environment| crate::start_logging(&environment, Level::INFO, LogFormat::Json);
    // A `.env` that cannot be read is reported when the config is.
    if let Err(error) = start(own_environment().unwrap_or_else(|_| Environment::of_process())) {
        let _infallible = start(Environment::default());
        tracing::warn!("{error}");
    }
}

/// Without the stack's secret. Only `cargo lambda watch` runs a function beside a `.env`.
fn own_environment() -> Result<Environment, SetupError> {
    let process = Environment::of_process();
    Ok(if place(&process) == Place::Watch { Environment::local(None)? } else { process })
}

/// Reads the config and secret for a refresh. Unlike the functions that serve, it insists on every
/// variable, so that a missing one fails the deploy or sets off the alarm.
pub async fn load() -> Result<App, SetupError> {
    strictly(environment().await?).await
}

/// Does all that the endpoint does as it starts, and forgives nothing. Without a domain, that has
/// no URL: the API refers to it, so the template cannot tell it the API's.
pub async fn load_as_endpoint(has_domain: bool) -> Result<App, SetupError> {
    let mut environment = environment().await?;
    let url = environment.get(PUBLIC_URL);
    if !has_domain && url == Environment::of_process().get(PUBLIC_URL) {
        environment.extend([(PUBLIC_URL, "")]);
    }
    let app = strictly(environment).await?;
    app.clients().await?;
    app.proxy().await?;
    Ok(app)
}

async fn strictly(environment: Environment) -> Result<App, SetupError> {
    deployment::config_source(&environment)?.parse(&environment)?;
    app(environment).await
}

/// The stack that this function is part of; `None` under an emulator. It needs neither a valid
/// config nor the secret, so `portico doctor --stack` can say what is wrong with those.
pub fn describe() -> Result<Option<Deployment>, SetupError> {
    let environment = Environment::of_process();
    // `sam local` sets the table variables to their logical ids.
    let is_deployed = place(&environment) == Place::Lambda && environment.get(STORE).is_none();
    if is_deployed { Deployment::of(&environment) } else { Ok(None) }
}

fn place(environment: &Environment) -> Place {
    if environment.get("AWS_SAM_LOCAL").is_some_and(|value| value != "false") {
        Place::SamLocal
    } else if environment.get("AWS_LAMBDA_RUNTIME_API").is_some_and(|api| api.contains("/.rt")) {
        // cargo-lambda gives each function a runtime API of its own, under this path.
        Place::Watch
    } else {
        Place::Lambda
    }
}

async fn environment() -> Result<Environment, SetupError> {
    let process = own_environment()?;
    let Some(deployment) = describe()? else { return Ok(process) };
    let mut environment = deployment.environment(process.clone()).await?;
    if let Some(id) = process.get("PORTICO_MODEL_SECRET_ID") {
        add_secret(&mut environment, id).await?;
    }
    Ok(environment)
}

async fn app(environment: Environment) -> Result<App, SetupError> {
    if let Some(deployment) = describe()? {
        return Ok(deployment.app(environment).await?.with_program(program()));
    }
    let config = deployment::config_source(&environment)?.parse(&environment)?;
    let store = environment.get(STORE).map(|url| match url.parse::<portico_config::WebUrl>() {
        Ok(_) => Ok(Store::local(url)),
        Err(_) => Err(ConfigError::Variable { name: STORE, problem: "must be a URL" }),
    });
    let (place, store) = (place(&environment), store.transpose()?);
    Ok(App::new(config, environment, place, store).with_program(program()))
}
