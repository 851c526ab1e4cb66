//! `include`: a config in several files, read as if they were one.
//!
//! Spans count through the files one after another, so a span also says which file it is in.

use std::{
    collections::HashSet,
    ops::Range,
    path::{Path, PathBuf},
};

use serde::Deserialize;
use toml::{
    Spanned,
    de::{DeTable, DeValue, Deserializer},
};

use crate::{CONFIG_FILE, ConfigError, ConfigSource, read_text};

const INCLUDE: &str = "include";

/// A file that the config includes.
#[derive(Clone, Eq, PartialEq)]
pub struct Part {
    pub path: PathBuf,
    pub text: String,
}

impl ConfigSource {
    /// The config that `text` would be at `path`, with the files that it includes.
    pub fn at(path: &Path, text: String) -> Result<Self, ConfigError> {
        let mut source = Self { path: Some(path.into()), text, parts: Vec::new() };
        let identity = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.into());
        let mut seen = HashSet::from([identity(path)]);
        for pattern in source.patterns()? {
            let failed = |problem: String| source.error(pattern.span(), &problem);
            let paths = matches(source.folder(), pattern.get_ref()).map_err(failed)?;
            for path in paths.into_iter().filter(|path| seen.insert(identity(path))) {
                match read_text(&path) {
                    Ok(text) => source.parts.push(Part { path, text }),
                    Err(cause) => return Err(ConfigError::Unreadable { path, cause }),
                }
            }
        }
        Ok(source)
    }

    /// The whole config as one text that includes nothing, with each `${NAME}` left in place.
    pub fn flattened(&self) -> Result<String, ConfigError> {
        if self.patterns()?.is_empty() {
            return Ok(self.text.clone());
        }
        let mut table = self.merged()?;
        table.get_mut().remove(INCLUDE);
        let table = toml::Table::deserialize(Deserializer::from(table))
            .map_err(|error| self.error(error.span().unwrap_or_default(), error.message()))?;
        Ok(table.to_string())
    }

    /// Where a new vertical belongs if the others have a file each, as under `teams/*.toml`.
    pub fn part_for(&self, vertical: &str) -> Option<PathBuf> {
        self.patterns().ok()?.into_iter().find_map(|pattern| {
            let pattern = pattern.get_ref();
            let folder = pattern.strip_suffix("*.toml").filter(|folder| folder.ends_with('/'))?;
            let is_in_use = !matches(self.folder(), pattern).ok()?.is_empty();
            (is_in_use && !has_wildcard(folder))
                .then(|| self.folder().join(folder).join(format!("{vertical}.toml")))
        })
    }

    /// Each file's path and text, the including one first.
    pub fn files(&self) -> impl Iterator<Item = (&Path, &str)> {
        let own = (self.path.as_deref().unwrap_or(Path::new(CONFIG_FILE)), self.text.as_str());
        std::iter::once(own).chain(self.parts.iter().map(|part| (&*part.path, &*part.text)))
    }

    /// From where relative paths start, in every part.
    pub(crate) fn folder(&self) -> &Path {
        self.path.as_deref().and_then(Path::parent).unwrap_or(Path::new(""))
    }

    pub(crate) fn merged(&self) -> Result<Spanned<DeTable<'_>>, ConfigError> {
        if let (None, Some(pattern)) = (&self.path, self.patterns()?.first()) {
            let problem = "a config that is built in has no files beside it; use `portico bundle`";
            return Err(self.error(pattern.span(), problem));
        }
        let (mut merged, mut start) = (DeTable::new(), 0);
        for (path, text) in self.files() {
            let table = shift_table(parse(path, text)?.into_inner(), start);
            merge(&mut merged, table).map_err(|SetTwice { key, first, again }| {
                let again = self.error(again, &format!("`{key}` is set twice"));
                let first = self.error(first, "it is also set here");
                ConfigError::Invalid(format!("{again}\n{first}"))
            })?;
            start += text.len() + 1;
        }
        Ok(Spanned::new(0..0, merged))
    }

    pub(crate) fn error(&self, mut span: Range<usize>, message: &str) -> ConfigError {
        for (path, text) in self.files() {
            if span.start <= text.len() {
                return ConfigError::at(&path.to_string_lossy(), text, span, message);
            }
            span = span.start - text.len() - 1..span.end - text.len() - 1;
        }
        ConfigError::Invalid(message.into())
    }

    fn patterns(&self) -> Result<Vec<Spanned<String>>, ConfigError> {
        let table = parse(self.path.as_deref().unwrap_or(Path::new(CONFIG_FILE)), &self.text)?;
        let Some(include) = table.get_ref().get(INCLUDE) else { return Ok(Vec::new()) };
        let pattern = |item: &Spanned<DeValue<'_>>| {
            Some(Spanned::new(item.span(), item.get_ref().as_str()?.to_owned()))
        };
        let items = include.get_ref().as_array();
        items.and_then(|items| items.iter().map(pattern).collect()).ok_or_else(|| {
            self.error(include.span(), r#"expected a list of files, such as ["teams/*.toml"]"#)
        })
    }
}

