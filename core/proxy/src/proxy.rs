use std::{collections::HashMap, sync::Arc, time::Duration};

use futures_util::future::join_all;
use portico_protocol::{Era, Fault, Message, Request, RequestId, Vertical, VerticalId, json};
use portico_releases::Catalog;
use serde_json::Value;
use tokio::time::Instant;

use crate::{
    CatalogSource, Context, Guard, Host, Limits, RateLimiter, Recorder, Reply, View, admission,
    breaker::Breaker,
    catalog::{Catalogs, Watch, overview},
    exchange::Exchange,
    guard,
};

/// How to reach a vertical. What it offers comes from the catalog alone.
#[derive(Clone)]
pub struct VerticalClient {
    pub client: Arc<dyn Vertical>,
    /// The team's staging server, which previews call.
    pub staging: Option<Arc<dyn Vertical>>,
    pub timeout: Duration,
    pub guard: Guard,
}

pub struct ProxyParts {
    pub catalogs: Arc<dyn CatalogSource>,
    pub clients: HashMap<VerticalId, VerticalClient>,
    pub host: Arc<dyn Host>,
    pub recorder: Arc<dyn Recorder>,
    pub rate_limiter: Option<Arc<dyn RateLimiter>>,
    pub limits: Limits,
}

/// One MCP server made of many.
pub struct Proxy {
    pub(crate) catalogs: Catalogs,
    pub(crate) clients: HashMap<VerticalId, (VerticalClient, Breaker)>,
    pub(crate) host: Arc<dyn Host>,
    pub(crate) recorder: Arc<dyn Recorder>,
    pub(crate) rate_limiter: Option<Arc<dyn RateLimiter>>,
    pub(crate) limits: Limits,
}

impl Proxy {
    pub fn new(
        ProxyParts { catalogs, clients, host, recorder, rate_limiter, limits }: ProxyParts,
    ) -> Self {
        let clients = clients
            .into_iter()
            .map(|(id, upstream)| (id, (upstream, Breaker::new(&limits))))
            .collect();
        Self { catalogs: Catalogs::new(catalogs), clients, host, recorder, rate_limiter, limits }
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
        if body.len() > self.limits.request_bytes {
            return Err(Fault::TooLarge { limit: self.limits.request_bytes });
        }
        let message = json::parse(body, self.limits.depth)?;
        tracing::debug!(body = guard::request_excerpt(&message), "request");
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
            body = reply.body.as_deref().map(guard::excerpt),
            "reply"
        );
        reply
    }

    pub fn limits(&self) -> &Limits {
        &self.limits
    }

    /// The published catalog.
    pub async fn catalog(&self) -> Result<Arc<Catalog>, Fault> {
        Ok(self.catalogs.index(&View::Published).await?.catalog.clone())
    }

    pub fn refreshed_at(&self) -> Option<jiff::Timestamp> {
        self.catalogs.source.refreshed_at()
    }

    /// Starts following the lists of a connection that can carry notices.
    pub async fn watch<'a>(&'a self, context: &'a Context) -> Watch<'a> {
        Watch::new(&self.catalogs, context).await
    }

    /// What a scope serves, for QA: the same JSON as the resource `proxy://meta/scope`.
    pub async fn scope_summary(&self, context: &Context) -> Result<Value, Fault> {
        let index = self.catalogs.index_for(context).await?;
        Ok(overview::scope(&index, index.resolve_scope(&context.scopes)?, &context.access))
    }

    async fn handle_batch(&self, messages: Vec<Value>, context: &Context) -> Reply {
        if let Err(fault) = admission::admit_batch(&messages, context) {
            return Reply::refusal(&fault);
        }
        let reply = Reply::batch(
            join_all(messages.into_iter().map(|one| self.handle_message(one, context))).await,
        );
        if reply.body.as_ref().is_none_or(|body| self.limits.allows_result(body)) {
            return reply;
        }
        let problem =
            "The batch ran, but its replies together are too large. Send one message a request.";
        Reply::refusal(&Fault::Internal(problem.into()))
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
        let index = self.catalogs.index_for(context).await?;
        let scope = index.resolve_scope(&context.scopes)?;
        let exchange =
            Exchange { proxy: self, context, index: &index, scope, era, id: &request.id, started };
        exchange.answer(method, request.params).await
    }
}
