//! Finds and masks credentials and personal data.
//!
//! [`Finder`] looks for sensitive values in text, [`Masker`] decides what of a call may be
//! recorded, and [`IdHasher`] stands in for the ids of users and conversations.

mod finder;
mod id_hash;
mod kinds;
mod masker;
pub mod placeholder;
mod subschemas;

pub use finder::{Finder, Found};
pub use id_hash::IdHasher;
pub use kinds::Sensitive;
pub use masker::{Masker, Mode};
pub use subschemas::Subschemas;
