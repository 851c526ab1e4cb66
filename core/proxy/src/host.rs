use http::HeaderMap;
use portico_protocol::{Object, Payload};
use portico_releases::{AppSettings, Contract, Published, PublishedTool, ServedVertical};
use serde_json::Value;

/// Who a host says is calling. Anyone can forge these, so they label and limit but never authorise.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Caller {
    pub user: Option<String>,
    pub conversation: Option<String>,
}

pub struct WidgetContext<'a> {
    /// The one whose tools the widget calls.
    pub contract: &'a Contract,
    /// What its server lists beside the contract's.
    pub resources: &'a [Published],
    /// The published settings, if the catalog has any.
    pub app: Option<&'a AppSettings>,
    /// The request's headers; empty over stdio.
    pub headers: &'a HeaderMap,
    /// The URL that the host was given for the endpoint; `None` over stdio.
    pub connector_url: Option<&'a str>,
}

/// What the proxy needs to know about a family of hosts beyond MCP itself.
pub trait Host: Send + Sync {
    /// Reads the caller from a request's `params._meta` (null if it has none) and headers.
    fn caller(&self, meta: &Value, headers: &HeaderMap) -> Caller;

    /// Readies one item of a widget's `contents`, which already has its public URI.
    fn prepare_widget(&self, item: &mut Object, context: &WidgetContext<'_>);

    /// Whether a server that is told of this extension uses it only to ask for input.
    fn is_input_extension(&self, _name: &str) -> bool {
        false
    }

    /// The extensions that a vertical declares and the proxy can, with public names in them.
    fn extensions(&self, _served: &ServedVertical) -> Object {
        Object::new()
    }

    /// Gives their public form to the tools and resources that extensions name in a result.
    fn publish_names(&self, _: &mut Payload, _: &ServedVertical, _: Option<&PublishedTool>) {}

    /// The tool result that makes this host start a sign-in, given a `WWW-Authenticate` challenge;
    /// `None` for hosts that expect HTTP 401 or 403.
    fn sign_in_result(&self, challenge: &str, meta: &Value, headers: &HeaderMap) -> Option<Object>;
}
