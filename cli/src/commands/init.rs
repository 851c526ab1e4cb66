use std::path::Path;

use anyhow::{Context, ensure};
use portico_config::CONFIG_FILE;
use serde_json::json;

use crate::{
    Exit,
    globals::Globals,
    scaffold::{REPOSITORY, Scaffold, VERSION},
};

const STARTER: &str = include_str!("../../assets/repository/portico.toml");
const FOR_DEPLOYING: [(&str, &str); 3] = [
    ("samconfig.toml", include_str!("../../assets/repository/samconfig.toml")),
    (".github/workflows/portico.yml", include_str!("../../assets/repository/portico.yml")),
    (
        ".github/workflows/portico-deploy.yml",
        include_str!("../../assets/repository/portico-deploy.yml"),
    ),
];
const IGNORED: [&str; 4] = [".portico", ".env", "/dist", ".aws-sam"];

/// Start a company's repository: a config, a .gitignore, samconfig.toml and workflows
///
/// It replaces nothing: a file that exists is kept, and a .gitignore gains the lines that it lacks.
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Write only the demo's config, with its built-in verticals, and a .gitignore
    #[arg(long)]
    demo: bool,
}

pub(crate) async fn run(args: Args, globals: &Globals) -> anyhow::Result<Exit> {
    let path = globals.config_path().unwrap_or_else(|| CONFIG_FILE.into());
    ensure!(
        !path.exists(),
        "{} exists; move it away, or name another with --config",
        path.display()
    );
    let mut scaffold = Scaffold::default();
    let next = if args.demo {
        let demo = globals.portico.demo.as_ref().context("this program has no demo")?;
        scaffold.add(path.clone(), demo.config)?;
        scaffold.ignore(folder_of(&path), &IGNORED)?;
        "dev"
    } else {
        repository(&path, &mut scaffold)?;
        "add NAME URL"
    };
    let text = || format!("{}\nNext: portico {next}", scaffold.summary());
    globals.format.print(&json!({"config": path, "files": scaffold}), text)?;
    Ok(Exit::Fine)
}

pub(super) fn repository(config: &Path, scaffold: &mut Scaffold) -> anyhow::Result<()> {
    let folder = folder_of(config);
    scaffold.add(config.into(), STARTER)?;
    scaffold.ignore(folder, &IGNORED)?;
    // The workflows would not find a config of another name.
    for (name, text) in FOR_DEPLOYING.into_iter().filter(|_| config.ends_with(CONFIG_FILE)) {
        let repository = REPOSITORY.unwrap_or("${{ vars.PORTICO_REPOSITORY }}");
        let text = text.replace("@VERSION@", VERSION).replace("@REPOSITORY@", repository);
        scaffold.add(folder.join(name), &text)?;
    }
    Ok(())
}

pub(super) fn folder_of(config: &Path) -> &Path {
    config.parent().unwrap_or(Path::new(""))
}
