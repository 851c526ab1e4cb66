use futures_util::future::join_all;
use portico_testkit::{Reply, eventually};

use crate::*;

fn sessions_of(stub: &Stub, method: &str) -> Vec<String> {
    let seen = stub.seen(method);
    seen.iter().map(|seen| seen.header("mcp-session-id").unwrap_or("-").to_owned()).collect()
}

#[tokio::test]
async fn concurrent_calls_share_one_new_session() {
    let stub = legacy().with_sessions();
    let vertical = connect(&stub);
    for _ in 0..2 {
        let results = join_all((0..20).map(|_| echo(&vertical))).await;
        assert!(results.iter().all(Result::is_ok), "{results:?}");
        stub.forget_sessions();
    }
    assert_eq!(sessions_of(&stub, "initialize"), ["-", "-"]);
    assert_eq!(sessions_of(&stub, "tools/call").iter().filter(|id| *id == "s2").count(), 20);
}

#[tokio::test]
async fn a_lost_session_may_be_reported_with_400() {
    let stub = legacy().with_sessions();
    stub.once("tools/call", Reply::raw(400, "text/plain", "No valid session ID provided"));
    echo(&connect(&stub)).await.unwrap();
    assert_eq!(sessions_of(&stub, "tools/call"), ["s1", "s2"]);
}

#[tokio::test]
async fn an_error_with_our_id_repeats_a_call_only_if_it_is_about_the_session() {
    for (status, code, message, attempts) in [
        (400, -32603, "Booked, but not paid", 1),
        (400, -32000, "Card declined", 1),
        (400, 7, "Card declined", 1),
        (400, -32000, "No valid session ID provided", 2),
        (404, -32603, "Not found", 2),
    ] {
        let stub = legacy().with_sessions();
        stub.on("tools/call", move |seen| {
            let error = json!({"code": code, "message": message});
            let reply = json!({"jsonrpc": "2.0", "id": seen.body["id"], "error": error});
            Reply::raw(status, "application/json", reply.to_string())
        });
        assert!(matches!(echo(&connect(&stub)).await, Err(VerticalError::Rpc(_))));
        assert_eq!(stub.seen("tools/call").len(), attempts, "{message}");
    }
}

#[tokio::test]
async fn a_refused_call_is_sent_again_once_and_only_in_a_new_session() {
    for (stub, attempts) in [(legacy().with_sessions(), 2), (legacy(), 1)] {
        stub.always("tools/call", Reply::status(404));
        assert_eq!(echo(&connect(&stub)).await, Err(VerticalError::Status(404)));
        assert_eq!(stub.seen("tools/call").len(), attempts);
    }
}

#[tokio::test]
async fn describing_is_fresh_but_neither_replaces_nor_leaks_a_session() {
    let stub = legacy().with_sessions();
    let vertical = connect(&stub);
    echo(&vertical).await.unwrap();
    stub.set_version("2.0.0");
    assert_eq!(vertical.describe(later()).await.unwrap().version, "2.0.0");
    echo(&vertical).await.unwrap();
    assert_eq!(sessions_of(&stub, "tools/call"), ["s1", "s1"]);

    drop(vertical);
    eventually("both sessions end", async || (stub.seen("DELETE").len() == 2).then_some(())).await;
}

#[tokio::test]
async fn an_abandoned_call_is_cancelled() {
    let stub = legacy().with_sessions();
    let vertical = connect(&stub);
    stub.always("tools/call", Reply::Hang);
    let call = tokio::select! {
        _ = echo(&vertical) => unreachable!(),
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
