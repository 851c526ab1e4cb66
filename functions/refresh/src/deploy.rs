//! The CloudFormation custom resource that makes a deploy end only after a refresh.

use std::time::{Duration, SystemTime};

use backon::{ConstantBuilder, ExponentialBuilder, Retryable};
use portico_ledger::{Actor, Outcome};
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
    request_type: String,
    #[serde(rename = "ResponseURL")]
    response_url: String,
    stack_id: String,
    request_id: String,
    logical_resource_id: String,
    physical_resource_id: Option<String>,
}

pub(crate) async fn handle(request: &Request, deadline: SystemTime) -> Result<Value, Error> {
    // A stack can be deleted whatever state its config is in, and its releases are kept.
    let outcome = match request.request_type.as_str() {
        "Delete" => Ok(None),
        _ => first_publish(deadline).await.map(Some),
    };
    if let Err(reason) = &outcome {
        tracing::error!("the deploy's refresh failed: {reason}");
    }
    let answer = answer(request, outcome);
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

async fn first_publish(deadline: SystemTime) -> Result<Outcome, String> {
    let actor = Actor::deploy();
    // A role that the same deploy has just made takes some seconds to be honoured.
    let attempts = (|| refresh(&actor, false, deadline))
        .retry(ExponentialBuilder::new().with_max_times(4))
        .when(|error| matches!(error, Error::Refresh(_)));
    let left = deadline.duration_since(SystemTime::now()).unwrap_or_default();
    match tokio::time::timeout(left.saturating_sub(TIME_TO_ANSWER).max(left / 2), attempts).await {
        Ok(outcome) => outcome.map_err(|error| error.to_string()),
        Err(_) => Err("the refresh did not end within the function's timeout".into()),
    }
}

fn answer(request: &Request, outcome: Result<Option<Outcome>, String>) -> Value {
    let mut answer = json!({
        "Status": if outcome.is_ok() { "SUCCESS" } else { "FAILED" },
        // Another id would make CloudFormation delete the resource that had the old one.
        "PhysicalResourceId": request.physical_resource_id.as_deref().unwrap_or("catalog"),
        "StackId": request.stack_id,
        "RequestId": request.request_id,
        "LogicalResourceId": request.logical_resource_id,
    });
    match outcome {
        Ok(Some(done)) => answer["Data"] = json!({"CatalogVersion": done.status.catalog_version}),
        Ok(None) => {}
        Err(reason) => {
            answer["Reason"] = reason.chars().take(REASON_CHARS).collect::<String>().into()
        }
    }
    answer
}
