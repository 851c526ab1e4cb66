//! What `add` and `doctor` know of the secrets in a config.

/// For a variable that is not set. It reads as a URL, a header and a name, so that the rest of the
/// config can still be loaded.
pub(crate) const STAND_IN: &str = "https://unset.invalid";

pub(crate) fn is_secret_header(name: &str) -> bool {
    let name = name.to_lowercase();
    ["auth", "cookie", "key", "pass", "secret", "token"].iter().any(|word| name.contains(word))
}
