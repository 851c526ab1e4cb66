//! Faults under load. In each, healthy verticals keep answering, the catalog stays whole, and
//! neither memory nor open files grow.

mod clients;
mod schemas;
mod store;
mod verticals;

use std::cell::Cell;

use futures_util::future::join_all;
use portico_testkit::{Project, Running, Stub, eventually, tool};
use serde_json::{Value, json};

const CLIENTS: usize = 4;
/// Each test moves several times this much through the proxy, so keeping it would show.
const MEMORY_ALLOWANCE: u64 = 32 << 20;
/// For idle connections in pools.
const FILE_ALLOWANCE: u64 = 16;

/// A proxy with a healthy vertical, `hotel`, and one for the faults, `shop`.
struct Scene {
    portico: Running,
    shop: Stub,
    _hotel: Stub,
}

impl Scene {
    fn new(settings: &str, shop: Stub, flags: &[&str]) -> Self {
        Self::with_timeout("25s", settings, shop, flags)
    }

    /// For tests that wait for `shop` to time out. No other may, however busy the machine is.
    fn impatient(settings: &str) -> Self {
        Self::with_timeout("3s", settings, shop(), &[])
    }

    fn with_timeout(timeout: &str, settings: &str, shop: Stub, flags: &[&str]) -> Self {
        let hotel = Stub::modern().with_tools([tool("get_room")]);
        let config = format!(
            "{settings}\n{}{}timeout = \"{timeout}\"",
            hotel.config("hotel"),
            shop.config("shop")
        );
        let portico = Project::new(&config).start(&[&["dev", "--port", "0"], flags].concat());
        Self { portico, shop, _hotel: hotel }
    }

    /// Runs `fault` while several clients call `hotel` and list the catalog.
    async fn under_load(&self, fault: impl Future<Output = ()>) {
        let catalog = self.portico.client().tools().await;
        let is_over = Cell::new(false);
        let keep_asking = async |caller: usize| {
            let client = self.portico.client();
            for turn in 0.. {
                let arguments = json!({"caller": caller, "turn": turn});
                let result = client.call("hotel_get_room", arguments.clone()).await;
                assert_eq!(result["structuredContent"], arguments, "{result}");
                assert_eq!(client.tools().await, catalog);
                if is_over.get() {
                    break;
                }
                tokio::time::sleep(std::time::Duration::from_millis(20)).await;
            }
        };
        tokio::join!(join_all((0..CLIENTS).map(keep_asking)), async {
            fault.await;
            is_over.set(true);
        });
    }

    /// Runs `fault` once so that buffers and caches fill, then `rounds` more times, all under load.
    async fn stays_flat(&self, rounds: usize, fault: impl AsyncFn()) {
        self.under_load(fault()).await;
        let (memory, files) = (self.portico.memory(), self.portico.open_files());
        for _ in 0..rounds {
            self.under_load(fault()).await;
        }
        let growth = |now: Option<u64>, then: Option<u64>| {
            now.zip(then).map_or(0, |(now, then)| now.saturating_sub(then))
        };
        // The allocator gives memory back late, and only while it is in use.
        eventually("memory and open files are back where they were", async || {
            self.portico.client().call("hotel_get_room", json!({})).await;
            let grown =
                (growth(self.portico.memory(), memory), growth(self.portico.open_files(), files));
            (grown.0 < MEMORY_ALLOWANCE && grown.1 < FILE_ALLOWANCE).then_some(())
        })
        .await;
    }
}

fn shop() -> Stub {
    Stub::legacy().with_tools([tool("get_item")])
}

#[track_caller]
fn assert_tool_error(result: &Value, words: &str) {
    let text = result["content"][0]["text"].as_str().unwrap_or_default();
    assert!(result["isError"] == true && text.contains(words), "{words:?} is not in {result}");
    assert!(!text.contains("127.0.0.1"), "{text}");
}
