//! Signing requests for a function URL or an API with IAM authorisation.

use std::time::{Duration, SystemTime};

use aws_credential_types::{
    Credentials,
    provider::{ProvideCredentials, SharedCredentialsProvider},
};
use aws_sigv4::{
    http_request::{SignableBody, SignableRequest, SigningSettings, sign},
    sign::v4,
};
use portico_protocol::VerticalError;
use tokio::sync::Mutex;

/// Credentials are fetched again this long before they expire, or this long after they came.
const RENEWAL: Duration = Duration::from_secs(5 * 60);

#[derive(Clone, Debug)]
pub struct SigV4 {
    pub credentials: SharedCredentialsProvider,
    pub region: String,
    /// `lambda` for a function URL, `execute-api` for API Gateway.
    pub service: String,
}

pub(super) struct Signer {
    settings: SigV4,
    /// With the time to renew them. The SDK's providers cache nothing themselves.
    cached: Mutex<Option<(Credentials, SystemTime)>>,
}

impl Signer {
    pub(super) fn new(settings: SigV4) -> Self {
        Self { settings, cached: Mutex::new(None) }
    }

    pub(super) async fn sign<B>(
        &self,
        request: &mut http::Request<B>,
        body: &[u8],
    ) -> Result<(), VerticalError> {
        let unsigned = |problem: &str| VerticalError::Unreachable(problem.to_owned());
        let credentials = self.credentials().await;
        let credentials = credentials.ok_or_else(|| unsigned("no AWS credentials were found"))?;
        self.add_signature(request, body, credentials)
            .ok_or_else(|| unsigned("the request cannot be signed with SigV4"))
    }

    async fn credentials(&self) -> Option<Credentials> {
        let mut cached = self.cached.lock().await;
        let now = SystemTime::now();
        if cached.as_ref().is_none_or(|(_, renewal)| *renewal <= now) {
            let fresh = self.settings.credentials.provide_credentials().await.ok()?;
            let renewal = fresh.expiry().map_or(now + RENEWAL, |expiry| expiry - RENEWAL);
            *cached = Some((fresh, renewal));
        }
        cached.as_ref().map(|(credentials, _)| credentials.clone())
    }

    fn add_signature<B>(
        &self,
        request: &mut http::Request<B>,
        body: &[u8],
        credentials: Credentials,
    ) -> Option<()> {
        let identity = credentials.into();
        let params = v4::SigningParams::builder()
            .identity(&identity)
            .region(&self.settings.region)
            .name(&self.settings.service)
            .time(SystemTime::now())
            .settings(SigningSettings::default())
            .build()
            .ok()?;
        // Tracing headers stay unsigned, since proxies on the way may rewrite them.
        let headers = request.headers().iter().map(|(name, value)| (name.as_str(), value));
        let headers = headers
            .filter(|(name, _)| !matches!(*name, "traceparent" | "x-request-id"))
            .filter_map(|(name, value)| Some((name, value.to_str().ok()?)));
        let (method, uri) = (request.method().as_str(), request.uri().to_string());
        let signable =
            SignableRequest::new(method, uri, headers, SignableBody::Bytes(body)).ok()?;
        let (signature, _) = sign(signable, &params.into()).ok()?.into_parts();
        signature.apply_to_request_http1x(request);
        Some(())
    }
}
