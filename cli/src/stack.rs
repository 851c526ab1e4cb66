//! A deployed stack, reached through its refresh function with the operator's AWS credentials.

use std::time::{Duration, SystemTime};

use anyhow::{Context, bail, ensure};
use aws_credential_types::provider::ProvideCredentials;
use aws_sigv4::{
    http_request::{SignableBody, SignableRequest, SigningSettings, sign},
    sign::v4::SigningParams,
};
use portico_app::{aws_config, lambda::Deployment};
use portico_config::WebUrl;
use portico_protocol::json;
use serde_json::{Value, json};

use crate::remote::failure;

/// Past the refresh function's own timeout.
const TIMEOUT: Duration = Duration::from_secs(130);

pub(crate) struct Stack<'a>(pub(crate) &'a str);

impl Stack<'_> {
    pub(crate) async fn describe(&self) -> anyhow::Result<Deployment> {
        let description = self.invoke(&json!({"action": "describe"})).await?;
        serde_json::from_value(description)
            .with_context(|| format!("{}-refresh is not Portico's refresh function", self.0))
    }

    /// Where the described stack is reached.
    pub(crate) fn url(deployment: &Deployment) -> anyhow::Result<WebUrl> {
        let url = deployment.public_url.as_ref().and_then(|url| url.parse().ok());
        url.context("the stack's refresh function has no PORTICO_PUBLIC_URL")
    }

    /// Runs the stack's refresh function on `event`, and returns its answer.
    pub(crate) async fn invoke(&self, event: &Value) -> anyhow::Result<Value> {
        let Self(name) = self;
        let is_name = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
        ensure!(is_name, "a stack's name has only letters, digits and `-`");
        let aws = aws_config().await;
        let region = aws.region().context("no AWS region is set; set AWS_REGION")?.as_ref();
        let suffix = if region.starts_with("cn-") { "com.cn" } else { "com" };
        let default_endpoint = format!("https://lambda.{region}.amazonaws.{suffix}");
        let endpoint = aws.endpoint_url().unwrap_or(&default_endpoint).trim_end_matches('/');
        let url = format!("{endpoint}/2015-03-31/functions/{name}-refresh/invocations");

        let body = json::to_bytes(event);
        let mut request = portico_verticals::http_client().post(&url).timeout(TIMEOUT);
        for (header, value) in signature(&url, &body, region).await? {
            request = request.header(header, value);
        }
        let reply = request.body(body).send().await.map_err(|error| failure("Lambda", &error))?;
        let (status, failed) =
            (reply.status(), reply.headers().contains_key("x-amz-function-error"));
        let answer = json::parse(&reply.bytes().await?, json::MAX_DEPTH).unwrap_or_default();
        let message =
            ["errorMessage", "message", "Message"].iter().find_map(|key| answer[key].as_str());
        let message = message.unwrap_or("no reason was given");
        match status.as_u16() {
            404 => bail!("there is no Portico stack named {name} in {region}; check AWS_REGION"),
            200 if failed => bail!("the refresh function of {name} failed: {message}"),
            200 => Ok(answer),
            _ => bail!("Lambda refused to run {name}-refresh ({status}): {message}"),
        }
    }
}

/// The headers that sign a POST to Lambda.
async fn signature(url: &str, body: &[u8], region: &str) -> anyhow::Result<Vec<(String, String)>> {
    const SIGN_IN: &str = "no AWS credentials were found; set AWS_PROFILE or run `aws sso login`";
    let provider = aws_config().await.credentials_provider().context(SIGN_IN)?;
    let identity = provider.provide_credentials().await.context(SIGN_IN)?.into();
    let params = SigningParams::builder()
        .identity(&identity)
        .region(region)
        .name("lambda")
        .time(SystemTime::now())
        .settings(SigningSettings::default())
        .build()?;
    let request = SignableRequest::new("POST", url, std::iter::empty(), SignableBody::Bytes(body))?;
    let (instructions, _) = sign(request, &params.into())?.into_parts();
    Ok(instructions.headers().map(|(name, value)| (name.into(), value.into())).collect())
}
