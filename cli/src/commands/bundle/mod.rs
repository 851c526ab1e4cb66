mod archive;
mod config;
mod functions;
mod template;

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, ensure};
use portico_config::CONFIG_FILE;
use portico_protocol::json::content_hash;
use portico_releases::Manifest;
use serde_json::json;

use super::init::folder_of;
use crate::{Exit, globals::Globals, output, scaffold::existing_text};

const TEMPLATE: &str = "template.yaml";
const SAM_CONFIG: &str = "samconfig.toml";

/// Check the config as each function will, and write a stack for `sam deploy`; no compiler runs
///
/// The config goes into a layer with each ${NAME} left in place, so one bundle serves every stack.
/// A variable that is not set here is only listed: the deploy checks it against the stack's secret.
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The built functions, for Linux on x86-64 [default: the folder of this binary]
    #[arg(long, value_name = "DIR")]
    functions: Option<PathBuf>,

    /// Where the template, the zips and a copy of samconfig.toml go
    #[arg(long, value_name = "DIR", default_value = "dist")]
    out: PathBuf,
}

pub(crate) async fn run(Args { functions, out }: Args, globals: &Globals) -> anyhow::Result<Exit> {
    let source = globals.config_file()?;
    let path = source.path.clone().unwrap_or_default();
    let checked = config::check(&source, globals)?;
    checked.warnings.iter().for_each(|warning| output::note(format!("warning: {warning}")));
    ensure_own(&out, &path)?;
    let functions = functions::find(functions, checked.demo_mark)?;

    let beside_config = |name| existing_text(&folder_of(&path).join(name));
    let mut layer = vec![(CONFIG_FILE, source.flattened()?.into_bytes())];
    layer.extend(beside_config(Manifest::FILE)?.map(|text| (Manifest::FILE, text.into_bytes())));
    let mut files = vec![("config.zip".to_owned(), archive::zip(&layer)?)];
    for (name, binary) in functions {
        files.push((format!("{name}.zip"), archive::zip(&[("bootstrap", binary)])?));
    }
    let code = content_hash(&Vec::from_iter(files[1..].iter().map(|(_, zip)| archive::sum(zip))));
    // `sam` looks for its config beside the template.
    files.extend(beside_config(SAM_CONFIG)?.map(|text| (SAM_CONFIG.into(), text.into_bytes())));
    files.push((TEMPLATE.into(), template::bundled(&code).into_bytes()));
    write(&out, &files).with_context(|| format!("cannot write to {}", out.display()))?;

    let template = out.join(TEMPLATE);
    globals.format.print(&json!({"template": template, "variables": checked.variables}), || {
        let needs = match checked.variables.join(", ") {
            none if none.is_empty() => none,
            names => format!("The stack's secret needs: {names}.\n"),
        };
        format!("{needs}Wrote {}. Next: sam deploy -t {}", out.display(), template.display())
    })?;
    Ok(Exit::Fine)
}

/// A bundle replaces an earlier one, and nobody's own template or `samconfig.toml`.
fn ensure_own(out: &Path, config: &Path) -> anyhow::Result<()> {
    let is_own = match existing_text(&out.join(TEMPLATE))? {
        Some(text) => text.starts_with(template::HEADER),
        None => !out.join(SAM_CONFIG).exists(),
    };
    let beside_config =
        std::path::absolute(config)?.parent().map(Path::canonicalize).transpose()?;
    let is_own = is_own && out.canonicalize().ok() != beside_config;
    ensure!(is_own, "{} has files that no bundle wrote; name another with --out", out.display());
    Ok(())
}

/// Nothing is replaced until all is on the disk, so a full one leaves the earlier bundle whole.
fn write(out: &Path, files: &[(String, Vec<u8>)]) -> std::io::Result<()> {
    fs::create_dir_all(out)?;
    let draft = tempfile::tempdir_in(out)?;
    files.iter().try_for_each(|(name, bytes)| fs::write(draft.path().join(name), bytes))?;
    if out.join(SAM_CONFIG).exists() {
        fs::remove_file(out.join(SAM_CONFIG))?;
    }
    files.iter().try_for_each(|(name, _)| fs::rename(draft.path().join(name), out.join(name)))
}
