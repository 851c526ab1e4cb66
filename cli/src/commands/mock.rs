use std::{sync::Arc, time::Duration};

use axum::{
    Json, Router,
    body::Bytes,
    extract::State,
    http::{HeaderMap, StatusCode},
    response::{IntoResponse, Response},
    routing::post,
};
use portico_access::Perimeter;
use portico_protocol::{
    Era, Fault, LEGACY_VERSIONS, Message, Method, Object, Request, RequestId, VERSIONS, Vertical,
    VerticalError, VerticalRequest, json, json::into_object, meta_key, result,
};
use portico_proxy::{Context, Transport};
use portico_verticals::Setup;
use serde_json::{Value, json};
use tokio::time::Instant;

use crate::{Exit, globals::Globals, output, server};

/// The first built-in vertical's port; the others follow.
const FIRST_PORT: u16 = 9001;
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);

/// Run a built-in vertical as a plain MCP server, as a team would
///
/// It has no prefix and no rules, and speaks both protocol eras on 127.0.0.1.
#[derive(clap::Args)]
pub(crate) struct Args {
    /// What `builtin` may be set to, such as the demo's `hotel`
    vertical: String,

    /// [default: 9001 for hotel, 9002 for flug, and so on]
    #[arg(long)]
    port: Option<u16>,
}

pub(crate) async fn run(args: Args, globals: &Globals) -> anyhow::Result<Exit> {
    let Args { vertical: name, port } = args;
    let builtins = &globals.portico.program.builtins;
    let variable = |name: &str| globals.variable(name);
    // The config may be that of a Portico in front of this mock, which need not load yet.
    let mut verticals =
        globals.config().into_iter().flat_map(|config| config.verticals.into_values());
    let own =
        verticals.find(|vertical| vertical.builtin.as_ref() == Some(&name)).unwrap_or_default();
    let vertical = builtins.start(&name, &Setup::new(own.settings.expose(), &variable))?;
    let timeout = own.timeout.or(vertical.timeout).unwrap_or(DEFAULT_TIMEOUT);
    let endpoint = post(handle).with_state(Mock { vertical: Arc::new(vertical), timeout });
    let router = Router::new().route("/mcp", endpoint.clone()).route("/mcp/", endpoint);
    let router = Perimeter { loopback: true, ..Perimeter::default() }.protect(router);

    let own_port = builtins.names().into_iter().zip(FIRST_PORT..).find(|(known, _)| *known == name);
    let port = port.or(own_port.map(|(_, port)| port)).unwrap_or(FIRST_PORT);
    let listener = server::listen("127.0.0.1", port).await?;
    let stop = server::stop_signal()?;
    output::line(format_args!("{name} is at http://{}/mcp", listener.local_addr()?))?;
    server::serve(listener, move || router.clone(), stop).await;
    Ok(Exit::Fine)
}

#[derive(Clone)]
struct Mock {
    vertical: Arc<dyn Vertical>,
    timeout: Duration,
}

async fn handle(State(mock): State<Mock>, headers: HeaderMap, body: Bytes) -> Response {
    let message = json::parse(&body, json::MAX_DEPTH).map_err(Fault::from);
    let id = message.as_ref().ok().and_then(RequestId::of);
    let context = Context { transport: Transport::Http, headers, ..Context::default() };
    let (era, outcome) = match message.and_then(Message::try_from) {
        Ok(Message::Request(request)) => {
            let era = portico_proxy::era_of(&request, &context);
            (era, mock.answer(request, era, &context).await)
        }
        Ok(_) => return StatusCode::ACCEPTED.into_response(),
        Err(fault) => (Era::Legacy, Err(fault)),
    };
    match outcome.map_err(|fault| fault.to_wire(era)) {
        Ok(result) => Json(json!({"jsonrpc": "2.0", "id": id, "result": result})).into_response(),
        Err((status, error)) => {
            (status, Json(json!({"jsonrpc": "2.0", "id": id, "error": error}))).into_response()
        }
    }
}

impl Mock {
    async fn answer(&self, request: Request, era: Era, context: &Context) -> Result<Object, Fault> {
        let method = portico_proxy::admit(&request, era, context)?;
        let deadline = Instant::now() + self.timeout;
        let server = self.vertical.describe(deadline).await.map_err(fault)?;
        let info = json!({"name": server.name, "version": server.version});
        let mut result = match method {
            Method::Initialize => {
                let asked = request.params.get("protocolVersion").and_then(Value::as_str);
                let version = asked.filter(|version| LEGACY_VERSIONS.contains(version));
                into_object(json!({
                    "protocolVersion": version.unwrap_or(LEGACY_VERSIONS[0]),
                    "capabilities": server.capabilities,
                    "serverInfo": info,
                }))
            }
            Method::Discover => into_object(
                json!({"supportedVersions": VERSIONS, "capabilities": server.capabilities}),
            ),
            _ => match self
                .vertical
                .request(VerticalRequest::new(method, request.params, deadline))
                .await
                .map_err(|failure| failure.error)
            {
                Ok(result) => result.into_object(),
                Err(error @ VerticalError::Rpc(_)) => return Err(fault(error)),
                Err(error) => result::error(format!("Its backend {error}.")),
            },
        };
        if era == Era::Modern {
            result.insert("resultType".into(), "complete".into());
            result.insert("_meta".into(), json!({meta_key::SERVER_INFO: info}));
            if method != Method::CallTool {
                result.extend(into_object(json!({"ttlMs": 60_000, "cacheScope": "public"})));
            }
        }
        Ok(result)
    }
}

fn fault(error: VerticalError) -> Fault {
    match error {
        VerticalError::Rpc(error) => Fault::Relayed(error),
        error => Fault::Internal(format!("The vertical {error}")),
    }
}
