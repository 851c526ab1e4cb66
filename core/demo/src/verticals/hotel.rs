//! Hotels: a widget that calls back, and the demo's one tool that is not read-only.

use serde_json::{Value, json};

use crate::{
    arguments::{Arguments, ToolError},
    destination::{Destination, cheapest_first, split_id},
    dice::{Dice, nth_of},
    schema::*,
    server::DemoServer,
    tool::{Answer, DemoTool},
    widget::Widget,
};

const WIDGET: Widget = Widget {
    name: "hotel-results",
    title: "Hotels",
    description: "Shows the hotels as cards with rating and price; each opens its room types.",
    script: include_str!("../../assets/hotel-results.js"),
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
/// Name, square metres, and price in percent of the hotel's lowest.
const ROOM_TYPES: [(&str, u32, u32); 3] =
    [("standard", 19, 100), ("superior", 26, 125), ("suite", 41, 180)];

pub(crate) fn server() -> DemoServer {
    DemoServer::new("hotel", || vec![search_tool(), details_tool(), booking_tool()])
        .with_widget(&WIDGET)
}

fn stay_fields() -> [Field; 4] {
    [
        ("checkIn", date("The day of arrival")),
        ("checkOut", date("The day of departure")),
        ("adults", count("How many adults stay.", 1..=20)),
        ("rooms?", count("How many rooms. By default, one for every two adults.", 1..=10)),
    ]
}

fn hotel_fields() -> Vec<Field> {
    vec![
        ("hotelId", text("Identifies the hotel for details and booking.")),
        ("name", text("The hotel's name.")),
        ("city", text("Where it is.")),
        ("area", text("The part of town.")),
        ("stars", count("Its class.", 1..=5)),
        ("rating", number("The guests' rating, out of 10.")),
        ("reviewCount", integer("How many guests rated it.")),
        ("amenities", texts("What it offers.")),
        ("breakfastIncluded", flag("Whether the price includes breakfast.")),
        ("freeCancellation", flag("Whether cancelling is free until the day before arrival.")),
        ("pricePerNight", integer("The price of one standard room for one night.")),
        ("_internal_commissionPercent", integer("What the hotel pays for a booking.")),
    ]
}

fn room_type() -> Value {
    one_of("The kind of room.", &ROOM_TYPES.map(|(name, ..)| name))
}

fn search_tool() -> DemoTool {
    let destination = ("destination", name("A city or region, such as Berlin."));
    let total = ("totalPrice", integer("The price of all rooms for the whole stay."));
    DemoTool::new("searchHotels", "Search hotels", search)
        .description(
            "Searches hotel rooms in a city or region for given dates and guests, cheapest first. \
             Only for a hotel stay without transport. Pass a result's hotelId to getHotelDetails.",
        )
        .widget(&WIDGET)
        .input([destination.clone()].into_iter().chain(stay_fields()))
        .priced_output([destination].into_iter().chain(stay_fields()).chain([
            ("nights", integer("The length of the stay.")),
            ("hotels", list("Cheapest first.", object(hotel_fields().into_iter().chain([total])))),
            ("_internal_ranking", text("The ranking model that ordered the results.")),
        ]))
}

fn details_tool() -> DemoTool {
    let room = object([
        ("roomType", room_type()),
        ("squareMetres", integer("The room's size.")),
        ("pricePerNight", integer("The price of one such room for one night.")),
    ]);
    let details = [
        ("description", text("The hotel in a few words.")),
        ("checkInFrom", text("The earliest time of arrival, as HH:MM.")),
        ("checkOutUntil", text("The latest time of departure, as HH:MM.")),
        ("roomTypes", list("The rooms on offer.", room)),
    ];
    DemoTool::new("getHotelDetails", "Get hotel details", details_of)
        .description(
            "Gets one hotel's room types, prices, amenities and check-in times, given a hotelId \
             from searchHotels.",
        )
        .callable_from_widget()
        .input([("hotelId", text("A hotelId from the search, such as hotel_berlin_1."))])
        .priced_output([("hotel", object(hotel_fields().into_iter().chain(details)))])
}

fn booking_tool() -> DemoTool {
    let booking = object([
        ("reference", text("The booking reference.")),
        ("status", one_of("Always dry_run: nothing is reserved or charged.", &["dry_run"])),
        ("hotelId", text("The hotel's id.")),
        ("hotelName", text("The hotel's name.")),
        ("roomType", room_type()),
        ("checkIn", date("The day of arrival")),
        ("checkOut", date("The day of departure")),
        ("rooms", integer("How many rooms.")),
        ("totalPrice", integer("The price of all rooms for the whole stay.")),
    ]);
    let choice = [("hotelId", text("A hotelId from the search.")), ("roomType?", room_type())];
    DemoTool::new("bookHotel", "Book a hotel", book)
        .description(
            "Books rooms in a hotel that searchHotels found. In this demo it is a dry run: it \
             returns the confirmation, and nothing is reserved or charged.",
        )
        .hints(json!({"readOnlyHint": false, "destructiveHint": true, "idempotentHint": false}))
        .input(choice.into_iter().chain(stay_fields()))
        .priced_output([("dryRun", flag("Always true.")), ("booking", booking)])
}

struct Hotel {
    price_per_night: u32,
    record: Value,
}

impl Hotel {
    fn new(place: &Destination, number: u32) -> Self {
        let id = format!("hotel_{}_{number}", place.slug());
        let mut dice = Dice::new(&id);
        let stars = dice.roll(3..=5);
        let price_per_night = stars * stars * 6 + dice.roll(10..=55);
        let record = json!({
            "hotelId": id,
            "name": nth_of(NAMES, place.slug(), number),
            "city": place.name(),
            "area": nth_of(AREAS, place.slug(), number),
            "stars": stars,
            "rating": dice.rating(),
            "reviewCount": dice.roll(80..=2400),
            "amenities": dice.pick_several(AMENITIES, 3),
            "breakfastIncluded": dice.chance(55),
            "freeCancellation": dice.chance(70),
            "pricePerNight": price_per_night,
            "_internal_commissionPercent": dice.roll(9..=18),
        });
        Self { price_per_night, record }
    }

    fn from_argument(args: Arguments) -> Result<Self, ToolError> {
        split_id(args.text("hotelId"), "hotel")
            .and_then(|([place], number)| Some(Self::new(&Destination::new(place)?, number)))
            .ok_or(ToolError::UnknownId { field: "hotelId" })
    }

    fn text(&self, field: &str) -> &str {
        self.record[field].as_str().unwrap_or_default()
    }
}

fn rooms(args: Arguments) -> u32 {
    args.count("rooms").unwrap_or_else(|| args.count("adults").unwrap_or(1).div_ceil(2))
}

fn search(args: Arguments) -> Answer {
    let place = Destination::from_argument(args, "destination")?;
    let stay = args.stay("checkIn", "checkOut")?;
    let rooms = rooms(args);
    let hotels = cheapest_first("totalPrice", |number| {
        let hotel = Hotel::new(&place, number);
        with(hotel.record, json!({"totalPrice": stay.cost(hotel.price_per_night * rooms)}))
    });
    Ok(json!({
        "destination": args.text("destination"),
        "checkIn": stay.first,
        "checkOut": stay.last,
        "adults": args.count("adults"),
        "rooms": rooms,
        "nights": stay.days,
        "hotels": hotels,
        "_internal_ranking": "price-ascending-v1",
    }))
}

fn details_of(args: Arguments) -> Answer {
    let hotel = Hotel::from_argument(args)?;
    let room_types = ROOM_TYPES.map(|(name, size, percent)| {
        let price = hotel.price_per_night * percent / 100;
        json!({"roomType": name, "squareMetres": size, "pricePerNight": price})
    });
    let description = format!(
        "{} is a {}-star house in {}, {}, with quiet rooms on the courtyard and a reception that \
         is open all night.",
        hotel.text("name"),
        hotel.record["stars"],
        hotel.text("area"),
        hotel.text("city"),
    );
    let details = json!({
        "description": description,
        "checkInFrom": "15:00",
        "checkOutUntil": "11:00",
        "roomTypes": room_types,
    });
    Ok(json!({"hotel": with(hotel.record, details)}))
}

fn book(args: Arguments) -> Answer {
    let hotel = Hotel::from_argument(args)?;
    let stay = args.stay("checkIn", "checkOut")?;
    let rooms = rooms(args);
    let chosen = ROOM_TYPES.into_iter().find(|(name, ..)| *name == args.text("roomType"));
    let (room_type, _, percent) = chosen.unwrap_or(ROOM_TYPES[0]);
    let seed =
        format!("{} {} {} {room_type} {rooms}", hotel.text("hotelId"), stay.first, stay.last);
    Ok(json!({
        "dryRun": true,
        "booking": {
            "reference": format!("DEMO-{}", Dice::new(&seed).roll(100_000..=999_999)),
            "status": "dry_run",
            "hotelId": hotel.text("hotelId"),
            "hotelName": hotel.text("name"),
            "roomType": room_type,
            "checkIn": stay.first,
            "checkOut": stay.last,
            "rooms": rooms,
            "totalPrice": stay.cost(hotel.price_per_night * percent / 100 * rooms),
        },
    }))
}
