//! From portico.toml to a wired proxy and store.
