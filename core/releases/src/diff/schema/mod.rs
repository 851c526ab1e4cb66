//! Whether one JSON Schema accepts every value that another does.
//!
//! The *narrow* schema describes what is sent (old calls, new results) and the *wide* one what is
//! accepted (new calls, old results). Both are read lazily into [`Shape`]s, which [`Comparison`]
//! matches up. What it cannot prove is a [`Gap`], so it errs only towards "breaking".
//!
//! `jsonschema::canonical` answers a similar question, but it names no field, takes no limit on its
//! work, and cannot leave undeclared arguments out of account.

mod admit;
mod alphabet;
mod compare;
mod disjoint;
mod gap;
mod node;
mod number;
mod object;
mod pattern;
mod read;
mod same;
mod scalar;
mod shape;

pub(crate) use compare::Comparison;
pub(crate) use gap::{Flow, Gap};
pub(crate) use node::Node;
pub(crate) use shape::{JsonType, Shape};

/// A comparison has used up its budget of steps, alternatives or depth.
#[derive(Debug)]
pub(crate) struct TooComplex;

pub(crate) type Bounded<T> = Result<T, TooComplex>;
