use std::time::Duration;

use portico_protocol::FailureKind;
use portico_telemetry::{CallQuery, Mode, Settings};
use serde_json::json;

use crate::rig::{ALL, Call, Rig, period};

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

    let insights = json!(rig.reader.insights(ALL, &Default::default(), &period()).await.unwrap());
    assert_eq!((&insights["calls"], &insights["conversations"]), (&json!(12), &json!(4)));
    assert_eq!(
        insights["refusedArguments"],
        json!([{
            "tool": "hotel_searchHotels", "field": "city", "keyword": "required",
            "problem": "is required (string)", "refused": 3, "toolCalls": 7,
            "problems": [{"keyword": "required", "problem": "is required (string)", "refused": 3}],
            "sent": [],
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
            {"stage": "search", "calls": 4, "conversations": 3, "tools": ["hotel_searchHotels"]},
            {"stage": "details", "calls": 2, "conversations": 2, "tools": ["hotel_getHotelDetails"]},
            {"stage": "booking", "calls": 2, "conversations": 1, "tools": ["hotel_book_room"]},
        ])
    );
}

#[tokio::test]
async fn every_conversation_of_the_period_counts_only_for_the_steps_that_it_took() {
    let rig = Rig::new().await;
    let steps = ["hotel_search", "weather_getForecast", "hotel_createBooking"].into_iter();
    let calls = steps.zip([30, 20, 10]).flat_map(|(tool, age)| {
        (0..400)
            .map(move |chat| Call::to(tool).within(&chat.to_string()).ago(Duration::from_mins(age)))
    });
    rig.record(Settings::default(), calls).await;
    let figures = async |period| {
        let insights = rig.reader.insights(ALL, &Default::default(), &period).await.unwrap();
        let steps = insights.funnel.steps.map(|step| step.conversations);
        (insights.calls, insights.conversations, steps, insights.next.is_some())
    };
    assert_eq!(figures(period()).await, (1200, 400, [400, 0, 400], false));
    let until = Some(Call::to("").ago(Duration::from_mins(15)).time);
    assert_eq!(figures(CallQuery { until, ..period() }).await, (800, 400, [400, 0, 0], false));
    assert_eq!(figures(CallQuery { limit: 400, ..period() }).await, (400, 400, [0, 0, 0], true));
}

#[tokio::test]
async fn an_argument_is_ranked_by_its_calls_in_however_many_ways_it_was_wrong() {
    let rig = Rig::new().await;
    let wrong = [(2, json!({})), (2, json!({"city": 1})), (3, json!({"city": "", "board": "x"}))];
    let calls = wrong
        .map(|(times, arguments)| vec![Call::to("hotel_search").refused_for(arguments); times]);
    rig.record(Settings::default(), calls.concat()).await;
    let insights = rig.reader.insights(ALL, &Default::default(), &period()).await.unwrap();
    let rows =
        insights.refused_arguments.iter().map(|it| (&*it.field, it.refused, it.problems.len()));
    assert_eq!(rows.collect::<Vec<_>>(), [("city", 4, 2), ("board", 3, 1)]);
    assert_eq!(rig.calls(ALL, CallQuery { field: Some("city".into()), ..period() }).await.len(), 4);
}

#[tokio::test]
async fn a_refusal_shows_what_was_recorded_of_it_and_the_setting_that_would_tell_more() {
    for (mode, sent) in [(Mode::Shapes, "<string>"), (Mode::Masked, "\"all\"")] {
        let rig = Rig::new().await;
        let refused = Call::to("hotel_search").refused_for(json!({"city": "Rome", "board": "all"}));
        let settings = Settings { modes: [("hotel".into(), mode)].into(), ..Settings::default() };
        rig.record(settings, [refused]).await;
        let insights = rig.reader.insights(ALL, &Default::default(), &period()).await.unwrap();
        assert_eq!(insights.refused_arguments[0].sent, [sent]);
        assert_eq!(insights.hint.is_some(), mode == Mode::Shapes);
    }
}
