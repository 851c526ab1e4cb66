use std::time::Duration;

use portico_protocol::{Method, json::MAX_DEPTH};
use tokio::time::Instant;

/// How long a side step may take: `most`, but never so long that the request itself runs out of time.
pub(crate) fn patience(most: Duration, deadline: Instant) -> Duration {
    most.min(deadline.saturating_duration_since(Instant::now()) / 3)
}

/// How large and how deeply nested a vertical's result may be.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub struct ReplyLimits {
    pub max_bytes: usize,
    pub max_depth: usize,
}

impl Default for ReplyLimits {
    fn default() -> Self {
        Self { max_bytes: 4 << 20, max_depth: 64 }
    }
}

impl ReplyLimits {
    /// The limits for a whole response to `method`.
    pub(crate) fn for_method(self, method: Method) -> Self {
        if method.target_param().is_none() && method != Method::Complete {
            return self.for_lists();
        }
        Self { max_depth: self.max_depth.saturating_add(1), ..self }
    }

    /// Lists get more room than results, so that one outsized tool is withheld by the rules and
    /// does not cost its neighbours.
    pub(crate) fn for_lists(self) -> Self {
        Self { max_bytes: self.max_bytes.max(16 << 20), max_depth: MAX_DEPTH }
    }
}
