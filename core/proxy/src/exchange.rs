use portico_protocol::{Access, Era, Fault, Method, Object, RequestId, VerticalId, json};
use tokio::time::Instant;

use crate::{
    Context, Proxy, Reply, View, call,
    catalog::{Index, List},
    handshake, prompts, relay, resources,
};

/// One admitted request on its way to a reply.
pub(crate) struct Exchange<'a> {
    pub proxy: &'a Proxy,
    pub context: &'a Context,
    pub index: &'a Index,
    /// `None` is the merged catalog.
    pub scope: Option<&'a VerticalId>,
    pub era: Era,
    pub id: &'a RequestId,
    pub started: Instant,
}

impl Exchange<'_> {
    pub(crate) async fn answer(&self, method: Method, params: Object) -> Result<Reply, Fault> {
        // Whatever waits is boxed, so that no request carries the state of all the others around.
        let result = match method {
            Method::CallTool => return Box::pin(call::answer(self, params)).await,
            Method::ListTools => return self.list(List::Tools, &params),
            Method::ListPrompts => return self.list(List::Prompts, &params),
            Method::ListResources => return self.list(List::Resources, &params),
            Method::ListResourceTemplates => return self.list(List::ResourceTemplates, &params),
            Method::Discover => {
                return Ok(Reply::result(self.id, &json::to_bytes(&handshake::discover(self))));
            }
            Method::Initialize => handshake::initialize(self, &params),
            Method::Ping => Object::new(),
            Method::ReadResource => Box::pin(resources::read(self, params)).await?,
            Method::GetPrompt => Box::pin(prompts::get(self, params)).await?,
            Method::Complete => Box::pin(prompts::complete(self, params)).await?,
        };
        let limit = self.proxy.limits.result_bytes;
        self.reply_with(result).ok_or_else(|| {
            Fault::Internal(format!("The result is larger than the limit of {limit} bytes"))
        })
    }

    /// `None` if the result is too large.
    pub(crate) fn reply_with(&self, mut result: Object) -> Option<Reply> {
        relay::dress_for_host(&mut result, self.era);
        let result = json::to_bytes(&result);
        self.proxy.limits.allows_result(&result).then(|| Reply::result(self.id, &result))
    }

    pub(crate) fn in_scope(&self, vertical: &VerticalId) -> bool {
        self.scope.is_none_or(|scope| scope == vertical)
    }

    /// Whether anyone at all would get the same reply, so that shared caches may keep it.
    pub(crate) fn is_public(&self) -> bool {
        let is_anonymous =
            self.context.access == Access::Public && self.context.resource_metadata.is_none();
        is_anonymous && !self.is_unpublished()
    }

    pub(crate) fn is_unpublished(&self) -> bool {
        matches!(self.context.view, View::Bypass | View::Candidate(_))
    }

    fn list(&self, list: List, params: &Object) -> Result<Reply, Fault> {
        if params.get("cursor").is_some_and(|cursor| !cursor.is_null() && cursor != "") {
            return Err(Fault::InvalidParams("unknown cursor; lists come whole, so leave it out"));
        }
        Ok(Reply::result(self.id, &list.serialised(self)))
    }
}
