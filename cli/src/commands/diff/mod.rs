mod others;

use anyhow::bail;
use others::Others;
use portico_protocol::Tool;
use portico_releases::{Adapter, Change, ChangeKind, diff_lists};
use serde::Serialize;

use crate::{
    Exit,
    globals::Globals,
    listing::{Listing, ServerArgs},
    output::{self, one_line},
};

/// Say what changed between two servers or releases, what breaks, and what ChatGPT will do about it
///
/// It compares the values that two schemas accept, not their text. It follows `$ref` (recursion
/// included), `allOf`, `anyOf`, `oneOf`, `not`, `type` lists, `enum` and `const`, and compares
/// bounds, `multipleOf`, lengths, counts, `uniqueItems`, tuples, `additionalProperties`,
/// `patternProperties`, `propertyNames` and `dependentRequired`, in the dialect that `$schema`
/// names. A `pattern` is compared by the strings that match, and a break shows the shortest that is
/// lost.
///
/// A required argument is required even with a default, and a declared one that is gone breaks even
/// where the object would still accept it. An object that lists no property is free-form, so typing
/// one of its keys narrows it. A standard `format` narrows a string, since a server or a host may
/// enforce it; others, such as `int32`, mean nothing. Dropping `nullable: true` breaks, and since
/// not every validator knows it, it cannot replace a `null` type in an input.
///
/// `if`, `contains`, `dependentSchemas`, `unevaluatedItems`, `unevaluatedProperties` around a
/// union, and patterns with lookaround are compatible when unchanged, dropped from an input or
/// added to an output. What it cannot prove it calls breaking, with the reason: a range that only
/// several branches cover together, or a changed schema past 1,024 alternatives, 100 levels or
/// 500,000 steps.
///
/// `--format json` gives `{changes, tools}`. A change is `{tool, kind, path, message}`: `kind` is
/// `added`, `removed`, `compatible` or `breaking`, and `path` points into the tool as if each
/// `$ref` and union were written out. A less safe hint is `compatible` with `"lessSafe": true`.
/// `tools` has each changed tool's `verdict` and `chatgpt` sentence. Unless a side is a saved list,
/// `widgets` and `prompts` have a `{name, change, details}` for each that differs. The exit code is 1
/// when a tool breaks, even with an adapter, or is removed.
#[derive(clap::Args)]
pub(crate) struct Args {
    /// A saved tools/list (`-` for stdin), a URL, V@published, or a release: ID or V@ID
    old: String,

    /// The same; or leave it out and give a command after `--`
    new: Option<String>,

    #[command(flatten)]
    server: ServerArgs,
}

#[derive(Serialize)]
struct Report<'a> {
    changes: &'a [Change],
    /// Each changed tool once, the gravest first.
    tools: Vec<ChangedTool<'a>>,
    #[serde(flatten)]
    others: Others,
}

#[derive(Serialize)]
struct ChangedTool<'a> {
    tool: &'a str,
    verdict: Verdict,
    chatgpt: &'static str,
    /// Present if the tool breaks and its team declares an adapter for it.
    #[serde(skip_serializing_if = "Option::is_none")]
    adapter: Option<AdapterCheck>,
    #[serde(skip)]
    changes: &'a [Change],
}

#[derive(Serialize)]
struct AdapterCheck {
    /// Empty when it closes the gap.
    remaining: Vec<String>,
}

#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "snake_case")]
enum Verdict {
    Removed,
    Breaking,
    LessSafe,
    Compatible,
    Added,
}

pub(crate) async fn run(args: Args, globals: &Globals) -> anyhow::Result<Exit> {
    let sources = args.server.sources([&args.old].into_iter().chain(&args.new))?;
    let [old, new] = sources.as_slice() else {
        bail!("give two lists: OLD and NEW, or OLD and a command after `--`");
    };
    let mut old = old.load(&args.server, globals).await?;
    let mut new = new.load(&args.server, globals).await?;
    // Read first, because a public definition does not show its adapter.
    let adapters: Vec<_> = new.offer.tools.iter().map(declared_adapter).collect();
    old.align_with(&new);
    new.align_with(&old);

    let diff = diff_lists(&old.offer.tools, &new.offer.tools);
    let adapted: Vec<_> = new
        .offer
        .tools
        .iter()
        .zip(adapters)
        .filter_map(|(tool, adapter)| Some((tool, adapter?)))
        .collect();
    let tools = diff.changes.chunk_by(|a, b| a.tool == b.tool).map(|changes| {
        // A tool's gravest change comes first.
        let (tool, verdict) = (&changes[0].tool, Verdict::of(&changes[0]));
        let adapter = changes[0].breaks().then(|| check_adapter(tool, &old, &adapted)).flatten();
        ChangedTool { tool, verdict, chatgpt: verdict.in_chatgpt(), adapter, changes }
    });
    let others = Others::between(&old, &new);
    let mut report = Report { changes: &diff.changes, tools: tools.collect(), others };
    report.tools.sort_by_key(|tool| tool.verdict);
    globals.format.print(&report, || to_text(&report))?;
    Ok(Exit::findings_if(diff.breaks()))
}

