use portico_testkit::{Reply, eventually};
use serde_json::json;

use super::*;

#[tokio::test]
async fn tools_on_every_page_are_listed_and_callable() {
    let hotel = stub_with(&["get_a", "get_b"]).with_page_size(1);
    let portico = in_front_of(&hotel);
    assert_eq!(portico.client().tool_names().await, ["hotel_get_a", "hotel_get_b"]);
    for name in ["hotel_get_a", "hotel_get_b"] {
        let result = portico.client().call(name, json!({"n": 1})).await;
        assert_eq!(result["structuredContent"], json!({"n": 1}));
    }
}

#[tokio::test]
async fn a_dead_vertical_costs_no_other_its_tools_and_joins_when_it_is_up() {
    let (hotel, flight) = (stub_with(&["get_room"]), stub_with(&["get_seat"]));
    flight.stop();
    let config =
        format!("refresh_every = \"1s\"\n{}{}", hotel.config("hotel"), flight.config("flight"));
    let portico = Project::new(&config).dev();
    let client = portico.client();

    client.request("initialize", json!({"protocolVersion": "2025-06-18"})).await.result();
    assert_eq!(client.tool_names().await, ["hotel_get_room"]);
    assert_eq!(client.call("hotel_get_room", json!({})).await.get("isError"), None);
    assert_eq!(finding(&portico, "vertical_unreachable").await["vertical"], "flight");

    flight.restart();
    eventually("flight is listed", async || (client.tools().await.len() == 2).then_some(())).await;
}

#[tokio::test]
async fn verticals_that_never_answer_are_waited_for_together() {
    let silent = [(); 3].map(|()| stub_with(&["get_seat"]));
    let hotel = stub_with(&["get_room"]);
    let mut config = String::new();
    for (index, stub) in silent.iter().enumerate() {
        stub.always("tools/list", Reply::Hang);
        config += &format!("{}timeout = \"3s\"\n", stub.config(&format!("slow{index}")));
    }
    // Asked in turn, the last stub would hear nothing until the others had timed out and hung up.
    let project = Project::new(&(config + &hotel.config("hotel")));
    let starting = std::thread::spawn(move || project.dev());
    let all_waiting = async || silent.iter().all(|stub| stub.unanswered() == 1).then_some(());
    eventually("all three are asked at once", all_waiting).await;

    let portico = starting.join().unwrap();
    assert_eq!(portico.client().tool_names().await, ["hotel_get_room"]);
    let found = findings(&portico, "vertical_unreachable").await;
    assert_eq!(found.len(), 3);
    for (index, finding) in found.iter().enumerate() {
        assert_eq!(finding["vertical"], format!("slow{index}"));
        assert_mentions(&finding["message"], &["timeout"]);
    }
}

#[tokio::test]
async fn a_lost_session_is_opened_again_and_the_tool_runs_once() {
    let hotel = stub_with(&["get_room"]).with_sessions();
    let portico = in_front_of(&hotel);
    portico.client().call("hotel_get_room", json!({})).await;
    hotel.forget_sessions();
    hotel.clear_seen();
    hotel.once("tools/call", Reply::text("the only run"));
    hotel.always("tools/call", Reply::text("another run"));

    assert_mentions(&portico.client().call("hotel_get_room", json!({})).await, &["the only run"]);
    assert_eq!(hotel.seen("initialize")[0].header("mcp-session-id"), None);
}

#[tokio::test]
async fn resources_that_are_declared_but_not_served_cost_nothing() {
    let hotel = stub_with(&["get_room"]).with_widget("ui://card.html", "<p>room");
    let flight = stub_with(&["get_seat"]).with_widget("ui://seat.html", "<p>seat");
    flight.always("resources/list", Reply::error(-32601, "Method not found"));
    flight.always("resources/templates/list", Reply::error(-32601, "Method not found"));
    let portico = Project::new(&(hotel.config("hotel") + &flight.config("flight"))).dev();

    let resources = portico.client().request("resources/list", json!({})).await.result();
    assert_mentions(&resources, &["ui://hotel/card.html"]);
    assert!(portico.client().tool_names().await.contains(&"flight_get_seat".to_owned()));
}

#[tokio::test]
async fn endless_pages_or_a_failed_page_never_shorten_the_list() {
    let hotel = stub_with(&["get_a", "get_b"]).with_page_size(1);
    let portico = Project::new(&format!("catalog_ttl = \"0s\"\n{}", hotel.config("hotel"))).dev();
    let first_page = Reply::Result(json!({"tools": [tool("get_a")], "nextCursor": "1"}));
    for second_page in [first_page, Reply::status(500)] {
        hotel.on("tools/list", move |seen| match seen.params().get("cursor") {
            None => Reply::Normal,
            Some(_) => second_page.clone(),
        });
        portico.project.run(&["refresh"]);
        assert_eq!(portico.client().tool_names().await, ["hotel_get_a", "hotel_get_b"]);
        assert_eq!(finding(&portico, "vertical_unreachable").await["vertical"], "hotel");
    }
}

#[tokio::test]
async fn lists_are_served_without_asking_the_verticals_and_in_one_order() {
    let hotel = stub_with(&["get_b", "get_a"]);
    let portico = in_front_of(&hotel);
    let listed = portico.client().tools().await;
    hotel.clear_seen();
    assert_eq!(portico.client().modern().tools().await, listed);
    for method in ["prompts/list", "resources/list", "resources/templates/list"] {
        portico.client().request(method, json!({})).await.result();
    }
    assert!(hotel.seen("*").is_empty());
}
