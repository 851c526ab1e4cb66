//! What a brand adds to a public definition, and how to take it off again.

use portico_protocol::Tool;
use serde_json::Value;

/// What descriptions and `_meta` say of the company and the vertical.
#[derive(Clone, Copy, Debug)]
pub struct Branding<'a> {
    pub brand: &'a str,
    /// The vertical's purpose.
    pub about: Option<&'a str>,
    pub domain: Option<&'a str>,
}

pub(crate) const NOTE: &str = "\n\nNot to be confused with ";
pub(crate) const VERTICAL: &str = "vertical";
pub(crate) const DOMAIN: &str = "domain";
pub(crate) const SOURCE: &str = "source-tool";
pub(crate) const CONFUSIONS: &str = "disambiguates-from";

impl Branding<'_> {
    /// `x-acme-vertical` for the brand "Acme".
    pub(crate) fn key(&self, name: &str) -> String {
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
