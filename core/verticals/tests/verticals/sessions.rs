use futures_util::future::join_all;
use portico_protocol::Era;
use portico_testkit::{Reply, eventually};
use portico_verticals::{SessionMode, SessionSettings, probe};

use crate::*;

fn with(stub: &Stub, sessions: SessionSettings) -> HttpVertical {
    HttpVertical::new(HttpSettings { sessions, ..settings(&stub.url()) }).unwrap()
}

fn shared(stub: &Stub) -> HttpVertical {
    with(stub, SessionSettings { mode: SessionMode::Shared, ..SessionSettings::default() })
}

#[tokio::test]
async fn each_owner_has_a_session_and_the_kinds_never_mix() {
    use SessionOwner::{Conversation, HostSession, Subject, User};
    let stub = legacy().with_sessions();
    let vertical = connect(&stub);
    let owners = [Subject("a".into()), User("a".into()), User("b".into())];
    let owners = [&owners[..], &[Conversation("a".into()), HostSession("a".into())]].concat();
    for owner in owners.iter().chain(&owners) {
        let request = VerticalRequest { owner: Some(owner.clone()), ..write_by("") };
        send(&vertical, request).await.unwrap();
    }
    assert_eq!(sessions_of(&stub, "tools/call"), ["s1", "s2", "s3", "s4", "s5"].repeat(2));
}

#[tokio::test]
async fn a_call_without_an_owner_has_a_session_to_itself_and_ends_it() {
    let stub = legacy().with_sessions();
    let vertical = connect(&stub);
    for _ in 0..2 {
        echo(&vertical).await.unwrap();
    }
    assert_eq!(sessions_of(&stub, "tools/call"), ["s1", "s2"]);
    eventually("both end", async || stub.live_sessions().is_empty().then_some(())).await;
}

#[tokio::test]
async fn concurrent_calls_of_one_owner_share_one_new_session() {
    let stub = legacy().with_sessions();
    let vertical = connect(&stub);
    for call in [read_by, read_by, write_by] {
        let results = join_all((0..20).map(|_| send(&vertical, call("a")))).await;
        assert!(results.iter().all(Result::is_ok), "{results:?}");
        stub.forget_sessions();
    }
    assert_eq!(sessions_of(&stub, "initialize"), ["-", "-", "-"]);
}

#[tokio::test]
async fn a_lost_session_is_replaced_however_the_server_refuses_it() {
    let statuses = [400, 401, 403, 404, 410, 422, 500].map(Reply::status);
    for refusal in statuses.into_iter().chain([Reply::error(-32000, "Who are you?")]) {
        for (call, sent_in) in [(read_by as fn(_) -> _, &["s1", "s2"][..]), (write_by, &["s2"])] {
            let stub = legacy().with_sessions();
            let vertical = connect(&stub);
            send(&vertical, call("a")).await.unwrap();
            stub.clear_seen();
            let reply = refusal.clone();
            stub.on("*", move |seen| match seen.header("mcp-session-id") {
                Some("s1") => reply.clone(),
                _ => Reply::Normal,
            });
            assert!(send(&vertical, call("a")).await.is_ok(), "{refusal:?}");
            assert_eq!(sessions_of(&stub, "tools/call"), sent_in, "{refusal:?}");
        }
    }
}

#[tokio::test]
async fn a_tools_own_refusal_costs_no_session_whatever_it_says() {
    for ping in [Reply::Normal, Reply::error(-32601, "no"), Reply::status(404), Reply::Hang] {
        let stub = legacy().with_sessions();
        let vertical = connect(&stub);
        send(&vertical, read_by("a")).await.unwrap();
        stub.always("ping", ping.clone());
        stub.always("tools/call", Reply::raw(404, "text/plain", "Session not found"));
        for call in [read_by, write_by] {
            assert_eq!(send(&vertical, call("a")).await, Err(VerticalError::Status(404)));
        }
        assert_eq!(sessions_of(&stub, "tools/call"), ["s1"; 3], "{ping:?}");
    }
}

#[tokio::test]
async fn an_outage_costs_no_session() {
    let stub = legacy().with_sessions();
    let vertical = connect(&stub);
    send(&vertical, write_by("a")).await.unwrap();
    for status in [401, 500, 503] {
        stub.always("*", Reply::status(status));
        assert_eq!(send(&vertical, write_by("a")).await, Err(VerticalError::Status(status)));
    }
    stub.always("*", Reply::Normal);
    stub.clear_seen();
    send(&vertical, write_by("a")).await.unwrap();
    assert_eq!(sessions_of(&stub, "tools/call"), ["s1"]);
}

