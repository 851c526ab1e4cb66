//! What must hold, by a model that knows features and nothing of contracts or policies.

use std::collections::{BTreeMap, BTreeSet};

use portico_protocol::Schema;
use portico_proxy::View;
use portico_releases::CatalogVersion;
use serde_json::Value;

use super::{site::Site, team::Feature};

#[derive(Clone, Copy, Debug, Default)]
pub struct Protections {
    pub needs_sign_in: bool,
    pub is_suspended: bool,
    pub is_retired: bool,
}

#[derive(Debug, Default)]
pub struct Model {
    /// By feature.
    pub protections: BTreeMap<usize, Protections>,
    /// What a feature had when it came back under a name that nobody announced. It holds until an
    /// operator has looked.
    pub inherited: BTreeMap<usize, Protections>,
    pub listed: BTreeSet<usize>,
    pub rolled_back: BTreeSet<usize>,
    pub is_suspended: bool,
    /// The team has deployed something that no refresh has seen, other than a new result field.
    pub is_unseen: bool,
    /// How many calls had to work, and how many were kept from a feature that exists.
    pub served: usize,
    pub stopped: usize,
}

/// Which feature a public name stands for.
pub fn feature_of(features: &[Feature], name: &str) -> usize {
    let own = name.split_once('_').unwrap().1;
    features.iter().position(|feature| feature.names.iter().any(|it| it == own)).unwrap()
}

pub fn name_of(tool: &Value) -> &str {
    tool["name"].as_str().unwrap()
}

impl Protections {
    fn stop(self, is_signed_in: bool) -> bool {
        self.is_suspended || self.is_retired || self.needs_sign_in && !is_signed_in
    }
}

impl Model {
    /// Calls every name that any route lists, on every route, signed in and not.
    pub async fn check(&mut self, site: &Site, trail: &str) {
        let features = site.team.0.lock().unwrap().features.clone();
        let (version, published) = site.published().await;
        self.listed = published.iter().map(|tool| feature_of(&features, name_of(tool))).collect();
        let versions = BTreeSet::from([1, version.div_ceil(2), version.max(2) - 1]);
        let versions = versions.into_iter().map(|it| View::Version(CatalogVersion(it)));
        let others = [View::Published, View::Bypass, View::Candidate("shop".into())];
        let mut lists = Vec::new();
        for view in others.into_iter().chain(versions) {
            lists.push((site.list(&view).await, view));
        }
        let all = lists.iter().flat_map(|(tools, _)| tools);
        let calls: BTreeSet<_> = all.map(|tool| (name_of(tool), argument_of(tool))).collect();

        for ((tools, view), is_signed_in) in lists.iter().flat_map(|it| [(it, false), (it, true)]) {
            let is_public = matches!(view, View::Published | View::Version(_));
            for &(name, argument) in &calls {
                let index = feature_of(&features, name);
                let (feature, place) = (&features[index], format!("{name} on {view:?}\n{trail}"));
                let (called, ran) = site.call(view, is_signed_in, name, argument).await;
                assert!(ran.is_none_or(|ran| ran == index), "another tool ran for {place}");

                let is_stopped = self.stops(index, is_signed_in)
                    || !is_exposed(site, &feature.names)
                    || is_public && !self.listed.contains(&index);
                assert!(!is_stopped || ran.is_none(), "a protection did not hold for {place}");
                self.stopped += usize::from(is_stopped && !feature.is_removed);

                let shape =
                    tools.iter().find(|it| name_of(it) == name && argument_of(it) == argument);
                let Some(shape) = shape.filter(|_| is_public) else { continue };
                let is_bridged = feature.argument == argument
                    || *view == View::Published
                        && feature.adapted_from.as_deref() == Some(argument);
                let can_work = is_bridged && !feature.is_removed && !self.is_unseen;
                let is_allowed =
                    is_signed_in && !is_stopped && is_exposed(site, &[feature.name().into()]);
                if can_work && is_allowed {
                    assert!(called.failure.is_none(), "{called:?} for {place}");
                    self.served += 1;
                }
                if let (Ok(result), None) = (&called.result, called.failure) {
                    let fields = &result["structuredContent"];
                    let promised = Schema::new(shape["outputSchema"].clone());
                    assert!(promised.accepts(fields), "{fields} was not promised for {place}");
                    assert_eq!(result["content"][0]["text"], fields.to_string(), "{place}");
                }
            }
        }
    }

    fn stops(&self, feature: usize, is_signed_in: bool) -> bool {
        let mut all =
            self.protections.get(&feature).into_iter().chain(self.inherited.get(&feature));
        self.is_suspended
            || self.rolled_back.contains(&feature)
            || all.any(|it| it.stop(is_signed_in))
    }
}

fn argument_of(tool: &Value) -> &str {
    tool["inputSchema"]["required"][0].as_str().unwrap()
}

fn is_exposed(site: &Site, names: &[String]) -> bool {
    names.iter().any(|name| site.world.plan.verticals[0].profile.protection.exposes(name))
}
