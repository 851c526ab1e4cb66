//! From what a vertical answered to a result that is fit for the host.

use portico_protocol::{Effect, Era, FailureKind, UpstreamCode, VerticalError, code};
use portico_releases::{Binding, Fit};
use serde_json::Value;

use super::stop::Stop;
use crate::{
    catalog::Route,
    outbound::{Blocked, Filter, Public, Untrusted},
    permit::SendError,
    relay::{NEEDS_MODERN_HOST, concerns_the_host},
};

/// A call that has left for its vertical.
#[derive(Clone, Copy)]
pub(super) struct Sent<'a> {
    pub(super) name: &'a str,
    pub(super) route: Route<'a>,
    pub(super) binding: &'a Binding,
    pub(super) era: Era,
}

pub(super) struct Answered<'a> {
    pub(super) sent: Sent<'a>,
    pub(super) answer: Result<Untrusted, SendError>,
}

impl Answered<'_> {
    pub(super) fn was_asked(&self) -> bool {
        !matches!(self.answer, Err(SendError::NotConfigured | SendError::CircuitOpen(_)))
    }

    pub(super) fn publish(
        self,
        filter: &mut Filter<'_>,
        is_projected: &mut bool,
    ) -> Result<Public, Box<Stop>> {
        let Self { sent, answer } = self;
        let mut result = answer.map_err(|error| sent.unanswered(error, filter))?;
        let (shapes, needs_input) = (sent.route.shapes, result.needs_input());
        let is_success = result.is_success();
        if needs_input && sent.era == Era::Legacy {
            return Err(needs_modern_host());
        }
        if !is_success && !needs_input && shapes.gone {
            return Err(sent.gone());
        }
        let fit = if needs_input { Fit::default() } else { result.bind(shapes, sent.binding) };
        *is_projected = fit.is_projected;
        let mut public = filter.result(result).map_err(|blocked| sent.blocked(&blocked))?;
        if !needs_input {
            sent.check_content(&mut public)?;
        }
        if is_success {
            sent.check_structure(&mut public, fit, &filter.found)?;
        }
        Ok(public)
    }
}

impl Sent<'_> {
    fn check_content(self, result: &mut Public) -> Result<(), Box<Stop>> {
        match result.fields_mut().entry("content").or_insert(Value::Null) {
            Value::Array(_) => {}
            // Null is how Go writes an empty list.
            content @ Value::Null => *content = Value::Array(Vec::new()),
            _ => {
                let problem = "sent a result whose content is not a list";
                return Err(self.failed(FailureKind::InvalidResult, problem));
            }
        }
        Ok(())
    }

    /// After the filter, since the error names the result's keys.
    fn check_structure(
        self,
        result: &mut Public,
        fit: Fit,
        found: &[&'static str],
    ) -> Result<(), Box<Stop>> {
        // A redacted value may break a pattern, and the host's client would then reject the result.
        let is_in_doubt =
            fit.is_broken || !found.is_empty() && self.route.shapes.keeps_output_schema();
        let Some(schema) = self.binding.output_schema().filter(|_| is_in_doubt) else {
            return Ok(());
        };
        let Some(structured) = result.data() else {
            let problem = "sent no structuredContent, although the tool has an outputSchema";
            return Err(self.failed(FailureKind::InvalidResult, problem));
        };
        match schema.violations(structured) {
            violations if violations.is_empty() => Ok(()),
            _ if !found.is_empty() => Err(self.blocked(&Blocked(found.to_vec()))),
            violations => {
                let lead = format!("The result of {} does not fit its outputSchema", self.name);
                Err(Stop::violated(FailureKind::InvalidResult, &lead, violations, self.caution()))
            }
        }
    }

    fn unanswered(self, error: SendError, filter: &mut Filter<'_>) -> Box<Stop> {
        let code = match &error {
            SendError::Rpc(rpc) => Some(UpstreamCode::Rpc(rpc.code())),
            SendError::Failed(failure) => match failure.error {
                VerticalError::Status(status) => Some(UpstreamCode::Http(status)),
                _ => None,
            },
            _ => None,
        };
        let mut stop = self.stop_for(error, filter);
        stop.failure.upstream_code = code;
        stop
    }

    fn stop_for(self, error: SendError, filter: &mut Filter<'_>) -> Box<Stop> {
        let kind = match error {
            SendError::Rpc(_) if self.route.shapes.gone => return self.gone(),
            SendError::Rpc(rpc)
                if rpc.code() == code::MISSING_CAPABILITY && self.era == Era::Legacy =>
            {
                return needs_modern_host();
            }
            SendError::Rpc(rpc) if concerns_the_host(rpc.code()) => {
                return match filter.error(rpc) {
                    Ok(fault) => Stop::fault(FailureKind::UpstreamError, fault),
                    Err(blocked) => self.blocked(&blocked),
                };
            }
            SendError::CircuitOpen(_) => return self.not_run(FailureKind::CircuitOpen, &error),
            SendError::NotConfigured => return self.not_run(FailureKind::Unavailable, &error),
            SendError::Rpc(_) => FailureKind::Unavailable,
            SendError::Failed(ref failure) => {
                let kind = match failure.error {
                    VerticalError::Timeout => FailureKind::Timeout,
                    VerticalError::Garbled(_) => FailureKind::InvalidResult,
                    VerticalError::TooLarge { .. } => FailureKind::ResultTooLarge,
                    _ => FailureKind::Unavailable,
                };
                if failure.effect == Effect::NotRun {
                    return self.not_run(kind, &error);
                }
                kind
            }
        };
        self.failed(kind, &error.to_string())
    }

    pub(super) fn too_large(self, limit: usize) -> Box<Stop> {
        let problem = format!("sent a result larger than the limit of {limit} bytes");
        self.failed(FailureKind::ResultTooLarge, &problem)
    }

    fn blocked(self, blocked: &Blocked) -> Box<Stop> {
        self.failed(FailureKind::ResultBlocked, &blocked.to_string())
    }

    fn gone(self) -> Box<Stop> {
        let message = format!(
            "{} is no longer available: its team's server does not offer it any more. Do not retry.",
            self.name
        );
        Stop::tool_error(FailureKind::ToolChanged, message)
    }

    fn not_run(self, kind: FailureKind, error: &SendError) -> Box<Stop> {
        Stop::tool_error(kind, format!("The {} service {error}.", self.route.served.id()))
    }

    /// A failure after the call may have run. `problem` completes "The … service".
    fn failed(self, kind: FailureKind, problem: &str) -> Box<Stop> {
        let vertical = self.route.served.id();
        Stop::tool_error(kind, format!("The {vertical} service {problem}.{}", self.caution()))
    }

    /// Keeps a model from booking twice because it never saw the first booking's result.
    fn caution(self) -> &'static str {
        if self.route.tool.definition.hints().read_only {
            ""
        } else {
            " The action may have happened: check before trying it again."
        }
    }
}

fn needs_modern_host() -> Box<Stop> {
    Stop::tool_error(FailureKind::UpstreamError, NEEDS_MODERN_HOST.into())
}
