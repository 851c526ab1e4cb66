//! What a refresh is to look at.

use std::{sync::Arc, time::Duration};

use portico_protocol::Vertical;
use portico_releases::Profile;
use reqwest::Url;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Default)]
pub struct Plan {
    pub brand: Option<String>,
    /// New verticals are listed in this order.
    pub verticals: Vec<VerticalPlan>,
}

#[derive(Clone)]
pub struct VerticalPlan {
    pub profile: Profile,
    pub client: Arc<dyn Vertical>,
    /// The server at `candidate_url`.
    pub staging: Option<Arc<dyn Vertical>>,
    pub publish: Publish,
    /// For the whole probe.
    pub timeout: Duration,
    pub notify: Option<Url>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Publish {
    /// New and compatible things are published as they are found.
    #[default]
    Auto,
    /// Every change after the first release waits for `publish`.
    Manual,
}
