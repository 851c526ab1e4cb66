//! The hotels and rooms on offer.

use portico::ToolError;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    destination::Destination,
    dice::{Dice, nth_of},
    offers::{split_id, unknown_id},
};

const NAMES: &[&str] = &[
    "Hotel Lindenhof",
    "The Copper Kite",
    "Parkhotel Amsel",
    "Haus Morgenrot",
    "The Paper Lantern",
    "Hotel Drei Brücken",
    "Villa Kranich",
    "Atelier Nordlicht",
];
const AREAS: &[&str] = &["Old Town", "Riverside", "Museum Quarter", "Station Quarter", "Parkside"];
const AMENITIES: &[&str] =
    &["Wi-Fi", "Sauna", "Gym", "Roof terrace", "Parking", "Bike hire", "Restaurant", "Pool"];

#[derive(JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Hotel {
    /// Identifies the hotel for details and booking.
    pub(super) hotel_id: String,
    /// The hotel's name.
    pub(super) name: &'static str,
    /// Where it is.
    city: String,
    /// The part of town.
    area: &'static str,
    /// Its class.
    #[schemars(range(min = 1, max = 5))]
    stars: u32,
    /// The guests' rating, out of 10.
    rating: f64,
    /// How many guests rated it.
    review_count: u32,
    /// What it offers.
    amenities: Vec<&'static str>,
    /// Whether the price includes breakfast.
    breakfast_included: bool,
    /// Whether cancelling is free until the day before arrival.
    free_cancellation: bool,
    /// The price of one standard room for one night.
    price_per_night: u32,
    /// What the hotel pays for a booking.
    #[serde(rename = "_internal_commissionPercent")]
    commission_percent: u32,
}

/// The kind of room.
#[derive(Clone, Copy, Deserialize, JsonSchema, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum RoomType {
    Standard,
    Superior,
    Suite,
}

#[derive(JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Room {
    room_type: RoomType,
    /// The room's size.
    square_metres: u32,
    /// The price of one such room for one night.
    price_per_night: u32,
}

impl Room {
    pub(super) fn cost(&self, rooms: u32, nights: u32) -> u64 {
        u64::from(self.price_per_night * rooms) * u64::from(nights)
    }
}

impl Hotel {
    pub(super) fn new(place: &Destination, number: u32) -> Self {
        let slug = place.slug();
        let hotel_id = format!("hotel_{slug}_{number}");
        let mut dice = Dice::new(&hotel_id);
        let stars = dice.roll(3..=5);
        Self {
            hotel_id,
            name: nth_of(NAMES, &slug, number),
            city: place.name(),
            area: nth_of(AREAS, &slug, number),
            stars,
            price_per_night: stars * stars * 6 + dice.roll(10..=55),
            rating: dice.rating(),
            review_count: dice.roll(80..=2400),
            amenities: dice.pick_several(AMENITIES, 3),
            breakfast_included: dice.chance(55),
            free_cancellation: dice.chance(70),
            commission_percent: dice.roll(9..=18),
        }
    }

    pub(super) fn by_id(id: &str) -> Result<Self, ToolError> {
        split_id(id, "hotel")
            .and_then(|([place], number)| Some(Self::new(&Destination::new(place)?, number)))
            .ok_or_else(|| unknown_id("hotelId"))
    }

    pub(super) fn room(&self, room_type: RoomType) -> Room {
        let (square_metres, percent) = match room_type {
            RoomType::Standard => (19, 100),
            RoomType::Superior => (26, 125),
            RoomType::Suite => (41, 180),
        };
        Room { room_type, square_metres, price_per_night: self.price_per_night * percent / 100 }
    }

    pub(super) fn description(&self) -> String {
        let Self { name, stars, area, city, .. } = self;
        format!(
            "{name} is a {stars}-star house in {area}, {city}, with quiet rooms on the courtyard \
             and a reception that is open all night."
        )
    }
}
