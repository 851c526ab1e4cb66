use portico_testkit::Reply;
use tokio::{io::AsyncWriteExt, net::TcpStream};

use super::*;

const CALL: &str =
    r#"{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"shop_get_item"}}"#;

/// Opens a connection and sends the start of a POST whose body has `length` bytes.
async fn begin_post(scene: &Scene, length: usize, body: &str) -> TcpStream {
    let address = scene.portico.url("").replace("http://", "");
    let mut socket = TcpStream::connect(&address).await.unwrap();
    let head = format!("POST /mcp HTTP/1.1\r\nhost: {address}\r\ncontent-length: {length}\r\n\r\n");
    socket.write_all((head + body).as_bytes()).await.unwrap();
    socket
}

#[tokio::test]
async fn clients_that_stall_hold_up_nobody() {
    let scene = Scene::new("", shop(), &[]);
    let image = json!({"type": "image", "mimeType": "image/png", "data": "AAAA".repeat(500_000)});
    scene.shop.always("tools/call", Reply::Result(json!({"content": [image]})));
    let stall = async || {
        let half = " ".repeat(200_000);
        let sending = join_all((0..40).map(|_| begin_post(&scene, 400_000, &half))).await;
        let not_reading = join_all((0..2).map(|_| begin_post(&scene, CALL.len(), CALL))).await;
        let are_called = async || (scene.shop.seen("tools/call").len() >= 2).then_some(());
        eventually("the calls arrive", are_called).await;
        scene.shop.clear_seen();
        assert_eq!(scene.portico.client().tools().await.len(), 2);
        drop((sending, not_reading));
    };
    scene.stays_flat(8, stall).await;
}

#[tokio::test]
async fn calls_whose_clients_disconnect_are_let_go() {
    let scene = Scene::impatient("[circuit_breaker]\nfailures = 0");
    scene.shop.always("tools/call", Reply::Hang);
    let disconnect = async || {
        let sockets = join_all((0..40).map(|_| begin_post(&scene, CALL.len(), CALL))).await;
        let have_arrived = async || (scene.shop.seen("tools/call").len() == 40).then_some(());
        eventually("the calls arrive", have_arrived).await;
        drop(sockets);
        eventually("they are let go", async || (scene.shop.unanswered() == 0).then_some(())).await;
        scene.shop.clear_seen();
    };
    scene.stays_flat(2, disconnect).await;
}

#[tokio::test]
async fn bodies_and_nesting_past_the_limits_are_refused() {
    let scene = Scene::new("", shop(), &[]);
    let with_argument =
        |value: &str| CALL.replace("}}", &format!(r#","arguments":{{"a":{value}}}}}}}"#));
    let refusals = [
        (with_argument(&format!("\"{}\"", "x".repeat(1 << 20))), 413, -32600),
        (with_argument(&("[".repeat(100) + &"]".repeat(100))), 400, -32600),
        ("{\"a\":".repeat(200_000), 400, -32600),
        (CALL[..40].to_owned(), 400, -32700),
    ];
    let send_all = async || {
        for (body, status, code) in &refusals {
            let client = scene.portico.client();
            for answer in join_all((0..4).map(|_| client.post(body.clone()))).await {
                assert_eq!((answer.status, &answer.error()["code"]), (*status, &json!(code)));
            }
        }
    };
    scene.stays_flat(10, send_all).await;
    assert!(scene.shop.seen("tools/call").is_empty());
}
