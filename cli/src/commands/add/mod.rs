mod stubs;
mod variables;

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
};

use anyhow::{Context, anyhow, bail, ensure};
use portico_app::{App, Place};
use portico_config::{CONFIG_FILE, Config, ConfigSource, Environment, decode_text, write_text};
use portico_conformance::{RuleSet, Subject, check};
use portico_protocol::json;
use portico_verticals::probe;
use tokio::time::Instant;
use toml_edit::{Array, DocumentMut, InlineTable, Key, Value};

use self::variables::Variables;
use crate::{
    Exit,
    globals::Globals,
    listing::{ServerArgs, split_header},
    secrets::STAND_IN,
};

/// Probe a server and add it to the config, with stubs for whatever would be withheld
///
/// If the probe fails, nothing is written. A secret typed into a header, the URL or the command is
/// used for the probe, and written as a `${NAME}` for you to set. A stub's keys are commented out
/// and have no values, because no hint is ever guessed. If the config includes files such as
/// `teams/*.toml`, the vertical gets one beside them.
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The vertical's name, which is also its prefix
    name: String,

    /// Its MCP endpoint. Here and in a header, ${NAME} reads the environment
    #[arg(required_unless_present = "command", conflicts_with = "command")]
    url: Option<String>,

    /// What it is for, in a sentence, as the model is to be told
    #[arg(long, value_name = "TEXT")]
    about: Option<String>,

    /// Its rule set, if not the config's
    #[arg(long, value_name = "SET")]
    rules: Option<RuleSet>,

    #[command(flatten)]
    server: ServerArgs,
}

pub(crate) async fn run(args: Args, globals: &Globals) -> anyhow::Result<Exit> {
    let path = globals.config_path().unwrap_or_else(|| CONFIG_FILE.into());
    let name = args.name.as_str();
    let source = source_without(name, &path)?;
    let shown = path.display();

    // The server is probed through its block, so what is written is known to work.
    let mut variables = Variables::new(name);
    let block = block(&args, &mut variables)?;
    let mut environment = globals.environment().clone();
    environment.extend(variables.values.clone());
    let mut config = config_with(&block, source, &environment)?;
    config.verticals.retain(|id, _| &**id == name);
    let plan = App::new(config, environment, Place::Loopback, None).plan().await?;
    let Some(vertical) = plan.verticals.first() else { bail!("{name} cannot name a vertical") };
    let offer = probe(&*vertical.client, Instant::now() + args.server.timeout).await;
    let offer = offer.map_err(|error| anyhow!("{name} {error}; {shown} is unchanged"))?;

    let profile = &vertical.profile;
    let (namespace, rulebook, url) = (&profile.namespace, &profile.rulebook, profile.url.as_ref());
    let verdict = check(Subject { vertical: &profile.id, namespace, offer: &offer, rulebook, url });
    let addition = block + &stubs::for_withheld(name, &offer, &verdict);
    let path = write(name, &addition, &path)?;
    let shown = path.display();

    let report = verdict.report();
    let names: Vec<_> = variables.values.iter().map(|(variable, _)| variable.as_str()).collect();
    let mut result = json::into_object(
        serde_json::json!({"config": path, "vertical": name, "variables": names}),
    );
    result.extend(json::into_object(serde_json::to_value(&report)?));
    globals.format.print(&result, || {
        let (exposed, withheld) = (report.summary.exposed, report.summary.withheld);
        let mut lines =
            vec![format!("Added {name} to {shown}: {exposed} exposed, {withheld} withheld.")];
        if !names.is_empty() {
            lines.push(format!(
                "Secrets stay out of the config: set {}, for example in .env.",
                names.join(" and ")
            ));
        }
        if withheld > 0 {
            lines.push(format!(
                "Fill in the stubs there; `portico check --vertical {name}` shows what is left."
            ));
        }
        lines.join("\n")
    })?;
    Ok(Exit::Fine)
}

