//! `auth = client_credentials`: a token from the company's own issuer (RFC 6749, section 4.4).

use std::{sync::Arc, time::Duration};

use async_trait::async_trait;
use http::header;
use portico_protocol::{Credential, CredentialError, User};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use url::{Url, form_urlencoded};

use crate::{
    renewing::{Lease, Renewing},
    root_cause,
};

const TIMEOUT: Duration = Duration::from_secs(5);
/// For a token whose issuer does not say.
const ASSUMED_LIFETIME: Duration = Duration::from_mins(5);
/// A token is not sent this close to its end, or in the last tenth of a short life.
const MARGIN: Duration = Duration::from_secs(10);
/// The only words of an issuer's refusal that are repeated. The rest could quote the secret.
const ERROR_CODES: [&str; 8] = [
    "access_denied",
    "invalid_client",
    "invalid_grant",
    "invalid_request",
    "invalid_scope",
    "invalid_target",
    "unauthorized_client",
    "unsupported_grant_type",
];

/// It has no `Debug`, since it holds a secret.
pub struct ClientSettings {
    pub token_url: Url,
    pub client_id: String,
    pub client_secret: String,
    pub client_auth: ClientAuth,
    pub scopes: Vec<String>,
    /// Auth0's parameter for the API that the token is for.
    pub audience: Option<String>,
    /// RFC 8707's.
    pub resource: Option<String>,
}

/// Where the client's id and secret go.
#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, JsonSchema, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum ClientAuth {
    /// in the `Authorization` header.
    #[default]
    Basic,
    /// in the form.
    Post,
}

pub struct ClientCredentials {
    token: Renewing<String, CredentialError>,
}

impl ClientCredentials {
    pub fn new(settings: ClientSettings, client: reqwest::Client) -> Self {
        let settings = Arc::new(settings);
        let token = Renewing::new(move || {
            let request = settings.request(&client);
            async move {
                fetch(request).await.map_err(|problem| {
                    tracing::warn!("the issuer at a `token_url` {problem}");
                    CredentialError(format!("the issuer at its `token_url` {problem}"))
                })
            }
        });
        Self { token }
    }
}

#[async_trait]
impl Credential for ClientCredentials {
    async fn bearer(&self, _: Option<&User>) -> Result<String, CredentialError> {
        Ok(self.token.get().await?.to_string())
    }

    async fn renew(&self, refused: &str) -> bool {
        match self.token.get().await {
            Ok(known) if *known == refused => {
                self.token.replace(&known).await.is_ok_and(|new| *new != refused)
            }
            newer => newer.is_ok(),
        }
    }
}

impl ClientSettings {
    fn request(&self, client: &reqwest::Client) -> reqwest::RequestBuilder {
        let in_form = self.client_auth == ClientAuth::Post;
        let scope = self.scopes.join(" ");
        let optional = [
            ("scope", Some(&scope).filter(|scope| !scope.is_empty())),
            ("audience", self.audience.as_ref()),
            ("resource", self.resource.as_ref()),
            ("client_id", in_form.then_some(&self.client_id)),
            ("client_secret", in_form.then_some(&self.client_secret)),
        ];
        let form = form_urlencoded::Serializer::new(String::new())
            .append_pair("grant_type", "client_credentials")
            .extend_pairs(optional.into_iter().filter_map(|(name, value)| Some((name, value?))))
            .finish();
        let request = (client.post(self.token_url.clone()).timeout(TIMEOUT))
            .header(header::ACCEPT, "application/json")
            .header(header::CONTENT_TYPE, "application/x-www-form-urlencoded")
            .body(form);
        if in_form {
            return request;
        }
        // RFC 6749, section 2.3.1: both are form-encoded first.
        let encoded =
            |text: &str| form_urlencoded::byte_serialize(text.as_bytes()).collect::<String>();
        request.basic_auth(encoded(&self.client_id), Some(encoded(&self.client_secret)))
    }
}

/// The error completes "The issuer …".
async fn fetch(request: reqwest::RequestBuilder) -> Result<Lease<String>, String> {
    let unreachable = |error| format!("cannot be reached: {}", root_cause(error));
    let reply = request.send().await.map_err(unreachable)?;
    let status = reply.status();
    let body = reply.bytes().await.map_err(unreachable)?;
    let body: Value = serde_json::from_slice(&body).unwrap_or_default();
    if !status.is_success() {
        return Err(match ERROR_CODES.into_iter().find(|code| body["error"] == *code) {
            Some(code) => format!("refuses with {code}; check the vertical's `auth`"),
            None => format!("answers with HTTP {}", status.as_u16()),
        });
    }
    let fits_a_header =
        |token: &&str| !token.is_empty() && token.bytes().all(|it| it.is_ascii_graphic());
    let token =
        body["access_token"].as_str().filter(fits_a_header).ok_or("sends no access token")?;
    // Entra's older endpoint writes the number as text.
    let seconds = body["expires_in"].as_f64().or_else(|| body["expires_in"].as_str()?.parse().ok());
    let lifetime =
        seconds.and_then(|it| Duration::try_from_secs_f64(it).ok()).unwrap_or(ASSUMED_LIFETIME);
    Ok(Lease {
        value: token.into(),
        renew_after: lifetime / 4 * 3,
        usable_for: lifetime - MARGIN.min(lifetime / 10),
    })
}
