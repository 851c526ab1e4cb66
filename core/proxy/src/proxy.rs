use std::sync::Arc;

use portico_protocol::{Era, Fault, Message, Method, Object, Request, RequestId, json};
use portico_releases::Catalog;
use serde_json::Value;
use tokio::time::Instant;

use crate::{
    Called, Context, Limits, ProxyParts, Reply, View, admission, call,
    catalog::{List, Watch, overview},
    excerpt,
    exchange::Exchange,
    handshake,
    limits::escaped_size,
    outbound::Public,
    prompts, resources,
    services::Services,
};

/// One MCP server made of many.
pub struct Proxy(Services);

impl Proxy {
    pub fn new(parts: ProxyParts) -> Self {
        Self(parts.into())
    }

    /// Answers one JSON-RPC message, or a batch of them.
    pub async fn handle(&self, body: &[u8], context: &Context) -> Reply {
        match self.parse(body) {
            Ok(message) => self.handle_parsed(message, context).await,
            Err(fault) => Reply::refusal(&fault),
        }
    }

    /// The first half of [`Self::handle`], for a transport that has to look at the body.
    pub fn parse(&self, body: &[u8]) -> Result<Value, Fault> {
        if body.len() > self.0.limits.request_bytes {
            return Err(Fault::TooLarge { limit: self.0.limits.request_bytes });
        }
        let message = json::parse(body, self.0.limits.depth)?;
        tracing::debug!(body = excerpt::of_request(&message), "request");
        Ok(message)
    }

    /// The second half of [`Self::handle`].
    pub async fn handle_parsed(&self, message: Value, context: &Context) -> Reply {
        let reply = match message {
            Value::Array(messages) => Box::pin(self.handle_batch(messages, context)).await,
            message => self.handle_message(message, context).await,
        };
        tracing::debug!(
            status = reply.status.as_u16(),
            body = reply.body.as_deref().map(excerpt::of),
            "reply"
        );
        reply
    }

    /// Calls a tool for a caller who speaks no JSON-RPC. The pipeline and the record are the same.
    pub async fn call(
        &self,
        name: &str,
        arguments: Value,
        context: &Context,
    ) -> Result<Called, Fault> {
        self.call_with_meta(name, arguments, Object::new(), context).await
    }

    /// The same, with the `_meta` that a host would send.
    pub async fn call_with_meta(
        &self,
        name: &str,
        arguments: Value,
        meta: Object,
        context: &Context,
    ) -> Result<Called, Fault> {
        let started = Instant::now();
        let index = self.0.indexes.index_for(context).await?;
        let scope = index.resolve_scope(&context.scopes)?;
        let era = Era::Legacy;
        let exchange = Exchange { services: &self.0, context, index: &index, scope, era, started };
        let params = Object::from_iter([("_meta".into(), meta.into())]);
        Ok(call::run(&exchange, name, arguments, params).await.into())
    }

    pub fn limits(&self) -> &Limits {
        &self.0.limits
    }

    /// The published catalog.
    pub async fn catalog(&self) -> Result<Arc<Catalog>, Fault> {
        Ok(self.0.indexes.index(&View::Published).await?.catalog.clone())
    }

    pub fn refreshed_at(&self) -> Option<jiff::Timestamp> {
        self.0.indexes.source.refreshed_at()
    }

    /// Starts following the lists of a connection that can carry notices.
    pub async fn watch<'a>(&'a self, context: &'a Context) -> Watch<'a> {
        Watch::new(&self.0.indexes, context).await
    }

    /// What a scope serves, for QA: the same JSON as the resource `proxy://meta/scope`.
    pub async fn scope_summary(&self, context: &Context) -> Result<Value, Fault> {
        let index = self.0.indexes.index_for(context).await?;
        Ok(overview::scope(&index, index.resolve_scope(&context.scopes)?, &context.access))
    }

    /// One message after the other, so that one result is in memory at a time, and none is asked
    /// for once the reply is full.
    async fn handle_batch(&self, messages: Vec<Value>, context: &Context) -> Reply {
        if let Err(fault) = admission::admit_batch(&messages, context) {
            return Reply::refusal(&fault);
        }
        let (mut replies, mut room) = (Vec::new(), Some(self.0.limits.result_bytes));
        for message in messages {
            let id = RequestId::of(&message);
            let refusal = |outcome: &str| {
                let problem = format!(
                    "This request {outcome}: the batch's replies are too large together. \
                     Send one message a request."
                );
                Reply::fault(id.as_ref(), &Fault::Internal(problem), Era::Legacy)
            };
            let Some(left) = room else {
                replies.extend(id.is_some().then(|| refusal("was not run")));
                continue;
            };
            let reply = self.handle_message(message, context).await;
            room = left.checked_sub(reply.body.as_deref().map_or(0, escaped_size));
            replies.push(if room.is_some() {
                reply
            } else {
                refusal("ran, but its reply is lost")
            });
        }
        Reply::batch(replies)
    }

    async fn handle_message(&self, message: Value, context: &Context) -> Reply {
        let id = RequestId::of(&message);
        match Message::try_from(message) {
            Ok(Message::Request(request)) => {
                let era = admission::era_of(&request, context);
                let outcome = self.handle_request(request, era, context).await;
                outcome.unwrap_or_else(|fault| Reply::fault(id.as_ref(), &fault, era))
            }
            Ok(Message::Notification { .. } | Message::Response) => Reply::accepted(),
            Err(fault) => Reply::fault(id.as_ref(), &fault, Era::Legacy),
        }
    }

    async fn handle_request(
        &self,
        request: Request,
        era: Era,
        context: &Context,
    ) -> Result<Reply, Fault> {
        let started = Instant::now();
        let method = admission::admit(&request, era, context)?;
        let index = self.0.indexes.index_for(context).await?;
        let scope = index.resolve_scope(&context.scopes)?;
        let exchange = Exchange { services: &self.0, context, index: &index, scope, era, started };
        let Request { id, params, .. } = request;
        // Whatever waits is boxed, so that no request carries the state of all the others around.
        let result = match method {
            Method::CallTool => return Box::pin(call::reply(&exchange, &id, params)).await,
            Method::ListTools => return List::Tools.reply(&exchange, &id, &params),
            Method::ListPrompts => return List::Prompts.reply(&exchange, &id, &params),
            Method::ListResources => return List::Resources.reply(&exchange, &id, &params),
            Method::ListResourceTemplates => {
                return List::ResourceTemplates.reply(&exchange, &id, &params);
            }
            Method::Discover => {
                return Ok(Reply::result(&id, &Public::own_json(&handshake::discover(&exchange))));
            }
            Method::Initialize => Public::own(handshake::initialize(&exchange, &params)),
            Method::Ping => Public::own(Object::new()),
            Method::ReadResource => Box::pin(resources::read(&exchange, params)).await?,
            Method::GetPrompt => Box::pin(prompts::get(&exchange, params)).await?,
            Method::Complete => Box::pin(prompts::complete(&exchange, params)).await?,
        };
        let limit = self.0.limits.result_bytes;
        let too_large = || format!("The result is larger than the limit of {limit} bytes");
        let json = exchange.encode(&mut { result }).ok_or_else(|| Fault::Internal(too_large()))?;
        Ok(Reply::result(&id, &json))
    }
}
