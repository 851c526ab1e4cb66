//! The packages on offer.

use jiff::ToSpan;
use portico::ToolError;
use schemars::JsonSchema;
use serde::Serialize;

use crate::{
    air::{Airport, Direction, Leg, leg},
    day::Day,
    destination::Destination,
    dice::{Dice, nth_of},
    offers::{split_id, unknown_id},
};

pub(super) const MAX_NIGHTS: u32 = 60;
/// An id that works without a search, and the package that it stands for.
const EXAMPLE: (&str, &str) = ("pauschal_demo_1", "pauschal_mallorca_muc_2026-07-10_7_1");
const RESORTS: &[&str] = &[
    "Club Marea Azul",
    "Sunward Bay Resort",
    "Hotel Pinienbucht",
    "Las Gaviotas Garden",
    "Coral Steps Beach Hotel",
    "Finca Olivar",
];
/// The board, and its price a night.
const BOARDS: [(Meals, u32); 3] =
    [(Meals::Breakfast, 0), (Meals::HalfBoard, 16), (Meals::AllInclusive, 34)];

#[derive(Clone, Copy, JsonSchema, Serialize)]
#[serde(rename_all = "snake_case")]
enum Meals {
    Breakfast,
    HalfBoard,
    AllInclusive,
}

#[derive(JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Package {
    /// Identifies the package for details and flights.
    pub(super) package_id: String,
    /// Where the travellers stay.
    hotel_name: &'static str,
    /// The holiday region.
    destination: String,
    /// The hotel's class.
    #[schemars(range(min = 1, max = 5))]
    stars: u32,
    /// The guests' rating, out of 10.
    rating: f64,
    /// The meals included.
    board: Meals,
    /// Where the trip starts.
    departure_airport: String,
    /// The day of the outbound flight, as YYYY-MM-DD.
    departure_date: Day,
    /// The day of the flight back, as YYYY-MM-DD.
    return_date: Day,
    /// The length of the stay.
    nights: u32,
    /// Whether the ride to the hotel is included.
    pub(super) transfer_included: bool,
    /// Flights and hotel for one traveller.
    pub(super) price_per_person: u32,
    /// What the tour operator keeps, in percent.
    #[serde(rename = "_internal_operatorMargin")]
    operator_margin: u32,
}

#[derive(JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Flights {
    outbound: Leg,
    inbound: Leg,
}

/// What a package's id holds.
pub(super) struct Holiday {
    pub(super) destination: Destination,
    pub(super) from: Airport,
    pub(super) earliest: Day,
    pub(super) nights: u32,
    pub(super) number: u32,
}

impl Holiday {
    pub(super) fn by_id(id: &str) -> Result<Self, ToolError> {
        let find = || {
            let id = if id.trim() == EXAMPLE.0 { EXAMPLE.1 } else { id };
            let ([destination, from, earliest, nights], number) = split_id(id, "pauschal")?;
            Some(Self {
                destination: Destination::new(destination)?,
                from: Airport::serving(&Destination::new(from)?),
                earliest: earliest.parse().ok()?,
                nights: nights.parse().ok().filter(|nights| (1..=MAX_NIGHTS).contains(nights))?,
                number,
            })
        };
        find().ok_or_else(|| unknown_id("packageId"))
    }

    fn dates(&self) -> (Day, Day) {
        let out = self.earliest.0 + i64::from((self.number - 1) % 3).days();
        (Day(out), Day(out + i64::from(self.nights).days()))
    }

    pub(super) fn package(&self) -> Package {
        let Self { ref destination, ref from, earliest, nights, number } = *self;
        let place = destination.slug();
        let mut dice = Dice::new(&format!("pauschal {place} {number}"));
        let stars = dice.roll(3..=5);
        let (board, board_price) = nth_of(&BOARDS, &place, number);
        let flights = from.minutes_to(&Airport::serving(destination)) * 3 / 2;
        let (departure_date, return_date) = self.dates();
        Package {
            package_id: format!("pauschal_{place}_{}_{earliest}_{nights}_{number}", from.slug),
            hotel_name: nth_of(RESORTS, &place, number),
            destination: destination.name(),
            stars,
            rating: dice.rating(),
            board,
            departure_airport: from.label.clone(),
            departure_date,
            return_date,
            nights,
            transfer_included: dice.chance(70),
            price_per_person: flights + nights * (stars * 14 + board_price + dice.roll(0..=14)),
            operator_margin: dice.roll(6..=14),
        }
    }

    pub(super) fn flights(&self, from: &Airport, option: u32) -> Flights {
        let ends = [from, &Airport::serving(&self.destination)];
        let (out, back) = self.dates();
        Flights {
            outbound: leg(ends, out, Direction::Outbound, option),
            inbound: leg(ends, back, Direction::Inbound, option),
        }
    }
}
