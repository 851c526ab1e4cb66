//! What works on a laptop and fails on Lambda.

use portico_access::Dashboards;
use portico_app::{App, LAMBDA_RESULT_BYTES, Place};
use portico_config::{Config, ConfigSource, Environment, TlsConfig, VerticalConfig, WebUrl};
use portico_protocol::VerticalId;
use portico_proxy::Limits;

use super::{Checks, Status};
use crate::{
    globals::Globals,
    secrets::{STAND_IN, is_secret_header},
};

const SHORTEST_SECRET: usize = 32;
const IN_CLEAR: &str = "is sent unencrypted; use an https:// URL";

pub(super) fn check(
    source: &ConfigSource,
    mut environment: Environment,
    globals: &Globals,
    checks: &mut Checks,
) -> anyhow::Result<Config> {
    for name in source.unset_variables(&environment)? {
        let message = "is not set; once deployed it must be a key of the stack's secret";
        checks.add(Status::Error, format!("${{{name}}}"), message);
        environment.extend([(name, STAND_IN)]);
    }
    let config = source.parse(&environment)?;
    checks.add(Status::Ok, "config", format!("loads; verticals: {}", config.verticals.len()));
    check_access(&config, source, checks);
    check_addresses(&config, checks);
    for (id, vertical) in &config.verticals {
        check_vertical(id, vertical, source, checks);
    }
    if config.limits.result_size > LAMBDA_RESULT_BYTES {
        let message =
            format!("Lambda cannot return that much, so {LAMBDA_RESULT_BYTES} bytes apply there");
        checks.add(Status::Warning, "limits.result_size", message);
    }
    let app = App::new(config, environment, Place::Loopback, None);
    let app = app.with_program(&globals.portico.program);
    check_builtins(&app, checks);
    Ok(app.config)
}

fn check_builtins(app: &App, checks: &mut Checks) {
    for id in app.config.verticals.keys() {
        if let Err(error) = app.in_process(id) {
            checks.add(Status::Error, format!("verticals.{id}"), error.to_string());
        }
    }
    for fact in app.health_facts() {
        let url = fact.value.as_str().and_then(|text| text.parse().ok());
        check_address(fact.key, url.as_ref(), checks);
    }
}

/// A local Portico makes its own signing secret, but a stack has only the one in its secret.
pub(super) fn check_stack_secret(config: &Config, environment: &Environment, checks: &mut Checks) {
    const NAME: &str = "PORTICO_SECRET";
    match (&config.access.secret, environment.get(NAME)) {
        (Some(_), _) => {}
        (None, Some(secret)) => check_length(NAME, secret, checks),
        (None, None) => {
            let message = "is not a key of the stack's secret, so nobody can sign in; add it";
            checks.add(Status::Error, NAME, message);
        }
    }
}

/// A shell's variables and `.env` are not deployed.
pub(super) fn list_variables(source: &ConfigSource, checks: &mut Checks) -> anyhow::Result<()> {
    let names = source.unset_variables(&Environment::default())?;
    if !names.is_empty() {
        checks.add(Status::Ok, "secret", format!("the stack's needs: {}", names.join(", ")));
    }
    Ok(())
}

fn check_access(config: &Config, source: &ConfigSource, checks: &mut Checks) {
    if config.access.dashboards == Some(Dashboards::Open) {
        let message = "anyone who finds the URL can read findings and logs; set it to \"token\"";
        checks.add(Status::Warning, "access.dashboards", message);
    }
    if let Some(secret) = &config.access.secret {
        check_not_written("access.secret", secret.expose(), source, checks);
        check_length("access.secret", secret.expose(), checks);
    }
}

fn check_length(key: &str, secret: &str, checks: &mut Checks) {
    if secret.len() < SHORTEST_SECRET {
        let message = format!("can be guessed; use {SHORTEST_SECRET} or more random characters");
        checks.add(Status::Warning, key, message);
    }
}

fn check_not_written(key: &str, credential: &str, source: &ConfigSource, checks: &mut Checks) {
    if !credential.is_empty() && source.files().any(|(_, text)| text.contains(credential)) {
        let message = "is written in the file, which is built into the functions; use \"${NAME}\"";
        checks.add(Status::Warning, key, message);
    }
}

fn check_addresses(config: &Config, checks: &mut Checks) {
    let otlp = config.telemetry.otlp.as_ref();
    check_address("public_url", config.public_url.as_ref(), checks);
    check_address("telemetry.otlp.url", otlp.map(|otlp| &otlp.url), checks);
    if let Some(oauth) = &config.access.oauth {
        check_address("access.oauth.issuer", oauth.issuer.parse().ok().as_ref(), checks);
        check_address("access.oauth.jwks_url", oauth.jwks_url.as_ref(), checks);
    }
}

fn check_address(key: &str, url: Option<&WebUrl>, checks: &mut Checks) {
    if url.is_some_and(WebUrl::is_loopback) {
        let message = "is a loopback address, which on Lambda is the function itself";
        checks.add(Status::Error, key, message);
    }
}

fn check_vertical(
    id: &VerticalId,
    vertical: &VerticalConfig,
    source: &ConfigSource,
    checks: &mut Checks,
) {
    let key = |key: &str| format!("verticals.{id}.{key}");
    check_address(&key("url"), vertical.url.as_ref(), checks);
    check_address(&key("candidate_url"), vertical.candidate_url.as_ref(), checks);
    check_address(&key("notify"), vertical.notify.as_ref(), checks);
    if vertical.command.is_some() {
        let message = "runs only locally; deploy that server on its own and give its `url`";
        checks.add(Status::Error, key("command"), message);
    }
    let deadline = Limits::default().deadline;
    if vertical.timeout.is_some_and(|timeout| timeout > deadline) {
        let message = format!(
            "API Gateway gives up after 30s, so calls are cut off at {deadline:?}; lower it"
        );
        checks.add(Status::Error, key("timeout"), message);
    }
    if vertical.tls.as_ref().is_some_and(TlsConfig::names_a_file) {
        let message = "files are not deployed; put the PEM text in the secret and use \"${NAME}\"";
        checks.add(Status::Error, key("tls"), message);
    }
    let is_in_clear = |url: &WebUrl| url.scheme() == "http" && !url.is_loopback();
    let in_clear = vertical.url.iter().any(is_in_clear);
    if let Some(auth) = &vertical.auth {
        check_address(&key("auth.token_url"), auth.token_url.as_ref(), checks);
        let secret = auth.client_secret.as_ref().map_or("", |secret| secret.expose());
        check_not_written(&key("auth.client_secret"), secret, source, checks);
        if in_clear || auth.token_url.iter().any(is_in_clear) {
            checks.add(Status::Warning, key("auth"), IN_CLEAR);
        }
    }
    for (name, value) in &vertical.headers {
        if is_secret_header(name) {
            let key = key(&format!("headers.{name}"));
            check_not_written(&key, value.expose(), source, checks);
            if in_clear {
                checks.add(Status::Warning, key, IN_CLEAR);
            }
        }
    }
}
