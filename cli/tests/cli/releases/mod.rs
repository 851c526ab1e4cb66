//! The decision table and the release commands, as a host and an operator meet them.
//!
//! `dev` serves while other processes refresh and publish on its data folder.

mod adapters;
mod commands;
mod names;
mod protection;
mod results;
mod table;

use portico_testkit::{Client, Output, Project, Running, Stub, eventually, tool};
use serde_json::{Value, json};

/// Refreshes are the test's to start, and an instance asks the store on every request.
const SETTINGS: &str = "catalog_ttl = \"1ms\"\nrefresh_every = \"1h\"\n";

/// One vertical, `shop`, behind a running Portico.
struct Site {
    shop: Stub,
    project: Project,
    dev: Running,
    host: Client,
}

impl Site {
    /// `more` continues the vertical's table in the config.
    fn start(tools: impl IntoIterator<Item = Value>, more: &str) -> Self {
        let shop = Stub::legacy().with_tools(tools);
        let project = Project::new(&format!("{SETTINGS}{}{more}", shop.config("shop")));
        let dev = project.dev();
        Self { host: dev.client(), shop, project, dev }
    }

    fn restart(self) -> Self {
        self.dev.stop();
        let dev = self.project.dev();
        Self { host: dev.client(), dev, ..self }
    }

    /// Runs a command, and waits until the instance serves what it wrote.
    async fn run(&self, command: &str) -> Output {
        let output = self.project.run(&Vec::from_iter(command.split(' '))).exits(0);
        // A refresh's time comes with the pointer, so it tells when the instance has reread that.
        let refreshed = self.project.run(&["refresh", "--format", "json"]).exits(0).json();
        eventually("the instance to catch up", async || {
            let health = self.dev.get("/health").await;
            (health.json["last_refresh"] == refreshed["refreshedAt"]).then_some(())
        })
        .await;
        output
    }

    /// The team deploys these tools, and a refresh finds them.
    async fn deploy(&self, tools: impl IntoIterator<Item = Value>) {
        self.shop.set_tools(tools);
        self.run("refresh").await;
    }

    /// Runs the command that `status` gives for the first held change.
    async fn resolve(&self) {
        let command = self.status()["held"][0]["command"].take();
        self.run(command.as_str().unwrap().strip_prefix("portico ").unwrap()).await;
    }

    fn status(&self) -> Value {
        self.project.run(&["status", "shop", "--format", "json"]).exits(0).json()["verticals"][0]
            .take()
    }

    /// The name and arguments that reach the team's server.
    async fn forwarded(&self, tool: &str, arguments: Value) -> Value {
        let result = self.host.call(tool, arguments).await;
        assert_ne!(result["isError"], true, "{result}");
        let call = self.shop.seen("tools/call").pop().unwrap();
        json!([call.params()["name"], call.params()["arguments"]])
    }

    /// The text of the tool error for a call that must not reach the team's server.
    async fn refused(&self, tool: &str, arguments: Value) -> String {
        self.shop.clear_seen();
        let result = self.host.call(tool, arguments).await;
        assert_eq!(result["isError"], true, "{result}");
        assert!(self.shop.seen("tools/call").is_empty());
        result["content"][0]["text"].as_str().unwrap().into()
    }

    async fn is_unknown(&self, tool: &str) -> bool {
        let error = async |name: &str| {
            let answer = self.host.request("tools/call", json!({"name": name})).await;
            answer.json["error"].to_string().replace(name, "")
        };
        error(tool).await == error("shop_never_was").await
    }
}

/// The tool `search_items` with these string arguments, of which the first is required.
fn search(arguments: &[&str]) -> Value {
    let mut search = tool("search_items");
    for name in arguments {
        search["inputSchema"]["properties"][name] = json!({"type": "string"});
    }
    search["inputSchema"]["required"] = json!([arguments[0]]);
    search
}

const SEARCH: &str = "shop_search_items";

fn with(mut tool: Value, field: &str, value: Value) -> Value {
    tool[field] = value;
    tool
}
