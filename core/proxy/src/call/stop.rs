//! A call that fails: what is recorded, and what the host is told.

use portico_protocol::{FailureKind, Fault, Object, SignInNeeded, Violation};

use crate::Failure;

/// Ends the pipeline. Boxed wherever it travels, since nearly all calls succeed.
pub(super) struct Stop {
    pub(super) failure: Failure,
    pub(super) told: Told,
}

pub(super) enum Told {
    /// The failure's message as a tool error, which the model reads and can act on.
    Message,
    Result(Object),
    Fault(Fault),
}

impl Stop {
    fn new(kind: FailureKind, message: String, told: Told) -> Box<Self> {
        Box::new(Self {
            failure: Failure { upstream_code: None, kind, message, violations: Vec::new() },
            told,
        })
    }

    pub(super) fn fault(kind: FailureKind, fault: Fault) -> Box<Self> {
        Self::new(kind, fault.to_string(), Told::Fault(fault))
    }

    pub(super) fn tool_error(kind: FailureKind, message: String) -> Box<Self> {
        Self::new(kind, message, Told::Message)
    }

    /// `result` is for hosts that look for the challenge in a tool result.
    pub(super) fn sign_in(needed: SignInNeeded, result: Option<Object>) -> Box<Self> {
        let message = needed.message.into();
        let told = match result {
            Some(result) => Told::Result(result),
            None if needed.challenge.is_none() => Told::Message,
            None => Told::Fault(Fault::SignIn(needed)),
        };
        Self::new(FailureKind::SignInRequired, message, told)
    }

    pub(super) fn violated(
        kind: FailureKind,
        lead: &str,
        violations: Vec<Violation>,
        tail: &str,
    ) -> Box<Self> {
        let problems: Vec<_> = violations.iter().map(ToString::to_string).collect();
        let message = format!("{lead}: {}.{tail}", problems.join("; "));
        Box::new(Self {
            failure: Failure { upstream_code: None, kind, message, violations },
            told: Told::Message,
        })
    }
}
