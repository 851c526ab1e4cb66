//! Whether a server still knows a session or a handshake.
//!
//! The specification has 404 for a lost session, but servers send 400, 401, 422 and 500 too, and
//! send the same for a tool that has run and failed. So a refusal only raises the question, and
//! requests that run no tool answer it.

use std::{sync::atomic::Ordering, time::Duration};

use portico_protocol::{Method, Object, VerticalError, VerticalRequest, code};
use tokio::time::timeout;

use super::{
    Channel, Link,
    channel::Exchange,
    response::{is_about_access_or_load, is_about_load},
};
use crate::{
    dialect::{self, Dialect},
    limits::patience,
};

const PING_WAIT: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, Eq, PartialEq)]
enum Reaction {
    Answered,
    Refused,
    Silent,
    /// The network or an overloaded front got in the way.
    Unclear,
}

/// Whether the server refuses both a ping and its own list of tools in this session.
///
/// Some servers have no `ping`, but every vertical has that list.
pub(super) async fn is_lost(link: &Link, session: &Channel, cause: &VerticalRequest) -> bool {
    let ping = match link.ignores_ping.load(Ordering::Relaxed) {
        true => Reaction::Silent,
        false => reaction(session, Method::Ping, cause).await,
    };
    if matches!(ping, Reaction::Answered | Reaction::Unclear) {
        return false;
    }
    match reaction(session, Method::ListTools, cause).await {
        Reaction::Answered => {
            link.ignores_ping.fetch_or(ping == Reaction::Silent, Ordering::Relaxed);
            false
        }
        Reaction::Refused => true,
        Reaction::Silent => session.stream.as_ref().is_some_and(|stream| stream.may_be_dead()),
        Reaction::Unclear => false,
    }
}

async fn reaction(session: &Channel, method: Method, cause: &VerticalRequest) -> Reaction {
    let request = dialect::errand(method, Object::new(), cause);
    let exchange = timeout(patience(PING_WAIT, cause.deadline), session.exchange(&request)).await;
    match exchange {
        _ if session.stream.as_ref().is_some_and(|stream| stream.has_ended()) => Reaction::Refused,
        Err(_) => Reaction::Silent,
        Ok(Ok(Exchange { outcome: Ok(_), .. })) => Reaction::Answered,
        Ok(Ok(Exchange { status: 200..300, outcome: Err(VerticalError::Rpc(error)), .. }))
            if error.code == code::METHOD_NOT_FOUND =>
        {
            Reaction::Answered
        }
        Ok(Ok(exchange)) if is_refusal(&exchange) => Reaction::Refused,
        Ok(_) => Reaction::Unclear,
    }
}

/// Whether the server said no, as it would in a session that it does not know.
pub(super) fn is_refusal(exchange: &Exchange) -> bool {
    matches!(exchange.outcome, Err(VerticalError::Rpc(_) | VerticalError::Status(_)))
        && !is_about_load(exchange.status)
}

/// Whether a server without sessions may have changed its era, transport or address.
pub(super) fn questions_the_link(link: &Link, exchange: &Exchange) -> bool {
    const ABOUT_THE_REQUEST: [i64; 4] = [
        code::METHOD_NOT_FOUND,
        code::INVALID_PARAMS,
        code::HEADER_MISMATCH,
        code::MISSING_CAPABILITY,
    ];
    let is_about_the_request = link.channel.dialect == Dialect::Modern
        && matches!(&exchange.outcome, Err(VerticalError::Rpc(it)) if ABOUT_THE_REQUEST.contains(&it.code));
    matches!(exchange.status, 300..500)
        && !is_about_access_or_load(exchange.status)
        && !is_about_the_request
}
