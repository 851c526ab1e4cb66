/// The call's place in a W3C trace.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
pub struct Trace {
    pub trace_id: u128,
    /// The proxy's own span, which the vertical sees as its parent.
    pub span_id: u64,
    /// The caller's span, if it sent a `traceparent`.
    pub parent_id: Option<u64>,
    pub sampled: bool,
}

impl Trace {
    /// A new span in the caller's trace, or in a new trace if `traceparent` is absent or malformed.
    pub(crate) fn continue_from(traceparent: Option<&str>) -> Self {
        let span_id = fastrand::u64(1..);
        match traceparent.and_then(parse) {
            Some((trace_id, parent_id, sampled)) => {
                Self { trace_id, span_id, parent_id: Some(parent_id), sampled }
            }
            None => Self { trace_id: fastrand::u128(1..), span_id, parent_id: None, sampled: true },
        }
    }

    pub(crate) fn traceparent(&self) -> String {
        format!("00-{:032x}-{:016x}-{:02x}", self.trace_id, self.span_id, u8::from(self.sampled))
    }
}

fn parse(traceparent: &str) -> Option<(u128, u64, bool)> {
    let mut parts = traceparent.trim().split('-');
    let mut hex =
        |digits| u128::from_str_radix(parts.next().filter(|part| part.len() == digits)?, 16).ok();
    let (version, trace_id, parent_id, flags) = (hex(2)?, hex(32)?, hex(16)?, hex(2)?);
    (version != 0xff && trace_id != 0 && parent_id != 0).then_some((
        trace_id,
        parent_id.try_into().ok()?,
        flags & 1 == 1,
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_callers_trace_goes_on_in_a_new_span() {
        let trace =
            Trace::continue_from(Some("00-0af7651916cd43dd8448eb211c80319c-00f067aa0ba902b7-00"));
        assert_eq!((trace.parent_id, trace.sampled), (Some(0x00f0_67aa_0ba9_02b7), false));
        assert_eq!(
            trace.traceparent(),
            format!("00-0af7651916cd43dd8448eb211c80319c-{:016x}-00", trace.span_id)
        );
        assert_eq!(Trace::continue_from(Some("00-abc-def-01")).parent_id, None);
    }
}
