//! Who is asking. Cookies do not count here, so no web page can act for a reviewer.

use std::sync::Arc;

use axum::{
    extract::FromRequestParts,
    http::{StatusCode, request::Parts},
};
use portico_access::{Area, TokenError, bearer};
use portico_ledger::NamedToken;
use portico_protocol::Access;

use super::{Control, ControlError};

/// One who may read these verticals' part of the ledger.
pub(super) struct Viewer(pub(super) Access);

/// The holder of a token that may write. An open door never makes one.
pub(super) struct Writer(pub(super) NamedToken);

impl FromRequestParts<Arc<Control>> for Viewer {
    type Rejection = ControlError;

    /// A token is taken at its word even where the door is open, so a team can try its CI locally.
    async fn from_request_parts(
        parts: &mut Parts,
        control: &Arc<Control>,
    ) -> Result<Self, ControlError> {
        Ok(Self(match bearer(&parts.headers) {
            Some(token) => control.access_control.identify(token).await?.0,
            None => control.access_control.admit(Area::Endpoint, &parts.headers).await?,
        }))
    }
}

impl FromRequestParts<Arc<Control>> for Writer {
    type Rejection = ControlError;

    /// What it may do is read from the ledger now, and never from the token or a cache.
    async fn from_request_parts(
        parts: &mut Parts,
        control: &Arc<Control>,
    ) -> Result<Self, ControlError> {
        let read_only = || {
            let message = "The token may only read. An operator makes one that may write with \
                           `portico token --name NAME --vertical V --write`.";
            ControlError::new(StatusCode::FORBIDDEN, message)
        };
        let token = bearer(&parts.headers).ok_or(TokenError::Missing)?;
        let id = control.access_control.identify(token).await?.1.ok_or_else(read_only)?;
        let listed = control.ledger.reader().tokens().await?.into_iter().find(|it| it.id == id);
        let token = listed.ok_or(TokenError::Revoked)?;
        if token.write { Ok(Self(token)) } else { Err(read_only()) }
    }
}
