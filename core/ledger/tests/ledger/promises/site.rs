//! A proxy and a ledger on one store, in front of a [`Team`].

use std::{sync::Arc, time::Duration};

use axum::http::HeaderMap;
use portico_conformance::{RuleSet, Rulebook};
use portico_embedded::Embedded;
use portico_ledger::{Catalogs, Ledger, Plan, VerticalPlan};
use portico_protocol::{Access, Object, User, json};
use portico_proxy::{
    AnsweredCall, Called, Caller, Context, Guard, Host, Limits, Proxy, ProxyParts, Recorder,
    VerticalClient, View, WidgetContext,
};
use portico_releases::Profile;
use portico_store::Store;
use serde_json::{Value, json};

use super::team::Team;
use crate::harness::{World, offering, vertical};

pub struct Site {
    pub team: Arc<Team>,
    pub world: World,
    proxy: Proxy,
    embedded: Embedded,
}

impl Site {
    pub fn new() -> Self {
        let (team, embedded) = (Arc::new(Team::default()), Embedded::in_memory().unwrap());
        let rulebook = Rulebook { oauth: true, ..RuleSet::MCP.into() };
        let mut profile = Profile { rulebook, ..Profile::new("shop") };
        profile.protection.oauth = true;
        let shop =
            VerticalPlan { profile, client: team.clone(), ..vertical("shop", &offering(&[])) };
        let plan = Plan { verticals: vec![shop], ..Plan::default() };
        let world = World { ledger: Ledger::stored(&Store::local(&embedded.url())), plan };
        Self { proxy: proxy(&world), team, world, embedded }
    }

    /// With the config as it is now, and nothing in memory.
    pub fn restart(&mut self) {
        self.world = self.world.on(&Store::local(&self.embedded.url()));
        self.proxy = proxy(&self.world);
    }

    /// The catalog's number and its tools, once the proxy has caught up with the ledger.
    pub async fn published(&self) -> (u64, Vec<Value>) {
        let stored = self.world.catalog().await;
        portico_testkit::eventually("the proxy to catch up", async || {
            let served = self.proxy.catalog().await.ok()?;
            let [served, stored] = [&*served, &stored].map(|it| format!("{it:?}"));
            (served == stored).then_some(())
        })
        .await;
        (stored.version.0, self.list(&View::Published).await)
    }

    pub async fn list(&self, view: &View) -> Vec<Value> {
        let request = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/list"});
        let reply = self.proxy.handle_parsed(request, &context(view, false)).await;
        let reply = json::parse(&reply.body.unwrap(), json::MAX_DEPTH).unwrap();
        reply["result"]["tools"].as_array().unwrap_or_else(|| panic!("{reply}")).clone()
    }

    /// How the call ended, and which of the team's features it ran.
    pub async fn call(
        &self,
        view: &View,
        is_signed_in: bool,
        name: &str,
        argument: &str,
    ) -> (Called, Option<usize>) {
        let context = context(view, is_signed_in);
        let called = self.proxy.call(name, json!({argument: "x"}), &context).await.unwrap();
        (called, self.team.0.lock().unwrap().ran.take())
    }
}

fn context(view: &View, is_signed_in: bool) -> Context {
    let scopes = vec!["team".into(), "operator".into()];
    Context {
        view: view.clone(),
        access: Access::Reviewer,
        user: is_signed_in.then(|| User { subject: "ada".into(), scopes, claims: Object::new() }),
        resource_metadata: Some("https://app.example/metadata".into()),
        ..Context::default()
    }
}

fn proxy(world: &World) -> Proxy {
    let shop = &world.plan.verticals[0];
    let client = VerticalClient {
        client: shop.client.clone(),
        staging: None,
        timeout: shop.timeout,
        protection: shop.profile.protection.clone(),
        guard: Guard::default(),
    };
    Proxy::new(ProxyParts {
        catalogs: Arc::new(Catalogs::new(world.ledger.reader(), Duration::MAX)),
        clients: [(shop.profile.id.clone(), client)].into(),
        host: Arc::new(Bystander),
        recorder: Arc::new(Bystander),
        rate_limiter: None,
        limits: Limits::default(),
    })
}

/// A host with no ways of its own, and a recorder that forgets.
struct Bystander;

impl Host for Bystander {
    fn caller(&self, _: &Value, _: &HeaderMap) -> Caller {
        Caller::default()
    }

    fn prepare_widget(&self, _: &mut Object, _: &WidgetContext<'_>) {}

    fn sign_in_result(&self, _: &str, _: &Value, _: &HeaderMap) -> Option<Object> {
        None
    }
}

impl Recorder for Bystander {
    fn record(&self, _: &AnsweredCall<'_>) {}
}
