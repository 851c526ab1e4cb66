//! Random histories of team changes, config edits, operator commands and restarts. After each step:
//!
//! 1. What hosts see changes only by a publish, and never without the catalog's number.
//! 2. A call that Portico can keep working works, and its result is what was listed.
//! 3. No protected feature runs, on any route or under any name.

mod model;
mod site;
mod team;

use std::collections::BTreeSet;

use fastrand::Rng;
use model::{Model, Protections, feature_of, name_of};
use portico_ledger::{Actor, Command, Error, Publish};
use portico_protocol::Namespace;
use site::Site;
use team::Feature;

use crate::harness::{publish, rollback, suspend};

const STEPS: usize = 30;

struct History {
    random: Rng,
    site: Site,
    model: Model,
    /// The steps so far, for the message of a failure.
    trail: String,
}

/// `PORTICO_SEEDS=500` plays more.
#[tokio::test(flavor = "multi_thread")]
async fn the_promises_hold_through_any_history() {
    let seeds = std::env::var("PORTICO_SEEDS").map_or(5, |seeds| seeds.parse().unwrap());
    let (mut served, mut stopped) = (0, 0);
    for seed in 0..seeds {
        let (random, trail) = (Rng::with_seed(seed), format!("seed {seed}"));
        let mut history = History { random, site: Site::new(), model: Model::default(), trail };
        history.play().await;
        (served, stopped) = (served + history.model.served, stopped + history.model.stopped);
    }
    assert!(served > 300 && stopped > 300, "too little was tried: {served}, {stopped}");
}

impl History {
    async fn play(&mut self) {
        self.add();
        self.add();
        self.site.world.refresh().await;
        for _ in 0..STEPS {
            let (version, before) = self.site.published().await;
            match self.random.u8(..10) {
                0..5 => self.team_change(),
                5..7 => self.config_edit(),
                _ => self.command(&before).await,
            }
            let (middle_version, middle) = self.site.published().await;
            let is_command = self.trail.lines().last().is_some_and(|it| it.starts_with("operator"));
            assert!(middle == before || is_command && middle_version > version, "{}", self.trail);
            self.model.check(&self.site, &self.trail).await;
            self.refresh(middle_version, &middle).await;
        }
    }

    async fn refresh(&mut self, version: u64, before: &[serde_json::Value]) {
        if self.random.u8(..4) == 0 {
            self.site.restart();
        }
        let status = self.site.world.refresh().await.status.verticals.remove(0);
        self.model.is_unseen = false;
        let (next_version, after) = self.site.published().await;
        let may_publish =
            status.publish == Publish::Auto && !status.pinned && status.down.is_none();
        assert!(after == before || may_publish && next_version > version, "{}", self.trail);
        let names =
            |tools: &'_ [_]| tools.iter().map(name_of).map(String::from).collect::<BTreeSet<_>>();
        assert!(names(before).is_subset(&names(&after)), "a refresh unlisted\n{}", self.trail);

        let deployed = self.site.team.0.lock().unwrap().features.clone();
        let protection = &self.site.world.plan.verticals[0].profile.protection;
        for (index, feature) in deployed.iter().enumerate().filter(|_| status.down.is_none()) {
            let is_seen = !feature.is_removed && protection.exposes(feature.name());
            self.model.protections.entry(index).or_default().needs_sign_in |=
                is_seen && feature.declares_sign_in;
        }
        self.model.check(&self.site, &self.trail).await;
    }

    fn note(&mut self, step: impl std::fmt::Display) {
        self.trail = format!("{}\n{step}", self.trail);
    }

    fn fresh(&mut self, stem: &str) -> String {
        format!("{stem}{}", self.random.u32(..))
    }

    fn add(&mut self) -> usize {
        let (names, argument) = (vec![self.fresh("get")], self.fresh("by"));
        let features = &mut self.site.team.0.lock().unwrap().features;
        features.push(Feature { names, argument, ..Feature::default() });
        features.len() - 1
    }

    fn some_feature(&mut self) -> (usize, Feature) {
        let features = self.site.team.0.lock().unwrap().features.clone();
        let offered: Vec<_> =
            features.into_iter().enumerate().filter(|it| !it.1.is_removed).collect();
        self.random.choice(offered).unwrap_or_else(|| {
            let index = self.add();
            (index, self.site.team.0.lock().unwrap().features[index].clone())
        })
    }

