//! The dashboards, on a Portico with two teams and closed doors.

mod access;
mod catalog;
mod logs;
mod markup;
mod outages;
mod size;
mod truth;

use jiff::{SignedDuration, Timestamp};
use portico_access::{Grant, Pass, Tokens};
use portico_testkit::{Answer, Project, Running, Stub, eventually, http, tool, widget_tool};
use scraper::{Html, Selector};
use serde_json::{Value, json};

const SECRET: &str = "a-secret-that-is-only-for-these-tests";
const HTML: &str = "text/html,application/xhtml+xml,*/*;q=0.8";
const JSON: &str = "application/json";

/// `shop` and `vault`, each with a widget, a tool that needs an `id`, and a withheld tool.
struct Site {
    portico: Running,
    shop: Stub,
    _vault: Stub,
}

impl Site {
    fn start() -> Self {
        Self::with(team("shop"), "")
    }

    /// `settings` are further keys of the shop's table.
    fn with(shop: Stub, settings: &str) -> Self {
        let vault = team("vault");
        // Under the default rules, each team would be told of the other's published look-alikes.
        let config = format!(
            "rules = \"mcp\"\n[access]\ndashboards = \"token\"\nsecret = \"{SECRET}\"\n\
             [telemetry]\narguments = \"masked\"\n{}\n{settings}{}",
            shop.config("shop"),
            vault.config("vault"),
        );
        Self { portico: Project::new(&config).dev(), shop, _vault: vault }
    }

    async fn fetch(&self, path: &str, accept: &str, token: Option<&str>) -> Answer {
        let request = http().get(self.portico.url(path)).header("accept", accept);
        Answer::to(token.into_iter().fold(request, |request, it| request.bearer_auth(it))).await
    }

    /// As a reviewer's script.
    async fn json(&self, path: &str) -> Answer {
        self.fetch(path, JSON, Some(&reviewer())).await
    }

    /// As a reviewer's browser.
    async fn page(&self, path: &str) -> Html {
        let answer = self.fetch(path, HTML, Some(&reviewer())).await;
        assert_eq!(answer.status, 200, "{path}: {}", answer.text);
        Html::parse_document(&answer.text)
    }

    /// Makes a call in the one conversation `chat`, and returns its record once that is stored.
    async fn call(&self, tool: &str, arguments: Value) -> Value {
        let client = self.portico.client().with_header("openai-conversation-id", "chat");
        let params = json!({"name": tool, "arguments": arguments});
        let answer = client.request("tools/call", params).await;
        let path = format!("/logs?id={}", answer.header("x-request-id").unwrap());
        eventually("the call is stored", async || {
            self.json(&path).await.json["calls"].get(0).cloned()
        })
        .await
    }
}

fn team(name: &str) -> Stub {
    let uri = format!("ui://{name}-card.html");
    let mut get_item = tool("get_item");
    get_item["inputSchema"] =
        json!({"type": "object", "properties": {"id": {"type": "string"}}, "required": ["id"]});
    let tools = [widget_tool("search_items", &uri), get_item, json!({"name": "get_nothing"})];
    Stub::legacy().with_tools(tools).with_widget(&uri, "<p>A card</p>")
}

fn token(secret: &str, grant: Grant, minutes: i64) -> String {
    let expires = Timestamp::now() + SignedDuration::from_mins(minutes);
    Tokens::new(secret).issue(&Pass { grant, expires })
}

fn reviewer() -> String {
    token(SECRET, Grant::Reviewer, 60)
}

/// For a URL or a form.
fn escaped(text: &str) -> String {
    text.bytes().map(|byte| format!("%{byte:02X}")).collect()
}

/// The text of each element that `selector` finds, with its white space tidied.
fn texts(page: &Html, selector: &str) -> Vec<String> {
    let selector = Selector::parse(selector).unwrap();
    let texts = page.select(&selector).map(|element| element.text().collect::<String>());
    texts.map(|text| text.split_whitespace().collect::<Vec<_>>().join(" ")).collect()
}

#[track_caller]
fn attribute(page: &Html, selector: &str, name: &str) -> String {
    let element = page.select(&Selector::parse(selector).unwrap()).next();
    element.and_then(|element| element.attr(name)).expect(selector).to_owned()
}
