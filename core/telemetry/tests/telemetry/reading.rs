use std::time::Duration;

use portico_protocol::{Access, CallStatus, FailureKind};
use portico_telemetry::{CallQuery, CallRecord, Light, Settings, Window, parse_query};
use serde_json::json;

use crate::{
    relay::Fault,
    rig::{ALL, Call, Rig, period},
};

fn sharded(shards: u16) -> Settings {
    Settings { shards, ..Settings::default() }
}

/// Call `n` is `n` seconds old.
fn mixed_calls() -> impl Iterator<Item = Call> {
    let now = Call::to("").time;
    (0..120).map(move |n| {
        let tool = ["hotel_search", "hotel_book", "flug_search"][n % 3];
        let time = now - Duration::from_secs(n as u64);
        let call = Call { id: format!("call-{n}"), time, ..Call::to(tool) };
        match (n % 10, call.within(&format!("chat-{}", n / 4))) {
            (0, call) => call.failing(FailureKind::Timeout, ""),
            (1, call) => call.refused_for(json!({})),
            (_, call) => call,
        }
    })
}

fn numbers(calls: &[CallRecord]) -> Vec<usize> {
    calls.iter().map(|call| call.id["call-".len()..].parse().unwrap()).collect()
}

#[tokio::test]
async fn every_filter_pages_newest_first_across_shards() {
    let rig = Rig::new().await;
    rig.record(sharded(4), mixed_calls()).await;
    let all = rig.all_calls().await;
    let (since, until) = (all[30].time.to_string(), all[10].time.to_string());
    type Case<'a> = (&'a [(&'a str, &'a str)], fn(&usize) -> bool);
    let cases: [Case<'_>; 10] = [
        (&[], |_| true),
        (&[("vertical", "flug")], |n| n % 3 == 2),
        (&[("tool", "hotel_book")], |n| n % 3 == 1),
        (&[("status", "error")], |n| n % 10 == 0),
        (&[("status", "blocked"), ("vertical", "hotel")], |n| n % 10 == 1 && n % 3 != 2),
        (&[("status", "ok")], |n| n % 10 > 1),
        (&[("since", &since), ("until", &until)], |n| (10..=30).contains(n)),
        (&[("since", &until), ("until", &since)], |_| false),
        (&[("conversation", "chat-3")], |n| n / 4 == 3),
        (&[("conversation", all[12].conversation.as_ref().unwrap())], |n| n / 4 == 3),
    ];
    for (filters, expected) in cases {
        let query = CallQuery { limit: 7, ..parse_query(filters.iter().copied()).unwrap() };
        let expected: Vec<_> = (0..120).filter(expected).collect();
        assert_eq!(numbers(&rig.calls(ALL, query).await), expected, "{filters:?}");
    }
    let whole = CallQuery { limit: 120, ..CallQuery::default() };
    assert_eq!(rig.reader.calls(ALL, &whole).await.unwrap().next, None);
}

#[tokio::test]
async fn pages_that_the_store_cuts_short_are_followed() {
    let rig = Rig::new().await;
    rig.record(sharded(2), mixed_calls().take(20)).await;
    rig.relay.inject("Query", Fault::ShortPage, 1000);
    let reader = portico_telemetry::Reader::new(Some(&rig.relayed), Default::default());
    let page = reader.calls(ALL, &CallQuery::default()).await.unwrap();
    assert_eq!(numbers(&page.calls), Vec::from_iter(0..20));
    assert_eq!(reader.health(ALL, Window::Hour, &[]).await.unwrap().totals.calls, 20);
}

#[tokio::test]
async fn a_call_is_found_by_its_request_id_whoever_chose_it_and_however_often() {
    let rig = Rig::new().await;
    let made = Call::to("hotel_search");
    let stale = Call::to("flug_search").ago(Duration::from_secs(60));
    let chosen = |id: &str| Call { id: id.into(), ..Call::to("hotel_search") };
    let expected = [(made.id.clone(), 3), (stale.id.clone(), 1), ("req-1".into(), 2)];
    let repeats = [made.clone(), made.clone().ago(Duration::from_secs(5)), made, stale];
    let others = ["req-1", "req-1", "req-2", "for jane@example.com"].map(chosen);
    rig.record(sharded(3), repeats.into_iter().chain(others)).await;

    let more = [("for jane@example.com".into(), 1), ("absent".into(), 0), ("x".repeat(5000), 0)];
    for (id, count) in expected.into_iter().chain(more) {
        let query = CallQuery { id: Some(id.clone()), ..CallQuery::default() };
        assert_eq!(rig.calls(ALL, query).await.len(), count, "{id}");
    }
}

