use portico_testkit::{Reply, widget_tool};
use serde_json::json;

use super::*;

const CARD: &str = "ui://card.html";

#[tokio::test]
async fn every_link_to_a_widget_reads_back_that_verticals_html() {
    let links =
        json!({"ui": {"resourceUri": CARD}, "ui/resourceUri": CARD, "openai/outputTemplate": CARD});
    let stubs = ["hotel", "flight"].map(|name| {
        let stub = Stub::legacy().with_tools([tool_with("get_card", "_meta", links.clone())]);
        let content = json!([
            {"type": "resource_link", "uri": CARD, "name": "card"},
            {"type": "resource", "resource": {"uri": CARD, "text": "<p>"}},
        ]);
        stub.always("tools/call", Reply::Result(json!({"content": content, "_meta": links})));
        (name, stub.with_widget(CARD, &format!("<p>{name} card</p>")))
    });
    let config: String = stubs.iter().map(|(name, stub)| stub.config(name)).collect();
    let portico = Project::new(&config).dev();
    let client = portico.client();

    for (name, _) in &stubs {
        let (tool, public) = (format!("{name}_get_card"), format!("ui://{name}/card.html"));
        let expected = links.to_string().replace(CARD, &public);
        let result = client.call(&tool, json!({})).await;
        assert_eq!(client.tool(&tool).await["_meta"].to_string(), expected);
        assert_eq!(result["_meta"].to_string(), expected);
        assert_eq!(result["content"][0]["uri"], public);
        assert_eq!(result["content"][1]["resource"]["uri"], public);
        let widget = client.read(&public).await;
        assert_eq!(widget["uri"], public);
        assert_mentions(&widget["text"], &[&format!("<p>{name} card</p>")]);
    }
}

/// `checks/widgets` runs the bridge in a browser.
#[tokio::test]
async fn a_widget_is_given_the_public_names_of_its_tools() {
    let for_the_app = tool_with("refresh_prices", "_meta", json!({"ui": {"visibility": ["app"]}}));
    let hotel = Stub::legacy()
        .with_tools([widget_tool("get_room", CARD), for_the_app])
        .with_widget(CARD, "<script>openai.callTool('refresh_prices')</script>");
    let portico = in_front_of(&hotel);
    let client = portico.client();

    let widget = client.read("ui://hotel/card.html").await;
    let (bridge, _) = widget["text"].as_str().unwrap().split_once("<script>openai.").unwrap();
    assert!(bridge.contains(r#"["refresh_prices","hotel_refresh_prices"]"#));
    assert_eq!(
        client.tool("hotel_refresh_prices").await["_meta"]["ui"]["visibility"],
        json!(["app"])
    );
    client.call("hotel_refresh_prices", json!({})).await;
    assert_eq!(hotel.seen("tools/call")[0].params()["name"], "refresh_prices");
}

#[tokio::test]
async fn a_widget_keeps_its_mime_type_and_csp() {
    let hotel = Stub::legacy().with_tools([widget_tool("get_room", CARD)]);
    let (kind, csp) =
        ("text/html;profile=mcp-app", json!({"connectDomains": ["https://api.example.com"]}));
    hotel.set_resource(
        json!({"uri": CARD, "mimeType": kind, "text": "<p>", "_meta": {"ui": {"csp": csp}}}),
    );
    let widget = in_front_of(&hotel).client().read("ui://hotel/card.html").await;
    assert_eq!((&widget["mimeType"], &widget["_meta"]["ui"]["csp"]), (&json!(kind), &csp));
}

#[tokio::test]
async fn a_widget_that_a_deploy_removed_still_reads_back() {
    let (old, new) = ("ui://card-v1.html", "ui://card-v2.html");
    let hotel =
        Stub::legacy().with_tools([widget_tool("get_room", old)]).with_widget(old, "<p>one");
    let project = in_front_of(&hotel).project.clone();

    hotel.remove_resource(old);
    hotel.set_widget(new, "<p>two");
    hotel.set_tools([widget_tool("get_room", new)]);
    let portico = project.dev();
    hotel.stop();
    let client = portico.client();
    assert_mentions(&client.tool("hotel_get_room").await, &["ui://hotel/card-v2.html"]);
    assert_mentions(&client.read("ui://hotel/card-v1.html").await["text"], &["<p>one"]);
    assert_mentions(&client.read("ui://hotel/card-v2.html").await["text"], &["<p>two"]);
}

#[tokio::test]
async fn a_widget_that_is_linked_but_not_listed_reads_back_with_its_query() {
    let uri = "ui://widget/card%20one.html?v=2#top";
    let hotel =
        Stub::legacy().with_tools([widget_tool("get_room", uri)]).with_widget(uri, "<p>one");
    hotel.always("resources/list", Reply::Result(json!({"resources": []})));
    let portico = in_front_of(&hotel);
    let tool = portico.client().tool("hotel_get_room").await;
    let public = tool["_meta"]["ui"]["resourceUri"].as_str().unwrap();
    assert_mentions(&portico.client().modern().read(public).await["text"], &["<p>one"]);
}
