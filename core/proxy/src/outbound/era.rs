//! What a result needs, and must not have, in the era of its host.

use portico_protocol::{Era, Object, json::object_at, meta_key};
use portico_releases::AppSettings;
use serde_json::{Value, json};

const CACHE_TTL_MS: u64 = 5_000;

pub(crate) fn server_info(app: Option<&AppSettings>) -> Value {
    let version = env!("CARGO_PKG_VERSION");
    match app.and_then(|app| app.name.as_ref()) {
        Some(name) => json!({"name": name, "title": name, "version": version}),
        None => json!({"name": "portico", "version": version}),
    }
}

/// Adds what the host's era requires of a result, and takes out what the vertical's era added.
pub(crate) fn dress_for_host(result: &mut Object, era: Era, app: Option<&AppSettings>) {
    match era {
        Era::Modern => {
            result.entry("resultType").or_insert_with(|| "complete".into());
            object_at(result, "_meta").insert(meta_key::SERVER_INFO.into(), server_info(app));
        }
        Era::Legacy => {
            result.retain(|key, value| match key.as_str() {
                "resultType" | "ttlMs" | "cacheScope" => false,
                "structuredContent" => value.is_object(),
                _ => true,
            });
            let meta = result.get_mut("_meta").and_then(Value::as_object_mut);
            if meta.and_then(|meta| meta.shift_remove(meta_key::SERVER_INFO)).is_some() {
                drop_empty_meta(result);
            }
        }
    }
}

/// Sets the modern era's cache fields on a result that comes from the catalog.
pub(crate) fn allow_caching(result: &mut Object, is_public: bool) {
    result.insert("ttlMs".into(), CACHE_TTL_MS.into());
    result.insert("cacheScope".into(), if is_public { "public" } else { "private" }.into());
}

pub(crate) fn drop_empty_meta(object: &mut Object) {
    if object.get("_meta").is_some_and(|meta| meta.as_object().is_none_or(Object::is_empty)) {
        object.shift_remove("_meta");
    }
}
