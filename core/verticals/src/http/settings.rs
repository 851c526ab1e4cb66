use std::sync::Arc;

use base64::{Engine, prelude::BASE64_STANDARD};
use http::{HeaderMap, HeaderValue, Uri, header};
use percent_encoding::percent_decode_str;
use portico_protocol::Credential;
use url::{Position, Url};

use crate::{ReplyLimits, SessionSettings, SigV4, TlsSettings, USER_AGENT};

/// Where an HTTP server is, and how to get in. It has no `Debug`, since it holds secrets.
#[derive(Clone)]
pub struct HttpSettings {
    pub url: Url,
    /// Sent with every request.
    pub headers: HeaderMap,
    pub limits: ReplyLimits,
    pub sessions: SessionSettings,
    pub tls: TlsSettings,
    pub sigv4: Option<SigV4>,
    /// Gives each request a bearer token.
    pub credential: Option<Arc<dyn Credential>>,
}

#[derive(Debug, Eq, PartialEq, thiserror::Error)]
pub enum SettingsError {
    #[error("the URL must look like http://host/mcp or https://host/mcp")]
    Url,
    #[error(
        "the CA file holds no usable certificate; it must be PEM (-----BEGIN CERTIFICATE-----)"
    )]
    Authority,
    #[error("the client certificate is not PEM (-----BEGIN CERTIFICATE-----)")]
    ClientCertificate,
    #[error("the client key must be the certificate's own private key, as unencrypted PEM")]
    ClientKey,
    #[error("SigV4 uses the Authorization header; send the other credential in another header")]
    TwoAuthorizations,
}

impl HttpSettings {
    pub fn new(url: Url) -> Self {
        Self {
            url,
            headers: HeaderMap::new(),
            limits: ReplyLimits::default(),
            sessions: SessionSettings::default(),
            tls: TlsSettings::default(),
            sigv4: None,
            credential: None,
        }
    }

    /// The headers of every request.
    pub(super) fn common_headers(&self) -> Result<HeaderMap, SettingsError> {
        let mut headers = self.headers.clone();
        if let Some(basic) = basic_authorization(&self.url) {
            headers.entry(header::AUTHORIZATION).or_insert(basic);
        }
        if self.sigv4.is_some() && headers.contains_key(header::AUTHORIZATION) {
            return Err(SettingsError::TwoAuthorizations);
        }
        headers.values_mut().for_each(|value| value.set_sensitive(true));
        headers.entry(header::USER_AGENT).or_insert(HeaderValue::from_static(USER_AGENT));
        let accept = HeaderValue::from_static("application/json, text/event-stream");
        headers.insert(header::ACCEPT, accept);
        // Without this header a server may compress in any way it likes.
        headers.insert(header::ACCEPT_ENCODING, HeaderValue::from_static("identity"));
        headers.insert(header::CONTENT_TYPE, HeaderValue::from_static("application/json"));
        Ok(headers)
    }
}

/// The URL without its user name, password and fragment.
pub(super) fn request_uri(url: &Url) -> Option<Uri> {
    let rest = &url[Position::BeforeHost..Position::AfterQuery];
    let uri = format!("{}://{rest}", url.scheme()).parse().ok();
    uri.filter(|_| matches!(url.scheme(), "http" | "https"))
}

fn basic_authorization(url: &Url) -> Option<HeaderValue> {
    let pair = format!("{}:{}", url.username(), url.password().unwrap_or_default());
    let encoded = BASE64_STANDARD.encode(percent_decode_str(&pair).collect::<Vec<_>>());
    format!("Basic {encoded}").parse().ok().filter(|_| pair != ":")
}
