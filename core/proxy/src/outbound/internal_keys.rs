//! Removes the keys that teams mark as theirs alone from JSON that a text holds.

use portico_protocol::json;
use portico_releases::{INTERNAL_PREFIX, strip_internal};
use serde_json::Value;

/// Strips the text of a content block, of the resource that it embeds, or of one that was read.
pub(super) fn strip_block(block: &mut Value) {
    if let Some(Value::String(text)) = block.get_mut("text") {
        strip_text(text);
    }
    block.get_mut("resource").into_iter().for_each(strip_block);
}

/// Strips a text that is one JSON document. Any other text, and JSON without such keys, stays as it is.
fn strip_text(text: &mut String) {
    if text.contains(INTERNAL_PREFIX)
        && let Ok(mut document) = json::parse(text.as_bytes(), json::MAX_DEPTH)
        && strip_internal(&mut document)
    {
        *text = json::to_text_like(text, &document);
    }
}

#[cfg(test)]
mod tests {
    use portico_protocol::Object;
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    /// A document, and the same without its internal keys.
    fn documents() -> impl Strategy<Value = (Value, Value)> {
        let leaf = prop_oneof![
            any::<i64>().prop_map(Value::from),
            "(_internal_)?[a-z]{0,3}".prop_map(Value::from)
        ];
        leaf.prop_map(|leaf| (leaf.clone(), leaf)).prop_recursive(5, 40, 5, |inner| {
            let arrays = prop::collection::vec(inner.clone(), 0..4).prop_map(|items| {
                let (full, public): (Vec<_>, Vec<_>) = items.into_iter().unzip();
                (full.into(), public.into())
            });
            let keys = ("_internal_|_internal|x_internal_|", "[a-c]");
            let objects = prop::collection::btree_map(keys, inner, 0..4).prop_map(|fields| {
                let (mut full, mut public) = (Object::new(), Object::new());
                for ((start, end), (in_full, in_public)) in fields {
                    full.insert(format!("{start}{end}"), in_full);
                    if start != INTERNAL_PREFIX {
                        public.insert(format!("{start}{end}"), in_public);
                    }
                }
                (full.into(), public.into())
            });
            prop_oneof![arrays, objects]
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn only_internal_keys_go_and_order_stays((mut full, public) in documents()) {
            let mut text = format!("{full:#}");
            strip_text(&mut text);
            prop_assert_eq!(json::parse(text.as_bytes(), 64).unwrap().to_string(), public.to_string());
            prop_assert_eq!(full != public, strip_internal(&mut full));
            prop_assert_eq!(full.to_string(), public.to_string());
        }
    }

    #[test]
    fn prose_and_clean_json_keep_every_byte() {
        for original in [
            "See _internal_notes: {\"_internal_a\": 1}",
            "{ \"note\" : \"_internal_ is a prefix\" }",
        ] {
            let mut text = original.to_owned();
            strip_text(&mut text);
            assert_eq!(text, original);
        }
    }
}
