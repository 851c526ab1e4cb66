//! The connections to one origin. Every call passes here, so it uses hyper without reqwest's layers.

use std::{error::Error, io, sync::Arc, time::Duration};

use bytes::Bytes;
use http::{HeaderMap, Method, Request, Response, Uri, header, uri::Scheme};
use http_body_util::Full;
use hyper::body::Incoming;
use hyper_rustls::{HttpsConnector, HttpsConnectorBuilder};
use hyper_util::{
    client::{
        legacy::{
            Client,
            connect::{HttpConnector, proxy::Tunnel},
        },
        proxy::matcher::Matcher,
    },
    rt::{TokioExecutor, TokioIo, TokioTimer},
};
use portico_protocol::{Credential, User, VerticalError};
use tokio::net::TcpStream;
use tower::{BoxError, ServiceExt, util::BoxCloneSyncService};
use url::Url;

use super::{HttpSettings, SettingsError, bearer, settings::request_uri, sigv4::Signer};
use crate::incoming::garbled;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// A request sent just as the server closes an idle connection is lost, so we close first: Node and
/// uvicorn wait 5 s, and the load balancers that end TLS wait 60 s.
const PLAIN_IDLE: Duration = Duration::from_secs(4);
const TLS_IDLE: Duration = Duration::from_secs(50);
const MAX_REDIRECTS: usize = 3;

type Tcp = BoxCloneSyncService<Uri, TokioIo<TcpStream>, BoxError>;

pub(super) struct Pool {
    client: Client<HttpsConnector<Tcp>, Full<Bytes>>,
    signer: Option<Signer>,
    credential: Option<Arc<dyn Credential>>,
}

impl Pool {
    pub(super) fn new(settings: &HttpSettings, uri: &Uri) -> Result<Self, SettingsError> {
        let connector = HttpsConnectorBuilder::new()
            .with_tls_config(settings.tls.client_config()?)
            .https_or_http()
            .enable_all_versions()
            .wrap_connector(tcp(uri));
        let client = Client::builder(TokioExecutor::new())
            .pool_timer(TokioTimer::new())
            .pool_idle_timeout(if is_tls(uri) { TLS_IDLE } else { PLAIN_IDLE })
            .timer(TokioTimer::new())
            // All calls share one HTTP/2 connection, so a dead one must be noticed.
            .http2_keep_alive_interval(Duration::from_secs(10))
            .build(connector);
        Ok(Self {
            client,
            signer: settings.sigv4.clone().map(Signer::new),
            credential: settings.credential.clone(),
        })
    }

    /// Follows redirects within the origin, leaving `uri` at the last one.
    ///
    /// Following one sends the request again, so for what must be sent once it is the response.
    pub(super) async fn send(
        &self,
        method: Method,
        uri: &mut Uri,
        headers: impl Fn() -> HeaderMap,
        body: Bytes,
        is_repeatable: bool,
        user: Option<&User>,
    ) -> Result<Response<Incoming>, VerticalError> {
        for _ in 0..=MAX_REDIRECTS {
            let request = |authorization| {
                let mut request = Request::new(Full::new(body.clone()));
                *request.method_mut() = method.clone();
                *request.uri_mut() = uri.clone();
                *request.headers_mut() = headers();
                request
                    .headers_mut()
                    .extend(Option::map(authorization, |it| (header::AUTHORIZATION, it)));
                self.send_once(request, &body)
            };
            let response = match self.credential.as_deref() {
                Some(credential) => {
                    let with_token = |authorization| request(Some(authorization));
                    Box::pin(bearer::send(credential, user, is_repeatable, with_token)).await?
                }
                None => request(None).await?,
            };
            if !is_repeatable || !matches!(response.status().as_u16(), 301 | 302 | 307 | 308) {
                return Ok(response);
            }
            let location = response.headers().get(header::LOCATION);
            let location = location.and_then(|location| location.to_str().ok());
            *uri = location.and_then(|to| within_origin(uri, to)).ok_or_else(|| {
                garbled("it redirects to another scheme, host or port; configure the final URL")
            })?;
        }
        Err(garbled("it redirects again and again"))
    }

