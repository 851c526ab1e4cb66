//! The verticals that make up offers, one a file.

pub(crate) mod bahn;
pub(crate) mod ferienwohnung;
pub(crate) mod flug;
pub(crate) mod hotel;
pub(crate) mod mietwagen;
pub(crate) mod pauschalreise;
pub(crate) mod versicherung;
