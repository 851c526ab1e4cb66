//! Made-up conversations, so that a newcomer's dashboards are alive.

use std::time::Duration;

use jiff::{SignedDuration, Timestamp, tz::TimeZone};
use serde_json::{Value, json};

/// So many conversations run without pauses at the start.
const FIRST_CONVERSATIONS: u64 = 40;
const THINKING_TIME: Duration = Duration::from_millis(700);
const CITIES: [&str; 5] = ["Berlin", "Lisbon", "Rome", "Vienna", "Barcelona"];

/// Holds the conversation with this number. It always takes some time.
///
/// `call` is given a vertical and the params of a `tools/call` in that vertical's own names. It
/// returns the structured result, or null.
pub async fn converse<R: Future<Output = Value>>(
    number: u64,
    call: impl Fn(&'static str, Value) -> R,
) {
    let pause = if number < FIRST_CONVERSATIONS { Duration::from_millis(3) } else { THINKING_TIME };
    let now = Timestamp::now();
    let chat = Chat { call, id: format!("demo-{}-{number}", now.as_second()), pause };
    let day = |days: u64| {
        let ahead = SignedDuration::from_hours(24 * (14 + number % 60 + days) as i64);
        TimeZone::UTC.to_datetime(now + ahead).date().to_string()
    };
    let trip = Trip {
        city: CITIES[number as usize % CITIES.len()],
        start: day(0),
        end: day(3),
        variant: number / 7,
    };
    match number % 7 {
        0 | 2 | 4 => chat.hotel(&trip).await,
        1 | 5 => chat.flight(&trip).await,
        3 => chat.package(&trip).await,
        _ => chat.extras(&trip).await,
    }
    tokio::time::sleep(pause).await;
}

struct Trip {
    city: &'static str,
    start: String,
    end: String,
    /// Decides how far the user goes, and which mistakes the model makes.
    variant: u64,
}

impl Trip {
    fn one_in(&self, times: u64) -> bool {
        (self.variant + self.city.len() as u64).is_multiple_of(times)
    }
}

struct Chat<F> {
    call: F,
    id: String,
    pause: Duration,
}

impl<F: Fn(&'static str, Value) -> R, R: Future<Output = Value>> Chat<F> {
    async fn hotel(&self, trip: &Trip) {
        let Trip { city, start, end, .. } = trip;
        if trip.one_in(4) {
            let open_ended = json!({"destination": city, "checkIn": start, "adults": 2});
            self.call("hotel", "searchHotels", open_ended).await;
        }
        let search = json!({"destination": city, "checkIn": start, "checkOut": end, "adults": 2});
        let id = self.call("hotel", "searchHotels", search).await["hotels"][0]["hotelId"].clone();
        if !trip.one_in(3) {
            self.call("hotel", "getHotelDetails", json!({"hotelId": id})).await;
            if trip.one_in(2) {
                let booking =
                    json!({"hotelId": id, "checkIn": start, "checkOut": end, "adults": 2});
                self.call("hotel", "bookHotel", booking).await;
            }
        }
    }

    async fn flight(&self, trip: &Trip) {
        let mut search = json!({
            "originAirport": "BER", "destinationAirport": "PMI",
            "departureDate": trip.start, "returnDate": trip.end, "passengers": "two",
        });
        if trip.one_in(5) {
            self.call("flug", "searchFlights", search.clone()).await;
        }
        search["passengers"] = 2.into();
        let id = self.call("flug", "searchFlights", search).await["flights"][0]["flightId"].clone();
        if trip.one_in(2) {
            self.call("flug", "getFlightDetails", json!({"flightId": id})).await;
        }
    }

    async fn package(&self, trip: &Trip) {
        let search = json!({
            "destination": "Mallorca", "departureAirport": "MUC",
            "earliestDepartureDate": trip.start, "nights": 7, "travelers": 2,
        });
        let found = self.call("pauschalreise", "searchPackages", search).await;
        let id = &found["packages"][0]["packageId"];
        self.call("pauschalreise", "getPackageDetails", json!({"packageId": id})).await;
        if trip.one_in(2) {
            // The model reaches for the other vertical's tool of the same name first.
            let route = json!({"route": "MUC to PMI", "departureDate": trip.start});
            self.call("flug", "searchFlight", route).await;
        }
        let flights =
            json!({"packageId": id, "departureAirport": "MUC", "destination": "Mallorca"});
        self.call("pauschalreise", "searchFlight", flights).await;
    }

    async fn extras(&self, trip: &Trip) {
        let Trip { city, start, end, variant } = trip;
        let train = json!({"origin": "Hamburg", "destination": "Munich", "departureDate": start});
        self.call("bahn", "searchTrains", train).await;
        if variant.is_multiple_of(4) {
            let backwards = json!({"city": city, "pickupDate": end, "returnDate": start});
            self.call("mietwagen", "searchCars", backwards).await;
        }
        let car = json!({"city": city, "pickupDate": start, "returnDate": end});
        let id = self.call("mietwagen", "searchCars", car).await["cars"][0]["carId"].clone();
        self.call("mietwagen", "getCarDetails", json!({"carId": id})).await;
        let products = ["pet", "travel"].into_iter().skip(usize::from(trip.one_in(2)));
        for product in products {
            let quote = json!({"productType": product, "coverageLevel": "comfort"});
            self.call("versicherung", "getInsuranceQuote", quote).await;
        }
    }

    async fn call(&self, vertical: &'static str, tool: &str, arguments: Value) -> Value {
        tokio::time::sleep(self.pause).await;
        let params =
            json!({"name": tool, "arguments": arguments, "_meta": {"openai/session": self.id}});
        (self.call)(vertical, params).await
    }
}
