//! Package holidays. Its `searchFlight` shares a name with flug's, which the prefixes resolve.

use jiff::{ToSpan, civil::Date};
use serde_json::{Value, json};

use crate::{
    air::{Airport, Direction, airport_field, leg, leg_schema},
    arguments::{Arguments, ToolError, parse_date},
    destination::{Destination, cheapest_first, split_id},
    dice::{Dice, nth_of},
    schema::*,
    server::DemoServer,
    tool::{Answer, DemoTool},
    widget::Widget,
};

const WIDGET: Widget = Widget {
    name: "package-results",
    title: "Package holidays",
    description: "Shows the packages as cards with hotel, board and price; each opens its flights.",
    script: include_str!("../../assets/package-results.js"),
};
/// An id that works without a search, and the package that it stands for.
const EXAMPLE: (&str, &str) = ("pauschal_demo_1", "pauschal_mallorca_muc_2026-07-10_7_1");
const MAX_NIGHTS: u32 = 60;
const RESORTS: &[&str] = &[
    "Club Marea Azul",
    "Sunward Bay Resort",
    "Hotel Pinienbucht",
    "Las Gaviotas Garden",
    "Coral Steps Beach Hotel",
    "Finca Olivar",
];
/// The board, and its price a night.
const BOARDS: [(&str, u32); 3] = [("breakfast", 0), ("half_board", 16), ("all_inclusive", 34)];

pub(crate) fn server() -> DemoServer {
    DemoServer::new("pauschalreise", || vec![search_tool(), details_tool(), flights_tool()])
        .with_widget(&WIDGET)
}

fn package_fields() -> Vec<Field> {
    vec![
        ("packageId", text("Identifies the package for details and flights.")),
        ("hotelName", text("Where the travellers stay.")),
        ("destination", text("The holiday region.")),
        ("stars", count("The hotel's class.", 1..=5)),
        ("rating", number("The guests' rating, out of 10.")),
        ("board", one_of("The meals included.", &BOARDS.map(|(board, _)| board))),
        ("departureAirport", text("Where the trip starts.")),
        ("departureDate", date("The day of the outbound flight")),
        ("returnDate", date("The day of the flight back")),
        ("nights", integer("The length of the stay.")),
        ("transferIncluded", flag("Whether the ride to the hotel is included.")),
        ("pricePerPerson", integer("Flights and hotel for one traveller.")),
        ("_internal_operatorMargin", integer("What the tour operator keeps, in percent.")),
    ]
}

fn package_id() -> Field {
    ("packageId", text("A packageId from the search, such as pauschal_demo_1."))
}

fn search_tool() -> DemoTool {
    let total = ("totalPrice", integer("The price for all travellers."));
    DemoTool::new("searchPackages", "Search package holidays", search)
        .description(
            "Searches package holidays, where flights and hotel are sold together at one price, \
             cheapest first. Not for a flight or a hotel alone. Pass a result's packageId to \
             getPackageDetails.",
        )
        .widget(&WIDGET)
        .input([
            ("destination", name("A holiday region, such as Mallorca.")),
            ("departureAirport", airport_field("departure")),
            ("earliestDepartureDate", date("The first day on which the trip may start")),
            ("nights", count("The length of the stay.", 1..=MAX_NIGHTS)),
            ("travelers", count("How many people travel.", 1..=12)),
        ])
        .priced_output([
            ("destination", text("The holiday region.")),
            ("departureAirport", text("Where the trips start.")),
            ("nights", integer("The length of the stay.")),
            ("travelers", integer("How many people travel.")),
            (
                "packages",
                list("Cheapest first.", object(package_fields().into_iter().chain([total]))),
            ),
        ])
}

fn details_tool() -> DemoTool {
    let details = [
        ("outbound", leg_schema()),
        ("inbound", leg_schema()),
        ("included", texts("What the price covers.")),
    ];
    DemoTool::new("getPackageDetails", "Get package details", details_of)
        .description(
            "Gets one package holiday's flights and what its price covers, given a packageId from \
             searchPackages.",
        )
        .callable_from_widget()
        .input([package_id()])
        .priced_output([("package", object(package_fields().into_iter().chain(details)))])
}

fn flights_tool() -> DemoTool {
    let option = object([
        ("outbound", leg_schema()),
        ("inbound", leg_schema()),
        ("surchargePerPerson", integer("What it adds to the package's price.")),
    ]);
    DemoTool::new("searchFlight", "Search a package's flights", search_flights)
        .description(
            "Searches the flights that can be chosen within one package holiday, with the \
             surcharge for each. Needs a packageId. Not for standalone flights.",
        )
        .input([
            package_id(),
            ("departureAirport", airport_field("departure")),
            ("destination", name("The holiday region or its airport, such as Mallorca.")),
        ])
        .priced_output([
            ("packageId", text("The package.")),
            ("flights", list("Lowest surcharge first.", option)),
        ])
}

