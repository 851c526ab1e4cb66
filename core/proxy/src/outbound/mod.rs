//! The one way out. Results, errors, resources, prompts, completions and widgets all pass here.

pub(crate) mod era;
mod guard;
mod internal_keys;
mod nulls;

use std::ops::Deref;

use bytes::Bytes;
pub use guard::{Guard, GuardAction};
use portico_protocol::{Era, Fault, Namespace, Object, Part, Payload, RpcError, json, widget};
use portico_releases::{
    AppSettings, Binding, Fit, INTERNAL_PREFIX, Shapes, strip_internal, strip_internal_keys,
};
use serde::Serialize;
use serde_json::Value;

/// What a vertical has said. Only a [`Filter`] gets at what is inside.
#[derive(Debug)]
pub(crate) struct Untrusted<T = Payload>(T);

/// What a host may be sent. A [`crate::Reply`] takes nothing else.
#[derive(Clone, Debug)]
pub(crate) struct Public<T = Payload>(T);

/// For one vertical's answers to one request.
pub(crate) struct Filter<'a> {
    namespace: &'a Namespace,
    guard: &'a Guard,
    /// Whether anyone at all would get the same answer.
    is_public: bool,
    /// The kinds of sensitive data that the guard has found.
    pub(crate) found: Vec<&'static str>,
}

/// The guard found something, and is set to let nothing of such an answer through.
#[derive(Debug, thiserror::Error)]
#[error("sent a result that was blocked because it held sensitive data ({})", .0.join(", "))]
pub(crate) struct Blocked(pub(crate) Vec<&'static str>);

impl<T> Untrusted<T> {
    pub(crate) fn new(answer: T) -> Self {
        Self(answer)
    }
}

impl Untrusted {
    /// Whether a tool has its result, rather than an error or a question.
    pub(crate) fn is_success(&self) -> bool {
        !portico_protocol::result::is_error(self.0.fields()) && !self.needs_input()
    }

    pub(crate) fn needs_input(&self) -> bool {
        portico_protocol::result::needs_input(self.0.fields())
    }

    /// Takes a tool's result back to the shape in which it was called.
    pub(crate) fn bind(&mut self, shapes: &Shapes, binding: &Binding) -> Fit {
        shapes.result(binding, &mut self.0)
    }
}

impl Untrusted<RpcError> {
    pub(crate) fn code(&self) -> i64 {
        self.0.code
    }
}

impl<'a> Filter<'a> {
    /// A vertical that has left the config has the default guard.
    pub(crate) fn new(namespace: &'a Namespace, guard: Option<&'a Guard>, is_public: bool) -> Self {
        static DEFAULT: Guard = Guard { action: GuardAction::Redact, personal: Vec::new() };
        Self { namespace, guard: guard.unwrap_or(&DEFAULT), is_public, found: Vec::new() }
    }

    pub(crate) fn result(&mut self, Untrusted(mut payload): Untrusted) -> Result<Public, Blocked> {
        payload.build_if(|_, value| value.has_string(|it| it.starts_with(INTERNAL_PREFIX)));
        let result = payload.fields_mut();
        nulls::drop_from_result(result);
        blocks(result).for_each(nulls::drop_from_block);
        strip_internal_keys(result);
        blocks(result).for_each(internal_keys::strip_block);
        self.judge(self.guard.redact(&mut payload))?;

        let result = payload.fields_mut();
        blocks(result).for_each(|block| publish_uris(block, self.namespace));
        result.get_mut("_meta").into_iter().for_each(|it| widget::encode_links(it, self.namespace));
        // The server cannot know that the proxy has asked who is calling.
        if let Some(scope) = result.get_mut("cacheScope").filter(|_| !self.is_public) {
            *scope = "private".into();
        }
        Ok(Public(payload))
    }

    pub(crate) fn error(&mut self, error: Untrusted<RpcError>) -> Result<Fault, Blocked> {
        let Untrusted(mut error) = error;
        if let Some(data) = &mut error.data {
            strip_internal(data);
            publish_uris(data, self.namespace);
        }
        self.judge(self.guard.redact_error(&mut error))?;
        Ok(Fault::Relayed(error))
    }

    fn judge(&mut self, found: Vec<&'static str>) -> Result<(), Blocked> {
        self.found = found;
        match self.guard.action {
            GuardAction::Block if !self.found.is_empty() => Err(Blocked(self.found.clone())),
            _ => Ok(()),
        }
    }
}

impl Public {
    /// Portico's own words.
    pub(crate) fn own(result: Object) -> Self {
        Self(result.into())
    }

    /// To add Portico's own words.
    pub(crate) fn fields_mut(&mut self) -> &mut Object {
        self.0.fields_mut()
    }

    /// For the host to put public names in.
    pub(crate) fn payload_mut(&mut self) -> &mut Payload {
        &mut self.0
    }

    /// Its `structuredContent`, built.
    pub(crate) fn data(&mut self) -> Option<&Value> {
        self.0.build(Part::Data);
        self.0.fields().get("structuredContent")
    }

    pub(crate) fn encode(&mut self, era: Era, app: Option<&AppSettings>) -> Public<Bytes> {
        era::dress_for_host(self.0.fields_mut(), era, app);
        Public(self.0.to_bytes().into())
    }

    pub(crate) fn into_object(self) -> Object {
        self.0.into_object()
    }
}

impl Public<Bytes> {
    /// Portico's own words, or what it has published.
    pub(crate) fn own_json(result: &impl Serialize) -> Self {
        Self(json::to_bytes(result).into())
    }
}

impl<T> Deref for Public<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

/// A published definition without the internal keys of its `_meta`; `None` if it has none.
pub(crate) fn without_internal_meta(definition: &Value) -> Option<Value> {
    let mut meta = definition.get("_meta")?.clone();
    strip_internal(&mut meta).then(|| {
        let mut stripped = definition.clone();
        stripped["_meta"] = meta;
        stripped
    })
}

/// The content of a tool's result, the items of a read, or the content of a prompt's messages.
fn blocks(result: &mut Object) -> impl Iterator<Item = &mut Value> {
    let lists = result.iter_mut().filter_map(|(key, list)| Some((key, list.as_array_mut()?)));
    lists.flat_map(|(key, list)| {
        list.iter_mut().filter_map(move |item| match key.as_str() {
            "content" | "contents" => Some(item),
            "messages" => item.get_mut("content"),
            _ => None,
        })
    })
}

/// Gives the URI in a link, an embedded resource or a read item its public form.
fn publish_uris(block: &mut Value, namespace: &Namespace) {
    if let Some(Value::String(uri)) = block.get_mut("uri") {
        *uri = namespace.encode_uri(uri).into_owned();
    }
    if let Some(meta) = block.get_mut("_meta") {
        widget::encode_links(meta, namespace);
    }
    if let Some(resource) = block.get_mut("resource") {
        publish_uris(resource, namespace);
    }
}
