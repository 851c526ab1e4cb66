//! Where `${NAME}` comes from: the process, `.env` files and, on Lambda, one JSON secret.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

use crate::{DotenvError, dotenv};

/// Named values. It has no `Debug`, since most of them are secrets.
#[derive(Clone, Default, PartialEq)]
pub struct Environment(HashMap<String, String>);

impl Environment {
    pub fn of_process() -> Self {
        std::env::vars_os()
            .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)))
            .collect()
    }

    /// The process's variables, then those of `./.env`, then those of the `.env` beside the config.
    /// The process itself gets none of them, so no program that it starts does.
    pub fn local(config: Option<&Path>) -> Result<Self, DotenvError> {
        let mut environment = Self::of_process();
        environment.add_dotenv(Path::new(""))?;
        // A desktop host starts `serve` in a folder of its own choosing.
        let named = environment.get("PORTICO_CONFIG").map(PathBuf::from);
        if let Some(folder) = config.or(named.as_deref()).and_then(Path::parent) {
            environment.add_dotenv(folder)?;
        }
        Ok(environment)
    }

    /// What is set already wins.
    fn add_dotenv(&mut self, folder: &Path) -> Result<(), DotenvError> {
        for (name, value) in dotenv::read(folder)? {
            self.0.entry(name).or_insert(value);
        }
        Ok(())
    }

    /// An empty value counts as unset: that is how `.env` templates and CI systems say "none".
    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(|value| value.trim()).filter(|value| !value.is_empty())
    }
}

impl<N: Into<String>, V: Into<String>> Extend<(N, V)> for Environment {
    fn extend<I: IntoIterator<Item = (N, V)>>(&mut self, pairs: I) {
        self.0.extend(pairs.into_iter().map(|(name, value)| (name.into(), value.into())));
    }
}

impl<N: Into<String>, V: Into<String>> FromIterator<(N, V)> for Environment {
    fn from_iter<I: IntoIterator<Item = (N, V)>>(pairs: I) -> Self {
        let mut environment = Self::default();
        environment.extend(pairs);
        environment
    }
}
