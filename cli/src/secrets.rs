//! What `add` and `doctor` know of the secrets in a config.

pub(crate) use portico_config::STAND_IN;

pub(crate) fn is_secret_header(name: &str) -> bool {
    let name = name.to_lowercase();
    ["auth", "cookie", "key", "pass", "secret", "token"].iter().any(|word| name.contains(word))
}
