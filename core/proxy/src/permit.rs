//! Whether a caller may reach a vertical now, and the only way to do so.

use std::time::Duration;

use portico_protocol::{
    Payload, RpcError, SignInNeeded, Vertical, VerticalError, VerticalFailure, VerticalRequest,
    challenge,
};
use portico_releases::{ItemKind, ServedVertical, SignIn};
use tokio::time::{Instant, timeout_at};

use crate::{
    VerticalClient, View, breaker::Breaker, catalog::Route, exchange::Exchange, outbound::Untrusted,
};

/// Leave to send to one vertical. Only the two checks here make one.
pub(crate) struct Permit<'a> {
    served: &'a ServedVertical,
    /// `None` for a vertical that has left the config.
    client: Option<&'a (VerticalClient, Breaker)>,
    /// Set for a preview of a vertical that has a staging server.
    staging: Option<&'a dyn Vertical>,
}

pub(crate) enum Denial {
    /// With the operator's message.
    Suspended(String),
    /// Why no call may reach the tool as it is now. It completes "The tool is refused".
    Refused(String),
    SignIn(SignInNeeded),
}

/// Why a request to a vertical has no result. Each text completes "The … service".
#[derive(Debug, thiserror::Error)]
pub(crate) enum SendError {
    #[error("is no longer connected")]
    NotConfigured,
    #[error("has failed repeatedly and is being given a pause; try again in {} s", .0.as_secs() + 1)]
    CircuitOpen(Duration),
    #[error("refused the proxy's request (code {})", .0.code())]
    Rpc(Untrusted<RpcError>),
    #[error("{}", in_public(&.0.error))]
    Failed(VerticalFailure),
}

/// The details are for the team's logs: they may describe its network.
fn in_public(error: &VerticalError) -> String {
    match error {
        VerticalError::Unreachable(_) => "is unavailable: it cannot be reached".into(),
        VerticalError::Timeout => "timed out: it did not answer before its timeout".into(),
        VerticalError::Interrupted(_) => "broke off its reply".into(),
        VerticalError::Garbled(_) | VerticalError::Rpc(_) => {
            "sent a reply that cannot be read".into()
        }
        VerticalError::Status(_) | VerticalError::TooLarge { .. } => error.to_string(),
    }
}

impl<'a> Permit<'a> {
    /// For a resource, a prompt or a completion.
    pub(crate) fn for_vertical(
        exchange: &Exchange<'a>,
        served: &'a ServedVertical,
    ) -> Result<Self, Denial> {
        let permit = Self::unchecked(exchange, served);
        let suspension = served.policy.vertical.suspended.as_ref();
        if let Some(message) = suspension.filter(|_| permit.staging.is_none()) {
            return Err(Denial::Suspended(message.clone()));
        }
        check_sign_in(exchange, &served.policy.sign_in_for(None)).map(|()| permit)
    }

    pub(crate) fn for_call(exchange: &Exchange<'a>, route: Route<'a>) -> Result<Self, Denial> {
        let Route { served, tool, shapes, .. } = route;
        let (permit, policy) = (Self::unchecked(exchange, served), &served.policy);
        if !policy.exposes(&tool.source) && !policy.exposes(&shapes.listed.source) {
            return Err(Denial::Refused("because it is no longer exposed".into()));
        }
        // These protect the production server. On staging, the team is trying out its fix.
        if permit.staging.is_none() {
            let of_alias = route.alias.and_then(|it| policy.switches(ItemKind::Alias, &it.name));
            let of_alias = of_alias.and_then(|switches| switches.suspended.as_deref());
            if let Some(message) = of_alias.or_else(|| policy.suspension(&tool.source)) {
                return Err(Denial::Suspended(message.into()));
            }
            if let Some(reason) = &shapes.refused {
                let reason = reason.trim_end_matches('.');
                return Err(Denial::Refused(format!(
                    "until its change has been reviewed: {reason}"
                )));
            }
        }
        check_sign_in(exchange, route.sign_in).map(|()| permit)
    }

    fn unchecked(exchange: &Exchange<'a>, served: &'a ServedVertical) -> Self {
        let client = exchange.services.clients.get(served.id());
        let previewed = client.filter(|_| matches!(exchange.context.view, View::Candidate(_)));
        Self {
            served,
            client,
            staging: previewed.and_then(|(client, _)| client.staging.as_deref()),
        }
    }

    pub(crate) async fn send(self, mut request: VerticalRequest) -> Result<Untrusted, SendError> {
        let (client, breaker) = self.client.ok_or(SendError::NotConfigured)?;
        let (vertical, now) = (self.served.id(), Instant::now());
        request.deadline = request.deadline.min(now + client.timeout);
        // A staging server's troubles say nothing about production.
        let breaker = self.staging.is_none().then_some(breaker);
        breaker.map_or(Ok(()), |breaker| breaker.admit(now)).map_err(SendError::CircuitOpen)?;

        tracing::debug!(%vertical, method = %request.method, "routing");
        let server = self.staging.unwrap_or(&*client.client);
        let answer = timeout_at(request.deadline, server.request(request)).await;
        let answer = answer.unwrap_or_else(|_| Err(VerticalError::Timeout.into()));
        let answer = answer.and_then(|result| Ok(check_result_type(result)?));
        if let Some(breaker) = breaker {
            breaker.observe(answer.as_ref().err().map(|failure| &failure.error), Instant::now());
        }
        answer.map(Untrusted::new).map_err(|failure| match failure.error {
            VerticalError::Rpc(error) => SendError::Rpc(Untrusted::new(error)),
            _ => {
                tracing::warn!(%vertical, "the vertical {failure}");
                SendError::Failed(failure)
            }
        })
    }
}

fn check_sign_in(exchange: &Exchange<'_>, required: &SignIn) -> Result<(), Denial> {
    let context = exchange.context;
    if required.admits(context.user.as_ref()) {
        return Ok(());
    }
    let (error, message) = match (&context.user, &context.resource_metadata) {
        (Some(_), _) => ("insufficient_scope", "More permissions are needed"),
        (None, Some(_)) => ("invalid_token", "Sign in first"),
        (None, None) => {
            ("", "This needs a signed-in user, and nobody can sign in on this connection")
        }
    };
    let scopes = required.scopes().join(" ");
    let parameters = [("error", error), ("error_description", message), ("scope", &scopes)];
    let challenge = context.resource_metadata.as_ref().map(|it| challenge(it, &parameters));
    Err(Denial::SignIn(SignInNeeded { message, challenge, is_signed_in: context.user.is_some() }))
}

fn check_result_type(result: Payload) -> Result<Payload, VerticalError> {
    match result.fields().get("resultType") {
        Some(kind) if !kind.is_null() && kind != "complete" && kind != "input_required" => {
            Err(VerticalError::Garbled("its resultType is unknown".into()))
        }
        _ => Ok(result),
    }
}
