//! All that commands print. Results go to stdout, progress and causes to stderr.
//!
//! Much of it was written by other teams' servers, so no control character gets through.

use std::{
    borrow::Cow,
    fmt::{Display, Write as _},
    io::{self, Write as _},
    sync::atomic::{AtomicBool, Ordering},
};

use anyhow::Context;
use serde::Serialize;
use unicode_width::UnicodeWidthStr;

#[derive(Clone, Copy, Debug, Default, Eq, PartialEq, clap::ValueEnum)]
pub(crate) enum Format {
    #[default]
    Text,
    Json,
    Sarif,
    Github,
}

impl Format {
    /// Prints a command's result: `value` as JSON, or else what `text` makes.
    pub(crate) fn print<T: Display>(
        self,
        value: &impl Serialize,
        text: impl FnOnce() -> T,
    ) -> anyhow::Result<()> {
        if self == Self::Json { json(value) } else { line(text()) }
    }
}

static CLOSED: AtomicBool = AtomicBool::new(false);

/// Whether stdout's reader has gone, as `head` does. That is no error, and the exit code stays
/// what it would have been; only a command without an end needs to ask.
pub(crate) fn is_closed() -> bool {
    CLOSED.load(Ordering::Relaxed)
}

/// Prints text, which may have several lines, and ends the last one.
pub(crate) fn line(text: impl Display) -> anyhow::Result<()> {
    styled(&printable(text.to_string().trim_end_matches('\n')))
}

/// Prints text with our own colours, which only a terminal gets. Outside text in it must have
/// been through [`printable`].
pub(crate) fn styled(text: &str) -> anyhow::Result<()> {
    match writeln!(anstream::stdout().lock(), "{text}") {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {
            CLOSED.store(true, Ordering::Relaxed);
            Ok(())
        }
        written => written.context("cannot write to stdout"),
    }
}

pub(crate) fn json(value: &impl Serialize) -> anyhow::Result<()> {
    styled(&escape_controls(&serde_json::to_string_pretty(value)?))
}

/// Prints one line of a stream of JSON objects.
pub(crate) fn json_line(value: &impl Serialize) -> anyhow::Result<()> {
    styled(&escape_controls(&serde_json::to_string(value)?))
}

/// Tells the user something that is not the result.
pub(crate) fn note(text: impl Display) {
    // With stderr gone there is nobody left to tell.
    let _ = writeln!(io::stderr().lock(), "{}", printable(&text.to_string()));
}

/// Reports an error with its causes, leaving out those that the message so far already quotes.
pub(crate) fn error(error: &anyhow::Error) {
    let mut message = String::from("error");
    for cause in error.chain().map(ToString::to_string) {
        if !message.contains(&cause) {
            message = format!("{message}: {cause}");
        }
    }
    note(message);
}

/// Lines up the cells of `rows` in columns, each cell on one line.
pub(crate) fn table<const N: usize>(rows: impl IntoIterator<Item = [String; N]>) -> String {
    let rows: Vec<_> = rows.into_iter().map(|row| row.map(|cell| one_line(&cell))).collect();
    let width = |column: usize| rows.iter().map(|row| row[column].width()).max();
    let widths: [usize; N] = std::array::from_fn(|column| width(column).unwrap_or(0));
    let lines = rows.iter().map(|row| {
        let mut line = String::new();
        for (cell, width) in row.iter().zip(widths) {
            line.push_str(cell);
            line.push_str(&" ".repeat(width + 2 - cell.width()));
        }
        line.trim_end().to_owned()
    });
    lines.collect::<Vec<_>>().join("\n")
}

/// Outside text as one line, so that it cannot pass for a line of ours.
pub(crate) fn one_line(text: &str) -> String {
    printable(&text.split_whitespace().collect::<Vec<_>>().join(" ")).into_owned()
}

/// Text with everything that would steer a terminal written as an escape. Lines and tabs stay.
pub(crate) fn printable(text: &str) -> Cow<'_, str> {
    if text.contains(steers_terminal) { escape_controls(text).into() } else { text.into() }
}

/// The escapes are JSON's, so a JSON text keeps its value.
fn escape_controls(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        if steers_terminal(c) {
            let _infallible = write!(escaped, "\\u{:04x}", u32::from(c));
        } else {
            escaped.push(c);
        }
    }
    escaped
}

fn steers_terminal(c: char) -> bool {
    let reorders_text = matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}');
    (c.is_control() && !matches!(c, '\n' | '\t')) || reorders_text
}
