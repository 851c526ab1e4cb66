//! Rental cars: another way to travel that a model may confuse with flights.

use portico::{Call, Setup, SetupFailure, ToolServer, tool};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    day::{Day, days},
    demo_server,
    destination::Destination,
    dice::{Dice, nth_of},
    offers::{Answer, cheapest_first, priced, split_id, unknown_id},
};

/// The class, its seats, its suitcases and its usual price a day.
const CLASSES: [(Class, u32, u32, u32); 5] = [
    (Class::Small, 4, 1, 24),
    (Class::Compact, 5, 2, 32),
    (Class::Estate, 5, 4, 44),
    (Class::Suv, 5, 3, 58),
    (Class::Van, 8, 5, 79),
];
const SUPPLIERS: &[&str] = &["Rollwerk", "Freie Fahrt", "Kompass Cars", "Viavia Rent"];

pub(crate) fn server(_: &Setup) -> Result<ToolServer, SetupFailure> {
    Ok(demo_server("mietwagen", ()).tool(search_cars).tool(get_car_details))
}

#[derive(Deserialize, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
struct Search {
    /// The city or airport where the car is picked up and returned.
    city: Destination,
    /// The first day, as YYYY-MM-DD.
    pickup_date: Day,
    /// The day on which the car is returned, as YYYY-MM-DD.
    return_date: Day,
}

#[derive(JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
struct Found {
    #[serde(flatten)]
    search: Search,
    /// How many days are charged.
    days: u32,
    /// Cheapest first.
    cars: Vec<Hire>,
}

#[derive(JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
struct Hire {
    #[serde(flatten)]
    car: Car,
    /// The price for all days.
    total_price: u64,
}

/// Searches rental cars in a city or at an airport for given dates, cheapest first. Only for cars
/// that the user drives. Pass a result's carId to getCarDetails.
#[tool(
    name = "searchCars",
    title = "Search rental cars",
    read_only = true,
    destructive = false,
    open_world = false
)]
async fn search_cars(_: Call, search: Search) -> Answer<Found> {
    let days = days(("pickupDate", search.pickup_date), ("returnDate", search.return_date))?.max(1);
    let hire = |number| {
        let car = Car::new(&search.city, number);
        Hire { total_price: u64::from(car.price_per_day) * u64::from(days), car }
    };
    let cars = cheapest_first(|hire: &Hire| hire.total_price, hire);
    priced(Found { search, days, cars })
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Choice {
    /// A carId from the search, such as mietwagen_palma_1.
    car_id: String,
}

#[derive(JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
struct Chosen {
    car: Details,
}

#[derive(JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
struct Details {
    #[serde(flatten)]
    car: Car,
    /// Held during the rental.
    deposit: u32,
    /// In years.
    minimum_driver_age: u32,
    /// What the price covers.
    included: Vec<&'static str>,
}

/// Gets one rental car's deposit, driver requirements and cover, given a carId from searchCars.
#[tool(
    name = "getCarDetails",
    title = "Get rental car details",
    read_only = true,
    destructive = false,
    open_world = false
)]
async fn get_car_details(_: Call, Choice { car_id }: Choice) -> Answer<Chosen> {
    let car = split_id(&car_id, "mietwagen")
        .and_then(|([place], number)| Some(Car::new(&Destination::new(place)?, number)))
        .ok_or_else(|| unknown_id("carId"))?;
    let details = Details {
        deposit: car.price_per_day.next_multiple_of(10) * 10,
        minimum_driver_age: if car.price_per_day > 55 { 25 } else { 21 },
        included: vec!["Unlimited kilometres", "Collision and theft cover", "Full-to-full fuel"],
        car,
    };
    priced(Chosen { car: details })
}

#[derive(Clone, Copy, JsonSchema, Serialize)]
#[serde(rename_all = "snake_case")]
enum Class {
    Small,
    Compact,
    Estate,
    Suv,
    Van,
}

#[derive(JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
struct Car {
    /// Identifies the offer for details.
    car_id: String,
    /// The size of the car.
    car_class: Class,
    /// Who rents it out.
    supplier: &'static str,
    /// Where it is picked up.
    city: String,
    /// With the driver's.
    seats: u32,
    /// How many fit in the boot.
    suitcases: u32,
    /// Whether it has an automatic gearbox.
    automatic: bool,
    /// The price for one day.
    price_per_day: u32,
    /// What the supplier charges us a day.
    #[serde(rename = "_internal_supplierRate")]
    supplier_rate: u32,
}

impl Car {
    fn new(place: &Destination, number: u32) -> Self {
        let slug = place.slug();
        let car_id = format!("mietwagen_{slug}_{number}");
        let mut dice = Dice::new(&car_id);
        let (car_class, seats, suitcases, usual_price) = nth_of(&CLASSES, &slug, number);
        let price_per_day = usual_price * dice.roll(85..=125) / 100;
        Self {
            car_id,
            car_class,
            supplier: nth_of(SUPPLIERS, &slug, number),
            city: place.name(),
            seats,
            suitcases,
            automatic: dice.chance(55),
            price_per_day,
            supplier_rate: price_per_day * 85 / 100,
        }
    }
}
