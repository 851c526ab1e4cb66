//! Who may see what.
//!
//! [`Perimeter`] turns away requests from foreign web pages, [`AccessControl`] says what a holder of one
//! of Portico's own [`Tokens`] may see, and [`OAuth`] identifies end users.

mod control;
mod oauth;
mod perimeter;
mod token;

pub use control::{AccessControl, Area, COOKIE, Dashboards, Exposure, bearer};
pub use oauth::{OAuth, OAuthError, OAuthSettings};
pub use perimeter::{Perimeter, REQUEST_ID, is_fit_request_id, requested_origin};
pub use token::{Grant, Pass, TokenError, Tokens, new_secret};
