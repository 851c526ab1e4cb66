//! Our Portico. `main.rs` is its command, and `bin/` has its Lambda functions.

use portico::Portico;

mod verticals {
}

// `portico new` adds a line here for each vertical.
#[rustfmt::skip]
pub fn portico() -> Portico {
    Portico::new()
}
