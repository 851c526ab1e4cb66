//! Trains: another way to travel that a model may confuse with flights.

use jiff::SignedDuration;
use portico::{Call, Setup, SetupFailure, ToolError, ToolServer, tool};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    air::Airport,
    day::{Day, clock},
    demo_server,
    destination::Destination,
    dice::Dice,
    offers::{Answer, RESULTS, priced, split_id, unknown_id},
};

pub(crate) fn server(_: &Setup) -> Result<ToolServer, SetupFailure> {
    Ok(demo_server("bahn", ()).tool(search_trains).tool(get_train_details))
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Search {
    /// The city of departure, such as Berlin.
    origin: Destination,
    /// The city of arrival.
    destination: Destination,
    /// The day of travel, as YYYY-MM-DD.
    departure_date: Day,
    /// How many people travel.
    #[schemars(range(min = 1, max = 9))]
    #[serde(default = "one")]
    passengers: u32,
}

fn one() -> u32 {
    1
}

#[derive(JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
struct Found {
    /// How many people travel.
    passengers: u32,
    /// Earliest first.
    connections: Vec<Fare>,
}

#[derive(JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
struct Fare {
    #[serde(flatten)]
    connection: Connection,
    /// The fare for all passengers.
    total_price: u32,
}

/// Searches train connections between two cities on one day, earliest first. Only for rail travel,
/// not for flights. Pass a result's connectionId to getTrainDetails.
#[tool(
    name = "searchTrains",
    title = "Search trains",
    read_only = true,
    destructive = false,
    open_world = false
)]
async fn search_trains(_: Call, search: Search) -> Answer<Found> {
    let Search { origin, destination, departure_date, passengers } = search;
    if origin.slug() == destination.slug() {
        return Err(ToolError::new("origin and destination must be different cities."));
    }
    let connections = (1..=RESULTS).map(|number| {
        let connection = Connection::new(&origin, &destination, departure_date, number);
        Fare { total_price: connection.price_per_passenger * passengers, connection }
    });
    priced(Found { passengers, connections: connections.collect() })
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Choice {
    /// A connectionId from a train search.
    connection_id: String,
}

#[derive(JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
struct Chosen {
    connection: Details,
}

#[derive(JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
struct Details {
    #[serde(flatten)]
    connection: Connection,
    /// Where the first train leaves.
    platform: u32,
    /// For one seat.
    seat_reservation_fee: u32,
    /// What the train offers.
    on_board: Vec<&'static str>,
}

/// Gets one train connection's platform, seat fee and services on board, given a connectionId from
/// searchTrains.
#[tool(
    name = "getTrainDetails",
    title = "Get train details",
    read_only = true,
    destructive = false,
    open_world = false
)]
async fn get_train_details(_: Call, Choice { connection_id }: Choice) -> Answer<Chosen> {
    let connection = Connection::by_id(&connection_id).ok_or_else(|| unknown_id("connectionId"))?;
    let details = Details {
        platform: Dice::new(&connection.connection_id).roll(1..=14),
        connection,
        seat_reservation_fee: 5,
        on_board: vec!["Wi-Fi", "Dining car", "Quiet zone", "Bicycle spaces"],
    };
    priced(Chosen { connection: details })
}

#[derive(JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
struct Connection {
    /// Identifies the connection for details.
    connection_id: String,
    /// The first train's name.
    train: String,
    /// Where it starts.
    origin: String,
    /// Where it ends.
    destination: String,
    /// As YYYY-MM-DDTHH:MM.
    departure: String,
    /// As YYYY-MM-DDTHH:MM.
    arrival: String,
    /// The whole journey.
    duration_minutes: u32,
    /// 0 for a direct train.
    changes: u32,
    /// The second-class fare for one person.
    price_per_passenger: u32,
    /// The fare's booking quota.
    #[serde(rename = "_internal_quota")]
    quota: String,
}

impl Connection {
    fn new(from: &Destination, to: &Destination, day: Day, number: u32) -> Self {
        let connection_id = format!("bahn_{}_{}_{day}_{number}", from.slug(), to.slug());
        let mut dice = Dice::new(&connection_id);
        let changes = dice.roll(0..=3) / 2;
        let by_air = Airport::serving(from).minutes_to(&Airport::serving(to));
        let minutes = 25 + (by_air - 40) * 7 + changes * 22 + dice.roll(0..=18);
        let departure = day.0.at(3 + 3 * number as i8, dice.roll(0..=59) as i8, 0, 0);
        Self {
            connection_id,
            price_per_passenger: 9 + minutes * dice.roll(10..=32) / 100,
            train: format!("Express {}", dice.roll(500..=1999)),
            origin: from.name(),
            destination: to.name(),
            departure: clock(departure),
            arrival: clock(departure + SignedDuration::from_mins(minutes.into())),
            duration_minutes: minutes,
            changes,
            quota: format!("Q{}", dice.roll(1..=9)),
        }
    }

    fn by_id(id: &str) -> Option<Self> {
        let ([from, to, day], number) = split_id(id, "bahn")?;
        Some(Self::new(&Destination::new(from)?, &Destination::new(to)?, day.parse().ok()?, number))
    }
}
