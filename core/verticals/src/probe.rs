//! Asking a vertical for everything that it offers.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use futures_util::{StreamExt, TryStreamExt, stream};
use portico_protocol::{
    Method, Object, Offer, SessionOwner, Tool, Vertical, VerticalError, VerticalRequest, code,
    json, widget,
};
use serde_json::Value;
use tokio::time::{Instant, timeout_at};

use crate::incoming::{Answer, garbled};

const MAX_PAGES: usize = 1000;
const MAX_ENTRIES: usize = 20_000;
const MAX_WIDGETS: usize = 256;
/// For each list, and for all widgets together.
const MAX_BYTES: usize = 32 << 20;
const PARALLEL_READS: usize = 4;

/// Why a probe failed. Its text completes "The vertical …".
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{error}{}", step.as_ref().map(|step| format!(" (in {step})")).unwrap_or_default())]
pub struct ProbeError {
    pub error: VerticalError,
    /// The request that failed; `None` for the handshake.
    pub step: Option<String>,
}

/// Reads every page of every list, and every widget. The offer is whole, or there is none.
pub async fn probe(vertical: &dyn Vertical, deadline: Instant) -> Result<Offer, ProbeError> {
    let server = timeout_at(deadline, vertical.describe(deadline)).await;
    let server = server.unwrap_or(Err(VerticalError::Timeout));
    let server = server.map_err(|error| ProbeError { error, step: None })?;

    let asker = Asker { vertical, deadline };
    let list = async |declared: bool, method: Method, key: &'static str| {
        let entries = if declared { asker.list(method, key).await } else { Ok(Vec::new()) };
        entries.map_err(|error| ProbeError { error, step: Some(method.to_string()) })
    };
    // Hand-written servers forget to declare their tools, so those are always asked for.
    let (tools, prompts, resources, resource_templates) = tokio::try_join!(
        list(true, Method::ListTools, "tools"),
        list(server.offers("prompts"), Method::ListPrompts, "prompts"),
        list(server.offers("resources"), Method::ListResources, "resources"),
        list(server.offers("resources"), Method::ListResourceTemplates, "resourceTemplates"),
    )?;
    let tools: Vec<_> = tools.into_iter().map(Tool).collect();
    let widgets = Some(asker.widgets(widget_uris(&tools, &resources)).await?);
    Ok(Offer { server, tools, prompts, resources, resource_templates, widgets })
}

fn widget_uris(tools: &[Tool], resources: &[Value]) -> BTreeSet<String> {
    let listed = resources.iter().filter_map(|resource| resource["uri"].as_str());
    let listed = listed.filter(|uri| uri.starts_with(widget::SCHEME));
    tools.iter().flat_map(Tool::widget_uris).chain(listed).map(str::to_owned).collect()
}

struct Asker<'a> {
    vertical: &'a dyn Vertical,
    deadline: Instant,
}

