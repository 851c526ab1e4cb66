use std::{collections::BTreeMap, fmt, sync::Arc};

use portico_conformance::Report;
use portico_protocol::VerticalId;
use serde::{Deserialize, Serialize};

use crate::{Controls, Release, ReleaseId};

/// Counts up whenever the set of releases changes.
#[derive(
    Clone, Copy, Debug, Default, Deserialize, Eq, Hash, Ord, PartialEq, PartialOrd, Serialize,
)]
#[serde(transparent)]
pub struct CatalogVersion(pub u64);

impl fmt::Display for CatalogVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// All that an instance serves from: one release a vertical, and the controls in force now.
#[derive(Clone, Debug, Default)]
pub struct Catalog {
    pub version: CatalogVersion,
    /// In the order in which they are listed.
    pub releases: Vec<(ReleaseId, Arc<Release>)>,
    pub controls: Controls,
    /// What the last refresh found, also for verticals that have no release yet.
    pub reports: BTreeMap<VerticalId, Report>,
}
