//! Releases, catalogs, the schema diff, adapters and the decision what to publish.
//!
//! Everything here is pure. Start at [`Catalog`], which is all that the proxy serves from.

mod adapter;
mod candidate;
mod catalog;
mod controls;
mod decide;
mod diff;
mod internal;
mod item;
mod manifest;
mod overlay;
mod public;
mod release;

pub use adapter::{AdaptError, Adapter, FieldPath, FieldPathError, InvalidAdapter};
pub use candidate::{Candidate, CandidateId, Vouched};
pub use catalog::{Catalog, CatalogVersion};
pub use controls::{Controls, Live, Previous, ToolControls, VerticalControls};
pub use decide::{Calls, Decision, Gate, Pending, Reason, decide};
pub use diff::{Change, ChangeKind, Diff, diff_lists, diff_tools};
pub use internal::INTERNAL_PREFIX;
pub use item::{Item, ItemKind};
pub use manifest::{Component, GitState, Manifest, ManifestError};
pub use overlay::Overlay;
pub use public::{Observed, Profile, Serving, UnlistedAlias, candidates, without_private_parts};
pub use release::{Alias, BodyId, Published, PublishedTool, Release, ReleaseId, Widget};