impl Asker<'_> {
    async fn ask(&self, method: Method, params: Object) -> Answer {
        let request = self.vertical.request(VerticalRequest {
            owner: Some(SessionOwner::Process),
            ..VerticalRequest::new(method, params, self.deadline)
        });
        timeout_at(self.deadline, request).await.unwrap_or(Err(VerticalError::Timeout))
    }

    async fn list(&self, method: Method, key: &str) -> Result<Vec<Value>, VerticalError> {
        let mut entries = Vec::new();
        let mut cursors = HashSet::new();
        let mut params = Object::new();
        let mut bytes = 0;
        loop {
            // MCP allows "" as a cursor, but some servers write it for "no more". They show that by
            // refusing it or by starting over.
            let may_be_past_the_end = has_empty_cursor(&params, "cursor");
            // Servers that declare a capability do not always have each of its lists.
            let may_be_missing = cursors.is_empty() && method != Method::ListTools;
            let mut page = match self.ask(method, params).await {
                Err(error) if may_be_missing && says_there_is_none(&error) => return Ok(entries),
                Err(VerticalError::Rpc(error))
                    if (error.code == code::METHOD_NOT_FOUND && cursors.is_empty())
                        || (error.code == code::INVALID_PARAMS && may_be_past_the_end) =>
                {
                    return Ok(entries);
                }
                page => page?,
            };
            spend(&mut bytes, &page)?;
            let more = match page.get_mut(key).map(Value::take) {
                Some(Value::Array(more)) => more,
                // How Go writes an empty list.
                Some(Value::Null) => Vec::new(),
                None if may_be_missing => Vec::new(),
                _ => return Err(garbled(&format!("its result has no {key:?} array"))),
            };
            let starts_over = match more.first() {
                Some(first) => entries.first() == Some(first),
                None => has_empty_cursor(&page, "nextCursor"),
            };
            if may_be_past_the_end && starts_over {
                return Ok(entries);
            }
            entries.extend(more);
            if entries.len() > MAX_ENTRIES {
                return Err(garbled(&format!("it lists more than {MAX_ENTRIES} entries")));
            }
            let cursor = match page.get_mut("nextCursor").map(Value::take) {
                None | Some(Value::Null) => return Ok(entries),
                Some(cursor) => cursor,
            };
            if !cursors.insert(cursor.clone()) {
                return Err(garbled("its pages repeat a cursor, so they never end"));
            }
            if cursors.len() >= MAX_PAGES {
                return Err(garbled(&format!("it has more than {MAX_PAGES} pages")));
            }
            params = Object::from_iter([("cursor".to_owned(), cursor)]);
        }
    }

    async fn widgets(&self, uris: BTreeSet<String>) -> Result<BTreeMap<String, Value>, ProbeError> {
        if uris.len() > MAX_WIDGETS {
            let error = garbled(&format!("it has more than {MAX_WIDGETS} widgets"));
            return Err(ProbeError { error, step: None });
        }
        let failed = |uri: &str, error| ProbeError {
            error,
            step: Some(format!("{} of {uri:?}", Method::ReadResource)),
        };
        let read = |uri: String| async move {
            self.widget(&uri).await.map_err(|error| failed(&uri, error)).map(|read| (uri, read))
        };
        let mut reads = stream::iter(uris).map(read).buffered(PARALLEL_READS);
        let mut widgets = BTreeMap::new();
        let mut bytes = 0;
        while let Some((uri, result)) = reads.try_next().await? {
            if let Some(result) = result {
                spend(&mut bytes, &result).map_err(|error| failed(&uri, error))?;
                widgets.insert(uri, result.into());
            }
        }
        Ok(widgets)
    }

    /// `None` when the server says that it has no such resource, or no resources at all.
    async fn widget(&self, uri: &str) -> Result<Option<Object>, VerticalError> {
        const ABSENT: [i64; 3] =
            [code::RESOURCE_NOT_FOUND, code::INVALID_PARAMS, code::METHOD_NOT_FOUND];
        let params = Object::from_iter([("uri".to_owned(), uri.into())]);
        match self.ask(Method::ReadResource, params).await {
            Ok(result) => match result.get("contents").and_then(Value::as_array) {
                Some(contents) => Ok((!contents.is_empty()).then_some(result)),
                None => Err(garbled(r#"its result has no "contents" array"#)),
            },
            Err(VerticalError::Rpc(error)) if ABSENT.contains(&error.code) => Ok(None),
            Err(error @ VerticalError::Rpc(_)) if says_there_is_none(&error) => Ok(None),
            Err(error) => Err(error),
        }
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

fn has_empty_cursor(object: &Object, key: &str) -> bool {
    object.get(key).is_some_and(|cursor| cursor == "")
}

fn spend(bytes: &mut usize, result: &Object) -> Result<(), VerticalError> {
    *bytes += json::to_bytes(result).len();
    if *bytes > MAX_BYTES { Err(VerticalError::TooLarge { limit: MAX_BYTES }) } else { Ok(()) }
}
