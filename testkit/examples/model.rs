//! Runs [`ModelStub::obedient`] until stdin closes, for checks that are not written in Rust.
//! Prints one line: `{key, config}`, the second being a `[models.*]` table for each provider.

use std::io;

use portico_testkit::ModelStub;
use serde_json::json;

fn main() -> io::Result<()> {
    let stub = ModelStub::obedient();
    let config = ModelStub::PROVIDERS.map(|provider| stub.config(provider)).join("\n");
    println!("{}", json!({"key": ModelStub::KEY, "config": config}));
    io::copy(&mut io::stdin(), &mut io::sink()).map(drop)
}
