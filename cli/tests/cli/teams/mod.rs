//! Teams that ship with a token of their own: `plan`, writes through `--remote`, and the trail.

mod audit;
mod plan;
mod writes;

use portico_testkit::{Output, Project, Running, Stub, tool, widget_tool};
use serde_json::{Value, json};

const CARD: &str = "ui://card.html";

/// A closed Portico with `shop` and `depot`. It refreshes only when told to.
struct Company {
    portico: Running,
    shop: Stub,
    depot: Stub,
}

impl Company {
    fn start(shop_keys: &str) -> Self {
        Self::with(shop(), shop_keys)
    }

    fn with(shop: Stub, shop_keys: &str) -> Self {
        let depot = Stub::legacy().with_tools([tool("count_pallets")]);
        let top = "refresh_every = \"1h\"\ncatalog_ttl = \"50ms\"\naccess.dashboards = \"token\"\n";
        let config = format!("{top}{}{}{shop_keys}\n", depot.config("depot"), shop.config("shop"));
        Self { portico: Project::new(&config).dev(), shop, depot }
    }

    /// With the store itself.
    fn operator(&self, args: &[&str]) -> Output {
        self.portico.project.clone().with_env("USER", "ada").run(args)
    }

    /// The CI of a team, which has a token and nothing else.
    fn team(&self, name: &str, grant: &[&str]) -> Team {
        let token =
            self.operator(&[&["token", "--name", name][..], grant].concat()).exits(0).stdout;
        Team {
            project: Project::demo().with_env("PORTICO_TOKEN", &token),
            url: self.portico.url(""),
        }
    }

    fn shop_team(&self) -> Team {
        self.team("shop-ci", &["--vertical", "shop", "--write"])
    }
}

struct Team {
    project: Project,
    url: String,
}

impl Team {
    fn run(&self, args: &[&str]) -> Output {
        self.project.run(&[&["--remote", self.url.as_str()][..], args].concat())
    }

    #[track_caller]
    fn is_refused(&self, args: &[&str], reason: &str) {
        let error = self.run(args).exits(2).stderr;
        assert!(error.contains(reason), "{args:?}: {error}");
    }
}

fn tools() -> Vec<Value> {
    vec![tool("get_item"), widget_tool("show_cart", CARD)]
}

fn shop() -> Stub {
    Stub::legacy().with_tools(tools()).with_widget(CARD, "<p>A cart</p>")
}

/// The tools, with one field of `get_item` changed.
fn changed(pointer: &str, value: Value) -> Vec<Value> {
    let mut tools = tools();
    *tools[0].pointer_mut(pointer).unwrap() = value;
    tools
}

fn reworded(words: &str) -> Vec<Value> {
    changed("/description", format!("Gets one item of the shop, {words}.").into())
}

fn reach(shop: &Stub, domain: &str) {
    shop.set_resource(json!({
        "uri": CARD, "mimeType": "text/html;profile=mcp-app", "text": "<p>A new cart</p>",
        "_meta": {"ui": {"csp": {"connectDomains": [domain]}}},
    }));
}

fn lines(output: Output) -> Vec<Value> {
    output.exits(0).stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}
