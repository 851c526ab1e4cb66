//! A provider's failures in plain words. The library's own messages quote whole requests.

use std::time::Duration;

use genai::{Error, webc};
use reqwest::{StatusCode, header::RETRY_AFTER};
use serde_json::Value;

use crate::Model;

const MAX_QUOTED_CHARS: usize = 400;

/// No message holds a key, or more of a URL than its host.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum ModelError {
    #[error("{host} does not accept the key; check {variable}")]
    KeyRefused { host: String, variable: String },
    #[error("{host} asks for a key; name its environment variable in the model's `key_variable`")]
    KeyWanted { host: String },
    #[error("{host} has no model {model:?}, or the URL is wrong{said}")]
    NotFound { host: String, model: String, said: String },
    #[error("{host} reports that a rate limit or the quota is used up{said}")]
    RateLimited { host: String, said: String },
    #[error("{host} is overloaded or has a fault (HTTP {status}); try again later{said}")]
    Unavailable { host: String, status: u16, said: String },
    #[error("{host} refused the request (HTTP {status}){said}")]
    Refused { host: String, status: u16, said: String },
    #[error("{host} cannot be reached, or it broke off; check the model's URL and the network")]
    Unreachable { host: String },
    #[error("{host} sent something other than a model's reply; check the provider and URL{said}")]
    Unreadable { host: String, said: String },
    #[error("the model stopped without an answer (the reason given: {reason})")]
    Empty { reason: String },
    #[error("the model reached its limit of tokens in the middle of the arguments for {tool}")]
    ArgumentsCutOff { tool: String },
    #[error("the model called {tool} with arguments that are not JSON")]
    ArgumentsNotJson { tool: String },
    #[error("the model did not answer within {:.0} s", limit.as_secs_f32())]
    Timeout { limit: Duration },
    #[error("the conversation so far cannot be read; start a new one")]
    DamagedMemo,
}

pub(crate) struct Failure<'a> {
    model: &'a Model,
    error: Error,
}

impl<'a> Failure<'a> {
    pub(crate) fn new(model: &'a Model, error: Error) -> Self {
        Self { model, error }
    }

    pub(crate) fn may_pass(&self) -> bool {
        let busy = |status: StatusCode| {
            status == StatusCode::TOO_MANY_REQUESTS || status.is_server_error()
        };
        self.error.status().is_some_and(busy)
    }

    pub(crate) fn retry_after(&self) -> Option<Duration> {
        Some(Duration::from_secs(
            self.error.headers()?.get(RETRY_AFTER)?.to_str().ok()?.parse().ok()?,
        ))
    }

    pub(crate) fn in_words(&self) -> ModelError {
        let url = &self.model.url;
        let port = url.port().map(|port| format!(":{port}")).unwrap_or_default();
        let host = format!("{}{port}", url.host_str().unwrap_or_default());
        let (status, body) = match &self.error {
            Error::WebModelCall {
                webc_error: webc::Error::ResponseFailedStatus { status, body, .. },
                ..
            } => (status.as_u16(), serde_json::from_str(body).unwrap_or_default()),
            Error::WebModelCall { webc_error: webc::Error::Reqwest(_), .. } => {
                return ModelError::Unreachable { host };
            }
            Error::ChatResponseGeneration { response_body, .. } => {
                return ModelError::Unreadable { host, said: self.quote(response_body) };
            }
            _ => return ModelError::Unreadable { host, said: String::new() },
        };
        let said = self.quote(&body);
        // Google answers a wrong key with 400.
        let wrong_key = status == 401 || body.to_string().contains("API_KEY_INVALID");
        match (status, &self.model.key) {
            // What a provider says about a key tends to quote a part of it.
            (_, Some(key)) if wrong_key => {
                ModelError::KeyRefused { host, variable: key.variable.clone() }
            }
            (_, None) if wrong_key => ModelError::KeyWanted { host },
            (404, _) => ModelError::NotFound { host, model: self.model.id().into(), said },
            (429, _) => ModelError::RateLimited { host, said },
            (500.., _) => ModelError::Unavailable { host, status, said },
            _ => ModelError::Refused { host, status, said },
        }
    }

    /// The provider's own sentence, as the end of ours.
    fn quote(&self, body: &Value) -> String {
        let places = ["/error/message", "/0/error/message", "/error", "/message", "/detail"];
        let Some(text) = places.iter().find_map(|place| body.pointer(place)?.as_str()) else {
            return String::new();
        };
        let text = match &self.model.key {
            Some(key) => text.replace(&key.secret, "[key]"),
            None => text.into(),
        };
        let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
        format!(". It says: {}", line.chars().take(MAX_QUOTED_CHARS).collect::<String>())
    }
}