/// The config, which need not exist yet, unless one of its files has the vertical already.
fn source_without(name: &str, path: &Path) -> anyhow::Result<ConfigSource> {
    let source = ConfigSource::at(path, read(path)?.1)?;
    for (path, text) in source.files() {
        let shown = path.display();
        // A mistake is shown when the config is loaded, with its secrets masked.
        let document: DocumentMut = text.parse().unwrap_or_default();
        ensure!(
            document.get("verticals").is_none_or(|verticals| verticals.get(name).is_none()),
            "{shown} already has a vertical {name}; edit it there, or choose another name"
        );
    }
    Ok(source)
}

/// The config once `block` is added. Nobody needs the other teams' secrets for that.
fn config_with(
    block: &str,
    mut combined: ConfigSource,
    environment: &Environment,
) -> anyhow::Result<Config> {
    let alone = ConfigSource { path: combined.path.clone(), text: block.into(), parts: Vec::new() };
    combined.text += &format!("\n{block}");
    let unset = combined.unset_variables(environment)?;
    if unset.is_empty() {
        return Ok(combined.parse(environment)?);
    }
    let alone = alone.parse(environment)?;
    let mut completed = environment.clone();
    completed.extend(unset.into_iter().map(|name| (name, STAND_IN)));
    Ok(combined.parse(&completed).unwrap_or(alone))
}

fn block(args: &Args, variables: &mut Variables<'_>) -> anyhow::Result<String> {
    let mut headers = InlineTable::new();
    for header in &args.server.headers {
        let (name, value) = split_header(header)?;
        headers.insert(name, variables.header(name, value).into());
    }
    let command = variables.command(&args.server.command);
    let settings: [(&str, Option<Value>); 5] = [
        ("url", args.url.as_deref().map(|url| variables.url(url).into())),
        ("command", (!command.is_empty()).then(|| Array::from_iter(command).into())),
        ("headers", (!headers.is_empty()).then(|| headers.into())),
        ("rules", args.rules.map(|rules| rules.to_string().into())),
        ("about", args.about.as_deref().map(Into::into)),
    ];
    let lines =
        settings.into_iter().filter_map(|(key, value)| Some(format!("{key} = {}\n", value?)));
    let hint =
        if args.about.is_none() { "# about = \"What it is for, and what not.\"\n" } else { "" };
    Ok(format!("[verticals.{}]\n{}{hint}", Key::new(&args.name), String::from_iter(lines)))
}

/// Adds the vertical to the file where it belongs, and says which that is.
fn write(name: &str, addition: &str, config: &Path) -> anyhow::Result<PathBuf> {
    // Another `add` may have finished during the probe, or be writing now. The file is replaced, so
    // it is the folder that is locked, where the system can do that.
    let folder = File::open(std::path::absolute(config)?.with_file_name(""));
    let _turn = folder.and_then(|folder| folder.lock().map(|()| folder));
    let path = source_without(name, config)?.part_for(name).unwrap_or_else(|| config.into());

    let (saved, text) = read(&path)?;
    let gap = match text.as_bytes() {
        [] | [.., b'\n', b'\n'] => "",
        [.., b'\n'] => "\n",
        _ => "\n\n",
    };
    // What is there stays byte for byte, unless it is UTF-16.
    let kept = String::from_utf8(saved).unwrap_or(text);
    let line_end = if kept.contains('\r') { "\r\n" } else { "\n" };
    write_text(&path, &(kept + &format!("{gap}{addition}").replace('\n', line_end)))
        .with_context(|| format!("cannot write {}, so it is unchanged", path.display()))?;
    Ok(path)
}

/// A file's bytes and its text; none of either if it does not exist.
fn read(path: &Path) -> anyhow::Result<(Vec<u8>, String)> {
    let saved = match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
        read => read,
    };
    let both = saved.and_then(|saved| decode_text(&saved).map(|text| (saved, text)));
    both.with_context(|| format!("cannot read {}", path.display()))
}
