//! What words mean, in English and German. The lists hold general knowledge of consumer trades,
//! never a word for one server's sake.

pub(crate) mod steering;
mod things;
mod trades;
mod verb_lists;
mod verbs;

pub(crate) use things::{Meaning, Term, terms};
pub(crate) use trades::{Family, Role, Trade};
pub(crate) use verb_lists::{Action, Effect};
pub(crate) use verbs::{Verb, verb, verb_in_prose};