    async fn send_once(
        &self,
        mut request: Request<Full<Bytes>>,
        body: &[u8],
    ) -> Result<Response<Incoming>, VerticalError> {
        if let Some(signer) = &self.signer {
            Box::pin(signer.sign(&mut request, body)).await?;
        }
        self.client.request(request).await.map_err(|error| {
            if error.is_connect() {
                VerticalError::Unreachable(cause(&error))
            } else {
                VerticalError::Interrupted(cause(&error))
            }
        })
    }
}

fn is_tls(uri: &Uri) -> bool {
    uri.scheme() == Some(&Scheme::HTTPS)
}

/// `HTTPS_PROXY` and `NO_PROXY` apply to TLS only: plain requests would show a proxy their secrets.
fn tcp(uri: &Uri) -> Tcp {
    let mut direct = HttpConnector::new();
    direct.enforce_http(false);
    direct.set_nodelay(true);
    direct.set_connect_timeout(Some(CONNECT_TIMEOUT));
    let is_local = matches!(uri.host(), Some("localhost" | "127.0.0.1" | "[::1]"));
    let proxy = (is_tls(uri) && !is_local).then(|| Matcher::from_env().intercept(uri));
    let Some(proxy) = proxy.flatten() else { return Tcp::new(direct.map_err(BoxError::from)) };
    let mut tunnel = Tunnel::new(proxy.uri().clone(), direct);
    if let Some(credentials) = proxy.basic_auth() {
        tunnel = tunnel.with_auth(credentials.clone());
    }
    Tcp::new(tunnel.map_err(BoxError::from))
}

/// Where `reference` leads from `from`, unless that is to another scheme, host or port.
pub(super) fn within_origin(from: &Uri, reference: &str) -> Option<Uri> {
    let from = Url::parse(&from.to_string()).ok()?;
    let target = from.join(reference).ok()?;
    request_uri(&target).filter(|_| target.origin() == from.origin())
}

/// Says what went wrong in words of our own, since the libraries' texts may name the host.
pub(super) fn cause(error: &(dyn Error + 'static)) -> String {
    let mut words = "the connection closed";
    let mut next = Some(error);
    while let Some(error) = next {
        if let Some(tls) = error.downcast_ref::<rustls::Error>() {
            return tls_cause(tls).to_owned();
        }
        if error.to_string().starts_with("dns error") {
            return "its host name does not resolve".to_owned();
        }
        if error.downcast_ref::<hyper::Error>().is_some_and(hyper::Error::is_parse) {
            words = "it does not speak HTTP; check the scheme and port of its URL";
        }
        next = error.source();
        if let Some(error) = error.downcast_ref::<io::Error>() {
            words = match error.kind() {
                io::ErrorKind::ConnectionRefused => "the connection was refused",
                io::ErrorKind::TimedOut => "the connection hit its timeout",
                io::ErrorKind::HostUnreachable | io::ErrorKind::NetworkUnreachable => {
                    "there is no route to it"
                }
                _ => words,
            };
            // `source` skips the error that an I/O error wraps.
            next = error.get_ref().map(|inner| inner as _);
        }
    }
    words.to_owned()
}

fn tls_cause(error: &rustls::Error) -> &'static str {
    use rustls::{CertificateError as Certificate, Error};
    match error {
        Error::InvalidCertificate(Certificate::UnknownIssuer) => {
            "its TLS certificate is from an unknown authority; configure its CA"
        }
        Error::InvalidCertificate(Certificate::Expired | Certificate::ExpiredContext { .. }) => {
            "its TLS certificate has expired"
        }
        Error::InvalidCertificate(
            Certificate::NotValidForName | Certificate::NotValidForNameContext { .. },
        ) => "its TLS certificate is for another host name",
        Error::InvalidCertificate(_) => "its TLS certificate is not valid",
        Error::AlertReceived(_) => "it refused the TLS handshake; it may want a client certificate",
        _ => "the TLS handshake failed; check the scheme and port of its URL",
    }
}
