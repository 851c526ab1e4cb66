use portico_privacy::Finder;
use proptest::{prelude::*, sample::select, test_runner::RngSeed};
use serde_json::{Value, json};

use crate::{
    finding::sensitive,
    masking::{MASKED, SHAPES, schema},
};

/// Pieces of every pattern, so that random text gets deep into the matchers.
fn tricky_text() -> impl Strategy<Value = String> {
    let pieces = select(vec![
        "@",
        ".",
        "-",
        "+",
        "(",
        ")",
        " ",
        "\\",
        "\"",
        ":",
        "=",
        "/",
        "://",
        "é",
        "\u{a0}",
        "💳",
        "n",
        "0",
        "49",
        "0171",
        "4111",
        "1111",
        "DE89",
        "de",
        "sk-",
        "eyJ",
        ".ey",
        "AKIA",
        "Bearer ",
        "password",
        "-----BEGIN ",
        "PRIVATE KEY",
        "-----END ",
        "a1B2c3D4e5F6",
    ]);
    prop::collection::vec(pieces, 0..40).prop_map(|pieces| pieces.concat())
}

/// Any JSON whose free text all holds `needle`.
fn json_around(
    needle: impl Strategy<Value = String> + Clone + 'static,
) -> impl Strategy<Value = Value> {
    let declared = select(vec!["destination", "board", "guests", "name", "loop"]);
    let key = prop_oneof![declared.prop_map(String::from), needle.clone()];
    let leaf = prop_oneof![needle.prop_map(Value::from), Just(json!(true)), Just(json!(null))];
    leaf.prop_recursive(5, 60, 5, move |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..5).prop_map(Value::from),
            prop::collection::vec((key.clone(), inner), 0..5).prop_map(Value::from_iter),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(6),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn finds_are_whole_characters_in_order(text in tricky_text()) {
        let mut end = 0;
        for found in Finder::ALL.find(&text) {
            prop_assert!(found.range.start >= end && !found.range.is_empty());
            prop_assert!(text.get(found.range.clone()).is_some());
            end = found.range.end;
        }
    }

    #[test]
    fn a_value_among_words_is_redacted(
        before in "[a-zäß ,.]{0,30}", after in "[a-zäß ,.]{0,30}", (kind, value) in select(sensitive()),
    ) {
        let redacted = Finder::ALL.redact(&format!("{before} {value} {after}")).into_owned();
        prop_assert_eq!(redacted, format!("{before} {} {after}", kind.marker()));
    }

    #[test]
    fn uuids_times_prices_and_eans_pass(
        uuid in "[0-9]{8}(-[0-9]{4}){3}-[0-9]{12}|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}",
        time in "20[0-9]{2}-0[1-9]-[0-2][0-9][T ][01][0-9]:[0-5][0-9]:00(Z|\\+02:00)|1[5-9][0-9]{8}([0-9]{3}){0,3}",
        price in "[+-]?[1-9][0-9]{0,6}[.,][0-9]{2}",
        ean in "[0-9]{13}",
    ) {
        let text = format!("{uuid}; {time}; {price}; {ean}");
        prop_assert_eq!(Finder::ALL.redact(&text), text.as_str());
    }

    #[test]
    fn shapes_hold_no_free_text(arguments in json_around("[a-z]{0,5}Jane[a-z]{0,5}".boxed())) {
        let recorded = SHAPES.arguments(&arguments, Some(&schema()), &[]).to_string();
        prop_assert!(!recorded.contains("Jane"), "{recorded}");
    }

    #[test]
    fn masked_arguments_hold_nothing_sensitive(
        arguments in json_around(select(sensitive()).prop_map(|(_, value)| format!("see {value}")).boxed()),
    ) {
        let recorded = MASKED.arguments(&arguments, Some(&schema()), &[]).to_string();
        prop_assert!(!recorded.replace("see [redacted", "").contains("see "), "{recorded}");
    }
}
