//! Releases, catalogs, the schema diff, adapters and the decision what to publish.
//!
//! Everything here is pure. Start at [`Catalog`], which is all that the proxy serves from.

mod adapter;
mod catalog;
mod controls;
mod diff;
mod release;

pub use adapter::{AdaptError, Adapter, FieldPath, FieldPathError, InvalidAdapter};
pub use catalog::{Catalog, CatalogVersion};
pub use controls::{Controls, Live, Previous, ToolControls, VerticalControls};
pub use diff::{Change, ChangeKind, Diff, diff_lists, diff_tools};
pub use release::{Alias, BodyId, Published, PublishedTool, Release, ReleaseId, Widget};
