//! Asking a vertical for everything that it offers.

mod lists;
mod widgets;

use std::collections::BTreeSet;

use portico_protocol::{
    Method, Object, Offer, OfferPart, Payload, SessionOwner, Tool, Unread, Vertical, VerticalError,
    VerticalRequest, json, widget,
};
use serde_json::Value;
use tokio::time::{Instant, timeout_at};

use self::widgets::Widgets;

/// For each list, and for all widgets together.
const MAX_BYTES: usize = 32 << 20;

/// Why a probe failed. Its text completes "The vertical …".
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{error}{}", step.as_ref().map(|step| format!(" (in {step})")).unwrap_or_default())]
pub struct ProbeError {
    pub error: VerticalError,
    /// The request that failed; `None` for the handshake.
    pub step: Option<String>,
}

/// Reads every page of every list, and every widget.
///
/// Only the handshake and the tools can fail it. Any other list or widget is whole or `unread`.
pub async fn probe(vertical: &dyn Vertical, deadline: Instant) -> Result<Offer, ProbeError> {
    let server = timeout_at(deadline, vertical.describe(deadline)).await;
    let server = server.unwrap_or(Err(VerticalError::Timeout));
    let server = server.map_err(|error| ProbeError { error, step: None })?;

    let asker = Asker { vertical, deadline };
    // Hand-written servers forget to declare their tools, so those are always asked for.
    let tools = async {
        let failed = |error| ProbeError { error, step: Some(Method::ListTools.to_string()) };
        let tools = asker.list(Method::ListTools, "tools").await.map_err(failed)?;
        let (tools, mut widgets) =
            (Vec::from_iter(tools.into_iter().map(Tool)), Widgets::default());
        // Not after the other lists, one of which may take all the time that is left.
        let linked = tools.iter().flat_map(Tool::widget_uris).map(String::from).collect();
        widgets.read(&asker, linked).await;
        Ok((tools, widgets))
    };
    let list = async |capability: &'static str, method: Method, key: &'static str| {
        let is_declared = server.offers(capability);
        Ok::<_, ProbeError>(if is_declared {
            asker.list(method, key).await
        } else {
            Ok(Vec::new())
        })
    };
    let ((tools, mut widgets), prompts, resources, templates) = tokio::try_join!(
        tools,
        list("prompts", Method::ListPrompts, "prompts"),
        list("resources", Method::ListResources, "resources"),
        list("resources", Method::ListResourceTemplates, "resourceTemplates"),
    )?;

    let mut unread = Vec::new();
    let mut or_unread = |part, list: Result<Vec<Value>, VerticalError>| {
        list.map_err(|error| unread.push(Unread { part, reason: error.to_string() }))
            .unwrap_or_default()
    };
    let prompts = or_unread(OfferPart::Prompts, prompts);
    let resources = or_unread(OfferPart::Resources, resources);
    let resource_templates = or_unread(OfferPart::ResourceTemplates, templates);
    widgets.read(&asker, listed_widgets(&resources)).await;
    unread.extend(widgets.unread);
    let widgets = Some(widgets.bodies);
    Ok(Offer { server, tools, prompts, resources, resource_templates, widgets, unread })
}

fn listed_widgets(resources: &[Value]) -> BTreeSet<String> {
    let uris = resources.iter().filter_map(|resource| resource["uri"].as_str());
    uris.filter(|uri| uri.starts_with(widget::SCHEME)).map(String::from).collect()
}

struct Asker<'a> {
    vertical: &'a dyn Vertical,
    deadline: Instant,
}

impl Asker<'_> {
    async fn ask(&self, method: Method, params: Object) -> Result<Object, VerticalError> {
        let request = self.vertical.request(VerticalRequest {
            owner: Some(SessionOwner::Process),
            ..VerticalRequest::new(method, params, self.deadline)
        });
        let answer = timeout_at(self.deadline, request).await.or(Err(VerticalError::Timeout))?;
        answer.map(Payload::into_object).map_err(|failure| failure.error)
    }
}

/// Many servers have no code for this: Python's low-level one gives every exception the code 0.
fn says_there_is_none(error: &VerticalError) -> bool {
    const PHRASES: [&str; 6] = [
        "unknown method",
        "unknown resource",
        "not found",
        "not implemented",
        "not supported",
        "unsupported",
    ];
    match error {
        VerticalError::Status(status) => matches!(status, 404 | 405 | 501),
        VerticalError::Rpc(error) => {
            let message = error.message.to_lowercase();
            PHRASES.iter().any(|phrase| message.contains(phrase)) && !message.contains("session")
        }
        _ => false,
    }
}

fn spend(bytes: &mut usize, result: &Object) -> Result<(), VerticalError> {
    *bytes += json::to_bytes(result).len();
    if *bytes > MAX_BYTES { Err(VerticalError::TooLarge { limit: MAX_BYTES }) } else { Ok(()) }
}
