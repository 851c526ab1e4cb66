//! How one vertical's names and URIs are kept apart from the others'.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::PublicName;

/// A vertical's prefix. The empty prefix keeps names and URIs as they are.
#[derive(Clone, Debug, Default, Deserialize, Eq, PartialEq, Serialize)]
#[serde(transparent)]
pub struct Namespace(String);

impl Namespace {
    pub fn new(prefix: impl Into<String>) -> Self {
        Self(prefix.into())
    }

    pub fn prefix(&self) -> &str {
        &self.0
    }

    /// `<prefix>_<name>`, unless the name already starts so.
    ///
    /// That exception means there is no inverse: routing looks names up in a table.
    pub fn public_name(&self, name: &str) -> PublicName {
        let prefixed = name.strip_prefix(&self.0).is_some_and(|rest| rest.starts_with('_'));
        if self.0.is_empty() || prefixed {
            name.into()
        } else {
            format!("{}_{name}", self.0).into()
        }
    }

    /// Puts the prefix behind the scheme: `ui://card.html` becomes `ui://shop/card.html`.
    ///
    /// Works on URI templates too. Web addresses stay as they are, since hosts open them directly.
    pub fn encode_uri<'a>(&self, uri: &'a str) -> Cow<'a, str> {
        match self.split(uri) {
            Some((scheme, rest)) => format!("{scheme}{}/{rest}", self.0).into(),
            None => uri.into(),
        }
    }

    /// The inverse of [`Self::encode_uri`]; `None` unless `uri` carries this prefix.
    pub fn decode_uri(&self, uri: &str) -> Option<String> {
        let (scheme, rest) = self.split(uri)?;
        let rest = rest.strip_prefix(&self.0)?.strip_prefix('/')?;
        Some(format!("{scheme}{rest}"))
    }

    /// Splits a URI where the prefix goes, if it gets one.
    fn split<'a>(&self, uri: &'a str) -> Option<(&'a str, &'a str)> {
        let (scheme, rest) = uri.split_once(':')?;
        let is_scheme = scheme.starts_with(|c: char| c.is_ascii_alphabetic())
            && scheme.chars().all(|c| c.is_ascii_alphanumeric() || "+-._".contains(c));
        let is_web = ["http", "https", "data", "mailto", "tel"]
            .iter()
            .any(|web| scheme.eq_ignore_ascii_case(web));
        let slashes = if rest.starts_with("//") { 2 } else { 0 };
        (is_scheme && !is_web && !self.0.is_empty())
            .then(|| uri.split_at(scheme.len() + 1 + slashes))
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    #[test]
    fn a_name_is_prefixed_once() {
        let hotel = Namespace::new("hotel");
        assert_eq!(&*hotel.public_name("get-room"), "hotel_get-room");
        assert_eq!(&*hotel.public_name("hotel_search"), "hotel_search");
        assert_eq!(&*hotel.public_name("hotels"), "hotel_hotels");
        assert_eq!(&*Namespace::default().public_name("get_room"), "get_room");
    }

    #[test]
    fn uris_keep_their_scheme() {
        let shop = Namespace::new("shop");
        assert_eq!(shop.encode_uri("ui://card.html"), "ui://shop/card.html");
        assert_eq!(shop.encode_uri("file:///a/{b}"), "file://shop//a/{b}");
        assert_eq!(shop.encode_uri("urn:isbn:1"), "urn:shop/isbn:1");
        assert_eq!(shop.encode_uri("https://example.com/a"), "https://example.com/a");
        assert_eq!(shop.decode_uri("ui://shopping/card.html"), None);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn uris_round_trip(prefix in "[a-z_-]{1,6}", uri in "(ui|file|x\\+y):/{0,3}\\PC{0,12}") {
            let namespace = Namespace::new(prefix);
            prop_assert_eq!(namespace.decode_uri(&namespace.encode_uri(&uri)), Some(uri));
        }

        #[test]
        fn a_uri_belongs_to_one_prefix(a in "[ab]{1,3}", b in "[ab]{1,3}", uri in "ui://[ab/]{0,6}") {
            let encoded = Namespace::new(&a).encode_uri(&uri).into_owned();
            prop_assert_eq!(Namespace::new(&b).decode_uri(&encoded).is_some(), a == b);
        }

        #[test]
        fn public_names_are_stable(prefix in "[a-z]{1,4}", name in "[a-z_]{1,10}") {
            let namespace = Namespace::new(&prefix);
            let public = namespace.public_name(&name);
            prop_assert!(public.starts_with(&prefix) && public.ends_with(&name));
            prop_assert_eq!(namespace.public_name(&public), public);
        }
    }
}
