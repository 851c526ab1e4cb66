//! Package holidays. Its `searchFlight` shares a name with flug's, which the prefixes resolve.

mod stock;

use portico::{Call, Setup, SetupFailure, ToolError, ToolServer, tool};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use stock::{Flights, Holiday, MAX_NIGHTS, Package};

use crate::{
    air::Airport,
    day::Day,
    demo_server,
    destination::Destination,
    offers::{Answer, cheapest_first, priced},
    widget::cards,
};

const WIDGET: &str = "package-results";

pub(crate) fn server(_: &Setup) -> Result<ToolServer, SetupFailure> {
    let script = include_str!("../../../assets/package-results.js");
    let widget = cards(WIDGET, "Package holidays", script).description(
        "Shows the packages as cards with hotel, board and price; each opens its flights.",
    );
    let server = demo_server("pauschalreise", ()).widget(widget);
    Ok(server.tool(search_packages).tool(get_package_details).tool(search_flights))
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Search {
    /// A holiday region, such as Mallorca.
    destination: Destination,
    /// The airport of departure: an IATA code such as BER, or its city.
    departure_airport: Destination,
    /// The first day on which the trip may start, as YYYY-MM-DD.
    earliest_departure_date: Day,
    /// The length of the stay.
    #[schemars(range(min = 1, max = MAX_NIGHTS))]
    nights: u32,
    /// How many people travel.
    #[schemars(range(min = 1, max = 12))]
    travelers: u32,
}

#[derive(JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
struct Found {
    /// The holiday region.
    destination: String,
    /// Where the trips start.
    departure_airport: String,
    /// The length of the stay.
    nights: u32,
    /// How many people travel.
    travelers: u32,
    /// Cheapest first.
    packages: Vec<Trip>,
}

#[derive(JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
struct Trip {
    #[serde(flatten)]
    package: Package,
    /// The price for all travellers.
    total_price: u32,
}

/// Searches package holidays, where flights and hotel are sold together at one price, cheapest
/// first. Not for a flight or a hotel alone. Pass a result's packageId to getPackageDetails.
#[tool(
    name = "searchPackages",
    title = "Search package holidays",
    read_only = true,
    destructive = false,
    open_world = false,
    widget = WIDGET,
    status = ["Searching package holidays", "Found package holidays"],
)]
async fn search_packages(_: Call, search: Search) -> Answer<Found> {
    let Search { destination, earliest_departure_date: earliest, nights, travelers, .. } = search;
    let from = departure_airport(&search.departure_airport, &destination)?;
    let mut holiday = Holiday { destination, from, earliest, nights, number: 1 };
    let trip = |number| {
        holiday.number = number;
        let package = holiday.package();
        Trip { total_price: package.price_per_person * travelers, package }
    };
    priced(Found {
        packages: cheapest_first(|trip: &Trip| trip.total_price, trip),
        destination: holiday.destination.as_written().into(),
        departure_airport: holiday.from.label,
        nights,
        travelers,
    })
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Choice {
    /// A packageId from the search, such as pauschal_demo_1.
    package_id: String,
}

#[derive(JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
struct Chosen {
    package: Details,
}

#[derive(JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
struct Details {
    #[serde(flatten)]
    package: Package,
    #[serde(flatten)]
    flights: Flights,
    /// What the price covers.
    included: Vec<&'static str>,
}

/// Gets one package holiday's flights and what its price covers, given a packageId from
/// searchPackages.
#[tool(
    name = "getPackageDetails",
    title = "Get package details",
    read_only = true,
    destructive = false,
    open_world = false,
    callable_from_widget = true
)]
async fn get_package_details(_: Call, Choice { package_id }: Choice) -> Answer<Chosen> {
    let holiday = Holiday::by_id(&package_id)?;
    let mut package = holiday.package();
    package.package_id = package_id;
    let mut included = vec!["Return flights", "One checked bag each", "A local contact"];
    included.extend(package.transfer_included.then_some("Airport transfer"));
    let flights = holiday.flights(&holiday.from, holiday.number);
    priced(Chosen { package: Details { package, flights, included } })
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct FlightSearch {
    /// A packageId from the search, such as pauschal_demo_1.
    package_id: String,
    /// The airport of departure: an IATA code such as BER, or its city.
    departure_airport: Destination,
    /// The holiday region or its airport, such as Mallorca.
    destination: Destination,
}

#[derive(JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
struct FlightsFound {
    /// The package.
    package_id: String,
    /// Lowest surcharge first.
    flights: Vec<Alternative>,
}

#[derive(JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
struct Alternative {
    #[serde(flatten)]
    flights: Flights,
    /// What it adds to the package's price.
    surcharge_per_person: u32,
}

/// Searches the flights that can be chosen within one package holiday, with the surcharge for each.
/// Needs a packageId. Not for standalone flights.
#[tool(
    name = "searchFlight",
    title = "Search a package's flights",
    read_only = true,
    destructive = false,
    open_world = false
)]
async fn search_flights(_: Call, search: FlightSearch) -> Answer<FlightsFound> {
    let holiday =
        Holiday { destination: search.destination, ..Holiday::by_id(&search.package_id)? };
    let from = departure_airport(&search.departure_airport, &holiday.destination)?;
    let other_airport = if from.label == holiday.from.label { 0 } else { 30 };
    let alternative = |option| Alternative {
        flights: holiday.flights(&from, option),
        surcharge_per_person: other_airport + 18 * option.abs_diff(holiday.number),
    };
    let flights = cheapest_first(|one: &Alternative| one.surcharge_per_person, alternative);
    priced(FlightsFound { package_id: search.package_id, flights })
}

fn departure_airport(from: &Destination, to: &Destination) -> Result<Airport, ToolError> {
    let from = Airport::serving(from);
    if from.label == Airport::serving(to).label {
        return Err(ToolError::new("departureAirport cannot be the destination's own airport."));
    }
    Ok(from)
}
