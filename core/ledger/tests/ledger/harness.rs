use std::{sync::Arc, time::Duration};

use portico_conformance::RuleSet;
use portico_ledger::{
    Actor, Command, Error, Ledger, Outcome, Plan, Publish, RefreshOptions, Refresher, Refusal,
    ToolState, VerticalPlan, VerticalStatus,
};
use portico_proxy::View;
use portico_releases::{Catalog, Contract, Link, Profile, Reason, ServedVertical};
use portico_testkit::{Stub, tool};
use portico_verticals::{HttpSettings, HttpVertical};
use serde_json::{Value, json};

/// A ledger, and the plan that its refreshes follow.
#[derive(Clone)]
pub struct World {
    pub ledger: Ledger,
    pub plan: Plan,
}

impl World {
    pub fn new(verticals: &[(&str, &Stub)]) -> Self {
        let verticals = verticals.iter().map(|(id, stub)| vertical(id, stub)).collect();
        Self { ledger: Ledger::in_memory(), plan: Plan { verticals, ..Plan::default() } }
    }

    pub fn on(&self, store: &portico_store::Store) -> Self {
        Self { ledger: Ledger::stored(store), plan: self.plan.clone() }
    }

    /// The first vertical's plan.
    pub fn first(&mut self) -> &mut VerticalPlan {
        &mut self.plan.verticals[0]
    }

    pub async fn try_refresh(&self, options: RefreshOptions) -> Result<Outcome, Error> {
        let refresher = Refresher::new(self.plan.clone(), self.ledger.clone());
        refresher.refresh(&Actor::new("schedule"), options).await
    }

    pub async fn refresh(&self) -> Outcome {
        self.try_refresh(RefreshOptions::default()).await.unwrap()
    }

    pub async fn run(&self, command: Command) -> Outcome {
        self.ledger.apply(&command, &Actor::new("ada"), false).await.unwrap()
    }

    pub async fn refusal(&self, command: Command) -> Refusal {
        let before = self.ledger.reader().status().await.unwrap();
        let outcome = self.ledger.apply(&command, &Actor::new("ada"), false).await;
        assert_eq!(self.ledger.reader().status().await.unwrap(), before);
        match outcome {
            Err(Error::Refused(refusal)) => refusal,
            other => panic!("not refused: {other:?}"),
        }
    }

    pub async fn catalog(&self) -> Catalog {
        self.ledger.reader().catalog(&View::Published).await.unwrap().unwrap()
    }

    pub async fn served(&self, vertical: &str) -> ServedVertical {
        self.catalog().await.vertical(vertical).unwrap().clone()
    }

    pub async fn release(&self, vertical: &str) -> Arc<Contract> {
        self.served(vertical).await.contract
    }

    pub async fn tools(&self, vertical: &str) -> Vec<String> {
        names(&*self.release(vertical).await)
    }

    pub async fn link(&self, vertical: &str, tool: &str) -> Link {
        self.served(vertical).await.bindings.tools.get(tool).cloned().unwrap_or_default()
    }

    pub async fn state(&self, vertical: &str, name: &str) -> ToolState {
        self.status(vertical).await.tools.into_iter().find(|it| *it.name == *name).unwrap()
    }

    pub async fn status(&self, vertical: &str) -> VerticalStatus {
        self.ledger.reader().status().await.unwrap().vertical(vertical).unwrap().clone()
    }

    /// Each held change as "name reason".
    pub async fn held(&self, vertical: &str) -> Vec<String> {
        let held = self.status(vertical).await.held.into_iter();
        let show = |name: String, reason: Reason| format!("{name} {reason:?}");
        held.map(|held| show(held.change.name, held.change.reason)).collect()
    }

    pub async fn has_finding(&self, vertical: &str, rule: &str) -> bool {
        self.catalog().await.reports[vertical].findings.iter().any(|finding| finding.rule == rule)
    }

    pub async fn html(&self, vertical: &str, uri: &str) -> String {
        let served = self.served(vertical).await;
        let body = &served.widget(uri).unwrap().body;
        let body = self.ledger.reader().widget_body(body).await.unwrap().unwrap();
        body["contents"][0]["text"].as_str().unwrap().into()
    }
}

/// Under the `mcp` rules, so that these tests do not turn on a house style.
pub fn vertical(id: &str, stub: &Stub) -> VerticalPlan {
    VerticalPlan {
        profile: Profile { rulebook: RuleSet::MCP.into(), ..Profile::new(id) },
        client: client(stub),
        staging: None,
        addresses: Default::default(),
        publish: Publish::Auto,
        timeout: Duration::from_secs(60),
        notify: None,
    }
}

pub fn client(stub: &Stub) -> Arc<HttpVertical> {
    Arc::new(HttpVertical::new(HttpSettings::new(stub.url().parse().unwrap())).unwrap())
}

pub fn offering(names: &[&str]) -> Stub {
    Stub::modern().with_tools(names.iter().map(|name| tool(name)))
}

pub fn names(release: &Contract) -> Vec<String> {
    release.tools.iter().map(|tool| tool.name().into()).collect()
}

/// The tool with one required argument. Another name for that is a breaking change.
pub fn taking(mut tool: Value, argument: &str) -> Value {
    let properties = json!({argument: {"type": "string"}});
    tool["inputSchema"] =
        json!({"type": "object", "properties": properties, "required": [argument]});
    tool
}

pub fn reworded(mut tool: Value) -> Value {
    tool["description"] = "Fetches one record, given its identifier.".into();
    tool
}

/// The tool with an error finding under every rule set.
pub fn broken(mut tool: Value) -> Value {
    tool["inputSchema"] = Value::Null;
    tool
}

pub fn publish(vertical: &str, only: &[&str], force: bool) -> Command {
    let only = only.iter().map(ToString::to_string).collect();
    Command::Publish { vertical: vertical.into(), only, candidate: None, force }
}

pub fn rollback(vertical: &str) -> Command {
    Command::Rollback { vertical: vertical.into(), to: None }
}

pub fn suspend(name: &str) -> Command {
    Command::Suspend { subject: name.into(), message: "Back at noon.".into() }
}

/// Text that gzip cannot shrink by much.
pub fn noise(bytes: usize) -> String {
    (0..bytes.div_ceil(64)).map(|n| portico_protocol::json::content_hash(&n)).collect()
}
