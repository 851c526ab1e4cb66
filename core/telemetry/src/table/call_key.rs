use std::{fmt, str::FromStr};

use jiff::Timestamp;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};
use uuid::Uuid;

/// The bits of a version 7 UUID that follow its milliseconds.
const AFTER_MILLISECONDS: u32 = 80;
/// How far a request id's own time may be from its call's for the id to date the call.
const SAME_MOMENT_MS: u64 = 250;

/// Names one call and sorts by its time. Unlike a request id, it is never repeated.
///
/// The request ids that the proxy makes are version 7 UUIDs. Such an id starts its call's key, so
/// the call is found by it without the cost of an index entry.
#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub struct CallKey {
    dated: u128,
    nonce: u32,
}

#[derive(Debug, thiserror::Error)]
#[error("this is not a cursor; pass on the `next` of an earlier page unchanged")]
pub struct BadCallKey;

impl CallKey {
    pub(super) const MIN: Self = Self { dated: 0, nonce: 0 };
    pub(super) const MAX: Self = Self { dated: u128::MAX, nonce: u32::MAX };

    pub fn new(request_id: &str, started_at: Timestamp) -> Self {
        let random = Uuid::now_v7().as_u128();
        let start = Self::first_at(started_at).dated;
        let is_fresh = |id: &u128| milliseconds(*id).abs_diff(milliseconds(start)) < SAME_MOMENT_MS;
        let dated = dated_id(request_id).filter(is_fresh).unwrap_or_else(|| {
            let microseconds = u128::from(started_at.as_microsecond().unsigned_abs() % 1000);
            start | microseconds << 64 | u128::from(random as u64)
        });
        Self { dated, nonce: random as u32 }
    }

    pub fn time(self) -> Timestamp {
        Timestamp::from_millisecond(milliseconds(self.dated)).unwrap_or(Timestamp::MAX)
    }

    pub(super) fn first_at(time: Timestamp) -> Self {
        let milliseconds = u128::try_from(time.as_millisecond()).unwrap_or(0);
        Self { dated: milliseconds << AFTER_MILLISECONDS, nonce: 0 }
    }

    pub(super) fn last_at(time: Timestamp) -> Self {
        let dated = Self::first_at(time).dated | ((1 << AFTER_MILLISECONDS) - 1);
        Self { dated, nonce: u32::MAX }
    }

    /// The first and last key that could start with this request id.
    pub(super) fn range_of(request_id: &str) -> Option<(Self, Self)> {
        let dated = dated_id(request_id)?;
        Some((Self { dated, nonce: 0 }, Self { dated, nonce: u32::MAX }))
    }

    pub(super) fn starts_with(self, request_id: &str) -> bool {
        dated_id(request_id) == Some(self.dated)
    }

    pub(crate) fn previous(self) -> Option<Self> {
        match self.nonce.checked_sub(1) {
            Some(nonce) => Some(Self { nonce, ..self }),
            None => Some(Self { dated: self.dated.checked_sub(1)?, nonce: u32::MAX }),
        }
    }

    pub(crate) fn following(self) -> Option<Self> {
        match self.nonce.checked_add(1) {
            Some(nonce) => Some(Self { nonce, ..self }),
            None => Some(Self { dated: self.dated.checked_add(1)?, nonce: 0 }),
        }
    }

    pub(super) fn shard(self, count: u16) -> u16 {
        (self.nonce % u32::from(count.max(1))) as u16
    }
}

fn dated_id(request_id: &str) -> Option<u128> {
    Uuid::try_parse(request_id).ok().filter(|id| id.get_version_num() == 7).map(|id| id.as_u128())
}

fn milliseconds(dated: u128) -> i64 {
    (dated >> AFTER_MILLISECONDS) as i64
}

impl fmt::Display for CallKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}{:08x}", self.dated, self.nonce)
    }
}

impl FromStr for CallKey {
    type Err = BadCallKey;

    fn from_str(text: &str) -> Result<Self, BadCallKey> {
        let (dated, nonce) =
            text.split_at_checked(32).filter(|_| text.len() == 40).ok_or(BadCallKey)?;
        Ok(Self {
            dated: u128::from_str_radix(dated, 16).map_err(|_| BadCallKey)?,
            nonce: u32::from_str_radix(nonce, 16).map_err(|_| BadCallKey)?,
        })
    }
}

impl Serialize for CallKey {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for CallKey {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        text.parse().map_err(|_| D::Error::custom("a call's key has 40 hexadecimal digits"))
    }
}
