//! With `MOCK_MODE=false`, each tool posts its input to a Core API and returns that API's reply.

use std::time::Duration;

use jiff::{Timestamp, fmt::rfc2822};
use portico::{Call, ToolError};
use reqwest::{
    Client, RequestBuilder, Response,
    header::{AUTHORIZATION, RETRY_AFTER},
};
use serde_json::{Map, Value};
use tokio::time::{Instant, sleep, timeout_at};

use super::settings::CoreApiSettings;

const FIRST_PAUSE: Duration = Duration::from_millis(500);
const MAX_REPLY_BYTES: usize = 4 << 20;

pub(crate) struct CoreApi {
    client: Client,
    settings: CoreApiSettings,
    timeout: Duration,
}

#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error("no connection to the Core API")]
    Connection,
    #[error("the Core API answered with HTTP {status}")]
    Status { status: u16, retry_after: Option<Duration> },
    #[error("the Core API sent no JSON object of at most {MAX_REPLY_BYTES} bytes")]
    Garbled,
}

impl Failure {
    /// All three tools only read, so a call that may have run can be repeated too.
    fn retry_after(&self, pause: Duration) -> Option<Duration> {
        match self {
            Self::Connection => Some(pause),
            Self::Status { status: 408 | 429 | 500 | 502..=504, retry_after } => {
                Some(retry_after.unwrap_or(pause))
            }
            Self::Status { .. } | Self::Garbled => None,
        }
    }

    fn into_tool_error(self) -> ToolError {
        match self {
            Self::Connection => ToolError::unreachable(self.to_string()),
            Self::Status { status: status @ (400 | 422), .. } => {
                ToolError::new(format!("The Core API refused the input (HTTP {status})."))
            }
            Self::Status { status, .. } => ToolError::status(status),
            Self::Garbled => self.into(),
        }
    }
}

impl CoreApi {
    pub(super) fn new(settings: CoreApiSettings, timeout: Duration) -> Self {
        Self { client: portico::http_client(), settings, timeout }
    }

    pub(super) async fn post<S>(
        &self,
        tool: &str,
        input: &Value,
        call: &Call<S>,
    ) -> Result<Value, ToolError> {
        let deadline = Instant::now() + call.time_left().min(self.timeout);
        let mut pause = FIRST_PAUSE;
        let mut retries_left = self.settings.max_retries;
        loop {
            let attempt = timeout_at(deadline, send(self.request(tool, call).json(input)));
            let failure = match attempt.await.map_err(|_| ToolError::timeout())? {
                Ok(data) => return Ok(data),
                Err(failure) => failure,
            };
            // Waiting past the deadline would only turn a clear error into a timeout.
            let time_left = deadline.saturating_duration_since(Instant::now());
            let wait = failure.retry_after(pause).filter(|&wait| wait < time_left);
            let Some(wait) = wait.filter(|_| retries_left > 0) else {
                return Err(failure.into_tool_error());
            };
            tracing::warn!(tool, ?wait, "{failure}; trying again");
            sleep(wait).await;
            pause = pause.mul_f32(self.settings.backoff_factor).min(self.timeout);
            retries_left -= 1;
        }
    }

    fn request<S>(&self, tool: &str, call: &Call<S>) -> RequestBuilder {
        let mut post = self.client.post(self.settings.endpoint(tool).clone());
        if let Some(authorization) = &self.settings.authorization {
            post = post.header(AUTHORIZATION, authorization);
        }
        if let Some(id) = call.request_id() {
            post = post.header("x-request-id", id);
        }
        post
    }
}

async fn send(post: RequestBuilder) -> Result<Value, Failure> {
    let mut response = post.send().await.or(Err(Failure::Connection))?;
    let status = response.status();
    if !status.is_success() {
        return Err(Failure::Status {
            status: status.as_u16(),
            retry_after: retry_after(&response),
        });
    }
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.or(Err(Failure::Connection))? {
        body.extend_from_slice(&chunk);
        if body.len() > MAX_REPLY_BYTES {
            return Err(Failure::Garbled);
        }
    }
    serde_json::from_slice::<Map<_, _>>(&body).map(Value::Object).or(Err(Failure::Garbled))
}

/// The header holds either seconds or a date.
fn retry_after(response: &Response) -> Option<Duration> {
    let header = response.headers().get(RETRY_AFTER)?.to_str().ok()?.trim();
    if let Ok(seconds) = header.parse() {
        return Duration::try_from_secs_f64(seconds).ok();
    }
    let time = rfc2822::DateTimeParser::new().parse_timestamp(header).ok()?;
    Some(time.duration_since(Timestamp::now()).try_into().unwrap_or_default())
}
