//! Trains: another way to travel that a model may confuse with flights.

use jiff::{SignedDuration, civil::Date};
use serde_json::{Value, json};

use crate::{
    air::Airport,
    arguments::{Arguments, ToolError, clock, parse_date},
    destination::{Destination, RESULTS, split_id},
    dice::Dice,
    schema::*,
    server::DemoServer,
    tool::{Answer, DemoTool},
};

pub(crate) fn server() -> DemoServer {
    DemoServer::new("bahn", || vec![search_tool(), details_tool()])
}

fn connection_fields() -> Vec<Field> {
    vec![
        ("connectionId", text("Identifies the connection for details.")),
        ("train", text("The first train's name.")),
        ("origin", text("Where it starts.")),
        ("destination", text("Where it ends.")),
        ("departure", text("As YYYY-MM-DDTHH:MM.")),
        ("arrival", text("As YYYY-MM-DDTHH:MM.")),
        ("durationMinutes", integer("The whole journey.")),
        ("changes", integer("0 for a direct train.")),
        ("pricePerPassenger", integer("The second-class fare for one person.")),
        ("_internal_quota", text("The fare's booking quota.")),
    ]
}

fn search_tool() -> DemoTool {
    let total = ("totalPrice", integer("The fare for all passengers."));
    let connection = object(connection_fields().into_iter().chain([total]));
    DemoTool::new("searchTrains", "Search trains", search)
        .description(
            "Searches train connections between two cities on one day, earliest first. Only for \
             rail travel, not for flights. Pass a result's connectionId to getTrainDetails.",
        )
        .input([
            ("origin", name("The city of departure, such as Berlin.")),
            ("destination", name("The city of arrival.")),
            ("departureDate", date("The day of travel")),
            ("passengers?", with(count("How many people travel.", 1..=9), json!({"default": 1}))),
        ])
        .priced_output([
            ("passengers", integer("How many people travel.")),
            ("connections", list("Earliest first.", connection)),
        ])
}

fn details_tool() -> DemoTool {
    let details = [
        ("platform", integer("Where the first train leaves.")),
        ("seatReservationFee", integer("For one seat.")),
        ("onBoard", texts("What the train offers.")),
    ];
    DemoTool::new("getTrainDetails", "Get train details", details_of)
        .description(
            "Gets one train connection's platform, seat fee and services on board, given a \
             connectionId from searchTrains.",
        )
        .input([("connectionId", text("A connectionId from a train search."))])
        .priced_output([("connection", object(connection_fields().into_iter().chain(details)))])
}

/// The record, and its fare.
fn connection(from: &Destination, to: &Destination, day: Date, number: u32) -> (Value, u32) {
    let id = format!("bahn_{}_{}_{day}_{number}", from.slug(), to.slug());
    let mut dice = Dice::new(&id);
    let changes = dice.roll(0..=3) / 2;
    let by_air = Airport::serving(from).minutes_to(&Airport::serving(to));
    let minutes = 25 + (by_air - 40) * 7 + changes * 22 + dice.roll(0..=18);
    let departure = day.at(3 + 3 * number as i8, dice.roll(0..=59) as i8, 0, 0);
    let fare = 9 + minutes * dice.roll(10..=32) / 100;
    let record = json!({
        "connectionId": id,
        "train": format!("Express {}", dice.roll(500..=1999)),
        "origin": from.name(),
        "destination": to.name(),
        "departure": clock(departure),
        "arrival": clock(departure + SignedDuration::from_mins(minutes.into())),
        "durationMinutes": minutes,
        "changes": changes,
        "pricePerPassenger": fare,
        "_internal_quota": format!("Q{}", dice.roll(1..=9)),
    });
    (record, fare)
}

fn search(args: Arguments) -> Answer {
    let from = Destination::from_argument(args, "origin")?;
    let to = Destination::from_argument(args, "destination")?;
    if from.slug() == to.slug() {
        return Err(ToolError::Other("origin and destination must be different cities."));
    }
    let day = args.date("departureDate")?;
    let passengers = args.count("passengers").unwrap_or(1);
    let connections = (1..=RESULTS).map(|number| {
        let (record, fare) = connection(&from, &to, day, number);
        with(record, json!({"totalPrice": fare * passengers}))
    });
    Ok(json!({"passengers": passengers, "connections": Value::from_iter(connections)}))
}

fn details_of(args: Arguments) -> Answer {
    let id = args.text("connectionId");
    let find = || {
        let ([from, to, day], number) = split_id(id, "bahn")?;
        Some(connection(&Destination::new(from)?, &Destination::new(to)?, parse_date(day)?, number))
    };
    let (record, _) = find().ok_or(ToolError::UnknownId { field: "connectionId" })?;
    let details = json!({
        "platform": Dice::new(id).roll(1..=14),
        "seatReservationFee": 5,
        "onBoard": ["Wi-Fi", "Dining car", "Quiet zone", "Bicycle spaces"],
    });
    Ok(json!({"connection": with(record, details)}))
}
