//! Config errors that point at the line and keep its secrets.

use std::{io, ops::Range, path::PathBuf, sync::LazyLock};

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use portico_protocol::VerticalId;
use regex::Regex;

#[derive(Debug, thiserror::Error)]
pub enum ConfigError {
    #[error("there is no config {}; `portico init` writes one", .0.display())]
    Missing(PathBuf),
    #[error("cannot read the config {}: {cause}", path.display())]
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
    pub(crate) name: String,
    pub(crate) known: Vec<VerticalId>,
}

/// A line that mentions one of these, or stands in a table that does, may hold a credential.
const SENSITIVE: [&str; 11] = [
    "access", "secret", "token", "key", "password", "auth", "headers", "env", "url", "notify",
    "command",
];

impl ConfigError {
    /// Text that was pasted from a chat or a document often fails for a reason that cannot be seen.
    pub(crate) fn syntax(name: &str, text: &str, span: Range<usize>, message: &str) -> Self {
        let rest = &text[text.floor_char_boundary(span.start)..];
        let near = rest.lines().next().unwrap_or_default();
        let hint = if near.contains(['“', '”', '„', '‘', '’']) {
            "; replace the curly quotes with straight ones"
        } else if near.contains(|c: char| c.is_whitespace() && !c.is_ascii()) {
            "; replace the no-break space with a plain one"
        } else {
            ""
        };
        Self::at(name, text, span, &format!("{message}{hint}"))
    }

    pub(crate) fn at(name: &str, text: &str, span: Range<usize>, message: &str) -> Self {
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

/// Where a line has text values, quoted or not, but for those that only name a variable. The line
/// may be the one that did not parse.
fn values_in(line: &str) -> Vec<Range<usize>> {
    static VALUE: LazyLock<Regex> = LazyLock::new(|| {
        let (basic, literal) = (r#""((?:\\.|[^"\\])*)"?"#, "'([^']*)'?");
        let unquoted = r#"=\s*([^\s"'\[{][^,}]*)"#;
        Regex::new(&[basic, literal, unquoted].join("|")).expect("the pattern is valid")
    });
    let values =
        VALUE.captures_iter(line).filter_map(|found| found.iter().skip(1).flatten().next());
    let is_variable =
        |text: &str| text.starts_with("${") && text.ends_with('}') && !text.contains(":-");
    values.filter(|value| !is_variable(value.as_str())).map(|value| value.range()).collect()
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
