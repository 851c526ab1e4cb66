//! Where AWS settings and credentials come from.

use std::{env, pin::Pin, sync::OnceLock, time::Duration};

use aws_config::{
    BehaviorVersion, SdkConfig,
    ecs::EcsCredentialsProvider,
    environment::{EnvironmentVariableCredentialsProvider, EnvironmentVariableRegionProvider},
    meta::{credentials::CredentialsProviderChain, region::ProvideRegion},
    provider_config::ProviderConfig,
    retry::RetryConfig,
    timeout::TimeoutConfig,
};
use aws_sdk_secretsmanager::config::SharedCredentialsProvider;
use portico_store::https_client;
use tokio::sync::OnceCell;

type Loading = Pin<Box<dyn Future<Output = SdkConfig> + Send>>;

static PROFILES: OnceLock<fn() -> Loading> = OnceLock::new();

/// Makes this process read profiles, SSO and all else that the AWS CLI does. A function has none of
/// those, and by not calling this it is linked without them.
pub fn use_aws_profiles() {
    PROFILES.get_or_init(|| {
        || {
            let loader = aws_config::defaults(BehaviorVersion::latest());
            Box::pin(loader.http_client(https_client()).timeout_config(timeouts()).load())
        }
    });
}

/// Loaded once, as that reads the root certificates.
pub async fn aws_config() -> &'static SdkConfig {
    static CONFIG: OnceCell<SdkConfig> = OnceCell::const_new();
    CONFIG
        .get_or_init(|| PROFILES.get().map_or_else(|| Box::pin(of_lambda()) as _, |load| load()))
        .await
}

/// Lambda hands a role's keys over in variables, or else at an address that a variable names.
async fn of_lambda() -> SdkConfig {
    let http = https_client();
    let providers = ProviderConfig::without_region()
        .with_behavior_version(Some(BehaviorVersion::latest()))
        .with_http_client(http.clone());
    let credentials = CredentialsProviderChain::first_try(
        "variables",
        EnvironmentVariableCredentialsProvider::new(),
    )
    .or_else("address", EcsCredentialsProvider::builder().configure(&providers).build());
    let mut config = SdkConfig::builder()
        .behavior_version(BehaviorVersion::latest())
        .region(EnvironmentVariableRegionProvider::new().region().await)
        .credentials_provider(SharedCredentialsProvider::new(credentials))
        .http_client(http)
        .retry_config(RetryConfig::standard())
        .timeout_config(timeouts());
    config.set_endpoint_url(env::var("AWS_ENDPOINT_URL").ok());
    config.build()
}

fn timeouts() -> TimeoutConfig {
    TimeoutConfig::builder().operation_timeout(Duration::from_secs(5)).build()
}
