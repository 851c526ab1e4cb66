//! The cards that several pages show. Each is one page of a list, and follows the search in `q`.

mod findings;
mod held;
mod tools;
mod trail;

use askama::Template;
use portico_ledger::{Mark, VerticalStatus};
use portico_web::format;

pub(crate) use self::{
    findings::{Findings, Subject},
    held::Held,
    tools::{Tools, previous_use},
    trail::TrailCard,
};

/// Of a text that a team wrote.
const LONGEST_TEXT: usize = 500;

/// What is out of the ordinary about a vertical, in the words of `portico status`.
#[derive(Template)]
#[template(path = "parts/marks.html")]
pub(crate) struct Marks<'a> {
    pub(crate) status: &'a VerticalStatus,
}

impl Marks<'_> {
    /// Each with the class that colours it.
    fn all(&self) -> Vec<(String, &'static str)> {
        let tone = |mark: &Mark| match mark {
            Mark::Down | Mark::Failing | Mark::Suspended | Mark::LeftConfig => "bad",
            Mark::Pinned => "warn",
            _ => "",
        };
        let mut marks: Vec<_> =
            self.status.marks().iter().map(|it| (it.to_string(), tone(it))).collect();
        let suspended = self.status.tools.iter().filter(|it| it.suspended.is_some() && !it.retired);
        for (count, noun, state, tone) in [
            (suspended.count(), "tool", "suspended", "bad"),
            (
                self.status.held.iter().filter(|it| it.refuses_calls()).count(),
                "tool",
                "refused",
                "bad",
            ),
            (self.status.held.len(), "change", "held", "warn"),
        ] {
            marks.extend(
                (count > 0).then(|| (format!("{} {state}", format::counted(count, noun)), tone)),
            );
        }
        marks
    }
}

/// Makes a command reach the store that the pages read, from wherever it is run.
#[derive(Clone, Copy)]
pub(crate) struct Commands<'a> {
    pub(crate) flags: &'a str,
}

impl Commands<'_> {
    pub(crate) fn line(&self, command: &str) -> String {
        format!("{command} {}", self.flags).trim_end().into()
    }

    /// The same for each backticked command in `prose` that changes the store.
    pub(crate) fn within(&self, prose: &str) -> String {
        let writes = |code: &str| {
            let verb = code.strip_prefix("portico ").and_then(|rest| rest.split(' ').next());
            verb.is_some_and(|verb| ["publish", "retire", "resume", "rollback"].contains(&verb))
        };
        let parts = prose.split('`').map(|it| if writes(it) { self.line(it) } else { it.into() });
        parts.collect::<Vec<String>>().join("`")
    }
}

pub(crate) fn cut(text: &str) -> String {
    format::excerpt(text, LONGEST_TEXT)
}
