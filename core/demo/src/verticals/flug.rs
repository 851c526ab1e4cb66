//! Flights. Its `searchFlight` shares a name with pauschalreise's, which the prefixes resolve.

use jiff::civil::Date;
use serde_json::{Value, json};

use crate::{
    air::{Airport, Direction, airport_field, leg, leg_schema},
    arguments::{Arguments, ToolError, parse_date},
    destination::{Destination, cheapest_first, split_id},
    dice::Dice,
    schema::*,
    server::DemoServer,
    tool::{Answer, DemoTool},
    widget::Widget,
};

const WIDGET: Widget = Widget {
    name: "flight-results",
    title: "Flights",
    description: "Shows the flights with times, stops and price; each opens its fare conditions.",
    script: include_str!("../../assets/flight-results.js"),
};
const ONE_WAY: &str = "oneway";

pub(crate) fn server() -> DemoServer {
    DemoServer::new("flug", || vec![search_tool(), details_tool(), route_tool()])
        .with_widget(&WIDGET)
}

fn flight_fields() -> Vec<Field> {
    vec![
        ("flightId", text("Identifies the offer for details.")),
        ("outbound", leg_schema()),
        ("inbound?", leg_schema()),
        ("checkedBagIncluded", flag("Whether the price includes a checked bag.")),
        ("pricePerPassenger", integer("The fare for one person, both ways for a return trip.")),
        ("_internal_fareBasis", text("The airline's booking class.")),
    ]
}

fn search_output() -> [Field; 6] {
    let total = ("totalPrice", integer("The fare for all passengers."));
    [
        ("originAirport", text("The airport of departure.")),
        ("destinationAirport", text("The airport of arrival.")),
        ("departureDate", date("The day of the outbound flight")),
        ("returnDate?", date("The day of the flight back")),
        ("passengers", integer("How many people fly.")),
        ("flights", list("Cheapest first.", object(flight_fields().into_iter().chain([total])))),
    ]
}

fn search_tool() -> DemoTool {
    DemoTool::new("searchFlights", "Search flights", search)
        .description(
            "Searches one-way or return flights between two airports, cheapest first. Only for \
             flights without a hotel. Pass a result's flightId to getFlightDetails.",
        )
        .widget(&WIDGET)
        .input([
            ("originAirport", airport_field("departure")),
            ("destinationAirport", airport_field("arrival")),
            ("departureDate", date("The day of the outbound flight")),
            ("returnDate?", date("The day of the flight back, unless the trip is one way")),
            ("passengers", count("How many people fly.", 1..=9)),
        ])
        .priced_output(search_output())
}

fn details_tool() -> DemoTool {
    let conditions = [
        ("cabinBagKg", integer("The weight allowed in the cabin.")),
        ("checkedBagFee", integer("The price of a checked bag; 0 when it is included.")),
        ("changeFee", integer("The price of moving to another flight.")),
        ("refundable", flag("Whether the fare is paid back on cancellation.")),
    ];
    DemoTool::new("getFlightDetails", "Get flight details", details)
        .description(
            "Gets one flight offer's baggage allowance and fare conditions, given a flightId from \
             searchFlights.",
        )
        .callable_from_widget()
        .input([("flightId", text("A flightId from a flight search."))])
        .priced_output([("flight", object(flight_fields().into_iter().chain(conditions)))])
}

fn route_tool() -> DemoTool {
    DemoTool::new("searchFlight", "Search a one-way route", search_route)
        .description(
            "Searches standalone one-way flights for one person on a route written as text, such \
             as \"BER to PMI\". Not for the flights of a package holiday.",
        )
        .widget(&WIDGET)
        .input([
            ("route", name("Two airports, such as \"BER to PMI\".")),
            ("departureDate", date("The day of the flight")),
        ])
        .priced_output(search_output())
}

struct Trip {
    from: Airport,
    to: Airport,
    out: Date,
    back: Option<Date>,
}

