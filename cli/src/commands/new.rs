use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use portico_config::{CONFIG_FILE, ConfigSource};
use serde_json::json;

use super::init::{self, folder_of};
use crate::{
    Exit,
    globals::Globals,
    scaffold::{FUNCTIONS, REPOSITORY, Scaffold, VERSION, appended, existing_text},
};

const MANIFEST: &str = include_str!("../../assets/crate/Cargo.toml.in");
const LIBRARY: &str = include_str!("../../assets/crate/lib.rs");
const VERTICAL: &str = include_str!("../../assets/crate/vertical.rs");
const KEYWORDS: &str = "abstract as async await become box break const continue crate do dyn else \
    enum extern false final fn for gen if impl in let loop macro match mod move mut override priv \
    pub ref return self static struct super trait true try type typeof unsafe unsized use virtual \
    where while yield";

/// Add a vertical that is written in Rust, with one tool and its test
///
/// The first one makes a crate, in which `cargo run -- COMMAND` is Portico with these verticals.
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The vertical's name, and so its tools' prefix
    #[arg(value_parser = vertical_name)]
    name: String,

    /// Portico's source, for a new crate [default: where this binary came from]
    #[arg(long, value_name = "PATH_OR_GIT_URL")]
    portico: Option<String>,
}

pub(crate) async fn run(Args { name, portico }: Args, globals: &Globals) -> anyhow::Result<Exit> {
    let config = globals.config_path().unwrap_or_else(|| CONFIG_FILE.into());
    let (folder, module) = (folder_of(&config), module_of(&name));
    let (library, file) = (folder.join("src/lib.rs"), format!("src/verticals/{module}.rs"));

    // Whatever can be refused is, before anything is written.
    ensure!(!folder.join(&file).exists(), "{file} exists; choose another name");
    ensure!(!config.exists() || !has_vertical(&config, &name)?, "the config already has `{name}`");
    let (mut files, library_text) = match existing_text(&library)? {
        Some(text) => (Vec::new(), text),
        None => (new_crate(folder, portico.as_deref())?, LIBRARY.into()),
    };
    let library_text = registered(&library_text, &name).context(
        "src/lib.rs lacks the `mod verticals {` or the `Portico::new()` to add a vertical to",
    )?;
    files.push((folder.join(&file), VERTICAL.replace("NEW_VERTICAL", &name)));

    let mut scaffold = Scaffold::default();
    if !config.exists() {
        init::repository(&config, &mut scaffold)?;
    }
    scaffold.ignore(folder, &["/target"])?;
    files.into_iter().try_for_each(|(path, text)| scaffold.add(path, &text))?;
    scaffold.extend(library, &library_text)?;
    add_table(&config, &name, &mut scaffold)?;

    let text = || {
        format!(
            "{}\nNext: edit {file}, then `cargo test` and `cargo run -- dev`",
            scaffold.summary()
        )
    };
    globals.format.print(&json!({"vertical": name, "files": scaffold}), text)?;
    Ok(Exit::Fine)
}

fn vertical_name(name: &str) -> Result<String, &'static str> {
    let is_name = name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.len() <= 48
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
    match KEYWORDS.split(' ').any(|keyword| keyword == module_of(name)) {
        true => Err("that is a keyword of Rust, so no module can have the name"),
        false if is_name => Ok(name.into()),
        false => Err("start with a letter, and use at most 48 letters, digits, `_` and `-`"),
    }
}

fn module_of(name: &str) -> String {
    name.to_ascii_lowercase().replace('-', "_")
}

/// Read as plain TOML, since the config's variables need not be set.
fn has_vertical(config: &Path, name: &str) -> anyhow::Result<bool> {
    let table: toml::Table = ConfigSource::find(Some(config), None)?.flattened()?.parse()?;
    Ok(table.get("verticals").is_some_and(|verticals| verticals.get(name).is_some()))
}

fn add_table(config: &Path, name: &str, scaffold: &mut Scaffold) -> anyhow::Result<()> {
    let path = ConfigSource::find(Some(config), None)?.part_for(name).unwrap_or(config.into());
    let table = format!(
        "[verticals.{name}]\nbuiltin = \"{name}\"\nsettings = {{ unit_price_cents = 250 }}\n"
    );
    let text = appended(&existing_text(&path)?.unwrap_or_default(), &table);
    let is_toml = text.parse::<toml::Table>().is_ok();
    ensure!(is_toml, "{} cannot take another table; add this by hand:\n{table}", path.display());
    scaffold.extend(path, &text)
}

fn registered(library: &str, name: &str) -> Option<String> {
    let module = module_of(name);
    let after = |text: &str, anchor: &str, line: String| {
        let (before, rest) = text.rsplit_once(anchor)?;
        Some(format!("{before}{anchor}\n{line}{rest}"))
    };
    let declared = after(library, "mod verticals {", format!("    pub mod {module};"))?;
    let call = format!("        .vertical(\"{name}\", verticals::{module}::server)");
    after(&declared, "Portico::new()", call)
}

fn new_crate(folder: &Path, portico: Option<&str>) -> anyhow::Result<Vec<(PathBuf, String)>> {
    let (source, lock) = dependency(portico)?;
    let manifest =
        MANIFEST.replace("@RUST@", env!("CARGO_PKG_RUST_VERSION")).replace("@SOURCE@", &source);
    let main = |body: &str| format!("fn main() -> std::process::ExitCode {{\n    {body}\n}}\n");
    let mut files = vec![
        (folder.join("Cargo.toml"), manifest),
        (folder.join("src/main.rs"), main("portico_company::portico().run()")),
    ];
    for name in FUNCTIONS {
        let body = format!("portico::functions::{name}(portico_company::portico())");
        files.push((folder.join(format!("src/bin/{name}.rs")), main(&body)));
    }
    files.extend(lock.map(|lock| (folder.join("Cargo.lock"), lock)));
    if let Some((path, _)) = files.iter().find(|(path, _)| path.exists()) {
        bail!("{} belongs to another crate; run this in a folder without one", path.display());
    }
    Ok(files)
}

/// Where Cargo finds Portico, and from a checkout also the versions that it was tested with.
fn dependency(given: Option<&str>) -> anyhow::Result<(String, Option<String>)> {
    let quoted = |text: &str| toml::Value::from(text).to_string();
    let source = match (given, REPOSITORY) {
        (Some(url), _) if url.contains("://") => {
            return Ok((format!("git = {}", quoted(url)), None));
        }
        (Some(path), _) => Path::new(path),
        (None, Some(url)) => {
            return Ok((format!("git = {}, tag = \"v{VERSION}\"", quoted(url)), None));
        }
        (None, None) => Path::new(env!("CARGO_MANIFEST_DIR")),
    };
    let is_library = |folder: &PathBuf| folder.join("src/program.rs").is_file();
    let library = [source.join("cli"), source.into()].into_iter().find(is_library);
    let library = library.with_context(|| {
        let shown = source.display();
        format!(
            "Portico's source is not in {shown}; give --portico a checkout, or a URL with a scheme"
        )
    })?;
    let library = library.canonicalize()?;
    let lock = existing_text(&library.join("../Cargo.lock"))?;
    Ok((format!("path = {}", quoted(&library.to_string_lossy())), lock))
}
