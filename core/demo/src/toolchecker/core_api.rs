//! With `MOCK_MODE=false`, each tool posts its input to a Core API and returns that API's reply.

use std::time::Duration;

use jiff::{Timestamp, fmt::rfc2822};
use portico_protocol::{Object, VerticalError, VerticalRequest, json, result};
use reqwest::{
    Client, RequestBuilder, Response,
    header::{AUTHORIZATION, RETRY_AFTER},
};
use serde_json::Value;
use tokio::time::{Instant, sleep, timeout_at};

use super::settings::CoreApiSettings;
use crate::tool::{DemoTool, success};

const FIRST_PAUSE: Duration = Duration::from_millis(500);
const MAX_REPLY_BYTES: usize = 4 << 20;

pub(crate) struct CoreApi {
    client: Client,
    settings: CoreApiSettings,
    timeout: Duration,
}

struct Failure {
    error: VerticalError,
    retry_after: Option<Duration>,
}

impl Failure {
    /// All three tools only read, so a call that may have run can be repeated too.
    fn is_transient(&self) -> bool {
        use VerticalError::{Interrupted, Status, Unreachable};
        matches!(self.error, Unreachable(_) | Interrupted(_) | Status(408 | 429 | 500 | 502..=504))
    }
}

impl From<VerticalError> for Failure {
    fn from(error: VerticalError) -> Self {
        Self { error, retry_after: None }
    }
}

impl CoreApi {
    pub(super) fn new(settings: CoreApiSettings, timeout: Duration) -> Self {
        Self { client: portico_verticals::http_client(), settings, timeout }
    }

    pub(crate) async fn call(
        &self,
        tool: &DemoTool,
        arguments: &Value,
        request: &VerticalRequest,
    ) -> Result<Object, VerticalError> {
        let deadline = request.deadline.min(Instant::now() + self.timeout);
        let mut input = arguments.clone();
        fill_defaults(&mut input, &tool.definition["inputSchema"]);
        let tool = tool.name();
        let mut pause = FIRST_PAUSE;
        let mut retries_left = self.settings.max_retries;
        loop {
            let attempt = timeout_at(deadline, send(self.post(tool, request).json(&input)));
            let failure = match attempt.await.or(Err(VerticalError::Timeout))? {
                Ok(data) => return Ok(success(data)),
                Err(failure) => failure,
            };
            if let VerticalError::Status(status @ (400 | 422)) = failure.error {
                return Ok(result::error(format!(
                    "The Core API refused the input (HTTP {status})."
                )));
            }
            let wait = failure.retry_after.unwrap_or(pause);
            // Waiting past the deadline would only turn a clear error into a timeout.
            let has_time = wait < deadline.saturating_duration_since(Instant::now());
            if !failure.is_transient() || retries_left == 0 || !has_time {
                return Err(failure.error);
            }
            tracing::warn!(tool, error = %failure.error, ?wait, "the Core API failed; trying again");
            sleep(wait).await;
            pause = pause.mul_f32(self.settings.backoff_factor).min(self.timeout);
            retries_left -= 1;
        }
    }

    fn post(&self, tool: &str, request: &VerticalRequest) -> RequestBuilder {
        let mut post = self.client.post(self.settings.endpoint(tool).clone());
        if let Some(authorization) = &self.settings.authorization {
            post = post.header(AUTHORIZATION, authorization);
        }
        if let Some(id) = &request.request_id {
            post = post.header("x-request-id", id);
        }
        post
    }
}

/// The Core API is told the defaults that hosts were promised, in case its own differ.
fn fill_defaults(input: &mut Value, schema: &Value) {
    let (Some(input), Some(properties)) = (input.as_object_mut(), schema["properties"].as_object())
    else {
        return;
    };
    for (name, property) in properties {
        match (input.get_mut(name), property.get("default")) {
            (Some(given), _) => fill_defaults(given, property),
            (None, Some(default)) => _ = input.insert(name.clone(), default.clone()),
            (None, None) => {}
        }
    }
}

async fn send(post: RequestBuilder) -> Result<Value, Failure> {
    let broken = |error: reqwest::Error| match error.is_connect() {
        true => VerticalError::Unreachable("no connection to the Core API".into()),
        false => VerticalError::Interrupted("the Core API closed the connection".into()),
    };
    let mut response = post.send().await.map_err(broken)?;
    if !response.status().is_success() {
        let error = VerticalError::Status(response.status().as_u16());
        return Err(Failure { error, retry_after: retry_after(&response) });
    }
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(broken)? {
        body.extend_from_slice(&chunk);
        if body.len() > MAX_REPLY_BYTES {
            return Err(VerticalError::TooLarge { limit: MAX_REPLY_BYTES }.into());
        }
    }
    let data = json::parse(&body, json::MAX_DEPTH).ok().filter(Value::is_object);
    Ok(data.ok_or_else(|| VerticalError::Garbled("the Core API sent no JSON object".into()))?)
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
