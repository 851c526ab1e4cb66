//! What the result guard must leave as it is, measured on real and on generated text.

use std::{fs, path::Path};

use fastrand::Rng;
use portico_testkit::{corpus, repo_root};
use serde_json::{Value, json};

use crate::guarding::guard;

/// Each find in the text files under `path`, and the number of bytes read.
fn scan(path: &Path, is_skipped: &impl Fn(&str) -> bool, finds: &mut Vec<String>) -> usize {
    if is_skipped(&path.file_name().unwrap_or_default().to_string_lossy()) {
        return 0;
    }
    if let Ok(entries) = fs::read_dir(path) {
        return entries.flatten().map(|entry| scan(&entry.path(), is_skipped, finds)).sum();
    }
    let whole = fs::read_to_string(path).unwrap_or_default();
    let text = whole.split("#[cfg(test)]\nmod tests {").next().unwrap_or_default();
    for found in guard().find(text) {
        let from = text.floor_char_boundary(found.range.start.saturating_sub(30));
        finds.push(format!("{}: {:?}", path.display(), &text[from..found.range.end]));
    }
    if let Ok(mut value) = text.parse::<Value>() {
        let mut kinds = Vec::new();
        guard().redact_json(&mut value, &mut kinds);
        finds.extend(kinds.iter().map(|kind| format!("{}: as JSON, {kind:?}", path.display())));
    }
    text.len()
}

portico_testkit::with_corpus!(
    #[test]
    fn nothing_in_the_corpus_is_changed() {
        let corpus = corpus();
        let mut finds = Vec::new();
        let bytes = scan(&corpus, &|_| false, &mut finds);
        println!("{bytes} bytes");
        assert!(bytes > 1 << 20 && finds.is_empty(), "{finds:#?}");
    }
);

/// Tests and checks are left out: they hold made-up secrets on purpose.
#[test]
fn nothing_in_this_repositorys_source_and_docs_is_changed() {
    let is_skipped = |name: &str| {
        (name.starts_with('.') && name != ".github")
            || ["tests", "checks", "fuzz", "target", "node_modules", "dist"].contains(&name)
    };
    let mut finds = Vec::new();
    let entries = fs::read_dir(repo_root()).expect("the repository").flatten();
    let bytes: usize = entries.map(|entry| scan(&entry.path(), &is_skipped, &mut finds)).sum();
    println!("{bytes} bytes");
    assert!(bytes > 1 << 20 && finds.is_empty(), "{finds:#?}");
}

fn of(rng: &mut Rng, alphabet: &str, length: usize) -> String {
    (0..length).map(|_| char::from(alphabet.as_bytes()[rng.usize(..alphabet.len())])).collect()
}

/// One id, link or timestamp, and the name of a field that would hold it.
fn generated(rng: &mut Rng) -> (&'static str, String) {
    const DIGITS: &str = "0123456789";
    const HEX: &str = "0123456789abcdef";
    const BASE32: &str = "0123456789ABCDEFGHJKMNPQRSTVWXYZ";
    const URL64: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
    let (form, length) = (rng.usize(..16), rng.usize(12..=20));
    let mut part = |alphabet, length| of(rng, alphabet, length);
    let jwt = format!("eyJ{}.eyJ{}.{}", part(URL64, 33), part(URL64, 60), part(URL64, 43));
    match form {
        0 => ("id", part(DIGITS, length)),
        1 => ("value", format!("4{}", part(DIGITS, 15))),
        2 => ("cardId", format!("5{}", part(DIGITS, 15))),
        3 => ("orderNumber", [4; 4].map(|length| part(DIGITS, length)).join("-")),
        4 => ("uuid", [8, 4, 4, 4, 12].map(|length| part(HEX, length)).join("-")),
        5 => ("commit", part(HEX, 40)),
        6 => ("ulid", part(BASE32, 26)),
        7 => ("slug", part(URL64, 2 * length)),
        8 => ("payment", format!("pi_{}", part(&URL64[..62], 24))),
        9 => ("nextCursor", jwt),
        10 => ("checkoutUrl", format!("https://shop.example/checkout?cart={jwt}")),
        11 => ("url", format!("https://shop.example/cards/4{}/{jwt}", part(DIGITS, 15))),
        12 => {
            let key = format!("ASIA{}", part(&BASE32[10..], 16));
            let (token, signature) = (part(URL64, 600), part(HEX, 64));
            let query = format!("X-Amz-Security-Token={token}&X-Amz-Signature={signature}");
            (
                "download",
                format!("https://b.s3.example/a.pdf?X-Amz-Credential={key}%2F2026&{query}"),
            )
        }
        13 => ("link", format!("https://app.example/#access_token={}", part(URL64, 40))),
        14 => ("paidAt", format!("1{}", part(DIGITS, 9 + length % 4 * 3))),
        _ => {
            let [day, minute] = [part("12", 1) + &part("12345678", 1), part("012345", 2)];
            ("created", format!("2026-06-{day}T12:{minute}:00.{}+02:00", part(DIGITS, 9)))
        }
    }
}

#[test]
fn none_of_100_000_ids_links_and_timestamps_is_changed() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..100_000 {
        let (name, value) = generated(&mut rng);
        let (mut result, mut kinds) = (json!({name: value}), Vec::new());
        guard().redact_json(&mut result, &mut kinds);
        let as_text = guard().find(&format!("Your {name} is ready. {result}"));
        assert!(kinds.is_empty() && as_text.is_empty(), "{name}: {value}");
    }
}