fn parse<'a>(path: &Path, text: &'a str) -> Result<Spanned<DeTable<'a>>, ConfigError> {
    DeTable::parse(text).map_err(|error| {
        let span = error.span().unwrap_or_default();
        ConfigError::syntax(&path.to_string_lossy(), text, span, error.message())
    })
}

fn has_wildcard(pattern: &str) -> bool {
    pattern.contains(['*', '?', '['])
}

/// In the order of their names. A wildcard may match nothing; a plain name must exist.
fn matches(folder: &Path, pattern: &str) -> Result<Vec<PathBuf>, String> {
    if pattern.contains("${") {
        return Err("`include` takes no variables: one bundle serves every stack".into());
    }
    if !has_wildcard(pattern) {
        let path = folder.join(pattern);
        let missing = format!("there is no file {}", path.display());
        return if path.is_file() { Ok(vec![path]) } else { Err(missing) };
    }
    let pattern = Path::new(&glob::Pattern::escape(&folder.to_string_lossy())).join(pattern);
    let found = glob::glob(&pattern.to_string_lossy()).map_err(|error| error.msg)?;
    let mut paths = found.collect::<Result<Vec<_>, _>>().map_err(|error| error.to_string())?;
    // Editors and archivers leave hidden files such as `.#shop.toml` and `._shop.toml`.
    let is_hidden = |name: &std::ffi::OsStr| name.as_encoded_bytes().starts_with(b".");
    paths.retain(|path| !path.is_dir() && !path.file_name().is_some_and(is_hidden));
    Ok(paths)
}

struct SetTwice {
    key: String,
    first: Range<usize>,
    again: Range<usize>,
}

fn merge<'a>(into: &mut DeTable<'a>, table: DeTable<'a>) -> Result<(), SetTwice> {
    for (key, value) in table {
        let Some(first) = into.get_key_value(&key).map(|(first, _)| first.span()) else {
            into.insert(key, value);
            continue;
        };
        match (into.get_mut(&key).map(Spanned::get_mut), value.into_inner()) {
            (Some(DeValue::Table(into)), DeValue::Table(table)) => merge(into, table)
                .map_err(|twice| SetTwice { key: format!("{key}.{}", twice.key), ..twice })?,
            _ => return Err(SetTwice { key: key.to_string(), first, again: key.span() }),
        }
    }
    Ok(())
}

fn shift_table(table: DeTable<'_>, by: usize) -> DeTable<'_> {
    table
        .into_iter()
        .map(|(key, value)| (shift(key, by, |key| key), shift_value(value, by)))
        .collect()
}

fn shift_value(value: Spanned<DeValue<'_>>, by: usize) -> Spanned<DeValue<'_>> {
    shift(value, by, |value| match value {
        DeValue::Table(table) => DeValue::Table(shift_table(table, by)),
        DeValue::Array(items) => {
            DeValue::Array(items.into_iter().map(|item| shift_value(item, by)).collect())
        }
        plain => plain,
    })
}

fn shift<T>(spanned: Spanned<T>, by: usize, inside: impl FnOnce(T) -> T) -> Spanned<T> {
    let Range { start, end } = spanned.span();
    Spanned::new(start + by..end + by, inside(spanned.into_inner()))
}
