//! The files that `init` and `new` write. None replaces one that is there.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use anyhow::Context;
use portico_config::{read_text, write_text};
use serde::Serialize;

pub(crate) const VERSION: &str = env!("CARGO_PKG_VERSION");
/// The Lambda functions' binaries.
pub(crate) const FUNCTIONS: [&str; 5] = ["mcp", "refresh", "dashboard", "logs", "sandbox"];
/// Where this binary was released; the release workflow sets it.
pub(crate) const REPOSITORY: Option<&str> = option_env!("PORTICO_REPOSITORY");

/// What has been done to a folder so far.
#[derive(Default, Serialize)]
pub(crate) struct Scaffold {
    written: Vec<PathBuf>,
    extended: Vec<PathBuf>,
    kept: Vec<PathBuf>,
}

impl Scaffold {
    pub(crate) fn add(&mut self, path: PathBuf, text: &str) -> anyhow::Result<()> {
        match create(&path, text) {
            Ok(()) => self.written.push(path),
            Err(_) if path.symlink_metadata().is_ok() => self.kept.push(path),
            Err(error) => Err(error).with_context(|| format!("cannot write {}", path.display()))?,
        }
        Ok(())
    }

    /// `text` is what the file had, and more.
    pub(crate) fn extend(&mut self, path: PathBuf, text: &str) -> anyhow::Result<()> {
        if !path.exists() {
            return self.add(path, text);
        }
        write_text(&path, text).with_context(|| format!("cannot write {}", path.display()))?;
        if !self.written.contains(&path) {
            self.extended.push(path);
        }
        Ok(())
    }

    /// Secrets must stay out of git also where the folder has a `.gitignore` already.
    pub(crate) fn ignore(&mut self, folder: &Path, patterns: &[&str]) -> anyhow::Result<()> {
        let path = folder.join(".gitignore");
        let text = existing_text(&path)?.unwrap_or_default();
        let bare = |pattern: &str| pattern.trim().trim_matches('/').to_owned();
        let is_missing = |pattern: &&str| !text.lines().any(|line| bare(line) == bare(pattern));
        let missing = Vec::from_iter(patterns.iter().copied().filter(is_missing));
        if missing.is_empty() {
            return Ok(());
        }
        self.extend(path, &appended(&text, &(missing.join("\n") + "\n")))
    }

    pub(crate) fn summary(&self) -> String {
        let lists = [("Wrote", &self.written), ("Added to", &self.extended), ("Kept", &self.kept)];
        let sentence = |(verb, paths): (&str, &Vec<PathBuf>)| {
            let names = Vec::from_iter(paths.iter().map(|path| path.display().to_string()));
            (!names.is_empty()).then(|| format!("{verb} {}.", names.join(", ")))
        };
        Vec::from_iter(lists.into_iter().filter_map(sentence)).join("\n")
    }
}

/// `None` if there is no such file.
pub(crate) fn existing_text(path: &Path) -> anyhow::Result<Option<String>> {
    match read_text(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        text => text.map(Some).with_context(|| format!("cannot read {}", path.display())),
    }
}

/// `more` after `text` and an empty line.
pub(crate) fn appended(text: &str, more: &str) -> String {
    if text.is_empty() {
        return more.into();
    }
    format!("{text}{}\n{more}", if text.ends_with('\n') { "" } else { "\n" })
}

/// The file appears whole, or not at all.
fn create(path: &Path, text: &str) -> io::Result<()> {
    let path = std::path::absolute(path)?;
    let folder = path.parent().ok_or(io::ErrorKind::IsADirectory)?;
    fs::create_dir_all(folder)?;
    let mut draft =
        tempfile::Builder::new().make_in(folder, |draft| fs::File::create_new(draft))?;
    draft.write_all(text.as_bytes())?;
    draft.persist_noclobber(&path)?;
    Ok(())
}
