//! A write runs at most once, wherever in its exchange a fault strikes.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering},
};

use portico_protocol::{Effect, Payload, VerticalFailure};
use portico_testkit::{Reply, Seen};
use proptest::{prelude::*, test_runner::RngSeed};

use crate::*;

#[derive(Clone, Debug)]
enum Fault {
    /// With a `Location` that leads back to the server, and a JSON-RPC error or none.
    Status(u16, Option<(i64, &'static str, bool)>),
    /// The first bytes of a right reply, as JSON or as an event stream that can be resumed.
    CutShort(usize, bool),
    Reset,
    Hang,
}

impl Fault {
    fn reply(&self, seen: &Seen) -> Reply {
        match *self {
            Self::Status(status, error) => {
                let body = error.map(|(code, message, has_id)| {
                    let id = if has_id { &seen.body["id"] } else { &Value::Null };
                    json!({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": message}})
                });
                let body = body.map(|body| body.to_string()).unwrap_or_default();
                Reply::raw(status, "application/json", body).with_header("location", "/mcp")
            }
            Self::CutShort(length, true) => {
                let events = format!("id: 1\ndata:\n\ndata: {}\n\n", seen.response(json!({})));
                Reply::events(events[..length].to_owned())
            }
            Self::CutShort(length, false) => {
                Reply::raw(200, "application/json", seen.response(json!({}))[..length].to_owned())
            }
            Self::Reset => Reply::Reset,
            Self::Hang => Reply::Hang,
        }
    }
}

#[derive(Clone, Copy, Debug)]
enum Server {
    Modern,
    Legacy,
    WithSessions,
}

/// What happens to the server once the write has run.
#[derive(Clone, Copy, Debug)]
enum Aftermath {
    Nothing,
    LosesSessions,
    ChangesEra,
}

#[derive(Clone, Debug)]
struct Case {
    server: Server,
    /// Whether an earlier call has made the handshake, and whether the server has restarted since.
    is_warm: bool,
    has_restarted: bool,
    /// For the requests in the order in which they come, be they the write or not.
    faults: Vec<Option<Fault>>,
    /// For the write itself, if `faults` has none.
    after_the_run: Option<Fault>,
    aftermath: Aftermath,
}

/// How often the write ran, and how it ended.
async fn play(case: Case) -> (usize, Result<Payload, VerticalFailure>) {
    let stub = Arc::new(match case.server {
        Server::Modern => modern(),
        Server::Legacy => legacy(),
        Server::WithSessions => legacy().with_sessions(),
    });
    let vertical = connect(&stub);
    if case.is_warm {
        send(&vertical, read_by("a")).await.unwrap();
    }
    if case.has_restarted {
        stub.restart();
    }
    let (runs, requests) = (Arc::new(AtomicUsize::new(0)), AtomicUsize::new(0));
    let (counted, server) = (runs.clone(), Arc::downgrade(&stub));
    let hangs =
        case.faults.iter().chain([&case.after_the_run]).any(|it| matches!(it, Some(Fault::Hang)));
    stub.on("*", move |seen| {
        let mut fault =
            case.faults.get(requests.fetch_add(1, Ordering::Relaxed)).cloned().flatten();
        if seen.method() == "tools/call" {
            counted.fetch_add(1, Ordering::Relaxed);
            fault = fault.or(case.after_the_run.clone());
            match (case.aftermath, server.upgrade()) {
                (Aftermath::LosesSessions, Some(stub)) => stub.forget_sessions(),
                (Aftermath::ChangesEra, Some(stub)) => {
                    stub.set_modern(!matches!(case.server, Server::Modern));
                }
                _ => {}
            }
        }
        fault.map_or(Reply::Normal, |fault| fault.reply(seen))
    });
    let deadline = if hangs { in_ms(150) } else { later() };
    let outcome = vertical.request(VerticalRequest { deadline, ..write_by("a") }).await;
    stub.stop();
    (runs.load(Ordering::Relaxed), outcome)
}

fn fault() -> impl Strategy<Value = Fault> {
    let statuses = [200, 202, 301, 302, 307, 308, 400, 401, 403, 404, 408, 429, 500, 502, 503, 504];
    let codes = [-32700, -32600, -32601, -32602, -32603, -32000, -32001, -32020, -32022];
    let messages = ["Session not found", "Server not initialized", "Card declined"];
    let (select, pick) = (prop::sample::select, prop::sample::select);
    let error = prop::option::of((select(codes.to_vec()), pick(messages.to_vec()), any::<bool>()));
    let status = prop::sample::select(statuses.to_vec());
    prop_oneof![
        12 => (status, error).prop_map(|(status, error)| Fault::Status(status, error)),
        3 => (0..30usize, any::<bool>()).prop_map(|(at, is_events)| Fault::CutShort(at, is_events)),
        2 => Just(Fault::Reset),
        1 => Just(Fault::Hang),
    ]
}

prop_compose! {
    fn case()(
        server in prop::sample::select(vec![Server::Modern, Server::Legacy, Server::WithSessions]),
        is_warm: bool,
        has_restarted: bool,
        faults in prop::collection::vec(prop::option::weighted(0.3, fault()), 0..7),
        after_the_run in prop::option::weighted(0.8, fault()),
        aftermath in prop::sample::select(
            vec![Aftermath::Nothing, Aftermath::LosesSessions, Aftermath::ChangesEra],
        ),
    ) -> Case {
        Case { server, is_warm, has_restarted, faults, after_the_run, aftermath }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn no_write_runs_twice(case in case()) {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let (runs, outcome) = runtime.unwrap().block_on(play(case));
        prop_assert!(runs <= 1, "{runs} runs");
        match outcome.map_err(|failure| failure.effect) {
            Ok(_) => prop_assert_eq!(runs, 1),
            Err(Effect::NotRun) => prop_assert_eq!(runs, 0),
            Err(Effect::MayHaveRun) => {}
        }
    }
}

#[tokio::test]
async fn no_status_after_the_run_repeats_a_write() {
    for stub in [modern(), legacy(), legacy().with_sessions()] {
        let vertical = connect(&stub);
        for status in 200..600 {
            stub.clear_seen();
            stub.on("tools/call", move |seen| Fault::Status(status, None).reply(seen));
            assert!(send(&vertical, write_by("a")).await.is_err());
            assert_eq!(stub.seen("tools/call").len(), 1, "{status}");
        }
    }
}

#[tokio::test]
async fn a_write_that_never_left_is_known_not_to_have_run() {
    for (method, reply, effect) in [
        ("initialize", Reply::status(401), Effect::NotRun),
        ("initialize", Reply::Hang, Effect::NotRun),
        ("tools/call", Reply::status(401), Effect::MayHaveRun),
    ] {
        let stub = legacy();
        let deadline = if matches!(reply, Reply::Hang) { in_ms(200) } else { later() };
        stub.always(method, reply);
        let outcome = connect(&stub).request(VerticalRequest { deadline, ..write_by("a") }).await;
        assert_eq!(outcome.unwrap_err().effect, effect, "{method}");
    }
}