fn declared_adapter(tool: &Tool) -> Option<Adapter> {
    Adapter::declared_by(tool).unwrap_or_else(|error| {
        output::note(one_line(&format!("{}: {error}", tool.name())));
        None
    })
}

/// Checks the adapter that takes calls of the old tool `name`, if there is one.
fn check_adapter(name: &str, old: &Listing, adapted: &[(&Tool, Adapter)]) -> Option<AdapterCheck> {
    let namespace = old.published_under.clone().unwrap_or_default();
    let was_named = |former: &str| *namespace.public_name(former) == *name;
    let (successor, adapter) = adapted.iter().find(|(tool, adapter)| {
        tool.name() == name || adapter.renamed_from.as_deref().is_some_and(was_named)
    })?;
    let before = old.offer.tools.iter().find(|tool| tool.name() == name)?;
    let remaining = adapter.check(before, successor).into_iter().map(|change| change.message);
    Some(AdapterCheck { remaining: remaining.collect() })
}

impl Verdict {
    fn of(change: &Change) -> Self {
        match change.kind {
            ChangeKind::Removed => Self::Removed,
            ChangeKind::Breaking => Self::Breaking,
            ChangeKind::Compatible if change.less_safe => Self::LessSafe,
            ChangeKind::Compatible => Self::Compatible,
            ChangeKind::Added => Self::Added,
        }
    }

    fn label(self) -> &'static str {
        match self {
            Self::Removed => "removed",
            Self::Breaking => "breaking",
            Self::LessSafe => "less safe",
            Self::Compatible => "compatible",
            Self::Added => "added",
        }
    }

    /// What follows once a scan of a published app sees the change.
    fn in_chatgpt(self) -> &'static str {
        match self {
            Self::Removed => {
                "ChatGPT drops the tool at once, at its next scan and without a review."
            }
            Self::Breaking => {
                "ChatGPT holds the change for review and keeps calling the old schema, so calls \
                 may fail until then."
            }
            Self::LessSafe => {
                "ChatGPT holds the change for review, and until then asks its users by the old hints."
            }
            Self::Compatible => {
                "ChatGPT holds the change for review; the old definition keeps working until then."
            }
            Self::Added => "ChatGPT hides the tool until it has passed review.",
        }
    }
}

fn to_text(Report { tools, others, .. }: &Report<'_>) -> String {
    if tools.is_empty() && others.is_empty() {
        return "No changes.".into();
    }
    let (mut lines, mut counts) = (Vec::new(), Vec::new());
    for group in tools.chunk_by(|a, b| a.verdict == b.verdict) {
        let verdict = group[0].verdict;
        lines.push(format!("{}: {}", verdict.label().to_uppercase(), verdict.in_chatgpt()));
        lines.extend(group.iter().flat_map(tool_lines));
        lines.push(String::new());
        counts.push(format!("{} {}", group.len(), verdict.label()));
    }
    lines.extend(others.lines());
    let counts = if counts.is_empty() { "no changes".into() } else { counts.join(", ") };
    lines.push(format!("Tools: {counts}."));
    lines.join("\n")
}

fn tool_lines(tool: &ChangedTool<'_>) -> Vec<String> {
    let mut lines = vec![format!("  {}", one_line(tool.tool))];
    if !matches!(tool.verdict, Verdict::Added | Verdict::Removed) {
        lines.extend(tool.changes.iter().map(|change| {
            format!("    {:<10}  {}", Verdict::of(change).label(), one_line(&change.message))
        }));
    }
    match tool.adapter.as_ref().map(|check| check.remaining.as_slice()) {
        None => {}
        Some([]) => lines
            .push("    Its adapter closes the gap: behind Portico, old calls keep working.".into()),
        Some(remaining) => {
            lines.push("    Its adapter does not close the gap:".into());
            lines.extend(remaining.iter().map(|gap| format!("      {}", one_line(gap))));
        }
    }
    lines
}
