use std::{
    process::Stdio,
    sync::{
        Arc, Mutex,
        atomic::{AtomicUsize, Ordering},
    },
};

use axum::{
    Router,
    body::Bytes,
    extract::State,
    http::{HeaderMap, StatusCode},
    response::{IntoResponse, Response},
};
use portico_embedded::Embedded;
use portico_testkit::{Reply, http, widget_tool};

use super::*;

#[derive(Clone, Copy, Debug)]
enum Mood {
    Well,
    Down,
    Hanging,
    Throttling,
    /// Carries out this many more requests, and answers all but the last.
    Stopping(usize),
}

/// A real store behind a front that can be made to fail.
struct MoodyStore {
    url: String,
    front: Arc<Front>,
}

struct Front {
    store: Embedded,
    client: reqwest::Client,
    mood: Mutex<Mood>,
    failed: AtomicUsize,
}

impl MoodyStore {
    async fn new(mood: Mood) -> Self {
        let store = Embedded::in_memory().unwrap();
        let front = Arc::new(Front { store, client: http(), mood: mood.into(), failed: 0.into() });
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let router = Router::new().fallback(relay).with_state(front.clone());
        tokio::spawn(axum::serve(listener, router).into_future());
        Self { url, front }
    }

    fn set(&self, mood: Mood) {
        *self.front.mood.lock().unwrap() = mood;
        self.front.failed.store(0, Ordering::Relaxed);
    }

    fn failed(&self) -> usize {
        self.front.failed.load(Ordering::Relaxed)
    }
}

async fn relay(State(front): State<Arc<Front>>, headers: HeaderMap, body: Bytes) -> Response {
    let mood = {
        let mut mood = front.mood.lock().unwrap();
        let before = *mood;
        if let Mood::Stopping(left) = before {
            *mood = if left > 1 { Mood::Stopping(left - 1) } else { Mood::Hanging };
        }
        before
    };
    if let Mood::Well | Mood::Stopping(_) = mood {
        let request = front.client.post(front.store.url()).headers(headers).body(body);
        let reply = request.send().await.unwrap();
        if !matches!(mood, Mood::Stopping(1)) {
            return (reply.status(), reply.bytes().await.unwrap()).into_response();
        }
    }
    front.failed.fetch_add(1, Ordering::Relaxed);
    let throttled = r#"{"__type":"com.amazonaws.dynamodb.v20120810#ThrottlingException"}"#;
    match mood {
        Mood::Down => StatusCode::SERVICE_UNAVAILABLE.into_response(),
        Mood::Throttling => (StatusCode::BAD_REQUEST, throttled).into_response(),
        _ => std::future::pending().await,
    }
}

const SETTINGS: &str = "catalog_ttl = \"50ms\"\nrefresh_every = \"1s\"";

#[tokio::test(flavor = "multi_thread")]
async fn calls_go_on_while_the_store_fails_and_are_recorded_again_afterwards() {
    let store = MoodyStore::new(Mood::Well).await;
    let scene = Scene::new(SETTINGS, shop(), &["--store", &store.url]);
    for mood in [Mood::Down, Mood::Throttling, Mood::Hanging] {
        store.set(mood);
        let is_felt = async || (store.failed() >= 5).then_some(());
        scene.under_load(eventually("the proxy has met the fault", is_felt)).await;
    }

    store.set(Mood::Well);
    let client = scene.portico.client().with_header("x-request-id", "afterwards");
    client.call("shop_get_item", json!({})).await;
    eventually("the call is recorded", async || {
        scene.portico.get("/logs?id=afterwards").await.json["calls"].get(0).map(drop)
    })
    .await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_store_that_is_down_at_the_start_gives_503_until_it_is_back() {
    let store = MoodyStore::new(Mood::Down).await;
    let scene = Scene::new(SETTINGS, shop(), &["--store", &store.url]);
    let list = async || scene.portico.client().request("tools/list", json!({})).await;
    let answer = list().await;
    assert_eq!(answer.status, 503, "{}", answer.text);
    assert!(answer.header("retry-after").is_some());
    assert!(scene.portico.get("/health").await.header("retry-after").is_some());
    let plain = scene.portico.client().post(r#"{"tool": "shop_get_item"}"#).await;
    assert!(plain.header("retry-after").is_some());

    store.set(Mood::Well);
    let served =
        eventually("it recovers", async || Some(list().await).filter(|it| it.status != 503));
    assert_eq!(served.await.result()["tools"].as_array().unwrap().len(), 2);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_publish_that_is_killed_at_any_step_leaves_a_whole_catalog() {
    let store = MoodyStore::new(Mood::Well).await;
    let direct = store.front.store.url().to_string();
    let shop = shop();
    let project = Project::new(&shop.config("shop"));
    let deploy = |edition: usize| {
        let uri = format!("ui://card-{edition}.html");
        shop.always("*", Reply::Normal);
        shop.set_widget(&uri, "<p>card");
        shop.set_tools(["get_item", "get_price"].map(|name| widget_tool(name, &uri)));
    };
    deploy(0);
    project.run(&["refresh", "--store", &direct]).exits(0);

    for step in 1.. {
        deploy(step);
        store.set(Mood::Stopping(step));
        let mut command = project.command(&["refresh", "--store", &store.url]);
        let mut refresh = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        let has_ended = eventually("the refresh ends or stalls", async || {
            refresh.try_wait().unwrap().map(|_| true).or((store.failed() > 0).then_some(false))
        })
        .await;
        refresh.kill().unwrap();
        refresh.wait().unwrap();

        // With the vertical down, a new process can serve only what the store holds.
        shop.always("*", Reply::status(500));
        let portico = project.start(&["dev", "--port", "0", "--store", &direct]);
        let tools = portico.client().tools().await;
        let links: Vec<_> = tools.iter().map(|tool| &tool["_meta"]["ui"]["resourceUri"]).collect();
        assert!(links.len() == 2 && links[0] == links[1], "killed at step {step}: {links:?}");
        let widget = portico.client().read(links[0].as_str().unwrap()).await;
        assert!(widget["text"].as_str().unwrap().ends_with("<p>card"));
        if has_ended {
            assert!(step > 2 && *links[0] == format!("ui://shop/card-{step}.html"));
            break;
        }
    }
}
