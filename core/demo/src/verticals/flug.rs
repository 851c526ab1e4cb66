//! Flights. Its `searchFlight` shares a name with pauschalreise's, which the prefixes resolve.

use portico::{Call, Setup, SetupFailure, ToolError, ToolServer, tool};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, de::Error};

use crate::{
    air::{Airport, Direction, Leg, leg},
    day::{Day, days},
    demo_server,
    destination::Destination,
    dice::Dice,
    offers::{Answer, cheapest_first, priced, split_id, unknown_id},
    widget::cards,
};

const WIDGET: &str = "flight-results";
const STATUS: [&str; 2] = ["Searching flights", "Found flights"];
const ONE_WAY: &str = "oneway";

pub(crate) fn server(_: &Setup) -> Result<ToolServer, SetupFailure> {
    let widget = cards(WIDGET, "Flights", include_str!("../../assets/flight-results.js"))
        .description(
            "Shows the flights with times, stops and price; each opens its fare conditions.",
        );
    let server = demo_server("flug", ()).widget(widget);
    Ok(server.tool(search_flights).tool(get_flight_details).tool(search_route))
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Search {
    /// The airport of departure: an IATA code such as BER, or its city.
    origin_airport: Destination,
    /// The airport of arrival: an IATA code such as BER, or its city.
    destination_airport: Destination,
    /// The day of the outbound flight, as YYYY-MM-DD.
    departure_date: Day,
    /// The day of the flight back, unless the trip is one way, as YYYY-MM-DD.
    #[serde(default, deserialize_with = "unless_blank")]
    return_date: Option<Day>,
    /// How many people fly.
    #[schemars(range(min = 1, max = 9))]
    passengers: u32,
}

/// Models write "" for a trip that is one way.
fn unless_blank<'de, D: Deserializer<'de>>(text: D) -> Result<Option<Day>, D::Error> {
    let text = Some(String::deserialize(text)?).filter(|text| !text.trim().is_empty());
    text.map(Day::try_from).transpose().map_err(Error::custom)
}

#[derive(JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
struct Found {
    /// The airport of departure.
    origin_airport: String,
    /// The airport of arrival.
    destination_airport: String,
    /// The day of the outbound flight, as YYYY-MM-DD.
    departure_date: Day,
    /// The day of the flight back, as YYYY-MM-DD.
    #[serde(skip_serializing_if = "Option::is_none")]
    return_date: Option<Day>,
    /// How many people fly.
    passengers: u32,
    /// Cheapest first.
    flights: Vec<Fare>,
}

#[derive(JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
struct Fare {
    #[serde(flatten)]
    flight: Flight,
    /// The fare for all passengers.
    total_price: u32,
}

/// Searches one-way or return flights between two airports, cheapest first. Only for flights
/// without a hotel. Pass a result's flightId to getFlightDetails.
#[tool(
    name = "searchFlights",
    title = "Search flights",
    read_only = true,
    destructive = false,
    open_world = false,
    widget = WIDGET,
    status = STATUS,
)]
async fn search_flights(_: Call, search: Search) -> Answer<Found> {
    let (out, back) = (search.departure_date, search.return_date);
    days(("departureDate", out), ("returnDate", back.unwrap_or(out)))?;
    Trip::new(&search.origin_airport, &search.destination_airport, out, back)?
        .search(search.passengers)
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct RouteSearch {
    /// Two airports, such as "BER to PMI".
    #[schemars(length(min = 1, max = 200))]
    route: String,
    /// The day of the flight, as YYYY-MM-DD.
    departure_date: Day,
}

/// Searches standalone one-way flights for one person on a route written as text, such as
/// "BER to PMI". Not for the flights of a package holiday.
#[tool(
    name = "searchFlight",
    title = "Search a one-way route",
    read_only = true,
    destructive = false,
    open_world = false,
    widget = WIDGET,
    status = STATUS,
)]
async fn search_route(_: Call, search: RouteSearch) -> Answer<Found> {
    let route = search.route.trim().to_lowercase();
    let (from, to) = [" to ", " nach ", "→", ">", "–", " - ", "-", "/", " "]
        .iter()
        .find_map(|separator| route.split_once(separator))
        .and_then(|(from, to)| {
            Destination::new(from.trim_start_matches("from ")).zip(Destination::new(to))
        })
        .ok_or_else(|| ToolError::new("route must name two airports, such as \"BER to PMI\"."))?;
    Trip::new(&from, &to, search.departure_date, None)?.search(1)
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Choice {
    /// A flightId from a flight search.
    flight_id: String,
}

#[derive(JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
struct Chosen {
    flight: Details,
}

#[derive(JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
struct Details {
    #[serde(flatten)]
    flight: Flight,
    /// The weight allowed in the cabin.
    cabin_bag_kg: u32,
    /// The price of a checked bag; 0 when it is included.
    checked_bag_fee: u32,
    /// The price of moving to another flight.
    change_fee: u32,
    /// Whether the fare is paid back on cancellation.
    refundable: bool,
}

/// Gets one flight offer's baggage allowance and fare conditions, given a flightId from
/// searchFlights.
#[tool(
    name = "getFlightDetails",
    title = "Get flight details",
    read_only = true,
    destructive = false,
    open_world = false,
    callable_from_widget = true
)]
async fn get_flight_details(_: Call, Choice { flight_id }: Choice) -> Answer<Chosen> {
    let (trip, number) = Trip::by_id(&flight_id).ok_or_else(|| unknown_id("flightId"))?;
    let flight = trip.flight(number);
    let is_flexible = flight.checked_bag_included;
    let details = Details {
        flight,
        cabin_bag_kg: 8,
        checked_bag_fee: if is_flexible { 0 } else { 35 },
        change_fee: if is_flexible { 25 } else { 70 },
        refundable: is_flexible && number % 2 == 0,
    };
    priced(Chosen { flight: details })
}

