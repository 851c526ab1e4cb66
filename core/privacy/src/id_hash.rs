use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

const PREFIX: &str = "h_";
const BYTES: usize = 12;

/// Turns an id into a keyed hash: the same for the same id, and useless without the key.
#[derive(Clone)]
pub struct IdHasher(Hmac<Sha256>);

impl IdHasher {
    pub fn new(key: &str) -> Self {
        Self(Hmac::new_from_slice(key.as_bytes()).expect("HMAC takes a key of any length"))
    }

    pub fn hash(&self, id: &str) -> String {
        let digest = self.0.clone().chain_update(id).finalize().into_bytes();
        let mut digits = [0; 2 * BYTES];
        hex::encode_to_slice(&digest[..BYTES], &mut digits).expect("the lengths agree");
        PREFIX.chars().chain(digits.map(char::from)).collect()
    }

    /// Whether `text` has the form of what [`Self::hash`] gives.
    pub fn is_hash(text: &str) -> bool {
        text.strip_prefix(PREFIX).is_some_and(|digits| {
            digits.len() == 2 * BYTES && digits.bytes().all(|digit| digit.is_ascii_hexdigit())
        })
    }
}
