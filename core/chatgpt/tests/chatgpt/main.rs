#![allow(clippy::unwrap_used, unreachable_pub)]

mod callers;
mod widgets;

use http::HeaderMap;

pub fn headers(pairs: &[(&'static str, &str)]) -> HeaderMap {
    pairs.iter().map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap())).collect()
}
