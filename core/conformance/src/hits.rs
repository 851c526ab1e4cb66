//! What a rule reports, before a rule set and a waiver make a [`Finding`] of it.

use portico_protocol::{PublicName, VerticalId, json};

use crate::{Finding, Severity, fields::Field};

const MAX_MATCHED_CHARS: usize = 160;
const MAX_MESSAGE_CHARS: usize = 600;

#[derive(Clone, Debug)]
pub(crate) struct Hit {
    path: String,
    message: String,
    fix: String,
    matched: Option<String>,
    /// Lowers the rule's severity where the evidence is weaker.
    ceiling: Severity,
    /// Whether it rests on reading words, so that a waiver may be the right answer.
    pub(crate) is_judgement: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Hits(pub(crate) Vec<Hit>);

impl Hits {
    pub(crate) fn at(&mut self, path: impl Into<String>, message: impl Into<String>) -> &mut Hit {
        self.0.push_mut(Hit::at(path, message))
    }

    /// Adds what `judge` holds against each field. An object is left out if one of its own
    /// properties is reported, since that is where the fix goes.
    pub(crate) fn on_fields(
        &mut self,
        fields: &[Field<'_>],
        judge: impl Fn(&Field<'_>) -> Option<Hit>,
    ) {
        let mut judged = fields.iter().filter_map(|field| Some((field, judge(field)?))).peekable();
        while let Some((field, hit)) = judged.next() {
            let inside = format!("{}/", field.path);
            if judged.peek().is_none_or(|(next, _)| !next.path.starts_with(&inside)) {
                self.0.push(hit);
            }
        }
    }

    /// The same for the fields that the caller fills in freely.
    pub(crate) fn on_free_fields(
        &mut self,
        fields: &[Field<'_>],
        judge: impl Fn(&Field<'_>) -> Option<Hit>,
    ) {
        self.on_fields(fields, |field| judge(field).filter(|_| field.is_free()));
    }
}

/// Whom a finding is about.
#[derive(Clone, Copy)]
pub(crate) struct Owner<'a> {
    pub(crate) vertical: &'a VerticalId,
    pub(crate) source: Option<&'a str>,
    pub(crate) public_name: Option<&'a PublicName>,
}

impl Hit {
    pub(crate) fn at(path: impl Into<String>, message: impl Into<String>) -> Self {
        let (path, message) = (path.into(), message.into());
        Self {
            path,
            message,
            fix: String::new(),
            matched: None,
            ceiling: Severity::Error,
            is_judgement: false,
        }
    }

    pub(crate) fn fix(&mut self, fix: impl Into<String>) -> &mut Self {
        self.fix = fix.into();
        self
    }

    pub(crate) fn matched(&mut self, text: &str) -> &mut Self {
        self.matched = Some(text.chars().take(MAX_MATCHED_CHARS).collect());
        self
    }

    pub(crate) fn move_to(&mut self, path: String) {
        self.path = path;
    }

    pub(crate) fn on_field(
        field: &Field<'_>,
        message: String,
        fix: &str,
        ceiling: Severity,
    ) -> Self {
        let mut hit = Self::at(&field.path, message);
        hit.matched(field.name.raw).fix(fix).at_most(ceiling).judged();
        hit
    }

    pub(crate) fn can_withhold(&self) -> bool {
        self.ceiling == Severity::Error
    }

    pub(crate) fn add_consequence(&mut self, consequence: &str) {
        self.message = format!("{consequence}: {}", self.message);
    }

    pub(crate) fn judged(&mut self) -> &mut Self {
        self.is_judgement = true;
        self
    }

    pub(crate) fn at_most(&mut self, ceiling: Severity) -> &mut Self {
        self.ceiling = self.ceiling.min(ceiling);
        self
    }

    pub(crate) fn into_finding(self, rule: &str, severity: Severity, owner: Owner<'_>) -> Finding {
        let identity = (owner.vertical, owner.source, rule, &self.path, &self.matched);
        Finding {
            id: short_hash(&identity),
            vertical: owner.vertical.clone(),
            tool_name: owner.source.map(Into::into),
            public_name: owner.public_name.cloned(),
            rule: rule.into(),
            severity: severity.min(self.ceiling),
            message: shorten(self.message),
            fix: shorten(self.fix),
            path: self.path,
            matched: self.matched,
        }
    }
}

pub(crate) fn short_hash(value: &impl serde::Serialize) -> String {
    json::content_hash(value)[..16].into()
}

/// Messages quote a team's text, which may be of any length.
fn shorten(mut text: String) -> String {
    if let Some((end, _)) = text.char_indices().nth(MAX_MESSAGE_CHARS) {
        text.truncate(end);
        text.push('…');
    }
    text
}
