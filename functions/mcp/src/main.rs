use std::process::ExitCode;

use portico_fn_mcp::{Endpoint, router};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    portico_app::lambda::serve_endpoint(|app, proxy| Ok(router(Endpoint::of(app, proxy)?)))
}
