//! The one DynamoDB client, for AWS or for a local endpoint.

use std::{sync::Arc, time::Duration};

use aws_config::SdkConfig;
use aws_sdk_dynamodb::{
    Client, Config,
    config::{
        BehaviorVersion, Builder, Credentials, Region, SharedHttpClient,
        StalledStreamProtectionConfig, retry::RetryConfig, timeout::TimeoutConfig,
    },
    error::{ProvideErrorMetadata, SdkError},
    operation::query::builders::QueryFluentBuilder,
};
use aws_smithy_http_client::tls::{Provider, rustls_provider::CryptoMode};

use crate::{StoreError, TableNames, item::Item};

/// A connection to both tables. Cheap to clone, and it asks nothing of the store until it is used.
#[derive(Clone, Debug)]
pub struct Store {
    pub(crate) client: Client,
    pub(crate) tables: Arc<TableNames>,
    /// On AWS the tables belong to the stack; elsewhere they are made here.
    pub(crate) is_local: bool,
    is_embedded: bool,
}

impl Store {
    /// A local endpoint, which gets dummy credentials. Tables are made when they are found missing.
    pub fn local(url: &str) -> Self {
        Self::local_with_tables(url, TableNames::default())
    }

    /// The store that runs in this process, and so ends with it.
    pub fn embedded(url: &str) -> Self {
        Self { is_embedded: true, ..Self::local(url) }
    }

    pub fn local_with_tables(url: &str, tables: TableNames) -> Self {
        // Loading the system's root certificates is most of a cold start, so plain HTTP skips it.
        let http = if url.starts_with("http://") {
            aws_smithy_http_client::Builder::new().build_http()
        } else {
            https_client()
        };
        let config = Config::builder()
            .behavior_version(BehaviorVersion::latest())
            .http_client(http)
            .endpoint_url(url)
            .region(Region::from_static("eu-central-1"))
            .credentials_provider(Credentials::new("local", "local", None, None, "portico"));
        Self::new(config, tables, true)
    }

    /// A deployed stack's tables. Load `config` with [`https_client`].
    pub fn aws(config: &SdkConfig, tables: TableNames) -> Self {
        Self::new(Builder::from(config), tables, false)
    }

    fn new(config: Builder, tables: TableNames, is_local: bool) -> Self {
        let timeouts = TimeoutConfig::builder()
            .connect_timeout(Duration::from_secs(2))
            .operation_attempt_timeout(Duration::from_secs(5))
            .operation_timeout(Duration::from_secs(10));
        let config = config
            .timeout_config(timeouts.build())
            .retry_config(RetryConfig::standard().with_initial_backoff(Duration::from_millis(50)))
            // The timeouts already cover a stalled body, without a timer for each one.
            .stalled_stream_protection(StalledStreamProtectionConfig::disabled());
        let (client, tables) = (Client::from_conf(config.build()), Arc::new(tables));
        Self { client, tables, is_local, is_embedded: false }
    }

    pub fn table_names(&self) -> &TableNames {
        &self.tables
    }

    pub fn is_local(&self) -> bool {
        self.is_local
    }

    pub fn is_embedded(&self) -> bool {
        self.is_embedded
    }

    /// Every request goes through here, so that a local endpoint gets its tables on first use, and
    /// again after it was emptied, at no cost to the requests that find them.
    pub async fn send<T, E, F>(&self, request: impl Fn(&Client) -> F) -> Result<T, SdkError<E>>
    where
        E: ProvideErrorMetadata,
        F: Future<Output = Result<T, SdkError<E>>>,
    {
        // Boxed, because the SDK's futures are many kilobytes each.
        match Box::pin(request(&self.client)).await {
            Err(error) if self.is_local && error.code() == Some("ResourceNotFoundException") => {}
            outcome => return outcome,
        }
        if let Err(error) = Box::pin(self.create_missing_tables()).await {
            tracing::warn!(%error, "the store's tables could not be made");
        }
        Box::pin(request(&self.client)).await
    }

    /// Follows a query through all its pages.
    pub async fn query_all(
        &self,
        query: impl Fn(&Client) -> QueryFluentBuilder,
    ) -> Result<Vec<Item>, StoreError> {
        let (mut items, mut start) = (Vec::new(), None);
        loop {
            let page =
                self.send(|client| query(client).set_exclusive_start_key(start.clone()).send());
            let page = page.await?;
            items.extend(page.items.unwrap_or_default());
            start = page.last_evaluated_key;
            if start.is_none() {
                return Ok(items);
            }
        }
    }
}

/// The HTTP client for AWS SDKs, on ring. Build it once: it reads the system's root certificates.
pub fn https_client() -> SharedHttpClient {
    aws_smithy_http_client::Builder::new()
        .tls_provider(Provider::Rustls(CryptoMode::Ring))
        .build_https()
}
