//! Where `${NAME}` comes from: the process, `.env` files and, on Lambda, one JSON secret.

use std::{
    collections::HashMap,
    io,
    path::{Path, PathBuf},
};

use crate::read_text;

/// Named values. It has no `Debug`, since most of them are secrets.
#[derive(Clone, Default, PartialEq)]
pub struct Environment(HashMap<String, String>);

impl Environment {
    pub fn of_process() -> Self {
        std::env::vars_os()
            .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)))
            .collect()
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

#[derive(Debug, thiserror::Error)]
pub enum DotenvError {
    #[error("cannot read {}: {cause}", path.display())]
    Unreadable { path: PathBuf, cause: io::Error },
    #[error("{}:{line}: expected NAME=value; put a value with spaces or quotes in 'single quotes'", path.display())]
    Syntax { path: PathBuf, line: usize },
}

/// Adds `folder/.env`, if there is one, to the process's environment. What is set already wins.
///
/// Call it before any other thread starts.
pub fn load_dotenv(folder: &Path) -> Result<(), DotenvError> {
    let path = folder.join(".env");
    // Python users often name their virtual environment `.env`.
    if !path.is_file() {
        return Ok(());
    }
    let text = match read_text(&path) {
        Ok(text) => text,
        Err(cause) => return Err(DotenvError::Unreadable { path, cause }),
    };
    // The parser's own message quotes the line, and with it the secret.
    dotenvy::from_read(text.as_bytes()).map_err(|error| {
        let quoted = match &error {
            dotenvy::Error::LineParse(quoted, _) => quoted.lines().next().unwrap_or_default(),
            _ => "",
        };
        let line = text.lines().position(|line| line.contains(quoted)).unwrap_or(0) + 1;
        DotenvError::Syntax { path, line }
    })
}
