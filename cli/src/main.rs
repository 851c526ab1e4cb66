use std::process::ExitCode;

use portico::{Demo, Portico};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let demo = Demo {
        config: portico_demo::CONFIG,
        verticals: portico_demo::verticals(),
        mark: portico_demo::MARK,
        converse: |number, call| Box::pin(portico_demo::converse(number, call)),
    };
    Portico::with_demo(demo).run()
}