#[tokio::test]
async fn a_team_sees_only_its_verticals() {
    let rig = Rig::new().await;
    let unknown = Call::to("nonsense").failing(FailureKind::UnknownTool, "").within("chat-0");
    rig.record(sharded(2), mixed_calls().chain([unknown])).await;
    let team = &Access::Team(vec!["flug".into()]);
    let seen = async |access, filters: &[(&str, &str)]| {
        numbers(&rig.calls(access, parse_query(filters.iter().copied()).unwrap()).await)
    };
    assert_eq!(seen(team, &[]).await, Vec::from_iter((2..120).step_by(3)));
    assert_eq!(seen(team, &[("conversation", "chat-0")]).await, [2]);
    assert!(seen(team, &[("vertical", "hotel")]).await.is_empty());
    assert!(seen(team, &[("id", "call-0")]).await.is_empty());
    assert!(seen(&Access::Public, &[]).await.is_empty());

    let health = rig.reader.health(team, Window::Day, &["hotel".into()]).await.unwrap();
    let conversations = rig.reader.conversations(team, &CallQuery::default()).await.unwrap();
    let insights = rig.reader.insights(team, &Default::default(), &period()).await.unwrap();
    assert_eq!((health.totals.calls, insights.calls), (40, 40));
    assert!(!json!([health, conversations, insights]).to_string().contains("hotel"));
}

#[tokio::test]
async fn each_conversation_is_listed_once_with_its_calls_in_order() {
    let rig = Rig::new().await;
    let lasting =
        [200, 0].map(|age| Call::to("flug_search").within("lasting").ago(Duration::from_secs(age)));
    rig.record(sharded(2), mixed_calls().chain(lasting)).await;
    let first = rig.reader.conversations(ALL, &CallQuery::default()).await.unwrap();
    let rest = CallQuery { cursor: first.next, ..CallQuery::default() };
    let second = rig.reader.conversations(ALL, &rest).await.unwrap();
    assert_eq!(
        (first.conversations.len(), second.conversations.len(), second.next),
        (20, 11, None)
    );

    let one = rig.reader.conversation(ALL, "chat-0").await.unwrap().unwrap();
    assert_eq!((numbers(&one.calls), one.errors, one.blocked), (vec![3, 2, 1, 0], 1, 1));
    assert!(rig.reader.conversation(ALL, "absent").await.unwrap().is_none());
}

#[tokio::test]
async fn health_puts_the_worst_first_and_has_a_point_for_every_period() {
    let rig = Rig::new().await;
    let failed =
        Call::to("shop_get").failing(FailureKind::Unavailable, "").ago(Duration::from_mins(10));
    let earlier = Call::to("hotel_search").ago(Duration::from_hours(5));
    rig.record(Settings::default(), [Call::to("hotel_search"), earlier, failed]).await;
    for (window, points, hotel_calls) in [(Window::Hour, 60, 1), (Window::Day, 24, 2)] {
        let health = rig.reader.health(ALL, window, &["bahn".into()]).await.unwrap();
        let rows = health.verticals.iter().map(|row| {
            assert_eq!(row.series.len(), points);
            assert_eq!(
                row.series.iter().map(|point| point.figures.calls).sum::<u64>(),
                row.totals.calls
            );
            (row.vertical.as_str(), row.condition.light, row.totals.calls)
        });
        let expected = [
            ("shop", Light::Red, 1),
            ("hotel", Light::Green, hotel_calls),
            ("bahn", Light::Idle, 0),
        ];
        assert_eq!(rows.collect::<Vec<_>>(), expected);
    }
}

#[tokio::test]
async fn expired_calls_are_not_shown_while_the_store_still_holds_them() {
    let rig = Rig::new().await;
    let settings = Settings { retention: Duration::from_hours(1), ..Settings::default() };
    let expired =
        Call::to("hotel_search").failing(FailureKind::Timeout, "").ago(Duration::from_mins(61));
    rig.record(settings, [expired, Call::to("hotel_search")]).await;
    let statuses: Vec<_> = rig.all_calls().await.iter().map(|call| call.status).collect();
    assert_eq!(statuses, [CallStatus::Ok]);
}

#[tokio::test]
async fn newer_pages_retrace_the_older_ones() {
    let rig = Rig::new().await;
    rig.record(sharded(3), mixed_calls()).await;
    let page = async |cursor, after| {
        let query = CallQuery { limit: 50, cursor, after, ..CallQuery::default() };
        rig.reader.calls(ALL, &query).await.unwrap()
    };
    let first = page(None, None).await;
    let second = page(first.next, None).await;
    let third = page(second.next, None).await;
    let back = page(None, third.previous).await;
    assert_eq!(back.calls, second.calls);
    assert_eq!(page(back.next, None).await.calls, third.calls);
    let top = page(None, back.previous).await;
    assert_eq!((top.calls, top.previous, first.previous), (first.calls, None, None));
}

#[tokio::test]
async fn interleaved_conversations_fill_every_page_in_both_directions() {
    let rig = Rig::new().await;
    let now = Call::to("").time;
    let call = |n: u64| Call { time: now - Duration::from_secs(n), ..Call::to("hotel_search") };
    rig.record(sharded(2), (0..900).map(|n| call(n).within(&(n % 50).to_string()))).await;
    let page = async |cursor, after| {
        let query = CallQuery { cursor, after, ..CallQuery::default() };
        let page = rig.reader.conversations(ALL, &query).await.unwrap();
        (Vec::from_iter(page.conversations.into_iter().map(|it| it.id)), page.next, page.previous)
    };
    let first = page(None, None).await;
    let second = page(first.1, None).await;
    let third = page(second.1, None).await;
    assert_eq!((first.0.len(), second.0.len(), third.0.len(), third.1), (20, 20, 10, None));
    let back = page(None, third.2).await;
    assert_eq!(back.0, second.0);
    assert_eq!(page(None, back.2).await.0, first.0);
}
