#![allow(clippy::unwrap_used, unreachable_pub)]

mod errors;
mod include;
mod manual;
mod reference;
mod values;

use portico_config::{Config, ConfigSource, Environment};

pub fn parse(text: &str, variables: &[(&str, &str)]) -> Result<Config, String> {
    let environment = Environment::from_iter(variables.iter().copied());
    ConfigSource::built_in(text).parse(&environment).map_err(|error| error.to_string())
}
