//! The proxy over stdio.

use std::{
    io::{BufRead, BufReader, Lines, Write},
    process::{Child, ChildStdout, Stdio},
};

use portico_testkit::{Project, Reply, Stub, eventually, tool};
use serde_json::{Value, json};

struct Host {
    portico: Child,
    lines: Lines<BufReader<ChildStdout>>,
    _project: Project,
}

impl Host {
    fn start(config: &str) -> Self {
        let project = Project::new(config).with_env("LOG_LEVEL", "DEBUG");
        let mut command = project.command(&["serve"]);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut portico = command.spawn().unwrap();
        let lines = BufReader::new(portico.stdout.take().unwrap()).lines();
        Self { portico, lines, _project: project }
    }

    fn write(&mut self, text: &str) {
        self.portico.stdin.as_mut().unwrap().write_all(text.as_bytes()).unwrap();
    }

    fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        self.write(&format!("{message}\n"));
    }

    fn next(&mut self) -> Value {
        serde_json::from_str(&self.lines.next().unwrap().unwrap()).unwrap()
    }

    /// Closes stdin, and gives all that still comes.
    fn finish(mut self) -> Vec<Value> {
        drop(self.portico.stdin.take());
        let rest = self.lines.map(|line| serde_json::from_str(&line.unwrap()).unwrap()).collect();
        assert!(self.portico.wait().unwrap().success());
        rest
    }
}

fn shop() -> Stub {
    Stub::legacy().with_tools([tool("get_item")])
}

fn call(id: u32) -> Value {
    json!({"id": id, "method": "tools/call", "params": {"name": "shop_get_item"}})
}

#[tokio::test]
async fn a_hanging_call_holds_up_no_other_and_gets_no_reply_once_cancelled() {
    let shop = shop();
    shop.once("tools/call", Reply::Hang);
    let mut host = Host::start(&shop.config("shop"));
    host.send(call(1));
    eventually("the call arrives", async || shop.seen("tools/call").pop()).await;
    host.send(call(2));
    assert_eq!(host.next()["id"], 2);
    host.send(json!({"method": "notifications/cancelled", "params": {"requestId": 1}}));
    assert_eq!(host.finish(), [] as [Value; 0]);
}

#[test]
fn bad_lines_cost_only_themselves() {
    let shop = shop();
    let mut host = Host::start(&format!("limits.request_size = 200\n{}", shop.config("shop")));
    host.write(&format!("{{broken\n\r\n{}\n", "x".repeat(100_000)));
    // The last request has no line end, and is still running when stdin ends.
    host.write(
        r#"{"jsonrpc":"2.0","id":3,"method":"tools/call","params":{"name":"shop_get_item"}}"#,
    );
    let replies = host.finish();
    let codes: Vec<_> = replies.iter().map(|reply| reply["error"]["code"].as_i64()).collect();
    assert_eq!(codes, [Some(-32700), Some(-32600), None]);
    assert_eq!(replies[2]["id"], 3);
}

#[test]
fn a_new_tool_is_announced() {
    let shop = shop();
    let mut host = Host::start(&format!("refresh_every = \"50ms\"\n{}", shop.config("shop")));
    host.send(
        json!({"id": 1, "method": "initialize", "params": {"protocolVersion": "2025-06-18"}}),
    );
    assert_eq!(host.next()["result"]["capabilities"]["tools"]["listChanged"], true);
    host.send(json!({"method": "notifications/initialized"}));

    shop.set_tools([tool("get_item"), tool("get_price")]);
    assert_eq!(host.next()["method"], "notifications/tools/list_changed");
    host.send(json!({"id": 2, "method": "tools/list"}));
    assert_eq!(host.finish()[0]["result"]["tools"][1]["name"], "shop_get_price");
}
