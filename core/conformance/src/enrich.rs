//! Makes the public definition of a tool that passed the rules.

use std::collections::HashSet;

use portico_protocol::{PublicName, Tool, json, widget};
use serde_json::{Value, json};

use crate::{
    Severity, Subject,
    check::judge,
    definition::{Definition, DefinitionKind},
    rules::definition_malformed::null_fields,
    siblings,
};

/// What descriptions and `_meta` say of the company and the vertical.
#[derive(Clone, Copy, Debug)]
pub struct Branding<'a> {
    pub brand: &'a str,
    /// The vertical's purpose.
    pub about: Option<&'a str>,
    pub domain: Option<&'a str>,
}

/// Turns one vertical's tools into what hosts are given.
#[derive(Debug)]
pub struct Enricher<'a> {
    subject: Subject<'a>,
    branding: Option<Branding<'a>>,
    siblings: HashSet<&'a str>,
}

impl<'a> Enricher<'a> {
    pub fn new(subject: Subject<'a>, branding: Option<Branding<'a>>) -> Self {
        Self { subject, branding, siblings: subject.offer.tools.iter().map(Tool::name).collect() }
    }

    /// The tool under its public name, with public widget links and sibling names, and branded.
    ///
    /// If nothing but `confused_with` has changed since `published`, that is returned as it is:
    /// another team's new tool must not send this one back into review.
    pub fn tool(
        &self,
        tool: &Tool,
        confused_with: &[PublicName],
        published: Option<&Tool>,
    ) -> Tool {
        if let Some(published) = published
            && self.build(tool, &self.confusions_in(published)) == *published
        {
            return published.clone();
        }
        self.build(tool, confused_with)
    }

    /// A prompt, resource or resource template under its public name or URI.
    pub fn entry(&self, entry: &Value) -> Value {
        let mut kinds = [DefinitionKind::Resource, DefinitionKind::Template].into_iter();
        let kind =
            kinds.find(|kind| entry[kind.key()].is_string()).unwrap_or(DefinitionKind::Prompt);
        let mut public = without_nulls(kind, entry);
        if let Some(name) = public.get_mut(kind.key()) {
            *name = Definition::new(kind, entry, &self.subject).public_name.as_str().into();
        }
        public
    }

    fn build(&self, tool: &Tool, confused_with: &[PublicName]) -> Tool {
        let mut public = without_nulls(DefinitionKind::Tool, &tool.0);
        let Some(fields) = public.as_object_mut() else { return tool.clone() };
        fields
            .insert("name".into(), self.subject.namespace.public_name(tool.name()).as_str().into());
        if let Some(description) = self.describe(tool, confused_with) {
            fields.insert("description".into(), description.into());
        }
        if let Some(meta) = fields.get_mut("_meta") {
            widget::encode_links(meta, self.subject.namespace);
        }
        if let Some(branding) = self.branding {
            let vertical = self.subject.vertical.as_str();
            let meta = json::object_at(fields, "_meta");
            meta.insert(branding.key(VERTICAL), vertical.into());
            meta.insert(branding.key(DOMAIN), branding.domain.unwrap_or(vertical).into());
            meta.insert(branding.key(SOURCE), tool.name().into());
            meta.shift_remove(&branding.key(CONFUSIONS));
            if !confused_with.is_empty() {
                meta.insert(branding.key(CONFUSIONS), json!(confused_with));
            }
        }
        Tool(public)
    }

    fn confusions_in(&self, published: &Tool) -> Vec<PublicName> {
        let names = self.branding.and_then(|b| published.0["_meta"][b.key(CONFUSIONS)].as_array());
        names.into_iter().flatten().filter_map(Value::as_str).map(Into::into).collect()
    }

    /// The fullest description that the rules like no less than the team's own.
    fn describe(&self, tool: &Tool, confused_with: &[PublicName]) -> Option<String> {
        let own = tool.description().unwrap_or_default();
        let is_argument = |name: &str| tool.0["inputSchema"]["properties"].get(name).is_some();
        let body = siblings::rename(own, &self.siblings, self.subject.namespace, is_argument);
        let mut drafts = self.branded(&body, confused_with);
        drafts.push(body);
        drafts.retain(|draft| draft != own);
        if drafts.is_empty() {
            return None;
        }
        let known = self.faults(own);
        drafts.into_iter().find(|draft| self.faults(draft).is_subset(&known))
    }

