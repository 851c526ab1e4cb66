//! Config errors that point at the line and keep its secrets.

use std::{io, ops::Range, path::PathBuf};

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use portico_protocol::VerticalId;

#[derive(Debug, thiserror::Error)]
pub enum ConfigError {
    #[error("cannot read the config {}: {cause}; `portico init` writes one", path.display())]
    Unreadable { path: PathBuf, cause: io::Error },
    /// The message, the place and the line, ready to print.
    #[error("{0}")]
    Invalid(String),
    #[error("the environment variable {name} {problem}")]
    Variable { name: &'static str, problem: &'static str },
}

#[derive(Debug, thiserror::Error)]
#[error("there is no vertical `{name}`; the config has [{}]", known.join(", "))]
pub struct UnknownVertical {
    pub(super) name: String,
    pub(super) known: Vec<VerticalId>,
}

/// A line that mentions one of these, or stands in a table that does, may hold a credential.
const SENSITIVE: [&str; 10] =
    ["secret", "token", "key", "password", "auth", "headers", "env", "url", "notify", "command"];

impl ConfigError {
    pub(super) fn at(name: &str, text: &str, span: Range<usize>, message: &str) -> Self {
        let start = text.floor_char_boundary(span.start);
        let line_start = text[..start].rfind('\n').map_or(0, |at| at + 1);
        let line_end = text[start..].find('\n').map_or(text.len(), |at| start + at);
        let (before, mut line) = (&text[..line_start], text[line_start..line_end].to_owned());
        let end = text.floor_char_boundary(span.end).clamp(start, line_end);

        let mut message = message.to_owned();
        let table = before.lines().rfind(|line| line.trim_start().starts_with('['));
        let context = format!("{} {line}", table.unwrap_or_default()).to_lowercase();
        if SENSITIVE.iter().any(|word| context.contains(word)) {
            for value in values_in(&line) {
                message = message.replace(&format!("{:?}", &line[value.clone()]), "\"…\"");
                line.replace_range(value.clone(), &"*".repeat(value.len()));
            }
        }

        let (title, label) = in_plain_words(&message);
        let place = AnnotationKind::Primary.span(start - line_start..end - line_start).label(label);
        let snippet = Snippet::source(&line).line_start(before.lines().count() + 1).path(name);
        let report = Level::ERROR.no_name().primary_title(title).element(snippet.annotation(place));
        Self::Invalid(Renderer::plain().render(&[report]))
    }
}

/// The insides of a line's quoted values, but for those that only name a variable. Also what
/// follows `=` without quotes, as in a pasted `.env` line.
fn values_in(line: &str) -> Vec<Range<usize>> {
    let mut values = Vec::new();
    let mut at = line.find('=').map_or(0, |equals| equals + 1);
    if !line[at..].contains(['"', '\'', '{', '[']) {
        values.push(line.len() - line[at..].trim_start().len()..line.len());
    }
    while let Some(opening) = line[at..].find(['"', '\'']) {
        let start = at + opening + 1;
        let quote = &line[start - 1..start];
        let mut closings = line[start..].match_indices(quote).map(|(closing, _)| start + closing);
        let end = closings.find(|&end| !line[..end].ends_with('\\')).unwrap_or(line.len());
        if !(line[start..end].starts_with("${") && line[start..end].ends_with('}')) {
            values.push(start..end);
        }
        at = (end + 1).min(line.len());
    }
    values
}

/// Turns serde's "unknown field `a`, expected one of `b`, `c`" into a title and a suggestion.
fn in_plain_words(message: &str) -> (String, Option<String>) {
    let (kind, rest) = match message.split_once(" `") {
        Some(("unknown field", rest)) => ("key", rest),
        Some(("unknown variant", rest)) => ("value", rest),
        Some(("missing field", rest)) => return (format!("missing key `{rest}"), None),
        _ => return (message.replace("a sequence", "a list").replace("a map", "a table"), None),
    };
    let (given, valid) = rest.split_once('`').unwrap_or((rest, ""));
    let valid: Vec<_> = valid.split('`').skip(1).step_by(2).collect();
    let title = format!("unknown {kind} `{given}`");
    let label = match nearest(given, valid.iter().copied()) {
        Some(nearest) => format!("did you mean `{nearest}`?"),
        None => format!("expected one of: {}", valid.join(", ")),
    };
    (title, Some(label))
}

/// The valid word that `given` is most likely a slip for.
pub fn nearest<'a>(given: &str, valid: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let given = given.to_lowercase();
    let scored = valid.into_iter().map(|word| (strsim::jaro(&given, &word.to_lowercase()), word));
    scored
        .filter(|&(score, _)| score > 0.7)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, word)| word)
}
