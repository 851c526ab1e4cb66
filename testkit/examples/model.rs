//! Runs [`ModelStub::obedient`] until it is stopped, for checks that are not written in Rust.
//! It prints a `[models.*]` table for each provider, and then the key as a comment.

use portico_testkit::ModelStub;

fn main() {
    let stub = ModelStub::obedient();
    let tables = ModelStub::PROVIDERS.map(|provider| stub.config(provider));
    println!("{}\n# MODEL_KEY={}", tables.join("\n"), ModelStub::KEY);
    loop {
        std::thread::park();
    }
}