impl Trip {
    fn new(
        from: &Destination,
        to: &Destination,
        out: Date,
        back: Option<Date>,
    ) -> Result<Self, ToolError> {
        let (from, to) = (Airport::serving(from), Airport::serving(to));
        if from.label == to.label {
            return Err(ToolError::Other("A flight needs two different airports."));
        }
        Ok(Self { from, to, out, back })
    }

    fn from_id(id: &str) -> Option<(Self, u32)> {
        let ([from, to, out, back], number) = split_id(id, "flug")?;
        let back = if back == ONE_WAY { None } else { Some(parse_date(back)?) };
        let trip =
            Self::new(&Destination::new(from)?, &Destination::new(to)?, parse_date(out)?, back);
        Some((trip.ok()?, number))
    }

    fn flight(&self, number: u32) -> Value {
        let Self { from, to, out, back } = self;
        let way_back = back.map_or(ONE_WAY.into(), |day| day.to_string());
        let id = format!("flug_{}_{}_{out}_{way_back}_{number}", from.slug, to.slug);
        let mut dice = Dice::new(&id);
        let one_way = from.minutes_to(to) * dice.roll(40..=110) / 100;
        let mut flight =
            json!({"flightId": id, "outbound": leg([from, to], *out, Direction::Outbound, number)});
        if let Some(back) = back {
            flight["inbound"] = leg([from, to], *back, Direction::Inbound, number);
        }
        let fare = json!({
            "checkedBagIncluded": dice.chance(45),
            "pricePerPassenger": if back.is_some() { one_way * 19 / 10 } else { one_way },
            "_internal_fareBasis": format!("Y{}DEMO", dice.roll(10..=99)),
        });
        with(flight, fare)
    }

    fn search(&self, passengers: u32) -> Value {
        let flights = cheapest_first("totalPrice", |number| {
            let flight = self.flight(number);
            let total =
                flight["pricePerPassenger"].as_u64().map(|fare| fare * u64::from(passengers));
            with(flight, json!({"totalPrice": total}))
        });
        let mut found = json!({
            "originAirport": self.from.label,
            "destinationAirport": self.to.label,
            "departureDate": self.out,
        });
        if let Some(back) = self.back {
            found["returnDate"] = json!(back);
        }
        with(found, json!({"passengers": passengers, "flights": flights}))
    }
}

fn search(args: Arguments) -> Answer {
    let from = Destination::from_argument(args, "originAirport")?;
    let to = Destination::from_argument(args, "destinationAirport")?;
    let back = match args.text("returnDate") {
        "" => None,
        _ => Some(args.span("departureDate", "returnDate")?.last),
    };
    let trip = Trip::new(&from, &to, args.date("departureDate")?, back)?;
    Ok(trip.search(args.count("passengers").unwrap_or(1)))
}

fn search_route(args: Arguments) -> Answer {
    let route = args.text("route").to_lowercase();
    let (from, to) = [" to ", " nach ", "→", ">", "–", " - ", "-", "/", " "]
        .iter()
        .find_map(|separator| route.split_once(separator))
        .and_then(|(from, to)| {
            Destination::new(from.trim_start_matches("from ")).zip(Destination::new(to))
        })
        .ok_or(ToolError::Other("route must name two airports, such as \"BER to PMI\"."))?;
    Ok(Trip::new(&from, &to, args.date("departureDate")?, None)?.search(1))
}

fn details(args: Arguments) -> Answer {
    let (trip, number) =
        Trip::from_id(args.text("flightId")).ok_or(ToolError::UnknownId { field: "flightId" })?;
    let flight = trip.flight(number);
    let is_flexible = flight["checkedBagIncluded"] == true;
    let conditions = json!({
        "cabinBagKg": 8,
        "checkedBagFee": if is_flexible { 0 } else { 35 },
        "changeFee": if is_flexible { 25 } else { 70 },
        "refundable": is_flexible && number % 2 == 0,
    });
    Ok(json!({"flight": with(flight, conditions)}))
}
