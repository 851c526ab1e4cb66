//! A plan for a terminal, a job's summary, and GitHub's annotations.

use portico_conformance::Severity;
use portico_ledger::{Fate, Forecast, Harm, ItemForecast};
use portico_releases::ItemKind;

use crate::{commands::check::github, output::one_line};

/// Of an item's details. `--format json` has them all.
const DETAILS_SHOWN: usize = 8;
/// GitHub drops a step's whole summary past 1 MiB.
const MAX_SUMMARY_BYTES: usize = 500_000;

pub(super) fn plain(forecast: &Forecast) -> String {
    let mut lines = Vec::new();
    for item in &forecast.items {
        let harm = item.harm.map(|harm| format!("  ! {}", in_words(harm))).unwrap_or_default();
        lines.push(format!("{:<9}  {}{harm}", fate(item.fate), one_line(&subject(item))));
        let calls =
            item.calls.iter().filter(|_| item.fate != Fate::Unchanged || item.harm.is_some());
        let notes = details(item).map(|detail| format!("- {detail}")).chain(calls.cloned());
        let notes = notes.chain(item.fixes.iter().map(|fix| format!("fix: {fix}")));
        lines.extend(notes.map(|note| format!("{:13}{}", "", one_line(&note))));
    }
    let warnings = forecast.report.findings.iter().filter(|it| it.severity == Severity::Warning);
    let warnings = warnings.map(|it| {
        let subject = it.public_name.as_deref().unwrap_or(&it.vertical);
        format!(
            "{:<9}  {}",
            "warning",
            one_line(&format!("{subject}: {}: {}", it.rule, it.message))
        )
    });
    lines.extend(warnings);
    format!("{}\n\n{}", lines.join("\n"), verdict(forecast)).trim_start().into()
}

pub(super) fn markdown(forecast: &Forecast) -> String {
    let mut text =
        format!("### Portico: {}\n\n{}\n\n", code(&forecast.vertical), verdict(forecast));
    let changed =
        forecast.items.iter().filter(|it| it.fate != Fate::Unchanged || it.harm.is_some());
    for (index, item) in changed.enumerate() {
        if index == 0 {
            text += "| | Would be | Why | Calls | Fix |\n|---|---|---|---|---|\n";
        }
        if text.len() > MAX_SUMMARY_BYTES {
            return text + "\nThe rest is left out; `portico plan` shows all.\n";
        }
        let harm = item.harm.map(|harm| format!("<br>**{}**", in_words(harm))).unwrap_or_default();
        let cells = [
            code(&subject(item)),
            format!("{}{harm}", fate(item.fate)),
            cell(details(item)),
            cell(item.calls.iter().cloned()),
            cell(item.fixes.iter().cloned()),
        ];
        text += &format!("| {} |\n", cells.join(" | "));
    }
    text
}

/// An error for each harm, and a notice for each change.
pub(super) fn annotations(forecast: &Forecast) -> String {
    let changed =
        forecast.items.iter().filter(|it| it.fate != Fate::Unchanged || it.harm.is_some());
    let lines = changed.map(|item| {
        let (level, title) =
            item.harm.map_or(("notice", fate(item.fate)), |it| ("error", in_words(it)));
        let fixes = item.fixes.iter().map(|fix| format!("Fix: {fix}"));
        let lines = [subject(item)].into_iter().chain(details(item)).chain(item.calls.clone());
        let message = Vec::from_iter(lines.chain(fixes)).join("\n");
        format!("::{level} title={}::{}", github::property(title), github::data(&message))
    });
    Vec::from_iter(lines.chain([verdict(forecast)])).join("\n")
}

fn verdict(forecast: &Forecast) -> String {
    let fates = [Fate::Published, Fate::Held, Fate::Withheld, Fate::Unchanged];
    let count = |wanted| forecast.items.iter().filter(|item| item.fate == wanted).count();
    let counts = fates.map(|it| format!("{} {}", count(it), fate(it))).join(", ");
    match forecast.harmful {
        true => format!("{counts}. This breaks the published release, or has a tool withheld."),
        false => format!("{counts}. No call that works today would fail."),
    }
}

fn subject(item: &ItemForecast) -> String {
    match item.kind {
        ItemKind::Tool | ItemKind::Resource => item.name.clone(),
        ItemKind::Vertical => format!("the settings of {}", item.name),
        kind => format!("the {kind} {}", item.name),
    }
}

fn details(item: &ItemForecast) -> impl Iterator<Item = String> {
    let more = item.details.len().saturating_sub(DETAILS_SHOWN);
    let shown = item.details.iter().take(DETAILS_SHOWN).cloned();
    shown.chain((more > 0).then(|| format!("and {more} more")))
}

fn fate(fate: Fate) -> &'static str {
    match fate {
        Fate::Withheld => "withheld",
        Fate::Held => "held",
        Fate::Published => "published",
        Fate::Retired => "retired",
        Fate::Unchanged => "unchanged",
    }
}

fn in_words(harm: Harm) -> &'static str {
    match harm {
        Harm::NewlyWithheld => "newly fails the rules",
        Harm::CallsFail => "calls that work today would fail",
        Harm::SignInNeeded => "calls that work today would need a sign-in",
    }
}

fn cell(lines: impl Iterator<Item = String>) -> String {
    Vec::from_iter(lines.map(|line| inert(&line))).join("<br>")
}

fn code(text: &str) -> String {
    format!("<code>{}</code>", inert(text))
}

/// A server's text as Markdown that is only that text, with no link, image, tag or new cell.
fn inert(text: &str) -> String {
    let escaped = |c: char| match c {
        '\\' | '`' | '*' | '[' | ']' | '<' | '>' | '|' | '&' | '~' | '$' | '@' => {
            format!("&#{};", u32::from(c))
        }
        _ => c.into(),
    };
    one_line(text).chars().map(escaped).collect()
}
