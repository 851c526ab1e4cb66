#![allow(clippy::unwrap_used, unreachable_pub)]

mod adapters;
mod pairs;
mod projection;
mod schemas;
mod soundness;
