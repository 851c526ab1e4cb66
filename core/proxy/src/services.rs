//! What the proxy is made from, and what every request uses of it.

use std::{collections::HashMap, sync::Arc, time::Duration};

use portico_protocol::{Vertical, VerticalId};
use portico_releases::Protection;

use crate::{
    CatalogSource, Guard, Host, Limits, RateLimiter, Recorder, breaker::Breaker, catalog::Indexes,
};

/// How to reach a vertical. What it offers comes from the catalog alone.
#[derive(Clone)]
pub struct VerticalClient {
    pub client: Arc<dyn Vertical>,
    /// The team's staging server, which previews call.
    pub staging: Option<Arc<dyn Vertical>>,
    pub timeout: Duration,
    pub guard: Guard,
    /// It holds from the start of the process, before any refresh has written it into the policy.
    pub protection: Protection,
}

pub struct ProxyParts {
    pub catalogs: Arc<dyn CatalogSource>,
    pub clients: HashMap<VerticalId, VerticalClient>,
    pub host: Arc<dyn Host>,
    pub recorder: Arc<dyn Recorder>,
    pub rate_limiter: Option<Arc<dyn RateLimiter>>,
    pub limits: Limits,
}

pub(crate) struct Services {
    pub indexes: Indexes,
    pub clients: HashMap<VerticalId, (VerticalClient, Breaker)>,
    pub host: Arc<dyn Host>,
    pub recorder: Arc<dyn Recorder>,
    pub rate_limiter: Option<Arc<dyn RateLimiter>>,
    pub limits: Limits,
}

impl From<ProxyParts> for Services {
    fn from(
        ProxyParts { catalogs, clients, host, recorder, rate_limiter, limits }: ProxyParts,
    ) -> Self {
        let protections =
            clients.iter().map(|(id, client)| (id.clone(), client.protection.clone()));
        let indexes = Indexes::new(catalogs, protections.collect());
        let clients = clients.into_iter().map(|(id, client)| (id, (client, Breaker::new(&limits))));
        Self { indexes, clients: clients.collect(), host, recorder, rate_limiter, limits }
    }
}