    /// From the longest to the shortest.
    fn branded(&self, body: &str, confused_with: &[PublicName]) -> Vec<String> {
        let Some(Branding { brand, about, domain }) = self.branding else { return Vec::new() };
        let vertical = self.subject.vertical.as_str();
        let about = about.map(|text| text.split_whitespace().collect::<Vec<_>>().join(" "));
        let about = about.as_deref().filter(|text| !text.is_empty());
        let first_sentence = about.and_then(|text| Some(text.split_once(". ")?.0));
        let names: Vec<_> = confused_with.iter().map(PublicName::as_str).collect();
        let note = (!names.is_empty()).then(|| format!("{NOTE}{}.", names.join(", ")));
        let purposes = [about, first_sentence, domain, Some(vertical)].into_iter().flatten();
        let drafts = purposes.flat_map(|purpose| {
            let draft = format!("[{brand}/{vertical} - {purpose}] {body}");
            let noted = note.as_ref().map(|note| format!("{draft}{note}"));
            noted.into_iter().chain([draft])
        });
        drafts.collect()
    }

    fn faults(&self, description: &str) -> HashSet<(String, Severity)> {
        let tool = json!({"name": "get", "description": description});
        let findings =
            judge(&Definition::new(DefinitionKind::Tool, &tool, &self.subject), 0).findings;
        let faults = findings.into_iter().filter(|finding| finding.severity > Severity::Info);
        faults.map(|finding| (finding.rule, finding.severity)).collect()
    }
}

const NOTE: &str = "\n\nNot to be confused with ";
const VERTICAL: &str = "vertical";
const DOMAIN: &str = "domain";
const SOURCE: &str = "source-tool";
const CONFUSIONS: &str = "disambiguates-from";

impl Branding<'_> {
    /// `x-acme-vertical` for the brand "Acme".
    fn key(&self, name: &str) -> String {
        let words = self.brand.split(|c: char| !c.is_ascii_alphanumeric());
        let slug: Vec<_> = words.filter(|word| !word.is_empty()).collect();
        let slug = if slug.is_empty() { "brand".into() } else { slug.join("-").to_lowercase() };
        format!("x-{slug}-{name}")
    }
}

/// A public description without the header and the note that a brand gave it.
pub fn own_words(description: &str) -> &str {
    let is_ours =
        |header: &str| header.split_once(" - ").is_some_and(|(name, _)| name.contains('/'));
    let header = description.strip_prefix('[').and_then(|rest| rest.split_once("] "));
    let body = header.filter(|(header, _)| is_ours(header)).map_or(description, |(_, body)| body);
    body.rsplit_once(NOTE).map_or(body, |(own, _)| own)
}

/// A public definition as it would be without a brand, to compare with a team's own.
pub fn unbranded(tool: &Tool) -> Tool {
    let mut plain = tool.clone();
    let Some(fields) = plain.0.as_object_mut() else { return plain };
    let Some(Value::Object(meta)) = fields.get_mut("_meta") else { return plain };
    let stem = meta.keys().rev().find_map(|key| Some(key.strip_suffix(SOURCE)?.to_owned()));
    let Some(stem) = stem else { return plain };
    for key in [VERTICAL, DOMAIN, SOURCE, CONFUSIONS] {
        meta.shift_remove(&format!("{stem}{key}"));
    }
    if meta.is_empty() {
        fields.shift_remove("_meta");
    }
    match tool.description().map(own_words) {
        Some("") | None => fields.shift_remove("description"),
        Some(own) => fields.insert("description".into(), own.into()),
    };
    plain
}

/// Python servers write an absent field as null, over which the TypeScript client rejects the list.
fn without_nulls(kind: DefinitionKind, definition: &Value) -> Value {
    let mut definition = definition.clone();
    for pointer in null_fields(kind, &definition) {
        if let Some((parent, key)) = pointer.rsplit_once('/')
            && let Some(Value::Object(fields)) = definition.pointer_mut(parent)
        {
            fields.shift_remove(key);
        }
    }
    definition
}
