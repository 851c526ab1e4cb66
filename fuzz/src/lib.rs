//! What must hold for any bytes at all, besides that nothing panics or hangs.
//!
//! ```sh
//! export CARGO_PROFILE_RELEASE_LTO=false   # with it, the fuzzer's counters do not link
//! cargo +nightly fuzz run -s none --features libfuzzer request fuzz/corpus/request fuzz/seeds/request
//! ```
//!
//! An input that once broke a target goes into `seeds/`, which `cargo test` replays.

use portico_conformance::{RuleSet, Rulebook, Subject, check};
use portico_privacy::{Finder, Masker, Mode};
use portico_protocol::{
    Message, Namespace, Offer, Payload, Schema, Tool, headers,
    json::{self, Text},
};
use portico_releases::{Adapter, diff_tools};
use serde_json::Value;

/// The request decoder, header values and URIs.
pub fn request(input: &[u8]) {
    if let Ok(text) = str::from_utf8(input) {
        assert_eq!(headers::decode_value(&headers::encode_value(text)).as_deref(), Some(text));
        headers::decode_value(text);
        let namespace = Namespace::new("shop");
        let public = namespace.encode_uri(text);
        assert!(public == text || namespace.decode_uri(&public).as_deref() == Some(text));
    }
    let Ok(text) = Text::read(input, 64) else { return };
    let message = text.root().to_value();
    // It refuses half a surrogate pair, and gives two keys of its own a meaning.
    if let Ok(theirs) = serde_json::from_slice::<Value>(input) {
        assert!(theirs == message || message.to_string().contains("$serde_json::private"));
    }
    if let Some(payload) = Payload::within(text, |root| Some(root)) {
        assert_eq!(json::parse(&payload.to_bytes(), 64).ok().as_ref(), Some(&message));
        assert_eq!(Value::from(payload.into_object()), message);
    }
    let written = json::to_bytes(&message);
    assert_eq!(json::parse(&written, 64).map(|again| json::to_bytes(&again)).ok(), Some(written));
    if let Ok(Message::Request(request)) = Message::try_from(message.clone()) {
        assert_eq!(json::to_bytes(&request.id), json::to_bytes(&message["id"]));
    }
}

/// The finders of credentials and personal data, and the masker.
pub fn privacy(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    let found = Finder::ALL.find(&text);
    assert!(found.is_sorted_by(|earlier, later| earlier.range.end <= later.range.start));
    assert!(
        found.iter().all(|found| text.get(found.range.clone()).is_some_and(|it| !it.is_empty()))
    );
    Masker { mode: Mode::Masked, longest_text: 40 }.text(&text);
    if let Ok(mut value) = json::parse(input, 64) {
        for mode in [Mode::Masked, Mode::Shapes] {
            Masker { mode, longest_text: 40 }.arguments(&value[0], value.get(1), &[]);
        }
        let (written, mut kinds) = (json::to_bytes(&value), Vec::new());
        Finder::ALL.redact_json(&mut value, &mut kinds);
        let finds = Text::read(&written, 64).map(|text| Finder::ALL.finds_in(text.root()));
        assert_eq!(finds.ok(), Some(!kinds.is_empty()));
    }
}

/// Whatever reads a team's definitions. The input is `[old tool, new tool, adapter, arguments]`.
pub fn definitions(input: &[u8]) {
    let Ok(parts) = json::parse(input, 64) else { return };
    let (old, new, arguments) = (Tool(parts[0].clone()), Tool(parts[1].clone()), &parts[3]);

    let offer = Offer { tools: vec![old.clone(), new.clone()], ..Offer::default() };
    let (namespace, rulebook) = (Namespace::new("shop"), Rulebook::from(RuleSet::STRICT));
    check(Subject {
        vertical: &"shop".into(),
        namespace: &namespace,
        offer: &offer,
        rulebook: &rulebook,
        url: None,
    });

    assert!(diff_tools(&old, &old).is_empty());
    diff_tools(&old, &new);
    let schema = Schema::new(old.input_schema().cloned().unwrap_or(Value::Null));
    assert_eq!(schema.accepts(arguments), schema.violations(arguments).is_empty());
    let unbuilt = json::to_bytes(arguments);
    let verdict = Text::read(&unbuilt, 64).map(|text| schema.accepts_unbuilt(text.root()));
    assert_eq!(verdict.ok(), Some(schema.accepts(arguments)));

    if let Ok(adapter) = serde_json::from_value::<Adapter>(parts[2].clone()) {
        adapter.check(&old, &new);
        let mut adapted = arguments.clone();
        if adapter.adapt_arguments(&mut adapted).is_ok() {
            adapter.adapt_result(&mut adapted);
        }
    }
}

#[test]
fn the_seeds_hold() -> std::io::Result<()> {
    let seeds = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("seeds");
    for (name, target) in
        [("request", request as fn(&[u8])), ("privacy", privacy), ("definitions", definitions)]
    {
        for seed in seeds.join(name).read_dir()? {
            target(&std::fs::read(seed?.path())?);
        }
    }
    Ok(())
}
