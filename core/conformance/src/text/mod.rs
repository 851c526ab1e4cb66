//! Names and prose as words, and phrases to find in them.

mod phrases;
mod words;

pub(crate) use phrases::{Found, Phrases};
pub(crate) use words::{Text, is_invisible, listed};
