//! Hotels: a widget that calls back, and the demo's one tool that is not read-only.

mod stock;

use portico::{Call, Setup, SetupFailure, ToolServer, tool};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use stock::{Hotel, Room, RoomType};

use crate::{
    day::{Day, nights},
    demo_server,
    destination::Destination,
    dice::Dice,
    offers::{Answer, cheapest_first, priced, word},
    widget::cards,
};

const WIDGET: &str = "hotel-results";

pub(crate) fn server(_: &Setup) -> Result<ToolServer, SetupFailure> {
    let widget = cards(WIDGET, "Hotels", include_str!("../../../assets/hotel-results.js"))
        .description("Shows the hotels as cards with rating and price; each opens its room types.");
    let server = demo_server("hotel", ()).widget(widget);
    Ok(server.tool(search_hotels).tool(get_hotel_details).tool(book_hotel))
}

/// How many adults stay.
#[derive(Clone, Copy, Deserialize, JsonSchema, Serialize)]
struct Adults(#[schemars(range(min = 1, max = 20))] u32);

/// How many rooms. By default, one for every two adults.
#[derive(Clone, Copy, Deserialize, JsonSchema, Serialize)]
struct Rooms(#[schemars(range(min = 1, max = 10))] u32);

fn rooms(chosen: Option<Rooms>, Adults(adults): Adults) -> u32 {
    chosen.map_or(adults.div_ceil(2), |Rooms(rooms)| rooms)
}

#[derive(Deserialize, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
struct Search {
    /// A city or region, such as Berlin.
    destination: Destination,
    /// The day of arrival, as YYYY-MM-DD.
    check_in: Day,
    /// The day of departure, as YYYY-MM-DD.
    check_out: Day,
    adults: Adults,
    #[serde(skip_serializing_if = "Option::is_none")]
    rooms: Option<Rooms>,
}

#[derive(JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
struct Found {
    #[serde(flatten)]
    search: Search,
    /// The length of the stay.
    nights: u32,
    /// Cheapest first.
    hotels: Vec<Stay>,
    /// The ranking model that ordered the results.
    #[serde(rename = "_internal_ranking")]
    ranking: &'static str,
}

#[derive(JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
struct Stay {
    #[serde(flatten)]
    hotel: Hotel,
    /// The price of all rooms for the whole stay.
    total_price: u64,
}

/// Searches hotel rooms in a city or region for given dates and guests, cheapest first. Only for a
/// hotel stay without transport. Pass a result's hotelId to getHotelDetails.
#[tool(
    name = "searchHotels",
    title = "Search hotels",
    read_only = true,
    destructive = false,
    open_world = false,
    widget = WIDGET,
    status = ["Searching hotels", "Found hotels"],
)]
async fn search_hotels(_: Call, search: Search) -> Answer<Found> {
    let nights = nights(search.check_in, search.check_out)?;
    let rooms = rooms(search.rooms, search.adults);
    let stay = |number| {
        let hotel = Hotel::new(&search.destination, number);
        Stay { total_price: hotel.room(RoomType::Standard).cost(rooms, nights), hotel }
    };
    let hotels = cheapest_first(|stay: &Stay| stay.total_price, stay);
    let search = Search { rooms: Some(Rooms(rooms)), ..search };
    priced(Found { search, nights, hotels, ranking: "price-ascending-v1" })
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Choice {
    /// A hotelId from the search, such as hotel_berlin_1.
    hotel_id: String,
}

#[derive(JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
struct Chosen {
    hotel: Details,
}

#[derive(JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
struct Details {
    #[serde(flatten)]
    hotel: Hotel,
    /// The hotel in a few words.
    description: String,
    /// The earliest time of arrival, as HH:MM.
    check_in_from: &'static str,
    /// The latest time of departure, as HH:MM.
    check_out_until: &'static str,
    /// The rooms on offer.
    room_types: Vec<Room>,
}

/// Gets one hotel's room types, prices, amenities and check-in times, given a hotelId from
/// searchHotels.
#[tool(
    name = "getHotelDetails",
    title = "Get hotel details",
    read_only = true,
    destructive = false,
    open_world = false,
    callable_from_widget = true
)]
async fn get_hotel_details(_: Call, Choice { hotel_id }: Choice) -> Answer<Chosen> {
    let hotel = Hotel::by_id(&hotel_id)?;
    let room_types = [RoomType::Standard, RoomType::Superior, RoomType::Suite];
    let details = Details {
        description: hotel.description(),
        check_in_from: "15:00",
        check_out_until: "11:00",
        room_types: room_types.map(|room_type| hotel.room(room_type)).into(),
        hotel,
    };
    priced(Chosen { hotel: details })
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Order {
    /// A hotelId from the search.
    hotel_id: String,
    room_type: Option<RoomType>,
    /// The day of arrival, as YYYY-MM-DD.
    check_in: Day,
    /// The day of departure, as YYYY-MM-DD.
    check_out: Day,
    adults: Adults,
    rooms: Option<Rooms>,
}

#[derive(JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
struct Booked {
    /// Always true.
    dry_run: bool,
    booking: Booking,
}

#[derive(JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
struct Booking {
    /// The booking reference.
    reference: String,
    /// Always dry_run: nothing is reserved or charged.
    status: BookingStatus,
    /// The hotel's id.
    hotel_id: String,
    /// The hotel's name.
    hotel_name: &'static str,
    room_type: RoomType,
    /// The day of arrival, as YYYY-MM-DD.
    check_in: Day,
    /// The day of departure, as YYYY-MM-DD.
    check_out: Day,
    /// How many rooms.
    rooms: u32,
    /// The price of all rooms for the whole stay.
    total_price: u64,
}

#[derive(JsonSchema, Serialize)]
#[serde(rename_all = "snake_case")]
enum BookingStatus {
    DryRun,
}

/// Books rooms in a hotel that searchHotels found. In this demo it is a dry run: it returns the
/// confirmation, and nothing is reserved or charged.
#[tool(
    name = "bookHotel",
    title = "Book a hotel",
    read_only = false,
    destructive = true,
    open_world = false
)]
async fn book_hotel(_: Call, order: Order) -> Answer<Booked> {
    let Order { check_in, check_out, .. } = order;
    let hotel = Hotel::by_id(&order.hotel_id)?;
    let room_type = order.room_type.unwrap_or(RoomType::Standard);
    let rooms = rooms(order.rooms, order.adults);
    let seed = format!("{} {check_in} {check_out} {} {rooms}", hotel.hotel_id, word(room_type));
    let booking = Booking {
        reference: format!("DEMO-{}", Dice::new(&seed).roll(100_000..=999_999)),
        status: BookingStatus::DryRun,
        total_price: hotel.room(room_type).cost(rooms, nights(check_in, check_out)?),
        hotel_id: hotel.hotel_id,
        hotel_name: hotel.name,
        room_type,
        check_in,
        check_out,
        rooms,
    };
    priced(Booked { dry_run: true, booking })
}
