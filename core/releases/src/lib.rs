//! What a server offers, what hosts were promised, how a call gets from one to the other, and who
//! may make it.
//!
//! | | Is | Changes when |
//! |---|---|---|
//! | [`Observed`] | what the team's server offers now | it is probed |
//! | [`Contract`] | what hosts see | something is published |
//! | [`Binding`] | arguments in and result out, for one published shape | either side does |
//! | [`Policy`] | who may call a tool, under all its names | a refresh tightens it, or an operator acts |
//!
//! Everything here is pure. [`decide`] is the only maker of a contract, and a [`Catalog`] is all
//! that the proxy serves from.

mod adapter;
mod binding;
mod catalog;
mod contract;
mod decide;
mod diff;
mod manifest;
mod observed;
mod policy;

pub use adapter::{AdaptError, Adapter, FieldPath, FieldPathError, InvalidAdapter};
pub use binding::{Binding, Bindings, Carried, Fit, Link, Live, Misfit, Previous, Shapes};
pub use catalog::{AppSettings, Catalog, CatalogVersion, ServedVertical};
pub use contract::{
    Alias, BodyId, Contract, INTERNAL_PREFIX, Item, ItemKind, Published, PublishedTool, ReleaseId,
    UriTemplate, Widget, strip_internal, strip_internal_keys,
};
pub use decide::{Calls, Decision, Difference, Gate, Reason, Standing, decide};
pub use diff::{Change, ChangeKind, Diff, changed_fields, diff_lists, diff_tools};
pub use manifest::{Component, GitState, Manifest, ManifestError};
pub use observed::{
    CandidateId, Observed, Overlay, Probe, Profile, Resources, UnlistedAlias, observe,
    without_private_parts,
};
pub use policy::{Policy, Protection, SignIn, Switches, ToolId, ToolPolicy};
