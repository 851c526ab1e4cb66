use portico_testkit::Reply;

use super::*;

/// Without the breaker every call meets the fault, and so does a refresh each second.
const SETTINGS: &str = "refresh_every = \"1s\"\n[circuit_breaker]\nfailures = 0";

async fn call_shop(scene: &Scene, times: usize) -> Vec<Value> {
    let client = scene.portico.client();
    join_all((0..times).map(|_| client.call("shop_get_item", json!({})))).await
}

async fn assert_recovers(scene: &Scene) {
    assert_eq!(call_shop(scene, 1).await[0].get("isError"), None);
}

#[tokio::test]
async fn a_vertical_that_hangs_or_trickles_holds_up_only_its_own_calls() {
    let scene = Scene::impatient(SETTINGS);
    let stall = async || {
        for reply in [Reply::Hang, Reply::Trickle] {
            scene.shop.always("*", reply);
            call_shop(&scene, 50).await.iter().for_each(|it| assert_tool_error(it, "timeout"));
        }
    };
    scene.stays_flat(1, stall).await;
    scene.shop.always("*", Reply::Normal);
    assert_recovers(&scene).await;
    eventually("it is hung up on", async || (scene.shop.unanswered() == 0).then_some(())).await;
}

#[tokio::test]
async fn a_vertical_that_streams_without_end_is_cut_off() {
    let scene = Scene::new(&format!("{SETTINGS}\n[limits]\nresult_size = \"1MiB\""), shop(), &[]);
    let flood = async || {
        for (content_type, start) in [("application/json", ""), ("text/event-stream", "data: ")] {
            let chunk = format!("{start}{}", " ".repeat(1 << 16)).into();
            scene.shop.always("tools/call", Reply::Endless { content_type, chunk });
            call_shop(&scene, 4).await.iter().for_each(|it| assert_tool_error(it, "limit"));
        }
    };
    scene.stays_flat(15, flood).await;
    scene.shop.always("tools/call", Reply::Normal);
    assert_recovers(&scene).await;
}

#[tokio::test]
async fn a_vertical_that_resets_or_talks_nonsense_fails_only_its_own_calls() {
    let scene = Scene::new(SETTINGS, shop(), &[]);
    let page = format!("<html>{}</html>", " ".repeat(1 << 19));
    let misbehave = async || {
        for (reply, words) in [
            (Reply::Reset, "broke off"),
            (Reply::raw(200, "text/html", page.clone()), "cannot be read"),
            (Reply::raw(502, "text/html", page.clone()), "502"),
            (Reply::raw(200, "application/json", r#"{"id":"x","result":{}}"#), "cannot be read"),
            (Reply::raw(200, "application/json", "[".repeat(1 << 16)), "cannot be read"),
        ] {
            scene.shop.always("*", reply);
            call_shop(&scene, 8).await.iter().for_each(|it| assert_tool_error(it, words));
        }
    };
    scene.stays_flat(8, misbehave).await;
    scene.shop.always("*", Reply::Normal);
    assert_recovers(&scene).await;
}

#[tokio::test]
async fn a_vertical_that_restarts_without_its_sessions_is_used_again_at_once() {
    let scene = Scene::new(SETTINGS, shop().with_sessions().with_sse(), &[]);
    let restart = async || {
        scene.shop.stop();
        call_shop(&scene, 8).await.iter().for_each(|it| assert_tool_error(it, "unavailable"));
        scene.shop.restart();
        for result in call_shop(&scene, 8).await {
            assert_eq!(result.get("isError"), None, "{result}");
        }
    };
    scene.stays_flat(4, restart).await;
}
