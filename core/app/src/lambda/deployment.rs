//! What a function knows of the stack around it.

use std::path::Path;

use portico_store::{Store, TableNames};
use serde::{Deserialize, Serialize};

use super::pages_secret::reads_the_copy;
use crate::{App, Place, SetupError, aws::aws_config, secrets::add_secret};
use portico_config::{
    CONFIG_FILE, ConfigError, ConfigSource, Environment, PUBLIC_URL, decode_text,
};

/// A deployed stack, as its refresh function describes it to `portico --stack`.
#[derive(Clone, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Deployment {
    control_table: String,
    telemetry_table: String,
    secret_id: Option<String>,
    pub public_url: Option<String>,
    /// As it was written, with each `${NAME}` in place.
    config: String,
}

impl Deployment {
    /// `None` unless the template has named the tables.
    pub(super) fn of(environment: &Environment) -> Result<Option<Self>, SetupError> {
        let variable = |name| environment.get(name).map(String::from);
        let tables = variable("PORTICO_CONTROL_TABLE").zip(variable("PORTICO_TELEMETRY_TABLE"));
        let Some((control_table, telemetry_table)) = tables else { return Ok(None) };
        let source = config_source(environment)?;
        let source =
            if reads_the_copy(environment) { source.without_credentials()? } else { source };
        Ok(Some(Self {
            control_table,
            telemetry_table,
            secret_id: variable("PORTICO_SECRET_ID"),
            public_url: variable(PUBLIC_URL),
            config: source.flattened()?,
        }))
    }

    pub fn config_source(&self) -> ConfigSource {
        ConfigSource::built_in(&self.config)
    }

    pub async fn store(&self) -> Store {
        let (control, telemetry) = (self.control_table.clone(), self.telemetry_table.clone());
        Store::aws(aws_config().await, TableNames { control, telemetry })
    }

    /// `base`, and what the stack adds to it: its URL and the keys of its secret.
    pub async fn environment(&self, mut base: Environment) -> Result<Environment, SetupError> {
        base.extend(self.public_url.as_ref().map(|url| (PUBLIC_URL, url)));
        if let Some(id) = &self.secret_id {
            add_secret(&mut base, id).await?;
        }
        Ok(base)
    }

    /// What the stack's functions run with, given its [`Self::environment`].
    pub async fn app(&self, environment: Environment) -> Result<App, SetupError> {
        let config = self.config_source().parse_without_incomplete_verticals(&environment)?;
        Ok(App::new(config, environment, Place::Lambda, Some(self.store().await)))
    }
}

/// The config that the function was built with, unless `PORTICO_CONFIG` names a file.
pub(super) fn config_source(environment: &Environment) -> Result<ConfigSource, SetupError> {
    let unreadable = |cause| ConfigError::Unreadable { path: CONFIG_FILE.into(), cause };
    let built_in = decode_text(super::program().config).map_err(unreadable)?;
    let built_in = Some(built_in).filter(|text| !text.is_empty());
    Ok(match (environment.get("PORTICO_CONFIG"), built_in) {
        (None, Some(text)) => ConfigSource::built_in(text),
        (path, _) => ConfigSource::find(path.map(Path::new), None)?,
    })
}
