use portico_conformance::{Rule, RuleSet, reference};
use serde_json::{Value, json};

use crate::{Exit, globals::Globals, output};

/// Show a rule's manual, or list the rules
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The rule's id, as findings name it
    rule: Option<String>,

    /// Every rule's manual, as one Markdown page
    #[arg(long, conflicts_with = "rule")]
    all: bool,
}

pub(crate) async fn run(args: Args, globals: &Globals) -> anyhow::Result<Exit> {
    if let Some(id) = args.rule {
        let rule = Rule::find(&id)?;
        globals.format.print(&to_json(rule), || rule.markdown())?;
    } else {
        let rules = json!({"rules": Vec::from_iter(Rule::all().iter().copied().map(to_json))});
        let row = |rule: &&Rule| [rule.id.into(), rule.summary.into()];
        let text =
            || if args.all { reference() } else { output::table(Rule::all().iter().map(row)) };
        globals.format.print(&rules, text)?;
    }
    Ok(Exit::Fine)
}

fn to_json(rule: &Rule) -> Value {
    let severities = RuleSet::ALL.map(|set| (set.to_string(), json!(set.severity(rule))));
    json!({
        "rule": rule.id,
        "summary": rule.summary,
        "manual": rule.manual.trim(),
        "severity": Value::from_iter(severities),
        "bad": rule.example.bad,
        "good": rule.example.good,
    })
}