#[tokio::test]
async fn a_server_without_sessions_gets_one_request_a_call_and_no_cookie() {
    let stub = legacy();
    let vertical = connect(&stub);
    stub.on("tools/call", |seen| {
        Reply::raw(200, "application/json", seen.response(json!({})))
            .with_header("set-cookie", "basket=1")
    });
    send(&vertical, write_by("a")).await.unwrap();
    stub.clear_seen();
    for name in ["a", "b"] {
        send(&vertical, write_by(name)).await.unwrap();
    }
    assert_eq!(methods(&stub), ["tools/call"; 2]);
    assert!(stub.seen("*").iter().all(|seen| seen.header("cookie").is_none()));
}

#[tokio::test]
async fn a_server_of_both_eras_has_sessions_for_legacy_hosts() {
    let both = || Stub::of_both_eras().with_tools([tool("echo")]);
    for (stub, expected) in [
        (both().with_sessions(), ["s1", "-", "s2", "s1"]),
        (both(), ["-"; 4]),
        (modern(), ["-"; 4]),
    ] {
        let vertical = connect(&stub);
        let calls =
            [("a", Era::Legacy), ("a", Era::Modern), ("b", Era::Legacy), ("a", Era::Legacy)];
        for (name, host_era) in calls {
            send(&vertical, VerticalRequest { host_era, ..write_by(name) }).await.unwrap();
        }
        assert_eq!(sessions_of(&stub, "tools/call"), expected);
        assert_eq!(stub.seen("initialize").len(), if expected[0] == "-" { 1 } else { 2 });
    }
}

#[tokio::test]
async fn a_probe_has_one_session_which_tidying_ends() {
    let stub = legacy().with_sessions().with_widget("ui://card", "<p>");
    let vertical = connect(&stub);
    send(&vertical, write_by("a")).await.unwrap();
    probe(&vertical, later()).await.unwrap();
    assert_eq!(stub.live_sessions(), ["s1", "s2"]);
    vertical.tidy(later()).await;
    assert_eq!(stub.live_sessions(), ["s1"]);
}

#[tokio::test]
async fn describing_is_fresh_but_neither_replaces_nor_leaks_a_shared_session() {
    let stub = legacy().with_sessions();
    let vertical = shared(&stub);
    send(&vertical, write_by("a")).await.unwrap();
    stub.set_version("2.0.0");
    assert_eq!(vertical.describe(later()).await.unwrap().version, "2.0.0");
    vertical.tidy(later()).await;
    echo(&vertical).await.unwrap();
    assert_eq!(sessions_of(&stub, "tools/call"), ["s1", "s1"]);

    drop(vertical);
    eventually("both end", async || stub.live_sessions().is_empty().then_some(())).await;
}

#[tokio::test]
async fn a_server_that_allows_one_session_works_shared_and_is_told_so_otherwise() {
    for is_shared in [true, false] {
        let stub = legacy().with_sessions();
        let vertical = if is_shared { shared(&stub) } else { connect(&stub) };
        probe(&vertical, later()).await.unwrap();
        stub.always("initialize", Reply::status(400));
        match send(&vertical, write_by("a")).await {
            Ok(_) => assert!(is_shared && probe(&vertical, later()).await.is_ok()),
            Err(error) => assert!(!is_shared && error.to_string().contains("\"shared\"")),
        }
    }
}

#[tokio::test]
async fn an_abandoned_call_is_cancelled() {
    let stub = legacy().with_sessions();
    let vertical = connect(&stub);
    stub.always("tools/call", Reply::Hang);
    let call = tokio::select! {
        _ = send(&vertical, write_by("a")) => unreachable!(),
        call = eventually("the call arrives", async || stub.seen("tools/call").pop()) => call,
    };
    let notice =
        eventually("it is told", async || stub.seen("notifications/cancelled").pop()).await;
    assert_eq!(notice.params()["requestId"], call.body["id"]);
}

#[tokio::test]
async fn connections_are_reused() {
    for stub in [modern(), legacy().with_sse()] {
        let vertical = connect(&stub);
        for _ in 0..20 {
            echo(&vertical).await.unwrap();
        }
        let peers = stub.seen("tools/call").into_iter().map(|seen| seen.peer);
        assert!(peers.collect::<std::collections::HashSet<_>>().len() <= 3);
    }
}
