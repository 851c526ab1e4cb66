#![allow(clippy::unwrap_used, unreachable_pub)]

mod finding;
mod guarding;
mod harmless;
mod masking;
mod properties;