struct Package<'a> {
    destination: &'a Destination,
    from: &'a Airport,
    earliest: Date,
    nights: u32,
    number: u32,
}

impl Package<'_> {
    /// Runs `answer` on the package that the argument `packageId` names.
    fn by_id(args: Arguments, answer: impl FnOnce(&Package) -> Answer) -> Answer {
        let id = args.text("packageId");
        let find = || {
            let id = if id == EXAMPLE.0 { EXAMPLE.1 } else { id };
            let ([destination, from, earliest, nights], number) = split_id(id, "pauschal")?;
            Some(answer(&Package {
                destination: &Destination::new(destination)?,
                from: &Airport::serving(&Destination::new(from)?),
                earliest: parse_date(earliest)?,
                nights: nights.parse().ok().filter(|nights| (1..=MAX_NIGHTS).contains(nights))?,
                number,
            }))
        };
        find().ok_or(ToolError::UnknownId { field: "packageId" })?
    }

    fn dates(&self) -> (Date, Date) {
        let out = self.earliest + i64::from((self.number - 1) % 3).days();
        (out, out + i64::from(self.nights).days())
    }

    fn record(&self) -> Value {
        let Self { destination, from, earliest, nights, number } = *self;
        let place = destination.slug();
        let id = format!("pauschal_{place}_{}_{earliest}_{nights}_{number}", from.slug);
        let mut dice = Dice::new(&format!("pauschal {place} {number}"));
        let stars = dice.roll(3..=5);
        let (board, board_price) = nth_of(&BOARDS, place, number);
        let flights = from.minutes_to(&Airport::serving(destination)) * 3 / 2;
        let (out, back) = self.dates();
        json!({
            "packageId": id,
            "hotelName": nth_of(RESORTS, place, number),
            "destination": destination.name(),
            "stars": stars,
            "rating": dice.rating(),
            "board": board,
            "departureAirport": from.label,
            "departureDate": out,
            "returnDate": back,
            "nights": nights,
            "transferIncluded": dice.chance(70),
            "pricePerPerson": flights + nights * (stars * 14 + board_price + dice.roll(0..=14)),
            "_internal_operatorMargin": dice.roll(6..=14),
        })
    }

    fn flights(&self, from: &Airport, option: u32) -> Value {
        let ends = [from, &Airport::serving(self.destination)];
        let (out, back) = self.dates();
        json!({
            "outbound": leg(ends, out, Direction::Outbound, option),
            "inbound": leg(ends, back, Direction::Inbound, option),
        })
    }
}

fn departure_airport(args: Arguments, destination: &Destination) -> Result<Airport, ToolError> {
    let from = Airport::serving(&Destination::from_argument(args, "departureAirport")?);
    if from.label == Airport::serving(destination).label {
        return Err(ToolError::Other("departureAirport cannot be the destination's own airport."));
    }
    Ok(from)
}

fn search(args: Arguments) -> Answer {
    let destination = &Destination::from_argument(args, "destination")?;
    let from = &departure_airport(args, destination)?;
    let earliest = args.date("earliestDepartureDate")?;
    let nights = args.count("nights").unwrap_or(7);
    let travelers = args.count("travelers").unwrap_or(1);
    let packages = cheapest_first("totalPrice", |number| {
        let package = Package { destination, from, earliest, nights, number }.record();
        let total = package["pricePerPerson"].as_u64().map(|price| price * u64::from(travelers));
        with(package, json!({"totalPrice": total}))
    });
    Ok(json!({
        "destination": args.text("destination"),
        "departureAirport": from.label,
        "nights": nights,
        "travelers": travelers,
        "packages": packages,
    }))
}

fn details_of(args: Arguments) -> Answer {
    Package::by_id(args, |package| {
        let record = with(package.record(), package.flights(package.from, package.number));
        let mut included = vec!["Return flights", "One checked bag each", "A local contact"];
        if record["transferIncluded"] == true {
            included.push("Airport transfer");
        }
        let details = json!({"packageId": args.text("packageId"), "included": included});
        Ok(json!({"package": with(record, details)}))
    })
}

fn search_flights(args: Arguments) -> Answer {
    Package::by_id(args, |package| {
        let destination = &Destination::from_argument(args, "destination")?;
        let package = Package { destination, ..*package };
        let from = departure_airport(args, destination)?;
        let flights = cheapest_first("surchargePerPerson", |option| {
            let other_airport = if from.label == package.from.label { 0 } else { 30 };
            let surcharge = other_airport + 18 * option.abs_diff(package.number);
            with(package.flights(&from, option), json!({"surchargePerPerson": surcharge}))
        });
        Ok(json!({"packageId": args.text("packageId"), "flights": flights}))
    })
}
