use std::time::Duration;

use portico_protocol::FailureKind;
use portico_telemetry::Settings;
use serde_json::json;

use crate::rig::{ALL, Call, Rig};

#[tokio::test]
async fn insights_follow_each_conversation_in_order() {
    let rig = Rig::new().await;
    let (search, details) = (Call::to("hotel_searchHotels"), Call::to("hotel_getHotelDetails"));
    let (book, refused) = (Call::to("hotel_book_room"), search.clone().refused_for(json!({})));
    let failed = Call::to("flug_searchFlight").failing(FailureKind::ToolError, "");
    let conversations = [
        vec![&refused, &refused, &search, &details, &book],
        vec![&search, &details],
        vec![&failed, &search],
        vec![&book, &refused],
    ];
    let calls = conversations.iter().enumerate().flat_map(|(chat, calls)| {
        calls.iter().zip((1..=60).rev()).map(move |(&call, age)| {
            call.clone().within(&chat.to_string()).ago(Duration::from_secs(age))
        })
    });
    rig.record(Settings::default(), calls.chain([search.clone()])).await;

    let insights = json!(rig.reader.insights(ALL, &Default::default()).await.unwrap());
    assert_eq!((&insights["calls"], &insights["conversations"]), (&json!(12), &json!(4)));
    assert_eq!(
        insights["refusedArguments"],
        json!([{
            "tool": "hotel_searchHotels", "field": "city", "keyword": "required",
            "problem": "is required (string)", "refused": 3, "toolCalls": 7,
        }])
    );
    assert_eq!(
        insights["retries"],
        json!([
            {"tool": "hotel_searchHotels", "failures": 3, "retried": 2, "recovered": 1},
            {"tool": "flug_searchFlight", "failures": 1, "retried": 0, "recovered": 0},
        ])
    );
    assert_eq!(
        insights["switches"],
        json!([{
            "from": "flug_searchFlight", "to": "hotel_searchHotels",
            "count": 1, "afterFailure": 1, "confusable": false,
        }])
    );
    assert_eq!(
        insights["funnel"]["steps"],
        json!([
            {"stage": "search", "calls": 4, "conversations": 3},
            {"stage": "details", "calls": 2, "conversations": 2},
            {"stage": "booking", "calls": 2, "conversations": 1},
        ])
    );
}
