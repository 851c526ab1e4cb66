//! Whether the functions would start with a config, as far as that shows without a stack's secret.

use anyhow::ensure;
use portico_app::{App, Place};
use portico_config::{Config, ConfigSource, Environment, STAND_IN, TlsConfig, WebUrl};
use portico_protocol::VerticalId;

use crate::globals::Globals;

pub(super) struct Checked {
    /// The keys that a stack's secret must have.
    pub(super) variables: Vec<String>,
    pub(super) warnings: Vec<String>,
    /// What the functions must contain, if the config has a demo vertical.
    pub(super) demo_mark: Option<&'static str>,
}

pub(super) fn check(source: &ConfigSource, globals: &Globals) -> anyhow::Result<Checked> {
    let mut environment = globals.environment().clone();
    let unset = source.unset_variables(&environment)?;
    environment.extend(unset.iter().map(|name| (name, STAND_IN)));
    let config = match source.parse(&environment) {
        Ok(config) => config,
        Err(error) if unset.is_empty() => return Err(error.into()),
        // The stand-in does not fit every part of an address, such as a port.
        Err(error) => source.without_credentials()?.parse(&environment).map_err(|_| error)?,
    };
    let app = App::new(config, environment, Place::Lambda, None);
    let app = app.with_program(&globals.portico.program);

    let mut warnings = Vec::new();
    for id in app.config.verticals.keys() {
        check_vertical(&app, id, globals, &mut warnings)?;
    }
    let demo = globals.portico.demo.as_ref().filter(|_| has_builtins(&app.config));
    let variables = source.unset_variables(&Environment::default())?;
    Ok(Checked { variables, warnings, demo_mark: demo.map(|demo| demo.mark) })
}

fn has_builtins(config: &Config) -> bool {
    config.verticals.values().any(|vertical| vertical.builtin.is_some())
}

fn check_vertical(
    app: &App,
    id: &VerticalId,
    globals: &Globals,
    warnings: &mut Vec<String>,
) -> anyhow::Result<()> {
    let vertical = &app.config.verticals[id];
    ensure!(
        vertical.command.is_none(),
        "verticals.{id}: a `command` runs only locally; deploy that server and give its `url`"
    );
    if let Some(TlsConfig { ca, certificate, key }) = &vertical.tls {
        let values = [ca.as_ref(), certificate.as_ref(), key.as_ref().map(|key| key.expose())];
        ensure!(
            values.into_iter().flatten().all(|value| TlsConfig::is_pem(value) || value == STAND_IN),
            "verticals.{id}.tls: files are not deployed; put the PEM text in the stack's secret, \
             and use \"${{NAME}}\""
        );
    }
    if vertical.url.as_ref().is_some_and(WebUrl::is_loopback) {
        warnings.push(format!("verticals.{id}.url is, here, a loopback address"));
    }
    if let Err(error) = app.in_process(id) {
        let is_known =
            vertical.builtin.iter().all(|name| globals.portico.program.builtins.has(name));
        let lacks_a_value = serde_json::to_string(vertical.settings.expose())?.contains(STAND_IN);
        ensure!(is_known && lacks_a_value, error);
        warnings.push(format!("with a variable that is not set here, {error}"));
    }
    Ok(())
}
