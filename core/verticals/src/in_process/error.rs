use std::error::Error;

use portico_protocol::{Era, Fault, Object, VerticalError, result};

/// Why a tool has no result.
///
/// Only the text of [`ToolError::new`] reaches the host. `?` makes one of any other error: the log
/// then has its text, and the host hears only that the tool failed.
#[derive(Debug)]
pub struct ToolError(Cause);

#[derive(Debug)]
enum Cause {
    Refused(String),
    Backend(VerticalError),
    Internal(Box<dyn Error + Send + Sync>),
}

impl ToolError {
    /// The model reads `message`, so say what is wrong and what to do instead.
    pub fn new(message: impl Into<String>) -> Self {
        Self(Cause::Refused(message.into()))
    }

    /// A backend could not be reached, and the call has had no effect. It counts as an outage.
    pub fn unreachable(reason: impl Into<String>) -> Self {
        Self(Cause::Backend(VerticalError::Unreachable(reason.into())))
    }

    /// A backend answered with this HTTP status. 429, and 500 and above, count as an outage.
    pub fn status(status: u16) -> Self {
        Self(Cause::Backend(VerticalError::Status(status)))
    }

    /// A backend did not answer in time. It counts as an outage.
    pub fn timeout() -> Self {
        Self(Cause::Backend(VerticalError::Timeout))
    }

    pub(super) fn into_answer(self, tool: &str) -> Result<Object, VerticalError> {
        match self.0 {
            Cause::Refused(message) => Ok(result::error(message)),
            Cause::Backend(error) => Err(error),
            Cause::Internal(error) => {
                let causes = std::iter::successors(Some(&*error as &dyn Error), |&it| it.source());
                let error = Vec::from_iter(causes.map(ToString::to_string)).join(": ");
                tracing::error!(tool, ?error, "the tool failed");
                // An answer, not an outage: one tool's bug must not open the vertical's breaker.
                Err(rpc(Fault::Internal("The tool failed.".into())))
            }
        }
    }
}

impl<E: Into<Box<dyn Error + Send + Sync>>> From<E> for ToolError {
    fn from(error: E) -> Self {
        Self(Cause::Internal(error.into()))
    }
}

pub(super) fn rpc(fault: Fault) -> VerticalError {
    VerticalError::Rpc(fault.to_wire(Era::Legacy).1)
}
