//! The files that this repository's functions are built with, since `sam build` deploys nothing of
//! a Rust function but its binary. Only a `main` uses them: a bundle's functions read a layer.
//!
//! `PORTICO_DEPLOY_CONFIG` names another config, or with an empty value none.

pub const CONFIG: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/portico.toml"));
pub const MANIFEST: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/version-manifest.json"));
