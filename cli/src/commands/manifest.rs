use std::{path::Path, process::Command};

use anyhow::{Context, bail, ensure};
use indexmap::IndexMap;
use jiff::Timestamp;
use portico_releases::{Component, Manifest};
use semver::Version;
use serde::Deserialize;

use crate::{Exit, globals::Globals, output};

/// Write version-manifest.json from git tags such as hotel@v1.2.0
///
/// It lists the proxy and each vertical that has `paths` in the config, as reviewed (no commit on
/// those paths since its newest tag), pending or untagged. The dashboard shows it under /versioning.
///
/// `portico dev` reads the file whenever it loads the config; a deploy builds it into the function.
#[derive(clap::Args)]
pub(crate) struct Args {}

/// Only what is needed of the config, so that a CI job without its secrets can run this.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Owner {
    paths: Vec<String>,
    verticals: IndexMap<String, Owner>,
}

pub(crate) async fn run(Args {}: Args, globals: &Globals) -> anyhow::Result<Exit> {
    let source = globals.config_source()?;
    let proxy: Owner = toml::from_str(&source.text).context("cannot read the config's `paths`")?;
    let folder = source.path.as_deref().and_then(Path::parent).unwrap_or(Path::new(""));
    let git = Git(if folder.as_os_str().is_empty() { Path::new(".") } else { folder });
    let head = git.head()?;

    let verticals = proxy.verticals.iter().map(|(id, vertical)| (id.as_str(), vertical));
    let mut components = IndexMap::new();
    for (name, Owner { paths, .. }) in [(Manifest::PROXY, &proxy)].into_iter().chain(verticals) {
        if !paths.is_empty()
            && components.insert(name.into(), git.component(name, paths)?).is_some()
        {
            bail!("tags that start with {name}@ are the proxy's own; rename the vertical {name}");
        }
    }
    ensure!(
        !components.is_empty(),
        "nothing in the config has `paths`; add paths = [\"services/shop\"] to a vertical"
    );

    let manifest = Manifest::new(head, components, Timestamp::now().round(jiff::Unit::Second)?);
    let file = folder.join(Manifest::FILE);
    portico_config::write_text(&file, &(serde_json::to_string_pretty(&manifest)? + "\n"))
        .with_context(|| format!("cannot write {}", file.display()))?;
    output::note(format_args!("Wrote {}", file.display()));
    globals.format.print(&manifest, || table(&manifest))?;
    Ok(Exit::Fine)
}

fn table(manifest: &Manifest) -> String {
    let rows = manifest.components.iter().map(|(name, Component { tag, state, commits_ahead })| {
        let tag = tag.clone().unwrap_or("-".into());
        [name.clone(), tag, state.as_str().into(), commits_ahead.to_string()]
    });
    let heading = ["COMPONENT", "TAG", "STATE", "COMMITS AHEAD"].map(String::from);
    output::table([heading].into_iter().chain(rows))
}

/// Git, run in the config's folder, from which `paths` start.
struct Git<'a>(&'a Path);

impl Git<'_> {
    fn head(&self) -> anyhow::Result<String> {
        let is_shallow = self.run(["rev-parse", "--is-shallow-repository"]);
        ensure!(
            is_shallow.context("the config must be in a git repository")? != "true",
            "this is a shallow clone, so tags and commits are missing and the counts would be \
             wrong. Run `git fetch --unshallow --tags`; in GitHub Actions, set `fetch-depth: 0`"
        );
        self.run(["rev-parse", "--verify", "HEAD"]).context("the repository has no commit yet")
    }

    fn component(&self, name: &str, paths: &[String]) -> anyhow::Result<Component> {
        let in_all = self.count_commits("HEAD", paths)?;
        if in_all == 0 {
            output::note(format_args!(
                "warning: no commit touches the paths of {name}; check them"
            ));
        }
        let tag = self.newest_tag(name)?;
        let ahead = match &tag {
            Some(tag) => self.count_commits(&format!("refs/tags/{tag}..HEAD"), paths)?,
            None => in_all,
        };
        Ok(Component::new(tag, ahead))
    }

    /// By SemVer, since git's own version sort puts 1.0.0-rc.1 after 1.0.0.
    fn newest_tag(&self, name: &str) -> anyhow::Result<Option<String>> {
        let tags = self.run(["for-each-ref", "--format=%(refname:strip=2)", "refs/tags"])?;
        let versions = tags.lines().filter_map(|tag| {
            let version = tag.strip_prefix(name)?.strip_prefix('@')?;
            let version = version.strip_prefix('v').and_then(|text| Version::parse(text).ok());
            if version.is_none() {
                output::note(format_args!(
                    "warning: {tag} is ignored; tags look like {name}@v1.2.0"
                ));
            }
            Some((version?, tag))
        });
        Ok(versions.max().map(|(_, tag)| tag.into()))
    }

    /// Committing the manifest must not make it stale, whoever owns its folder.
    fn count_commits(&self, range: &str, paths: &[String]) -> anyhow::Result<u64> {
        let not_the_manifest = format!(":!{}", Manifest::FILE);
        let command = ["rev-list", "--count", range, "--", &not_the_manifest];
        Ok(self.run(command.into_iter().chain(paths.iter().map(String::as_str)))?.parse()?)
    }

    fn run<'a>(&self, args: impl IntoIterator<Item = &'a str>) -> anyhow::Result<String> {
        let output = Command::new("git").args(args).current_dir(self.0).output();
        let output = output.context("cannot run git; install it, or add it to PATH")?;
        ensure!(output.status.success(), "git: {}", String::from_utf8_lossy(&output.stderr).trim());
        Ok(String::from_utf8_lossy(&output.stdout).trim().into())
    }
}
