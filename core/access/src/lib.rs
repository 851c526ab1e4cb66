//! Who may see what.
//!
//! [`Perimeter`] turns away requests from foreign web pages, [`AccessControl`] says what a holder of one
//! of Portico's own [`Tokens`] may see, and [`OAuth`] identifies end users. In the other direction,
//! [`Signed`] and [`ClientCredentials`] prove to a team's server that Portico is the one who calls.

mod control;
mod oauth;
mod outbound;
mod perimeter;
mod renewing;
mod token;

pub use control::{AccessControl, Area, COOKIE, Dashboards, Exposure, TokenList, bearer};
pub use oauth::{
    Issuer, IssuerError, IssuerKeys, IssuerMetadata, OAuth, OAuthError, OAuthSettings,
};
pub use outbound::{
    ClientAuth, ClientCredentials, ClientSettings, KeyRing, RESERVED_CLAIMS, Signed, Signer,
    SigningKey,
};
pub use perimeter::{Perimeter, REQUEST_ID, is_fit_request_id, requested_origin};
pub use token::{Grant, Pass, TokenError, Tokens, new_secret};

/// What went wrong with a request, without its URL.
fn root_cause(error: reqwest::Error) -> String {
    let error = error.without_url();
    let causes = std::iter::successors(std::error::Error::source(&error), |&it| it.source());
    causes.last().map_or_else(|| error.to_string(), ToString::to_string)
}
