//! Airports and flights, which both flug and pauschalreise sell.

use jiff::SignedDuration;
use schemars::JsonSchema;
use serde::Serialize;

use crate::{
    day::{Day, clock},
    destination::Destination,
    dice::{Dice, nth_of},
};

/// Code, the places it serves, latitude, longitude, and hours ahead of UTC in summer.
const AIRPORTS: &[(&str, &[&str], i32, i32, i64)] = &[
    ("AMS", &["amsterdam"], 52, 5, 2),
    ("AYT", &["antalya"], 37, 31, 3),
    ("BCN", &["barcelona"], 41, 2, 2),
    ("BER", &["berlin"], 52, 14, 2),
    ("CDG", &["paris"], 49, 3, 2),
    ("CGN", &["köln", "cologne"], 51, 7, 2),
    ("DUS", &["düsseldorf"], 51, 7, 2),
    ("DXB", &["dubai"], 25, 55, 4),
    ("FCO", &["rom", "rome"], 42, 12, 2),
    ("FRA", &["frankfurt"], 50, 9, 2),
    ("HAM", &["hamburg"], 54, 10, 2),
    ("HER", &["kreta", "crete"], 35, 25, 3),
    ("JFK", &["new-york"], 41, -74, -4),
    ("LHR", &["london"], 51, 0, 1),
    ("LIS", &["lissabon", "lisbon"], 39, -9, 1),
    ("MAD", &["madrid"], 40, -4, 2),
    ("MUC", &["münchen", "munich"], 48, 12, 2),
    ("PMI", &["mallorca", "majorca", "palma", "palma-de-mallorca"], 40, 3, 2),
    ("STR", &["stuttgart"], 49, 9, 2),
    ("TFS", &["teneriffa", "tenerife"], 28, -17, 1),
    ("VIE", &["wien", "vienna"], 48, 17, 2),
    ("ZRH", &["zürich", "zurich"], 47, 9, 2),
];
const AIRLINES: &[(&str, &str)] = &[
    ("Albatros Air", "ZA"),
    ("Sonnenflug", "ZS"),
    ("Nordwolke", "ZN"),
    ("Kestrel Wings", "ZK"),
    ("Azzurra Linee", "ZZ"),
];

pub(crate) struct Airport {
    /// The IATA code, or the name of a place that the table lacks.
    pub(crate) label: String,
    /// For an id: as a [`Destination`], it leads back to this airport.
    pub(crate) slug: String,
    latitude: i32,
    longitude: i32,
    utc_offset: i64,
}

impl Airport {
    /// Any place has one: where the table has none, it is put somewhere in Europe.
    pub(crate) fn serving(place: &Destination) -> Self {
        let slug = &*place.slug();
        let known = AIRPORTS
            .iter()
            .find(|(code, places, ..)| code.eq_ignore_ascii_case(slug) || places.contains(&slug));
        if let Some(&(code, _, latitude, longitude, utc_offset)) = known {
            return Self {
                label: code.into(),
                slug: code.to_lowercase(),
                latitude,
                longitude,
                utc_offset,
            };
        }
        let mut dice = Dice::new(slug);
        Self {
            label: if slug.len() == 3 { slug.to_uppercase() } else { place.name() },
            slug: slug.into(),
            latitude: dice.roll(36..=58) as i32,
            longitude: dice.roll(0..=24) as i32,
            utc_offset: 2,
        }
    }

    pub(crate) fn minutes_to(&self, other: &Self) -> u32 {
        let north = (self.latitude - other.latitude) * 111;
        let east = (self.longitude - other.longitude) * 76;
        (40 + (north * north + east * east).unsigned_abs().isqrt() / 14) / 5 * 5
    }
}

/// Return flights leave later in the day, so that a day trip works.
#[derive(Clone, Copy)]
pub(crate) enum Direction {
    Outbound,
    Inbound,
}

#[derive(JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Leg {
    /// Who flies.
    airline: &'static str,
    /// The flight's number.
    flight_number: String,
    /// The airport of departure.
    from: String,
    /// The airport of arrival.
    to: String,
    /// Local time, as YYYY-MM-DDTHH:MM.
    departure: String,
    /// Local time, as YYYY-MM-DDTHH:MM.
    arrival: String,
    /// From gate to gate.
    duration_minutes: u32,
    /// 0 for a direct flight.
    stops: u32,
}

/// The flight that result `number` of a search takes between two airports.
pub(crate) fn leg(ends: [&Airport; 2], day: Day, direction: Direction, number: u32) -> Leg {
    let (airline, code) = nth_of(AIRLINES, &ends[0].label, number);
    let (from, to, first_hour) = match direction {
        Direction::Outbound => (ends[0], ends[1], 5),
        Direction::Inbound => (ends[1], ends[0], 17),
    };
    let mut dice = Dice::new(&format!("{} {} {day} {number}", from.label, to.label));
    let nonstop = from.minutes_to(to);
    let stops = u32::from(nonstop > 120 && dice.chance(25));
    let minutes = nonstop + stops * 85 + 5 * dice.roll(0..=2);
    let departure = day.0.at((first_hour + number) as i8, 5 * dice.roll(0..=11) as i8, 0, 0);
    let clock_change = 60 * (to.utc_offset - from.utc_offset);
    let arrival = departure + SignedDuration::from_mins(i64::from(minutes) + clock_change);
    Leg {
        airline,
        flight_number: format!("{code} {}", dice.roll(100..=4999)),
        from: from.label.clone(),
        to: to.label.clone(),
        departure: clock(departure),
        arrival: clock(arrival),
        duration_minutes: minutes,
        stops,
    }
}
