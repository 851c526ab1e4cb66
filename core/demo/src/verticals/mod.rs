//! The verticals that make up offers, one a file.

pub(crate) mod hotel;
