//! Reading the widgets, each of which fails alone.

use std::collections::{BTreeMap, BTreeSet};

use futures_util::{StreamExt, stream};
use portico_protocol::{Method, Object, OfferPart, Unread, VerticalError, code};
use serde_json::Value;

use super::{Asker, says_there_is_none, spend};
use crate::incoming::garbled;

const MAX_WIDGETS: usize = 256;
const PARALLEL_READS: usize = 4;

#[derive(Default)]
pub(super) struct Widgets {
    pub(super) bodies: BTreeMap<String, Value>,
    pub(super) unread: Vec<Unread>,
    asked: BTreeSet<String>,
    bytes: usize,
}

impl Widgets {
    /// Reads those of `uris` that have not been asked for yet.
    pub(super) async fn read(&mut self, asker: &Asker<'_>, uris: BTreeSet<String>) {
        let mut uris: Vec<_> = uris.difference(&self.asked).cloned().collect();
        let surplus = uris.split_off(uris.len().min(MAX_WIDGETS - self.asked.len()));
        self.asked.extend(uris.clone());
        let mut reads = stream::iter(uris)
            .map(|uri| async move { (asker.widget(&uri).await, uri) })
            .buffer_unordered(PARALLEL_READS);
        let mut outcomes = BTreeMap::new();
        while let Some((read, uri)) = reads.next().await {
            let within_limit = |body| spend(&mut self.bytes, &body).map(|()| body);
            outcomes.insert(uri, read.and_then(|body| body.map(within_limit).transpose()));
        }
        // One stands for all: the others would each be a finding.
        let too_many = || Err(garbled(&format!("it has more than {MAX_WIDGETS} widgets")));
        outcomes.extend(surplus.into_iter().next().map(|uri| (uri, too_many())));
        for (uri, outcome) in outcomes {
            match outcome {
                Ok(body) => self.bodies.extend(body.map(|body| (uri, body.into()))),
                Err(error) => {
                    self.unread
                        .push(Unread { part: OfferPart::Widget(uri), reason: error.to_string() });
                }
            }
        }
    }
}

impl Asker<'_> {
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
