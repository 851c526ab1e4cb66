//! What a widget's HTML loads.

use std::cell::RefCell;

use base64::{Engine, prelude::BASE64_STANDARD};
use lol_html::{HtmlRewriter, Settings, element};
use serde_json::Value;
use url::{Host, Url};

use crate::finding::Severity;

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

pub(crate) fn of(item: &Value) -> Vec<Asset> {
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
