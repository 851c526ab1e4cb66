//! A `tools/list` as people save it, and where in its text each tool is.
//!
//! It may be the bare array, the result or the whole reply; one of several messages of a batch, an
//! event stream or a stdio session; or stand between HTTP headers, log lines and code fences.

use std::{collections::HashMap, ops::Range};

use anyhow::{anyhow, bail};
use portico_protocol::{Offer, Tool, json};
use serde_json::{Value, value::RawValue};

pub(crate) struct SavedList {
    pub(crate) name: String,
    /// With an event stream's `data:` blanked out, so that lines and columns are the file's.
    pub(crate) text: String,
    /// Where each tool of the offer is.
    pub(crate) tools: Vec<Range<usize>>,
    /// Its last page names another.
    pub(super) is_partial: bool,
}

impl SavedList {
    pub(super) fn parse(name: String, text: String) -> anyhow::Result<(Offer, Self)> {
        let text = blank_event_fields(text);
        let mut found = Pages::default();
        for document in documents(&name, &text)? {
            let value = json::parse(document.as_bytes(), json::MAX_DEPTH);
            found.read(document, &value.map_err(|error| anyhow!("cannot read {name}: {error}"))?);
        }
        let Some(is_partial) = found.has_next else {
            match found.refusal {
                Some(message) => bail!("{name} holds an error reply, not a list: {message}"),
                None if text.trim().is_empty() => bail!("{name} is empty"),
                None => bail!(
                    "{name} holds no tools/list: expected an array of tools, {{\"tools\": [...]}}, \
                     or a JSON-RPC reply with that result"
                ),
            }
        };
        let (places, tools) =
            found.tools.into_iter().map(|(raw, tool)| (range_in(&text, raw), tool)).unzip();
        Ok((Offer { tools, ..Offer::default() }, Self { name, text, tools: places, is_partial }))
    }
}

#[derive(Default)]
struct Pages<'a> {
    tools: Vec<(&'a str, Tool)>,
    /// Whether the last page has a cursor; `None` before the first.
    has_next: Option<bool>,
    refusal: Option<String>,
}

impl<'a> Pages<'a> {
    fn read(&mut self, raw: &'a str, value: &Value) {
        let is_message = |item: &Value| item.get("jsonrpc").is_some();
        match value {
            Value::Array(batch) if batch.iter().any(is_message) => {
                elements(raw).into_iter().zip(batch).for_each(|(raw, item)| self.read(raw, item));
            }
            Value::Array(tools) => self.add(elements(raw), tools, false),
            // How PowerShell writes an array of one.
            _ if value.get("inputSchema").is_some() => {
                self.add(vec![raw], std::slice::from_ref(value), false);
            }
            _ => {
                if let (Some(raw), Value::Array(tools)) = (child(raw, "tools"), &value["tools"]) {
                    self.add(elements(raw), tools, !value["nextCursor"].is_null());
                } else if let Some(raw) = child(raw, "result") {
                    self.read(raw, &value["result"]);
                } else if let Some(error) = value.get("error") {
                    self.refusal = Some(error.get("message").unwrap_or(error).to_string());
                }
            }
        }
    }

    fn add(&mut self, places: Vec<&'a str>, tools: &[Value], has_next: bool) {
        // A list that was complete has been asked for again, and the later answer counts.
        if self.has_next == Some(false) {
            self.tools.clear();
        }
        self.tools.extend(places.into_iter().zip(tools.iter().cloned().map(Tool)));
        self.has_next = Some(has_next);
    }
}

/// No line of JSON starts with `data:`, so this changes nothing but an event stream.
fn blank_event_fields(text: String) -> String {
    let text =
        text.strip_prefix("data:").map_or_else(|| text.clone(), |rest| format!("     {rest}"));
    text.replace("\ndata:", "\n     ")
}

/// The JSON values that start a line or follow another. One that is broken is an error: skipping
/// it would pass a list unread.
fn documents<'a>(name: &str, text: &'a str) -> anyhow::Result<Vec<&'a str>> {
    let mut documents = Vec::new();
    let mut rest = text.trim_start();
    while !rest.is_empty() {
        let start = text.len() - rest.len();
        if opens_json(rest, start == text.len() - text.trim_start().len()) {
            let mut values = serde_json::Deserializer::from_str(rest).into_iter::<&RawValue>();
            let Some(value) = values.next() else { break };
            let value = value.map_err(|error| syntax_error(name, &text[..start], &error))?;
            documents.push(value.get());
            rest = &rest[value.get().len()..];
            if rest.trim_start().starts_with([',', ']', '}']) {
                let line = text[..text.len() - rest.trim_start().len()].matches('\n').count() + 1;
                bail!("{name}:{line}: this is not valid JSON: a bracket has no partner");
            }
        } else {
            rest = rest.split_once('\n').map_or("", |(_, next)| next);
        }
        rest = rest.trim_start();
    }
    Ok(documents)
}

/// `[INFO] ready` and `[12:00] started` are log lines.
fn opens_json(text: &str, is_first: bool) -> bool {
    match (text.strip_prefix('{'), text.strip_prefix('[')) {
        (Some(rest), _) => is_first || rest.trim_start().starts_with(['"', '}']),
        (_, Some(rest)) => {
            let rest = rest.trim_start();
            rest.is_empty()
                || rest.starts_with(['{', '[', ']', '"', '/'])
                || rest.starts_with("null")
        }
        _ => false,
    }
}

fn syntax_error(name: &str, before: &str, error: &serde_json::Error) -> anyhow::Error {
    let line = before.matches('\n').count() + error.line();
    let indent = if error.line() == 1 {
        before.len() - before.rfind('\n').map_or(0, |at| at + 1)
    } else {
        0
    };
    let message = error.to_string();
    let cause = match message.rsplit_once(" at line ") {
        _ if error.is_eof() => "it ends too early; was it cut off?",
        Some((cause, _)) => cause,
        None => &message,
    };
    anyhow!("{name}:{line}:{}: this is not valid JSON: {cause}", indent + error.column())
}

fn elements(array: &str) -> Vec<&str> {
    let elements: Vec<&RawValue> = serde_json::from_str(array).unwrap_or_default();
    elements.into_iter().map(RawValue::get).collect()
}

/// The text of an object's member or an array's element, as a slice of its parent's.
pub(crate) fn child<'a>(parent: &'a str, step: &str) -> Option<&'a str> {
    if parent.starts_with('[') {
        return elements(parent).get(step.parse::<usize>().ok()?).copied();
    }
    let members: HashMap<String, &RawValue> = serde_json::from_str(parent).ok()?;
    members.get(step).map(|member| member.get())
}

/// Where `part`, which is a slice of `whole`, lies in it.
pub(crate) fn range_in(whole: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - whole.as_ptr().addr();
    start..start + part.len()
}
