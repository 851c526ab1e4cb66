//! What one catalog version shows to hosts. The number moves exactly when this does.

use std::collections::BTreeSet;

use portico_protocol::VerticalId;
use portico_releases::{AppSettings, ReleaseId, ServedVertical, Widget};
use serde::{Deserialize, Serialize};

use super::State;

#[derive(Debug, Deserialize, Serialize)]
pub(crate) struct Edition {
    pub(crate) app: Option<AppSettings>,
    pub(crate) verticals: Vec<Listing>,
}

#[derive(Debug, Deserialize, PartialEq, Serialize)]
pub(crate) struct Listing {
    pub(crate) id: VerticalId,
    pub(crate) release: ReleaseId,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) retired: bool,
    /// The keys of what the release has and hosts are not shown.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub(crate) unlisted: BTreeSet<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) followed_widgets: Vec<Widget>,
}

impl Edition {
    pub(crate) fn of(state: &State) -> Self {
        let listing = |served: &ServedVertical| Listing {
            id: served.id().clone(),
            release: served.release.clone(),
            retired: served.is_retired(),
            unlisted: served.policy.retired_in(&served.contract).map(|item| item.key()).collect(),
            followed_widgets: served.bindings.followed_widgets.clone(),
        };
        Self {
            app: state.head.app.clone(),
            verticals: state.served().iter().map(listing).collect(),
        }
    }

    /// Whatever widget bodies follow their servers.
    pub(crate) fn lists_the_same_as(&self, other: &Self) -> bool {
        let same = |(a, b): (&Listing, &Listing)| {
            (&a.release, a.retired, &a.unlisted) == (&b.release, b.retired, &b.unlisted)
        };
        self.verticals.len() == other.verticals.len()
            && self.verticals.iter().zip(&other.verticals).all(same)
    }

    /// Where `earlier` has no settings, hosts were shown those that are now written down.
    pub(crate) fn differs_from(&self, earlier: &Self) -> bool {
        self.verticals != earlier.verticals || earlier.app.is_some() && self.app != earlier.app
    }
}
