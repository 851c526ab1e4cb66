mod stubs;

use std::{
    fs::{self, OpenOptions},
    io::{self, Write},
    path::Path,
};

use anyhow::{Context, anyhow, bail, ensure};
use portico_app::{App, Place};
use portico_config::{CONFIG_FILE, Config, ConfigSource, Environment, decode_text};
use portico_conformance::{RuleSet, Subject, check};
use portico_protocol::json;
use portico_verticals::probe;
use tokio::time::Instant;
use toml_edit::{Array, DocumentMut, InlineTable, Key, Value};

use crate::{
    Exit,
    globals::Globals,
    listing::{ServerArgs, split_header},
    secrets::{STAND_IN, is_secret_header},
};

/// Probe a server and add it to the config, with stubs for whatever would be withheld
///
/// If the probe fails, nothing is written. A secret typed into a header is used for the probe, and
/// written as a `${NAME}` for you to set. A stub's keys are commented out and have no values,
/// because no hint is ever guessed.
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
    let shown = path.display();
    let saved = match fs::read(&path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
        read => read.with_context(|| format!("cannot read {shown}"))?,
    };
    let text = decode_text(&saved);
    let name = args.name.as_str();
    let document: DocumentMut =
        text.parse().with_context(|| format!("{shown} is not valid TOML"))?;
    let is_taken = document.get("verticals").is_some_and(|verticals| verticals.get(name).is_some());
    ensure!(
        !is_taken,
        "{shown} already has a vertical {name}; edit it there, or choose another name"
    );

    // The server is probed through its block, so what is written is known to work.
    let headers = args.server.headers.iter().map(|header| split_header(header));
    let headers = headers.collect::<anyhow::Result<Vec<_>>>()?;
    let (written, variables) = without_secrets(name, &headers);
    let mut environment = Environment::of_process();
    environment.extend(variables.clone());
    let block = block(&args, written);
    let mut config = config_with(&block, &text, &path, &environment)?;
    config.verticals.retain(|id, _| &**id == name);
    let plan = App::new(config, environment, Place::Loopback, None).plan().await?;
    let Some(vertical) = plan.verticals.first() else { bail!("{name} cannot name a vertical") };
    let offer = probe(&*vertical.client, Instant::now() + args.server.timeout).await;
    let offer = offer.map_err(|error| anyhow!("{name} {error}; {shown} is unchanged"))?;

    let profile = &vertical.profile;
    let (namespace, rulebook, url) = (&profile.namespace, &profile.rulebook, profile.url.as_ref());
    let verdict = check(Subject { vertical: &profile.id, namespace, offer: &offer, rulebook, url });
    let addition = block + &stubs::for_withheld(name, &offer, &verdict);
    append(&path, &saved, &addition).with_context(|| format!("cannot write {shown}"))?;

    let report = verdict.report();
    let names: Vec<_> = variables.iter().map(|(variable, _)| variable.as_str()).collect();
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

/// The config once `block` is added to `text`. Nobody needs the other teams' secrets for that.
fn config_with(
    block: &str,
    text: &str,
    path: &Path,
    environment: &Environment,
) -> anyhow::Result<Config> {
    let source = |text: String| ConfigSource { path: Some(path.into()), text };
    let combined = source(format!("{text}\n{block}"));
    let unset = combined.unset_variables(environment)?;
    if unset.is_empty() {
        return Ok(combined.parse(environment)?);
    }
    let alone = source(block.into()).parse(environment)?;
    let mut completed = environment.clone();
    completed.extend(unset.into_iter().map(|name| (name, STAND_IN)));
    Ok(combined.parse(&completed).unwrap_or(alone))
}

/// The headers as they are to be written, and the variables that stand in for their secrets.
fn without_secrets(
    vertical: &str,
    headers: &[(&str, &str)],
) -> (InlineTable, Vec<(String, String)>) {
    let (mut table, mut variables) = (InlineTable::new(), Vec::new());
    for &(name, value) in headers {
        if is_secret_header(name) && !value.contains("${") {
            let (scheme, secret, noun) = match value.strip_prefix("Bearer ") {
                Some(token) => ("Bearer ", token, "token"),
                None => ("", value, name),
            };
            let variable = format!("{vertical}_{noun}").to_uppercase().replace('-', "_");
            let variable = variable.trim_start_matches(|c: char| c.is_ascii_digit()).to_owned();
            table.insert(name, format!("{scheme}${{{variable}}}").into());
            variables.push((variable, secret.into()));
        } else {
            table.insert(name, value.into());
        }
    }
    (table, variables)
}

fn block(args: &Args, headers: InlineTable) -> String {
    let command = &args.server.command;
    let settings: [(&str, Option<Value>); 5] = [
        ("url", args.url.as_deref().map(Into::into)),
        ("command", (!command.is_empty()).then(|| Array::from_iter(command).into())),
        ("headers", (!headers.is_empty()).then(|| headers.into())),
        ("rules", args.rules.map(|rules| rules.to_string().into())),
        ("about", args.about.as_deref().map(Into::into)),
    ];
    let lines =
        settings.into_iter().filter_map(|(key, value)| Some(format!("{key} = {}\n", value?)));
    let hint =
        if args.about.is_none() { "# about = \"What it is for, and what not.\"\n" } else { "" };
    format!("[verticals.{}]\n{}{hint}", Key::new(&args.name), String::from_iter(lines))
}

/// Leaves what is there byte for byte, unless it is in an encoding that UTF-8 cannot continue.
fn append(path: &Path, saved: &[u8], addition: &str) -> io::Result<()> {
    let text = decode_text(saved);
    let gap = match text.as_bytes() {
        [] | [.., b'\n', b'\n'] => "",
        [.., b'\n'] => "\n",
        _ => "\n\n",
    };
    let addition = format!("{gap}{addition}");
    if str::from_utf8(saved).is_err() || saved.contains(&0) {
        return fs::write(path, text + &addition);
    }
    let addition = if saved.contains(&b'\r') { addition.replace('\n', "\r\n") } else { addition };
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    OpenOptions::new().create(true).append(true).open(path)?.write_all(addition.as_bytes())
}
