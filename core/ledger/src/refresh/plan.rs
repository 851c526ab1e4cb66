//! What a refresh is to look at.

use std::{sync::Arc, time::Duration};

use portico_protocol::Vertical;
use portico_releases::{AppSettings, Profile};
use reqwest::Url;

use crate::Publish;

#[derive(Clone, Default)]
pub struct Plan {
    pub brand: Option<String>,
    pub app: AppSettings,
    /// New verticals are listed in this order.
    pub verticals: Vec<VerticalPlan>,
    /// Tells whether their calls are failing.
    pub calls: Option<portico_telemetry::Reader>,
}

#[derive(Clone)]
pub struct VerticalPlan {
    pub profile: Profile,
    pub client: Arc<dyn Vertical>,
    /// The server at `candidate_url`.
    pub staging: Option<Arc<dyn Vertical>>,
    pub addresses: crate::Addresses,
    pub publish: Publish,
    /// For the whole probe.
    pub timeout: Duration,
    pub notify: Option<Url>,
}
