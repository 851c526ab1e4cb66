#![allow(clippy::unwrap_used, unreachable_pub)]

mod finding;
mod masking;
mod properties;
