//! `.env` files, read as Python and Node read them.
//!
//! The `dotenvy` crate reads them as a shell would: it refuses `A=two words`, and quietly cuts a key
//! such as `ab$cd` short.

use std::{
    collections::BTreeMap,
    io,
    path::{Path, PathBuf},
};

use crate::read_text;

/// It never quotes a line, which may hold a secret.
#[derive(Debug, thiserror::Error)]
pub enum DotenvError {
    #[error("cannot read {}: {cause}", path.display())]
    Unreadable { path: PathBuf, cause: io::Error },
    #[error("{}:{line}: expected NAME=value, with any quote around the value closed", path.display())]
    Syntax { path: PathBuf, line: usize },
}

/// The variables of `folder/.env`, if there is one.
pub(crate) fn read(folder: &Path) -> Result<BTreeMap<String, String>, DotenvError> {
    let path = folder.join(".env");
    // Python users often name their virtual environment `.env`.
    if !path.is_file() {
        return Ok(BTreeMap::new());
    }
    match read_text(&path) {
        Ok(text) => parse(&text).map_err(|line| DotenvError::Syntax { path, line }),
        Err(cause) => Err(DotenvError::Unreadable { path, cause }),
    }
}

/// The error is the number of the line that cannot be read.
fn parse(text: &str) -> Result<BTreeMap<String, String>, usize> {
    let (mut variables, mut rest) = (BTreeMap::new(), text.trim_start());
    while let Some(line) = rest.lines().next() {
        let mut after = &rest[line.len()..];
        if !line.starts_with('#') {
            let number = || text[..text.len() - rest.len()].matches('\n').count() + 1;
            let (name, _) = line.split_once('=').ok_or_else(number)?;
            let value;
            (value, after) = read_value(&rest[name.len() + 1..]).ok_or_else(number)?;
            let name = name.strip_prefix("export ").unwrap_or(name).trim();
            // Other programs' odd names are none of our business.
            if is_name(name) {
                variables.insert(name.into(), value);
            }
        }
        rest = after.trim_start();
    }
    Ok(variables)
}

fn is_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// The value at the start of `text`, and what follows it. One in quotes may span lines.
fn read_value(text: &str) -> Option<(String, &str)> {
    let start = text.trim_start_matches(|c: char| c.is_whitespace() && c != '\n');
    if let Some(quoted) = start.strip_prefix('\'') {
        return quoted.split_once('\'').map(|(value, after)| (value.into(), after));
    }
    let Some(quoted) = start.strip_prefix('"') else {
        let (line, after) = text.split_once('\n').unwrap_or((text, ""));
        let comment = [" #", "\t#"].into_iter().filter_map(|sign| line.find(sign)).min();
        return Some((line[..comment.unwrap_or(line.len())].trim().into(), after));
    };
    let (mut value, mut chars) = (String::new(), quoted.chars());
    loop {
        match chars.next()? {
            '"' => return Some((value, chars.as_str())),
            '\\' => match chars.next()? {
                'n' => value.push('\n'),
                escaped @ ('"' | '\\') => value.push(escaped),
                other => value.extend(['\\', other]),
            },
            plain => value.push(plain),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_read_as_they_are_written() {
        for (written, value) in [
            ("A=two words # a comment", "two words"),
            ("export A = ab$cd#ef", "ab$cd#ef"),
            (r"A=C:\Users\me", r"C:\Users\me"),
            (r#"A={"it's": 1}"#, r#"{"it's": 1}"#),
            ("A= # none", ""),
            ("A='x\n# y' # a comment", "x\n# y"),
            (r#"A="x\n\"y\" \d""#, "x\n\"y\" \\d"),
            ("A=first\nodd-name=1\nA=last", "last"),
        ] {
            let text = format!("# keys\n\n{written}\nB=b");
            let expected = BTreeMap::from([("A".into(), value.into()), ("B".into(), "b".into())]);
            assert_eq!(parse(&text), Ok(expected), "{written}");
        }
    }

    #[test]
    fn a_line_that_cannot_be_read_is_named() {
        assert_eq!(parse("A='1\n2'\n\njust words"), Err(4));
        assert_eq!(parse("A=1\nB=\"open\nC=3"), Err(2));
    }
}
