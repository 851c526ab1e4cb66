//! What Portico's pages share: layout, sign-in and the widget host.
//!
//! A function hands its routes to [`Site::serve`]. Each handler then takes a [`Visit`], which says
//! what the caller may see and renders a body into the layout, and fails with a [`PageError`].

mod assets;
mod error;
mod fields;
pub mod format;
mod freeze;
mod layout;
mod paging;
mod prose;
mod query;
mod sign_in;
mod site;
mod tab;
pub mod traffic;
mod visit;
mod widget;

pub use assets::Asset;
pub use error::PageError;
pub use fields::Field;
pub use layout::Page;
pub use paging::Paged;
pub use prose::Prose;
pub use query::Query;
pub use site::{Section, Site, pages};
pub use tab::Tab;
pub use visit::{Params, Visit};
pub use widget::{Widgets, widget_document};