    fn team_change(&mut self) {
        let (index, mut feature) = self.some_feature();
        let kind = self.random.u8(..12);
        let is_left_out = !self.site.world.first().profile.protection.exposes(feature.name());
        match kind {
            0 => _ = self.add(),
            1 => feature.is_removed = true,
            // Portico does not look at a tool that is left out, so it cannot follow its renames.
            2 | 3 if !is_left_out => feature.names.push(self.fresh("get")),
            4 => {
                feature.is_removed = true;
                let (heir, had) = (self.add(), self.model.protections.get(&index).copied());
                let is_switched_off = had.is_some_and(|it| it.is_suspended || it.is_retired);
                let is_known = self.model.listed.contains(&index) || is_switched_off;
                self.model
                    .inherited
                    .extend(had.filter(|_| is_known && !is_left_out).map(|it| (heir, it)));
            }
            5 | 6 => {
                let earlier = std::mem::replace(&mut feature.argument, self.fresh("by"));
                feature.adapted_from = (kind == 5).then_some(earlier);
            }
            7 => feature.optional_arguments += 1,
            8 => feature.wording += 1,
            9 => feature.declares_sign_in ^= true,
            10 => feature.result_fields += 1,
            _ => {}
        }
        self.note(format!("team change {kind}: {index} is {feature:?}"));
        self.model.is_unseen = kind < 10;
        let mut deployed = self.site.team.0.lock().unwrap();
        (deployed.features[index], deployed.is_down) = (feature, kind == 11);
    }

    fn config_edit(&mut self) {
        let (index, feature) = self.some_feature();
        let (kind, features) =
            (self.random.u8(..8), self.site.team.0.lock().unwrap().features.clone());
        let shop = self.site.world.first();
        let protection = &mut shop.profile.protection;
        match kind {
            0 => shop.publish = Publish::Manual,
            1 => shop.publish = Publish::Auto,
            2 | 3 if protection.exposes(feature.name()) => {
                protection.tool_scopes.insert(feature.name().into(), vec!["operator".into()]);
                self.model.protections.entry(index).or_default().needs_sign_in = true;
            }
            4 => protection.tool_scopes.clear(),
            5 => {
                let others = features.iter().filter(|it| it.name() != feature.name());
                let others = others.map(|it| it.name().into()).collect();
                protection.expose = protection.expose.is_none().then_some(others);
                // An old name is refused until a refresh has seen that its tool is exposed again.
                self.model.is_unseen = true;
                self.model.inherited.clear();
            }
            6 => shop.profile.open_results ^= true,
            _ => shop.profile.namespace = Namespace::new(["shop", "store"][self.random.usize(..2)]),
        }
        self.note(format!("config edit {kind}: {index}"));
        self.site.restart();
    }

    async fn command(&mut self, listed: &[serde_json::Value]) {
        let features = self.site.team.0.lock().unwrap().features.clone();
        let prefix = self.site.world.first().profile.namespace.clone();
        let switched =
            self.site.world.status("shop").await.tools.into_iter().map(|it| it.name.to_string());
        let names: Vec<_> = listed.iter().map(name_of).map(String::from).chain(switched).collect();
        let name = self.random.choice(names).unwrap_or_else(|| "shop".into());
        let command = match self.random.u8(..10) {
            0 => publish("shop", &[], false),
            1 | 2 => publish("shop", &[], true),
            3 | 4 => rollback("shop"),
            5 => suspend(&name),
            6 if name != "shop" => Command::Retire(name.as_str().into()),
            7 => Command::Resume(name.as_str().into()),
            8 if !self.model.is_suspended => suspend("shop"),
            _ => Command::Resume("shop".into()),
        };
        let before = self.site.world.tools("shop").await;
        let outcome = self.site.world.ledger.apply(&command, &Actor::new("ada"), false).await;
        self.note(format!("operator: {command:?}: {:?}", outcome.as_ref().err()));
        match outcome {
            Ok(_) => {}
            Err(Error::Refused(_)) => return,
            Err(error) => panic!("{error}"),
        }
        let after = self.site.world.tools("shop").await;
        let model = &mut self.model;
        let of = |name: &str| feature_of(&features, name);
        match command {
            Command::Publish { force, .. } => {
                model.rolled_back.clear();
                model.inherited.clear();
                let configured = &self.site.world.plan.verticals[0].profile.protection.tool_scopes;
                for (index, protections) in model.protections.iter_mut().filter(|_| force) {
                    let mut names = features[*index].names.iter();
                    protections.needs_sign_in =
                        names.any(|it| configured.contains_key(it.as_str()));
                }
            }
            Command::Rollback { .. } => {
                let kept: BTreeSet<_> = after.iter().map(|it| of(it)).collect();
                model
                    .rolled_back
                    .extend(before.iter().map(|it| of(it)).filter(|it| !kept.contains(it)));
                model.rolled_back.retain(|it| !kept.contains(it));
            }
            Command::Suspend { subject, .. } if subject.name == "shop" => model.is_suspended = true,
            Command::Resume(subject) if subject.name == "shop" => model.is_suspended = false,
            Command::Suspend { .. } => {
                model.protections.entry(of(&name)).or_default().is_suspended = true
            }
            Command::Retire(_) => {
                // An earlier name goes alone.
                let is_current = *prefix.public_name(features[of(&name)].name()) == name;
                model.protections.entry(of(&name)).or_default().is_retired |= is_current;
                model.inherited.clear();
            }
            _ => {
                let protections = model.protections.entry(of(&name)).or_default();
                *protections = Protections {
                    needs_sign_in: protections.needs_sign_in,
                    ..Protections::default()
                };
                model.inherited.clear();
            }
        }
    }
}
