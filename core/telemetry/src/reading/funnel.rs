//! How many conversations go from a search to details and to a booking.

use std::collections::{BTreeMap, BTreeSet, HashMap};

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

    /// By the words of the tool's name.
    fn of(vertical: &str, tool: &str) -> Option<Self> {
        let name = words(tool.strip_prefix(&format!("{vertical}_")).unwrap_or(tool));
        let has = |wanted: &[&str]| name.split(' ').any(|word| wanted.contains(&word));
        let is_about_a_deal =
            has(&["booking", "bookings", "reservation", "reservations", "order", "orders"]);
        if has(&["cancel", "delete", "remove", "update", "change", "status"]) {
            None
        } else if is_about_a_deal
            && has(&["create", "make", "place", "confirm", "submit", "complete"])
        {
            Some(Self::Booking)
        } else if is_about_a_deal {
            name.starts_with("order ")
                .then_some(Self::Booking)
                .filter(|_| !has(&["details", "history"]))
        } else if has(&["search", "find", "list", "browse", "compare"]) {
            Some(Self::Search)
        } else if has(&["get", "show", "view", "detail", "details"]) {
            Some(Self::Details)
        } else {
            has(&["book", "reserve", "buy", "purchase", "checkout"]).then_some(Self::Booking)
        }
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

#[derive(Clone, Debug, Eq, PartialEq, Serialize)]
pub struct FunnelStep {
    pub stage: Stage,
    /// Successful calls of this stage, also those outside any conversation.
    pub calls: usize,
    /// Those that searched a vertical, and then took this step in the same one.
    pub conversations: usize,
    /// The tools that those conversations took it with.
    pub tools: BTreeSet<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Funnel {
    /// `None` for all verticals together.
    pub vertical: Option<VerticalId>,
    pub steps: [FunnelStep; 3],
}

impl Default for Funnel {
    fn default() -> Self {
        Self::new(None)
    }
}

impl Funnel {
    fn new(vertical: Option<&VerticalId>) -> Self {
        let step = |stage| FunnelStep { stage, calls: 0, conversations: 0, tools: BTreeSet::new() };
        Self { vertical: vertical.cloned(), steps: Stage::ALL.map(step) }
    }

    /// The funnel of all verticals, and that of each which has a call of any stage.
    pub(super) fn all(calls: &[CallRecord], journeys: &[Vec<&CallRecord>]) -> (Self, Vec<Self>) {
        let mut stages = HashMap::new();
        let mut stage_of = |call: &CallRecord| {
            let vertical = call.vertical.as_ref().filter(|_| call.status == CallStatus::Ok)?;
            let stage = stages.entry(call.tool.clone());
            stage.or_insert_with(|| Stage::of(vertical, &call.tool)).map(|stage| stage as usize)
        };
        let mut funnels = BTreeMap::new();
        for call in calls {
            let Some(stage) = stage_of(call) else { continue };
            for scope in [None, call.vertical.as_ref()] {
                funnels.entry(scope).or_insert_with(|| Self::new(scope)).steps[stage].calls += 1;
            }
        }
        for journey in journeys {
            let mut taken = BTreeSet::new();
            for call in journey {
                let (vertical, search) = (call.vertical.as_ref(), Stage::Search as usize);
                let counts =
                    |stage: &usize| *stage == search || taken.contains(&(vertical, search));
                let Some(stage) = stage_of(call).filter(counts) else { continue };
                for scope in [None, vertical] {
                    let funnel = funnels.entry(scope).or_insert_with(|| Self::new(scope));
                    funnel.steps[stage].conversations += usize::from(taken.insert((scope, stage)));
                    funnel.steps[stage].tools.insert(call.tool.clone());
                }
            }
        }
        let whole = funnels.remove(&None).unwrap_or_default();
        (whole, funnels.into_values().collect())
    }
}

#[cfg(test)]
mod tests {
    use super::{Stage::*, *};

    #[test]
    fn a_name_gives_its_stage() {
        for (name, stage) in [
            ("searchHotels", Some(Search)),
            ("list_books", Some(Search)),
            ("getHotelDetails", Some(Details)),
            ("book_details", Some(Details)),
            ("bookHotel", Some(Booking)),
            ("createBooking", Some(Booking)),
            ("place_order", Some(Booking)),
            ("order_pizza", Some(Booking)),
            ("getBooking", None),
            ("list_orders", None),
            ("order_details", None),
            ("cancel_purchase", None),
        ] {
            assert_eq!(Stage::of("book", &format!("book_{name}")), stage, "{name}");
        }
    }
}
