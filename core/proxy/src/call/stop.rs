//! The ways in which a call fails: what is recorded, and what the host is told.

use http::StatusCode;
use portico_protocol::{FailureKind, Fault, Object, RpcError, Violation, code, result};

use super::{Call, arguments::Plan};
use crate::{Failure, Reply};

/// Ends the pipeline. Boxed wherever it travels, since nearly all calls succeed.
pub(super) struct Stop {
    failure: Failure,
    answer: Answer,
}

enum Answer {
    /// The failure's message as a tool error, which the model reads and can act on.
    ToolError,
    Fault(Fault),
    /// `result` is for hosts that look for the challenge in a tool result.
    SignIn {
        challenge: String,
        result: Option<Object>,
    },
    Ready(Reply),
}

impl Stop {
    fn new(kind: FailureKind, message: String, answer: Answer) -> Box<Self> {
        Box::new(Self { failure: Failure { kind, message, violations: Vec::new() }, answer })
    }

    fn fault(kind: FailureKind, fault: Fault) -> Box<Self> {
        Self::new(kind, fault.to_string(), Answer::Fault(fault))
    }

    pub(super) fn tool_error(kind: FailureKind, message: String) -> Box<Self> {
        Self::new(kind, message, Answer::ToolError)
    }

    pub(super) fn unknown_tool(name: &str) -> Box<Self> {
        Self::fault(FailureKind::UnknownTool, Fault::UnknownTool(name.into()))
    }

    pub(super) fn malformed(fault: Fault) -> Box<Self> {
        Self::fault(FailureKind::InvalidArguments, fault)
    }

    pub(super) fn relayed(error: RpcError) -> Box<Self> {
        Self::fault(FailureKind::UpstreamError, Fault::Relayed(error))
    }

    /// The tool's own `isError` result, which goes to the host as it is.
    pub(super) fn reported(reply: Reply, message: String) -> Box<Self> {
        Self::new(FailureKind::ToolError, message, Answer::Ready(reply))
    }

    pub(super) fn sign_in(message: &str, challenge: String, result: Option<Object>) -> Box<Self> {
        Self::new(FailureKind::SignInRequired, message.into(), Answer::SignIn { challenge, result })
    }

    pub(super) fn violated(
        kind: FailureKind,
        lead: &str,
        violations: Vec<Violation>,
        tail: &str,
    ) -> Box<Self> {
        let problems: Vec<_> = violations.iter().map(ToString::to_string).collect();
        let message = format!("{lead}: {}.{tail}", problems.join("; "));
        Box::new(Self { failure: Failure { kind, message, violations }, answer: Answer::ToolError })
    }

    /// A failure after the call may have run. `problem` completes "The … service".
    pub(super) fn after_sending(plan: &Plan<'_>, kind: FailureKind, problem: &str) -> Box<Self> {
        Self::tool_error(
            kind,
            format!(
                "The {} service {problem}.{}",
                plan.route.served.release.vertical,
                caution(plan)
            ),
        )
    }

    pub(super) fn too_large(call: &Call<'_>, plan: &Plan<'_>) -> Box<Self> {
        let problem = format!(
            "sent a result larger than the limit of {} bytes",
            call.exchange.proxy.limits.result_bytes
        );
        Self::after_sending(plan, FailureKind::ResultTooLarge, &problem)
    }

    pub(super) fn into_reply(self, call: &Call<'_>) -> (Reply, Failure) {
        let exchange = call.exchange;
        let with_fault = |fault: &Fault| Reply::fault(Some(exchange.id), fault, exchange.era);
        let with_result = |result| {
            call.reply_with(result)
                .unwrap_or_else(|| with_fault(&Fault::Internal(self.failure.message.clone())))
        };
        let reply = match self.answer {
            Answer::ToolError => with_result(result::error(&self.failure.message)),
            Answer::Fault(fault) => with_fault(&fault),
            Answer::SignIn { result: Some(result), .. } => with_result(result),
            Answer::SignIn { challenge, result: None } => Reply {
                status: if exchange.context.user.is_some() {
                    StatusCode::FORBIDDEN
                } else {
                    StatusCode::UNAUTHORIZED
                },
                challenge: Some(challenge),
                ..with_fault(&Fault::Relayed(RpcError::new(
                    code::INVALID_REQUEST,
                    &self.failure.message,
                )))
            },
            Answer::Ready(reply) => reply,
        };
        (reply, self.failure)
    }
}

/// Keeps a model from booking twice because it never saw the first booking's result.
pub(super) fn caution(plan: &Plan<'_>) -> &'static str {
    if plan.route.tool.definition.hints().read_only {
        ""
    } else {
        " The action may have happened: check before trying it again."
    }
}