#[derive(JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
struct Flight {
    /// Identifies the offer for details.
    flight_id: String,
    outbound: Leg,
    #[serde(skip_serializing_if = "Option::is_none")]
    inbound: Option<Leg>,
    /// Whether the price includes a checked bag.
    checked_bag_included: bool,
    /// The fare for one person, both ways for a return trip.
    price_per_passenger: u32,
    /// The airline's booking class.
    #[serde(rename = "_internal_fareBasis")]
    fare_basis: String,
}

struct Trip {
    from: Airport,
    to: Airport,
    out: Day,
    back: Option<Day>,
}

impl Trip {
    fn new(
        from: &Destination,
        to: &Destination,
        out: Day,
        back: Option<Day>,
    ) -> Result<Self, ToolError> {
        let (from, to) = (Airport::serving(from), Airport::serving(to));
        if from.label == to.label {
            return Err(ToolError::new("A flight needs two different airports."));
        }
        Ok(Self { from, to, out, back })
    }

    fn by_id(id: &str) -> Option<(Self, u32)> {
        let ([from, to, out, back], number) = split_id(id, "flug")?;
        let back = if back == ONE_WAY { None } else { Some(back.parse().ok()?) };
        let (from, to) = (Destination::new(from)?, Destination::new(to)?);
        Some((Self::new(&from, &to, out.parse().ok()?, back).ok()?, number))
    }

    fn flight(&self, number: u32) -> Flight {
        let Self { from, to, out, back } = self;
        let way_back = back.map_or(ONE_WAY.into(), |day| day.to_string());
        let flight_id = format!("flug_{}_{}_{out}_{way_back}_{number}", from.slug, to.slug);
        let mut dice = Dice::new(&flight_id);
        let one_way = from.minutes_to(to) * dice.roll(40..=110) / 100;
        Flight {
            flight_id,
            outbound: leg([from, to], *out, Direction::Outbound, number),
            inbound: back.map(|back| leg([from, to], back, Direction::Inbound, number)),
            checked_bag_included: dice.chance(45),
            price_per_passenger: if back.is_some() { one_way * 19 / 10 } else { one_way },
            fare_basis: format!("Y{}DEMO", dice.roll(10..=99)),
        }
    }

    fn search(self, passengers: u32) -> Answer<Found> {
        let fare = |number| {
            let flight = self.flight(number);
            Fare { total_price: flight.price_per_passenger * passengers, flight }
        };
        priced(Found {
            flights: cheapest_first(|fare: &Fare| fare.total_price, fare),
            origin_airport: self.from.label,
            destination_airport: self.to.label,
            departure_date: self.out,
            return_date: self.back,
            passengers,
        })
    }
}
