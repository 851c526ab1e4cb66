//! What a widget declares, and what its HTML loads.

use std::cell::RefCell;

use base64::{Engine, prelude::BASE64_STANDARD};
use lol_html::{HtmlRewriter, Settings, element};
use portico_protocol::widget::LINK_POINTERS;
use serde_json::Value;
use url::{Host, Url};

use crate::{Severity, definition::Definition};

/// Where a tool links the widget at `uri`.
pub(crate) fn link_path(tool: &Value, uri: &str) -> String {
    let is_link = |pointer: &&str| tool["_meta"].pointer(pointer).is_some_and(|link| link == uri);
    format!("/_meta{}", LINK_POINTERS.into_iter().find(is_link).unwrap_or_default())
}

/// The content item that a `resources/read` result has for `uri`, if it has a body.
pub(crate) fn content<'a>(read: &'a Value, uri: &str) -> Option<&'a Value> {
    let items = read["contents"].as_array()?;
    let item = items.iter().find(|item| item["uri"] == uri).or(items.first())?;
    let has_body = |key| item[key].as_str().is_some_and(|body: &str| !body.trim().is_empty());
    (has_body("text") || has_body("blob")).then_some(item)
}

/// A field of the widget, from the content item or else from its entry in `resources/list`.
pub(crate) fn meta<'a>(widget: &Definition<'a>, pointer: &str) -> Option<&'a Value> {
    let listed = widget.subject.offer.resources.iter().find(|entry| entry["uri"] == widget.name);
    let mut places = [Some(widget.json), listed].into_iter().flatten();
    places.find_map(|place| place.pointer(pointer).filter(|value| !value.is_null()))
}

/// Where a CSP can stand, and how each spelling names its lists.
pub(crate) const CSP: [(&str, [&str; 4]); 2] = [
    ("/_meta/ui/csp", ["resourceDomains", "frameDomains", "connectDomains", "baseUriDomains"]),
    (
        "/_meta/openai~1widgetCSP",
        ["resource_domains", "frame_domains", "connect_domains", "redirect_domains"],
    ),
];

/// One entry of a CSP list.
pub(crate) struct Source<'a> {
    pub(crate) list: &'static str,
    pub(crate) path: String,
    pub(crate) value: &'a Value,
}

pub(crate) fn sources<'a>(widget: &Definition<'a>) -> Vec<Source<'a>> {
    let mut sources = Vec::new();
    for (pointer, lists) in CSP {
        let Some(csp) = meta(widget, pointer) else { continue };
        for list in lists {
            let path = format!("{pointer}/{list}");
            match &csp[list] {
                Value::Array(entries) => {
                    sources.extend(entries.iter().enumerate().map(|(index, value)| Source {
                        list,
                        path: format!("{path}/{index}"),
                        value,
                    }))
                }
                Value::Null => {}
                value => sources.push(Source { list, path, value }),
            }
        }
    }
    sources
}

#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub(crate) enum Role {
    /// A script or a style sheet, without which the widget is broken.
    Code,
    Frame,
    Media,
}

impl Role {
    /// How bad it is if this does not load.
    pub(crate) fn weight(self) -> Severity {
        if self == Self::Media { Severity::Warning } else { Severity::Error }
    }
}

/// Something that the HTML loads by a tag.
pub(crate) struct Asset {
    pub(crate) role: Role,
    pub(crate) written: String,
    /// `None` for a relative address with no `<base>` to resolve it.
    pub(crate) url: Option<Url>,
}

pub(crate) fn body_path(item: &Value) -> &'static str {
    if item["text"].is_string() { "/text" } else { "/blob" }
}

pub(crate) fn assets(item: &Value) -> Vec<Asset> {
    let decoded = item["blob"].as_str().and_then(|blob| BASE64_STANDARD.decode(blob).ok());
    let html = item["text"].as_str().map(str::as_bytes).or(decoded.as_deref()).unwrap_or_default();
    let base = RefCell::new(None::<Url>);
    let mut assets: Vec<Asset> = Vec::new();
    let on_tag = element!("[src], link[href], base[href]", |tag| {
        let written = tag.get_attribute("src").or(tag.get_attribute("href")).unwrap_or_default();
        let written = written.trim().to_owned();
        let url = match written.strip_prefix("//") {
            Some(rest) => Url::parse(&format!("https://{rest}")).ok(),
            None => Url::options().base_url(base.borrow().as_ref()).parse(&written).ok(),
        };
        let rel = tag.get_attribute("rel").unwrap_or_default().to_lowercase();
        let role = match tag.tag_name().as_str() {
            "base" => {
                base.replace(url);
                return Ok(());
            }
            "link" if !rel.contains("stylesheet") => return Ok(()),
            "script" | "link" => Role::Code,
            "iframe" => Role::Frame,
            _ => Role::Media,
        };
        let is_inline = url.as_ref().is_some_and(|url| !url.scheme().starts_with("http"));
        let is_placeholder = written.is_empty() || written.contains(['{', '$']) || written == "#";
        if !is_inline && !is_placeholder && assets.iter().all(|seen| seen.written != written) {
            assets.push(Asset { role, written, url });
        }
        Ok(())
    });
    let settings = Settings::new().append_element_content_handler(on_tag);
    let mut reader = HtmlRewriter::new(settings, |_: &[u8]| {});
    // HTML that cannot be read to its end has still shown the tags before that point.
    let _ = reader.write(html).and_then(|()| reader.end());
    assets
}

/// Whether no user's browser could reach this address.
pub(crate) fn is_private(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(ip)) => {
            ip.is_loopback() || ip.is_private() || ip.is_link_local() || ip.is_unspecified()
        }
        Some(Host::Ipv6(ip)) => {
            ip.is_loopback() || ip.is_unique_local() || ip.is_unicast_link_local()
        }
        Some(Host::Domain(name)) => name.rsplit_once('.').is_none_or(|(_, ending)| {
            matches!(
                ending,
                "localhost" | "local" | "internal" | "intranet" | "lan" | "corp" | "svc"
            )
        }),
        None => false,
    }
}
