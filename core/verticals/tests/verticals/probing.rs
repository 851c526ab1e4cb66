use portico_protocol::{Offer, OfferPart};
use portico_testkit::{Reply, widget_tool};
use portico_verticals::{ProbeError, probe};

use crate::*;

async fn offer(stub: &Stub) -> Result<Offer, ProbeError> {
    probe(&connect(stub), later()).await
}

async fn failure(stub: &Stub) -> String {
    offer(stub).await.unwrap_err().to_string()
}

#[tokio::test]
async fn every_page_of_every_list_is_read() {
    for stub in [Stub::legacy().with_sse(), Stub::modern()] {
        let stub = stub.with_page_size(2).with_tools(["a", "b", "c", "d", "e"].map(tool));
        stub.set_prompts(["p", "q", "r"].map(|name| json!({"name": name})));
        stub.set_resource_templates([json!({"uriTemplate": "doc://{id}", "name": "doc"})]);
        stub.set_resource(json!({"uri": "doc://1", "text": "one"}));
        let offer = offer(&stub).await.unwrap();
        assert_eq!(offer.tools.iter().map(|tool| tool.name()).collect::<String>(), "abcde");
        let counts = (offer.prompts.len(), offer.resources.len(), offer.resource_templates.len());
        assert_eq!((offer.server.name.as_str(), counts), ("stub", (3, 1, 1)));
        assert!(stub.seen("resources/read").is_empty());
    }
}

#[tokio::test]
async fn an_empty_cursor_is_a_cursor() {
    let stub = legacy();
    stub.on("tools/list", |seen| match seen.params()["cursor"].as_str() {
        None => Reply::Result(json!({"tools": [tool("a")], "nextCursor": ""})),
        Some(_) => Reply::Result(json!({"tools": [tool("b")], "nextCursor": null})),
    });
    assert_eq!(offer(&stub).await.unwrap().tools.len(), 2);
}

#[tokio::test]
async fn an_empty_cursor_that_leads_nowhere_new_ends_the_list() {
    let only_page = Reply::Result(json!({"tools": [tool("a")], "nextCursor": ""}));
    for answer_to_it in [only_page.clone(), Reply::error(-32602, "Invalid cursor")] {
        let stub = legacy();
        stub.once("tools/list", only_page.clone());
        stub.once("tools/list", answer_to_it);
        assert_eq!(offer(&stub).await.unwrap().tools.len(), 1);
    }
}

#[tokio::test]
async fn endless_pages_fail_the_probe() {
    let stub = legacy();
    stub.always("tools/list", Reply::Result(json!({"tools": [], "nextCursor": "again"})));
    assert!(failure(&stub).await.ends_with("so they never end (in tools/list)"));
    stub.on("tools/list", |seen| {
        Reply::Result(json!({"tools": [], "nextCursor": seen.body["id"].to_string()}))
    });
    assert!(failure(&stub).await.contains("more than 1000 pages"));
}

#[tokio::test]
async fn a_declared_but_unserved_list_is_empty() {
    let stub = legacy().with_widget("ui://card", "<p>");
    stub.always("resources/list", Reply::error(-32601, "Method not found"));
    let offer = offer(&stub).await.unwrap();
    assert_eq!((offer.tools.len(), offer.resources.len()), (1, 0));
}

#[tokio::test]
async fn a_failed_later_page_never_gives_a_shorter_list() {
    let stub = Stub::legacy().with_page_size(1).with_tools(["a", "b"].map(tool));
    for reply in [Reply::error(-32601, "gone"), Reply::Result(json!({})), Reply::status(500)] {
        stub.once("tools/list", Reply::Normal);
        stub.once("tools/list", reply);
        assert!(failure(&stub).await.ends_with("(in tools/list)"));
    }
}

#[tokio::test]
async fn widgets_are_found_through_tools_and_lists() {
    for stub in [Stub::legacy(), Stub::modern()] {
        let stub = stub
            .with_tools([widget_tool("a", "ui://linked"), widget_tool("b", "ui://missing")])
            .with_widget("ui://linked", "<p>linked")
            .with_widget("ui://listed", "<p>listed");
        stub.always(
            "resources/list",
            Reply::Result(json!({"resources": [{"uri": "ui://listed"}]})),
        );
        let widgets = offer(&stub).await.unwrap().widgets.unwrap();
        assert_eq!(widgets.keys().collect::<Vec<_>>(), ["ui://linked", "ui://listed"]);
        assert_eq!(widgets["ui://linked"]["contents"][0]["text"], "<p>linked");
    }
}

#[tokio::test]
async fn a_widget_that_fails_is_unread_and_costs_no_other() {
    let stub = legacy().with_widget("ui://card", "<p>").with_widget("ui://map", "<p>");
    let too_large = Reply::Result(json!({"contents": [{"text": "x".repeat(4 << 20)}]}));
    for reply in
        [Reply::error(-32603, "disk"), Reply::status(500), Reply::Result(json!({})), too_large]
    {
        stub.on("resources/read", move |seen| match seen.params()["uri"] == "ui://card" {
            true => reply.clone(),
            false => Reply::Normal,
        });
        let Offer { widgets, unread, .. } = offer(&stub).await.unwrap();
        assert_eq!(Vec::from_iter(widgets.unwrap().into_keys()), ["ui://map"]);
        assert!(matches!(&unread[..], [it] if it.part == OfferPart::Widget("ui://card".into())));
    }
}

#[tokio::test]
async fn a_list_that_fails_or_hangs_is_unread_and_costs_no_tool_or_widget() {
    for (method, part, reply) in [
        ("prompts/list", OfferPart::Prompts, Reply::error(-32603, "disk")),
        ("resources/templates/list", OfferPart::ResourceTemplates, Reply::status(500)),
        ("resources/list", OfferPart::Resources, Reply::Hang),
    ] {
        let stub =
            legacy().with_tools([widget_tool("a", "ui://card")]).with_widget("ui://card", "<p>");
        stub.set_prompts([json!({"name": "p"})]);
        stub.always(method, reply);
        let Offer { tools, widgets, unread, .. } =
            probe(&connect(&stub), in_ms(5000)).await.unwrap();
        assert_eq!((tools.len(), widgets.unwrap().len()), (1, 1));
        assert!(matches!(&unread[..], [it] if it.part == part), "{unread:?}");
    }
}

#[tokio::test]
async fn a_tool_deeper_than_a_result_may_be_does_not_cost_the_list() {
    let deep = (0..80).fold(json!({}), |inner, _| json!({"not": inner}));
    let stub = Stub::legacy().with_tools([tool("a"), json!({"name": "b", "inputSchema": deep})]);
    assert_eq!(offer(&stub).await.unwrap().tools.len(), 2);
}

#[tokio::test]
async fn a_list_or_a_widget_that_is_missing_costs_no_tool() {
    for (method, reply) in [
        ("resources/templates/list", Reply::Result(json!({}))),
        ("resources/templates/list", Reply::status(404)),
        ("resources/templates/list", Reply::error(-32603, "Unknown method")),
        ("resources/read", Reply::error(0, "Unknown resource: ui://card.html")),
    ] {
        let stub = legacy().with_widget("ui://card.html", "<p>A card</p>");
        stub.always(method, reply);
        assert_eq!(probe(&connect(&stub), later()).await.unwrap().tools.len(), 1);
    }
}
