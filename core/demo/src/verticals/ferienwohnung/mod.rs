//! Holiday homes: two good tools, and four that break the rules on purpose.

mod offenders;

use portico::{Call, Setup, SetupFailure, ToolServer, tool};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    day::{Day, nights},
    demo_server,
    destination::Destination,
    dice::{Dice, nth_of},
    offers::{Answer, cheapest_first, priced, split_id, unknown_id},
    widget::cards,
};

const WIDGET: &str = "rental-results";
const HOMES: &[(&str, Building)] = &[
    ("Garden Cottage", Building::House),
    ("Loft under the Eaves", Building::Apartment),
    ("The Old Boathouse", Building::House),
    ("Sunny Courtyard Flat", Building::Apartment),
    ("Larch Cabin", Building::Chalet),
    ("Orchard Farmhouse", Building::House),
];
const FEATURES: &[&str] =
    &["Wi-Fi", "Terrace", "Fireplace", "Dishwasher", "Washing machine", "Garden", "Sauna"];
const MAX_GUESTS: u32 = 16;

pub(crate) fn server(_: &Setup) -> Result<ToolServer, SetupFailure> {
    let widget = cards(WIDGET, "Holiday homes", include_str!("../../../assets/rental-results.js"))
        .description("Shows the homes as cards with size and price; each opens its house rules.");
    Ok(demo_server("ferienwohnung", ())
        .widget(widget)
        .tool(search_rentals)
        .tool(get_rental_details)
        .tool(offenders::best_rental_deals)
        .tool(offenders::find_rentals_nearby)
        .tool(offenders::recommend_rentals)
        .tool(offenders::rentals))
}

#[derive(Deserialize, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
struct Search {
    /// A town or region, such as Sylt.
    destination: Destination,
    /// The day of arrival, as YYYY-MM-DD.
    check_in: Day,
    /// The day of departure, as YYYY-MM-DD.
    check_out: Day,
    /// How many people stay.
    #[schemars(range(min = 1, max = MAX_GUESTS))]
    guests: u32,
}

#[derive(JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
struct Found {
    #[serde(flatten)]
    search: Search,
    /// The length of the stay.
    nights: u32,
    /// Cheapest first.
    rentals: Vec<Stay>,
}

#[derive(JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
struct Stay {
    #[serde(flatten)]
    rental: Rental,
    /// The whole stay, with the cleaning fee.
    total_price: u64,
}

/// Searches self-catering holiday apartments and houses in a town or region for given dates,
/// cheapest first. Not for hotel rooms. Pass a result's rentalId to getRentalDetails.
#[tool(
    name = "searchRentals",
    title = "Search holiday homes",
    read_only = true,
    destructive = false,
    open_world = false,
    widget = WIDGET,
    status = ["Searching holiday homes", "Found holiday homes"],
)]
async fn search_rentals(_: Call, search: Search) -> Answer<Found> {
    let nights = nights(search.check_in, search.check_out)?;
    let stay = |number| {
        let rental =
            Rental::new(&search.destination, search.guests.div_ceil(2) + number % 2, number);
        let rent = u64::from(rental.price_per_night) * u64::from(nights);
        Stay { total_price: rent + u64::from(rental.cleaning_fee), rental }
    };
    let rentals = cheapest_first(|stay: &Stay| stay.total_price, stay);
    priced(Found { search, nights, rentals })
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Choice {
    /// A rentalId from the search, such as fewo_sylt_2_1.
    rental_id: String,
}

#[derive(JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
struct Chosen {
    rental: Details,
}

#[derive(JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
struct Details {
    #[serde(flatten)]
    rental: Rental,
    /// Paid on arrival and returned afterwards.
    deposit: u32,
    /// What guests agree to.
    house_rules: Vec<&'static str>,
}

/// Gets one holiday home's deposit, house rules and features, given a rentalId from searchRentals.
#[tool(
    name = "getRentalDetails",
    title = "Get holiday home details",
    read_only = true,
    destructive = false,
    open_world = false,
    callable_from_widget = true
)]
async fn get_rental_details(_: Call, Choice { rental_id }: Choice) -> Answer<Chosen> {
    let rental = Rental::by_id(&rental_id).ok_or_else(|| unknown_id("rentalId"))?;
    let pets = if rental.pets_allowed { "Pets are welcome" } else { "No pets" };
    let house_rules = vec!["Arrival from 16:00", "Departure by 10:00", "No smoking indoors", pets];
    priced(Chosen { rental: Details { rental, deposit: 200, house_rules } })
}

#[derive(Clone, Copy, JsonSchema, Serialize)]
#[serde(rename_all = "snake_case")]
enum Building {
    Apartment,
    House,
    Chalet,
}

#[derive(JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
struct Rental {
    /// Identifies the home for details.
    rental_id: String,
    /// The home's name.
    name: &'static str,
    /// Where it is.
    destination: String,
    /// The kind of building.
    kind: Building,
    /// How many bedrooms it has.
    bedrooms: u32,
    /// How many guests it takes.
    sleeps: u32,
    /// Its size.
    square_metres: u32,
    /// The guests' rating, out of 10.
    rating: f64,
    /// What it offers.
    features: Vec<&'static str>,
    /// Whether pets may come.
    pets_allowed: bool,
    /// The price of the whole home for one night.
    price_per_night: u32,
    /// Charged once for each stay.
    cleaning_fee: u32,
    /// The owner's account.
    #[serde(rename = "_internal_ownerAccount")]
    owner_account: String,
}

impl Rental {
    /// The id holds the number of bedrooms, which follows the size of the party.
    fn new(place: &Destination, bedrooms: u32, number: u32) -> Self {
        let rental_id = format!("fewo_{}_{bedrooms}_{number}", place.slug());
        let mut dice = Dice::new(&rental_id);
        let (name, kind) = nth_of(HOMES, &place.slug(), number);
        Self {
            rental_id,
            name,
            destination: place.name(),
            kind,
            bedrooms,
            sleeps: bedrooms * 2,
            square_metres: bedrooms * 22 + dice.roll(18..=40),
            rating: dice.rating(),
            features: dice.pick_several(FEATURES, 3),
            pets_allowed: dice.chance(45),
            price_per_night: bedrooms * 32 + dice.roll(30..=95),
            cleaning_fee: 30 + bedrooms * 15,
            owner_account: format!("owner-{}", dice.roll(1000..=9999)),
        }
    }

    fn by_id(id: &str) -> Option<Self> {
        let ([place, bedrooms], number) = split_id(id, "fewo")?;
        let bedrooms = bedrooms.parse().ok().filter(|count| (1..=MAX_GUESTS).contains(count))?;
        Some(Self::new(&Destination::new(place)?, bedrooms, number))
    }
}
