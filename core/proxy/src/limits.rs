use std::time::Duration;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limits {
    pub request_bytes: usize,
    /// Counted as Lambda counts it: with the reply escaped once more, as a JSON string.
    pub result_bytes: usize,
    pub depth: usize,
    /// The longest that any request waits for a vertical, whatever that vertical's own timeout.
    pub deadline: Duration,
    /// Outages in a row after which a vertical is left alone for `breaker_pause`; 0 is never.
    pub breaker_failures: u32,
    pub breaker_pause: Duration,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            request_bytes: 1 << 20,
            result_bytes: 4 << 20,
            depth: 64,
            // API Gateway gives up at 30 s, and a cold start and the call's record need time too.
            deadline: Duration::from_secs(25),
            breaker_failures: 10,
            breaker_pause: Duration::from_secs(2),
        }
    }
}

impl Limits {
    pub(crate) fn allows_result(&self, json: &[u8]) -> bool {
        json.len() <= self.result_bytes / 2 || escaped_size(json) <= self.result_bytes
    }
}

/// The size by which `result_bytes` is counted.
pub(crate) fn escaped_size(json: &[u8]) -> usize {
    json.len() + json.iter().filter(|byte| matches!(byte, b'"' | b'\\')).count()
}
