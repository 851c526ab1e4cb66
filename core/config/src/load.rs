//! From a file's text to a checked [`Config`].

use std::{
    io,
    ops::Range,
    path::{Path, PathBuf},
};

use serde::Deserialize;
use toml::{
    Spanned,
    de::{DeTable, DeValue, Deserializer},
};

use crate::{
    Config, ConfigError,
    expand::{Absent, Expansion, Reference},
    validate::Mistake,
};
use crate::{Environment, Part, read_text};

/// The file that is looked for in the current folder.
pub const CONFIG_FILE: &str = "portico.toml";

/// Stands in for `public_url`; a stack with a custom domain sets it.
pub const PUBLIC_URL: &str = "PORTICO_PUBLIC_URL";

/// A config's text, and where it came from.
#[derive(Clone, Eq, PartialEq)]
pub struct ConfigSource {
    /// `None` for a config that is built into the program.
    pub path: Option<PathBuf>,
    pub text: String,
    /// The files that it includes.
    pub parts: Vec<Part>,
}

impl ConfigSource {
    /// The given file; else `portico.toml` in the current folder; else the `built_in` text.
    pub fn find(given: Option<&Path>, built_in: Option<&str>) -> Result<Self, ConfigError> {
        let path = given.unwrap_or(Path::new(CONFIG_FILE));
        if let Some(text) = built_in.filter(|_| given.is_none() && !path.exists()) {
            return Ok(Self::built_in(text));
        }
        match read_text(path) {
            Ok(text) => Self::at(path, text),
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => {
                Err(ConfigError::Missing(path.into()))
            }
            Err(cause) => Err(ConfigError::Unreadable { path: path.into(), cause }),
        }
    }

    pub fn built_in(text: impl Into<String>) -> Self {
        Self { path: None, text: text.into(), parts: Vec::new() }
    }

    pub fn parse(&self, environment: &Environment) -> Result<Config, ConfigError> {
        let (table, expansion) = self.expanded(environment)?;
        self.check(table, &expansion, environment)
    }

    /// Like [`Self::parse`], but a vertical that uses an unset variable is logged and left out. Its
    /// tools stay listed and fail, where an error would take every other team's down with them.
    pub fn parse_without_incomplete_verticals(
        &self,
        environment: &Environment,
    ) -> Result<Config, ConfigError> {
        let (mut table, mut expansion) = self.expanded(environment)?;
        if let Some(DeValue::Table(verticals)) =
            table.get_mut().get_mut("verticals").map(Spanned::get_mut)
        {
            let complete = std::mem::take(verticals).into_iter().filter(|(id, vertical)| {
                let is_unset_here =
                    |used: &mut Reference| !used.is_set && holds(vertical, &used.span);
                let unset: Vec<_> = expansion.references.extract_if(.., is_unset_here).collect();
                for Reference { name, .. } in &unset {
                    tracing::error!(vertical = %id.get_ref(), "left out, since {name} is not set");
                }
                unset.is_empty()
            });
            *verticals = complete.collect();
        }
        self.check(table, &expansion, environment)
    }

    fn check(
        &self,
        table: Spanned<DeTable<'_>>,
        Expansion { references, absent, .. }: &Expansion,
        environment: &Environment,
    ) -> Result<Config, ConfigError> {
        if let Some(Reference { name, span, .. }) = references.iter().find(|used| !used.is_set) {
            let message = format!(
                "{name} is not set: export it or put it in .env; on Lambda, add it to the stack's secret"
            );
            return Err(self.error(span.clone(), &message));
        }
        let mut config =
            Config::deserialize(Deserializer::from(table.clone())).map_err(|error| {
                let is_missed = |absent: &&Absent| {
                    absent
                        .keys
                        .last()
                        .is_some_and(|key| error.message() == format!("missing field `{key}`"))
                };
                if let Some(Absent { span, .. }) = absent.iter().find(is_missed) {
                    return self.error(span.clone(), "this is required, and expands to nothing");
                }
                let span = error.span().unwrap_or_default();
                let used = references.iter().filter(|used| span.contains(&used.span.start));
                let message = used.fold(error.message().to_owned(), |message, used| {
                    hide(&message, &used.name, environment)
                });
                self.error(span, &message)
            })?;
        if let (None, Some(url)) = (&config.public_url, environment.get(PUBLIC_URL)) {
            let invalid = ConfigError::Variable { name: PUBLIC_URL, problem: "must be a URL" };
            config.public_url = Some(url.parse().map_err(|_| invalid)?);
        }
        config.validate().map_err(|mistake| self.mistake(table, mistake, absent))?;
        config.folder = self.folder().into();
        config.is_built_in = self.path.is_none();
        Ok(config)
    }

    /// The variables that the config needs and `environment` lacks.
    pub fn unset_variables(&self, environment: &Environment) -> Result<Vec<String>, ConfigError> {
        let (_, Expansion { references, .. }) = self.expanded(environment)?;
        let mut names: Vec<_> =
            references.into_iter().filter(|used| !used.is_set).map(|used| used.name).collect();
        names.sort();
        names.dedup();
        Ok(names)
    }

    fn expanded(
        &self,
        environment: &Environment,
    ) -> Result<(Spanned<DeTable<'_>>, Expansion), ConfigError> {
        let mut table = self.merged()?;
        let mut expansion = Expansion::of(table.get_mut(), environment);
        let references = &mut expansion.references;
        // The signing secret may be unset: a local store then keeps one of its own.
        if let Some(DeValue::Table(access)) =
            table.get_mut().get_mut("access").map(Spanned::get_mut)
            && let Some(span) = access.get("secret").map(Spanned::span)
            && references.iter().any(|used| used.span == span && !used.is_set)
        {
            access.remove("secret");
            references.retain(|used| used.span != span);
        }
        Ok((table, expansion))
    }

    /// Points at the key that the mistake names, or at the nearest table around it.
    fn mistake(
        &self,
        table: Spanned<DeTable<'_>>,
        mut mistake: Mistake,
        absent: &[Absent],
    ) -> ConfigError {
        let (mut span, mut table) = (0..0, Some(table.get_ref()));
        for key in &mistake.keys {
            let Some((key, value)) = table.and_then(|table| table.get_key_value(key.as_str()))
            else {
                break;
            };
            (span, table) = (key.span(), value.get_ref().as_table());
        }
        for (key, table) in absent.iter().filter_map(|absent| absent.keys.split_last()) {
            if table == mistake.keys {
                mistake.message += &format!("; `{key}` expands to nothing");
            }
        }
        self.error(span, &mistake.message)
    }
}

/// Whether the string at `span` lies under `value`. A table's own span is only its header's.
fn holds(value: &Spanned<DeValue<'_>>, span: &Range<usize>) -> bool {
    match value.get_ref() {
        DeValue::Array(items) => items.iter().any(|item| holds(item, span)),
        DeValue::Table(table) => table.values().any(|item| holds(item, span)),
        _ => value.span() == *span,
    }
}

/// Puts `${NAME}` back wherever a message quotes the variable's value.
fn hide(message: &str, name: &str, environment: &Environment) -> String {
    let Some(value) = environment.get(name) else { return message.into() };
    let escaped = value.escape_debug().to_string();
    let quoted = if message.contains(&escaped) { &escaped } else { value };
    message.replacen(quoted, &format!("${{{name}}}"), 1)
}
