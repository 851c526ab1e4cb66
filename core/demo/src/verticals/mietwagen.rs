//! Rental cars: another way to travel that a model may confuse with flights.

use serde_json::{Value, json};

use crate::{
    arguments::{Arguments, ToolError},
    destination::{Destination, cheapest_first, split_id},
    dice::{Dice, nth_of},
    schema::*,
    server::DemoServer,
    tool::{Answer, DemoTool},
};

/// The class, its seats, its suitcases and its usual price a day.
const CLASSES: [(&str, u32, u32, u32); 5] = [
    ("small", 4, 1, 24),
    ("compact", 5, 2, 32),
    ("estate", 5, 4, 44),
    ("suv", 5, 3, 58),
    ("van", 8, 5, 79),
];
const SUPPLIERS: &[&str] = &["Rollwerk", "Freie Fahrt", "Kompass Cars", "Viavia Rent"];

pub(crate) fn server() -> DemoServer {
    DemoServer::new("mietwagen", || vec![search_tool(), details_tool()])
}

fn car_fields() -> Vec<Field> {
    vec![
        ("carId", text("Identifies the offer for details.")),
        ("carClass", one_of("The size of the car.", &CLASSES.map(|(class, ..)| class))),
        ("supplier", text("Who rents it out.")),
        ("city", text("Where it is picked up.")),
        ("seats", integer("With the driver's.")),
        ("suitcases", integer("How many fit in the boot.")),
        ("automatic", flag("Whether it has an automatic gearbox.")),
        ("pricePerDay", integer("The price for one day.")),
        ("_internal_supplierRate", integer("What the supplier charges us a day.")),
    ]
}

fn search_tool() -> DemoTool {
    let request = [
        ("city", name("The city or airport where the car is picked up and returned.")),
        ("pickupDate", date("The first day")),
        ("returnDate", date("The day on which the car is returned")),
    ];
    let total = ("totalPrice", integer("The price for all days."));
    DemoTool::new("searchCars", "Search rental cars", search)
        .description(
            "Searches rental cars in a city or at an airport for given dates, cheapest first. \
             Only for cars that the user drives. Pass a result's carId to getCarDetails.",
        )
        .input(request.clone())
        .priced_output(request.into_iter().chain([
            ("days", integer("How many days are charged.")),
            ("cars", list("Cheapest first.", object(car_fields().into_iter().chain([total])))),
        ]))
}

fn details_tool() -> DemoTool {
    let terms = [
        ("deposit", integer("Held during the rental.")),
        ("minimumDriverAge", integer("In years.")),
        ("included", texts("What the price covers.")),
    ];
    DemoTool::new("getCarDetails", "Get rental car details", details)
        .description(
            "Gets one rental car's deposit, driver requirements and cover, given a carId from \
             searchCars.",
        )
        .input([("carId", text("A carId from the search, such as mietwagen_palma_1."))])
        .priced_output([("car", object(car_fields().into_iter().chain(terms)))])
}

/// The record, and its price a day.
fn car(place: &Destination, number: u32) -> (Value, u32) {
    let id = format!("mietwagen_{}_{number}", place.slug());
    let mut dice = Dice::new(&id);
    let (class, seats, suitcases, usual_price) = nth_of(&CLASSES, place.slug(), number);
    let price = usual_price * dice.roll(85..=125) / 100;
    let record = json!({
        "carId": id,
        "carClass": class,
        "supplier": nth_of(SUPPLIERS, place.slug(), number),
        "city": place.name(),
        "seats": seats,
        "suitcases": suitcases,
        "automatic": dice.chance(55),
        "pricePerDay": price,
        "_internal_supplierRate": price * 85 / 100,
    });
    (record, price)
}

fn search(args: Arguments) -> Answer {
    let place = Destination::from_argument(args, "city")?;
    let mut rental = args.span("pickupDate", "returnDate")?;
    rental.days = rental.days.max(1);
    let cars = cheapest_first("totalPrice", |number| {
        let (record, price) = car(&place, number);
        with(record, json!({"totalPrice": rental.cost(price)}))
    });
    Ok(json!({
        "city": args.text("city"),
        "pickupDate": rental.first,
        "returnDate": rental.last,
        "days": rental.days,
        "cars": cars,
    }))
}

fn details(args: Arguments) -> Answer {
    let (record, price) = split_id(args.text("carId"), "mietwagen")
        .and_then(|([place], number)| Some(car(&Destination::new(place)?, number)))
        .ok_or(ToolError::UnknownId { field: "carId" })?;
    let terms = json!({
        "deposit": price.next_multiple_of(10) * 10,
        "minimumDriverAge": if price > 55 { 25 } else { 21 },
        "included": ["Unlimited kilometres", "Collision and theft cover", "Full-to-full fuel"],
    });
    Ok(json!({"car": with(record, terms)}))
}
