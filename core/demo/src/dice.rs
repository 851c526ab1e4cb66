//! Made-up values that are the same for the same seed, on every machine and in every release.

use std::ops::RangeInclusive;

use sha2::{Digest, Sha256};

/// SplitMix64. A library generator would be free to change its sequence between versions.
pub(crate) struct Dice(u64);

impl Dice {
    pub(crate) fn new(seed: &str) -> Self {
        let digest = Sha256::digest(seed);
        Self(digest[..8].iter().fold(0, |state, &byte| state << 8 | u64::from(byte)))
    }

    pub(crate) fn roll(&mut self, range: RangeInclusive<u32>) -> u32 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        range.start() + (mixed >> 32) as u32 % (range.end() - range.start() + 1)
    }

    pub(crate) fn chance(&mut self, percent: u32) -> bool {
        self.roll(1..=100) <= percent
    }

    /// A guest rating out of 10, with one decimal.
    pub(crate) fn rating(&mut self) -> f64 {
        f64::from(self.roll(74..=96)) / 10.0
    }

    /// `count` different items, in random order.
    pub(crate) fn pick_several<T: Copy>(&mut self, items: &[T], count: usize) -> Vec<T> {
        let mut left = items.to_vec();
        (0..count).map(|_| left.remove(self.roll(0..=left.len() as u32 - 1) as usize)).collect()
    }
}

/// The item for result `number` of a search, such that no two of its results share one.
pub(crate) fn nth_of<T: Copy>(items: &[T], search: &str, number: u32) -> T {
    items[(Dice::new(search).roll(0..=999) + number) as usize % items.len()]
}
