//! How many conversations go from a search to details to a booking.

use crate::table::CallRecord;
use portico_protocol::{CallStatus, VerticalId};
use serde::Serialize;

#[derive(Clone, Copy, Debug, Eq, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    Search,
    Details,
    Booking,
}

impl Stage {
    const ALL: [Self; 3] = [Self::Search, Self::Details, Self::Booking];

    /// By the first word of the tool's name that tells.
    fn of(call: &CallRecord) -> Option<Self> {
        let prefix = format!("{}_", call.vertical.as_deref()?);
        words(call.tool.strip_prefix(&prefix).unwrap_or(&call.tool)).split(' ').find_map(|word| {
            match word {
                "search" | "find" | "list" | "browse" | "compare" => Some(Self::Search),
                "get" | "show" | "view" | "detail" | "details" => Some(Self::Details),
                "book" | "reserve" | "buy" | "purchase" | "checkout" => Some(Self::Booking),
                _ => None,
            }
        })
    }
}

/// `getHotel_details` as `get hotel details`.
fn words(name: &str) -> String {
    let mut words = String::new();
    for (previous, letter) in std::iter::once(' ').chain(name.chars()).zip(name.chars()) {
        if letter.is_uppercase() && previous.is_lowercase() {
            words.push(' ');
        }
        words.push(if letter.is_alphanumeric() { letter.to_ascii_lowercase() } else { ' ' });
    }
    words
}

#[derive(Clone, Copy, Debug, Eq, PartialEq, Serialize)]
pub struct FunnelStep {
    pub stage: Stage,
    /// Successful calls of this stage, also those outside any conversation.
    pub calls: usize,
    /// Those that searched and then got at least this far.
    pub conversations: usize,
}

#[derive(Clone, Debug, Serialize)]
pub struct Funnel {
    /// `None` for all verticals together.
    pub vertical: Option<VerticalId>,
    pub steps: [FunnelStep; 3],
}

impl Funnel {
    pub(super) fn of(
        vertical: Option<&VerticalId>,
        calls: &[CallRecord],
        journeys: &[Vec<&CallRecord>],
    ) -> Self {
        let stage = |call: &CallRecord| {
            let counts = call.status == CallStatus::Ok
                && (vertical.is_none() || call.vertical.as_ref() == vertical);
            counts.then(|| Stage::of(call)).flatten()
        };
        let mut steps = Stage::ALL.map(|stage| FunnelStep { stage, calls: 0, conversations: 0 });
        calls.iter().filter_map(stage).for_each(|stage| steps[stage as usize].calls += 1);
        for journey in journeys {
            let stages = journey.iter().filter_map(|call| stage(call));
            let since_search = stages.skip_while(|stage| *stage != Stage::Search);
            if let Some(furthest) = since_search.map(|stage| stage as usize).max() {
                steps[..=furthest].iter_mut().for_each(|step| step.conversations += 1);
            }
        }
        Self { vertical: vertical.cloned(), steps }
    }
}
