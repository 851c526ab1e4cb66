//! Makes the public definition of a tool that passed the rules.

use std::collections::HashSet;

use portico_protocol::{PublicName, Tool, json, widget};
use serde_json::{Value, json};

use crate::{
    Severity, Subject,
    brand::{Branding, CONFUSIONS, DOMAIN, NOTE, SOURCE, VERTICAL},
    check::judge,
    definition::{Definition, DefinitionKind},
    rules::{definition_malformed::null_fields, instructions_too_long::within_budget},
    siblings,
};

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
    /// If nothing but `confused_with` or the rules have changed since `published`, that is returned
    /// as it is: neither another team's new tool nor an upgrade may send this one back into review.
    pub fn tool(
        &self,
        tool: &Tool,
        confused_with: &[PublicName],
        published: Option<&Tool>,
    ) -> Tool {
        if let Some(published) = published
            && self.build(tool, &self.confusions_in(published), published.description())
                == *published
        {
            return published.clone();
        }
        self.build(tool, confused_with, None)
    }

    /// The server's `instructions` within their budget, with its tools under their public names.
    pub fn instructions(&self) -> Option<String> {
        let (own, _) = within_budget(self.subject.offer.server.instructions.as_deref()?);
        let public = siblings::rename(&own, &self.siblings, self.subject.namespace, |_| false);
        Some(public).filter(|text| !text.is_empty())
    }

    /// A prompt, resource or resource template under its public name or URI.
    pub fn entry(&self, entry: &Value) -> Value {
        let mut kinds = [DefinitionKind::Resource, DefinitionKind::Template].into_iter();
        let kind =
            kinds.find(|kind| entry[kind.key()].is_string()).unwrap_or(DefinitionKind::Prompt);
        let mut public = without_nulls(kind, entry);
        if let Some(name) = public.get_mut(kind.key()) {
            *name =
                Definition::new(kind, entry, self.subject.context()).public_name.as_str().into();
        }
        public
    }

    fn build(&self, tool: &Tool, confused_with: &[PublicName], accepted: Option<&str>) -> Tool {
        let mut public = without_nulls(DefinitionKind::Tool, &tool.0);
        spell_out_schemas(&mut public);
        let Some(fields) = public.as_object_mut() else { return tool.clone() };
        fields
            .insert("name".into(), self.subject.namespace.public_name(tool.name()).as_str().into());
        if let Some(description) = self.describe(tool, confused_with, accepted) {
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

    /// The fullest description that the rules like no less than the team's own, or that they
    /// once `accepted`.
    fn describe(
        &self,
        tool: &Tool,
        confused_with: &[PublicName],
        accepted: Option<&str>,
    ) -> Option<String> {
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
        drafts
            .into_iter()
            .find(|draft| accepted == Some(draft) || self.faults(draft).is_subset(&known))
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
        let definition = Definition::new(DefinitionKind::Tool, &tool, self.subject.context());
        let findings = judge(&self.subject, &definition, 0).findings;
        let faults = findings.into_iter().filter(|finding| finding.severity > Severity::Info);
        faults.map(|finding| (finding.rule, finding.severity)).collect()
    }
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

/// Go's `any` and Rust's `Value` become the schema `true`, which clients refuse for a property of
/// the root. `{}` means the same.
fn spell_out_schemas(tool: &mut Value) {
    for pointer in ["/inputSchema/properties", "/outputSchema/properties"] {
        let properties = tool.pointer_mut(pointer).and_then(Value::as_object_mut);
        for (_, schema) in properties.into_iter().flatten() {
            if let Value::Bool(allows_anything) = *schema {
                *schema = if allows_anything { json!({}) } else { json!({"not": {}}) };
            }
        }
    }
}
