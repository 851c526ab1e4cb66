//! The two CloudFormation custom resources of a deploy: a check before anything live changes, and a
//! publish once every function runs the new code.

use std::{
    collections::BTreeMap,
    time::{Duration, SystemTime},
};

use backon::{ConstantBuilder, ExponentialBuilder, Retryable};
use portico_app::{SetupError, lambda};
use portico_ledger::Actor;
use portico_protocol::json::content_hash;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{Error, refresh};

/// Kept back from the function's time, since a deploy that gets no answer hangs.
const TIME_TO_ANSWER: Duration = Duration::from_secs(15);
const ANSWER_TIMEOUT: Duration = Duration::from_secs(4);
/// The whole answer may have 4,096 bytes.
const REASON_CHARS: usize = 700;

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub(crate) struct Request {
    request_type: RequestType,
    #[serde(rename = "ResponseURL")]
    response_url: String,
    stack_id: String,
    request_id: String,
    logical_resource_id: String,
    physical_resource_id: Option<String>,
    #[serde(default)]
    resource_properties: BTreeMap<String, Value>,
}

#[derive(Deserialize, PartialEq)]
enum RequestType {
    Create,
    Update,
    Delete,
}

impl Request {
    fn property(&self, name: &str) -> &str {
        self.resource_properties.get(name).and_then(Value::as_str).unwrap_or_default()
    }

    fn is_check(&self) -> bool {
        self.property("Step") == "check"
    }

    /// The resource is named after the properties with which it last succeeded.
    fn name(&self) -> String {
        content_hash(&self.resource_properties)[..16].into()
    }

    /// CloudFormation does not say so, but only a rollback asks again for what the resource has.
    fn is_rollback(&self) -> bool {
        self.physical_resource_id == Some(self.name())
    }

    fn fails_the_deploy(&self, error: &Error) -> bool {
        // A rollback that failed would leave the stack stuck. And an update's publish may have
        // written what the earlier code cannot read, so that must not come back; the schedule retries.
        let may_have_written = !self.is_check() && !matches!(error, Error::Setup(_));
        self.request_type == RequestType::Create || !(self.is_rollback() || may_have_written)
    }
}

pub(crate) async fn handle(request: &Request, deadline: SystemTime) -> Result<Value, Error> {
    // A stack can be deleted whatever state its config is in, and its releases are kept.
    let outcome = match request.request_type {
        RequestType::Delete => Ok(()),
        _ => attempt(request, deadline).await,
    };
    let failure = outcome.inspect_err(|error| tracing::error!("the deploy's step failed: {error}"));
    let answer = answer(request, failure.err().filter(|error| request.fails_the_deploy(error)));
    let http = portico_verticals::http_client();
    // The URL is presigned for an empty content type.
    let put = async || {
        let put = http.put(&request.response_url).header("content-type", "");
        put.body(answer.to_string()).timeout(ANSWER_TIMEOUT).send().await?.error_for_status()
    };
    let sent = put.retry(ConstantBuilder::new().with_max_times(2)).await;
    sent.map_err(|error| Error::Unanswered(error.without_url()))?;
    Ok(answer)
}

async fn attempt(request: &Request, deadline: SystemTime) -> Result<(), Error> {
    let step = async || {
        let has_domain = !request.property("DomainName").is_empty();
        lambda::load_as_endpoint(has_domain).await?.ledger.reader().status().await?;
        match request.is_check() {
            true => Ok(lambda::update_pages_secret().await?),
            false => refresh(&Actor::deploy(), false, deadline).await.map(drop),
        }
    };
    // A role that the same deploy has just made takes some seconds to be honoured.
    let attempts = step.retry(ExponentialBuilder::new().with_max_times(4)).when(|error| {
        matches!(
            error,
            Error::Refresh(_) | Error::PagesSecret(_) | Error::Setup(SetupError::Secret { .. })
        )
    });
    let left = deadline.duration_since(SystemTime::now()).unwrap_or_default();
    let limit = left.saturating_sub(TIME_TO_ANSWER).max(left / 2);
    tokio::time::timeout(limit, attempts).await.unwrap_or(Err(Error::OutOfTime))
}

fn answer(request: &Request, failure: Option<Error>) -> Value {
    let is_kept = failure.is_some() || request.request_type == RequestType::Delete;
    // A new name makes CloudFormation delete the resource of the old one, which does nothing.
    let name = match &request.physical_resource_id {
        Some(name) if is_kept => name.clone(),
        _ => request.name(),
    };
    let mut answer = json!({
        "Status": if failure.is_some() { "FAILED" } else { "SUCCESS" },
        "PhysicalResourceId": name,
        "StackId": request.stack_id,
        "RequestId": request.request_id,
        "LogicalResourceId": request.logical_resource_id,
    });
    if let Some(error) = failure {
        answer["Reason"] = String::from_iter(error.to_string().chars().take(REASON_CHARS)).into();
    }
    answer
}
