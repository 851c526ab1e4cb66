//! The keys that sign for `auth = signed`, and their turns.
//!
//! A key is published a day before it first signs and for a day after it last did. So neither a
//! server that caches the keys, nor an instance that has not reread them, notices a rotation.

use std::io;

use jiff::{SignedDuration, Timestamp};
use jsonwebtoken::{
    Algorithm, EncodingKey, Header,
    errors::Result as JwtResult,
    jwk::{Jwk, JwkSet, PublicKeyUse},
};
use ring::{
    rand::SystemRandom,
    signature::{ECDSA_P256_SHA256_FIXED_SIGNING, EcdsaKeyPair},
};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

const ALGORITHM: Algorithm = Algorithm::ES256;
const TURN: SignedDuration = SignedDuration::from_hours(30 * 24);
const OVERLAP: SignedDuration = SignedDuration::from_hours(24);

/// It has no `Debug`, since it holds private keys.
#[derive(Clone, Default, Deserialize, PartialEq, Serialize)]
pub struct KeyRing {
    /// Where the keys were last known to be published: the `iss` of a command, which has no URL.
    pub issuer: Option<String>,
    /// Oldest first.
    keys: Vec<SigningKey>,
}

#[derive(Clone, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SigningKey {
    pub id: String,
    pub signs_from: Timestamp,
    /// In hex.
    pkcs8: String,
}

impl KeyRing {
    pub fn keys(&self) -> &[SigningKey] {
        &self.keys
    }

    /// Makes the first key, announces a successor that is due, and drops what has had its time.
    pub fn tend(&mut self, now: Timestamp) -> io::Result<()> {
        while self.keys.get(1).is_some_and(|next| next.signs_from + OVERLAP <= now) {
            self.keys.remove(0);
        }
        match self.keys.last() {
            Some(newest) if now < newest.signs_from + TURN - OVERLAP => Ok(()),
            _ => self.announce_successor(now),
        }
    }

    /// Publishes a new key, which takes over a day later. One that is waiting already stays.
    pub fn announce_successor(&mut self, now: Timestamp) -> io::Result<()> {
        match self.keys.last() {
            Some(newest) if newest.signs_from > now => {}
            Some(_) => self.keys.push(SigningKey::new(now + OVERLAP)?),
            None => self.keys.push(SigningKey::new(now)?),
        }
        Ok(())
    }

    /// For keys that have leaked: none of them is published any longer.
    pub fn replace_all(&mut self, now: Timestamp) -> io::Result<()> {
        self.keys = vec![SigningKey::new(now)?];
        Ok(())
    }

    pub fn current(&self, now: Timestamp) -> Option<&SigningKey> {
        // The instance that made the first key may have a clock that is ahead of this one's.
        self.keys.iter().rfind(|key| key.signs_from <= now).or(self.keys.first())
    }

    pub(super) fn public(&self) -> JwkSet {
        JwkSet { keys: self.keys.iter().filter_map(|key| key.public().ok()).collect() }
    }
}

impl SigningKey {
    fn new(signs_from: Timestamp) -> io::Result<Self> {
        let pkcs8 =
            EcdsaKeyPair::generate_pkcs8(&ECDSA_P256_SHA256_FIXED_SIGNING, &SystemRandom::new())
                .map_err(|_| io::Error::other("the system gives no random numbers"))?;
        let id = hex::encode(&Sha256::digest(pkcs8.as_ref())[..8]);
        Ok(Self { id, signs_from, pkcs8: hex::encode(pkcs8) })
    }

    pub(super) fn sign(&self, claims: &impl Serialize) -> JwtResult<String> {
        let header = Header { kid: Some(self.id.clone()), ..Header::new(ALGORITHM) };
        jsonwebtoken::encode(&header, claims, &self.private())
    }

    /// Damage shows when the key is used.
    fn private(&self) -> EncodingKey {
        EncodingKey::from_ec_der(&hex::decode(&self.pkcs8).unwrap_or_default())
    }

    fn public(&self) -> JwtResult<Jwk> {
        let mut jwk = Jwk::from_encoding_key(&self.private(), ALGORITHM)?;
        jwk.common.key_id = Some(self.id.clone());
        jwk.common.public_key_use = Some(PublicKeyUse::Signature);
        Ok(jwk)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    /// Hour by hour for 100 days, with an operator's rotation on the 40th.
    #[test]
    fn whoever_is_less_than_a_day_behind_signs_and_verifies_with_everyone_else() {
        let (mut ring, mut past, mut used) = (KeyRing::default(), Vec::new(), HashSet::new());
        for hour in 0..100 * 24 {
            let now = Timestamp::UNIX_EPOCH + SignedDuration::from_hours(hour);
            ring.tend(now).unwrap();
            if hour == 40 * 24 {
                ring.announce_successor(now).unwrap();
            }
            past.push(ring.clone());
            let copies = &past[past.len().saturating_sub(24)..];
            for signer in copies {
                let key = signer.current(now).unwrap();
                assert!(copies.iter().all(|verifier| verifier.keys.contains(key)), "hour {hour}");
                used.insert(key.id.clone());
            }
            assert!(ring.keys.len() <= 2);
        }
        assert_eq!(used.len(), 4);
    }
}
