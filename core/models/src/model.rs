use std::time::Duration;

use genai::{
    Client, ModelIden, ServiceTarget,
    chat::{ChatOptions, ChatRequest, ChatResponse, ReasoningEffort},
    resolver::{AuthData, Endpoint},
};
use serde_json::json;
use tokio::time::{Instant, sleep, timeout};
use url::Url;

use crate::{Conversation, ModelError, Provider, Reply, error::Failure};

const ATTEMPTS: u32 = 3;
const FIRST_PAUSE: Duration = Duration::from_millis(500);

/// Has no `Debug`, so that it cannot reach a log by accident.
#[derive(Clone)]
pub(crate) struct Key {
    pub(crate) variable: String,
    pub(crate) secret: String,
}

/// One model at one provider.
#[derive(Clone)]
pub struct Model {
    provider: Provider,
    id: String,
    pub(crate) url: Url,
    pub(crate) key: Option<Key>,
    http: reqwest::Client,
}

impl Model {
    pub(crate) fn new(
        provider: Provider,
        id: &str,
        mut url: Url,
        key: Option<Key>,
        http: reqwest::Client,
    ) -> Self {
        let path = url.path().trim_end_matches('/').trim_end_matches("/chat/completions");
        url.set_path(&format!("{}/", if path.is_empty() { provider.api_path() } else { path }));
        Self { provider, id: id.into(), url, key, http }
    }

    pub(crate) fn with_id(self, id: &str) -> Self {
        Self { id: id.into(), ..self }
    }

    /// What the provider calls it.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// Ends within `limit`. A busy provider is asked again while there is time.
    pub async fn reply(
        &self,
        conversation: &Conversation<'_>,
        limit: Duration,
    ) -> Result<Reply, ModelError> {
        let request = conversation.to_request()?;
        let deadline = Instant::now() + limit;
        let attempts = async {
            let mut attempt = 1;
            loop {
                let failure = match self.send(request.clone()).await {
                    Ok(response) => return Reply::from_response(response),
                    Err(error) => {
                        if let genai::Error::ChatResponseGeneration { response_body, .. } = &error
                            && let Some(reply) = Reply::from_unparsed(response_body)
                        {
                            return reply;
                        }
                        Failure::new(self, error)
                    }
                };
                let pause = failure.retry_after().unwrap_or(FIRST_PAUSE * attempt * attempt);
                let time_left = deadline.saturating_duration_since(Instant::now());
                if attempt == ATTEMPTS || !failure.may_pass() || pause > time_left / 2 {
                    return Err(failure.in_words());
                }
                sleep(pause).await;
                attempt += 1;
            }
        };
        timeout(limit, attempts).await.map_err(|_| ModelError::Timeout { limit })?
    }

    async fn send(&self, request: ChatRequest) -> genai::Result<ChatResponse> {
        let mut options = ChatOptions::default().with_capture_raw_body(true);
        let mut name = self.id.clone();
        // The library takes the end of `qwen3-max` for a reasoning effort, and cuts it off. So it
        // is given a name with no such end, and the body gets the true one.
        if self.provider != Provider::Google && ReasoningEffort::from_model_name(&name).0.is_some()
        {
            options = options.with_extra_body(json!({"model": name}));
            name.push('-');
        }
        let target = ServiceTarget {
            endpoint: Endpoint::from_owned(self.url.as_str()),
            // The library always sends a key; servers that need none ignore it.
            auth: AuthData::from_single(self.key.as_ref().map_or("none", |key| &key.secret)),
            model: ModelIden::new(self.provider.adapter(), name),
        };
        let client = Client::builder().with_reqwest(self.http.clone()).build()?;
        client.exec_chat(target, request, Some(&options)).await
    }
}
