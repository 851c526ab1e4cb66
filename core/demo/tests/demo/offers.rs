//! The verticals that make up offers.

use serde_json::{Value, json};

use crate::Demo;

/// A vertical, its search tool with arguments, and its detail tool.
fn searches(place: &str) -> [(&'static str, &'static str, Value, &'static str); 6] {
    let (first, last) = ("2020-02-28", "2020-03-02");
    [
        (
            "hotel",
            "searchHotels",
            json!({"destination": place, "checkIn": first, "checkOut": last, "adults": 2.0}),
            "getHotelDetails",
        ),
        (
            "flug",
            "searchFlights",
            json!({
                "originAirport": "HAM", "destinationAirport": place, "passengers": 2,
                "departureDate": first, "returnDate": last,
            }),
            "getFlightDetails",
        ),
        (
            "pauschalreise",
            "searchPackages",
            json!({
                "destination": place, "departureAirport": "Hamburg", "nights": 7, "travelers": 2,
                "earliestDepartureDate": first,
            }),
            "getPackageDetails",
        ),
        (
            "ferienwohnung",
            "searchRentals",
            json!({"destination": place, "checkIn": first, "checkOut": last, "guests": 16}),
            "getRentalDetails",
        ),
        (
            "mietwagen",
            "searchCars",
            json!({"city": place, "pickupDate": first, "returnDate": last}),
            "getCarDetails",
        ),
        (
            "bahn",
            "searchTrains",
            json!({"origin": "Hamburg", "destination": place, "departureDate": first}),
            "getTrainDetails",
        ),
    ]
}

fn fields(record: &Value) -> impl Iterator<Item = (&String, &Value)> {
    record.as_object().unwrap().iter()
}

#[tokio::test]
async fn every_id_from_a_search_gives_the_same_record_in_detail() {
    for place in ["PMI", "München", "new_york", "Gießen", "İzmir", "ßa", "東京", "<b>St. Peter</b>"]
    {
        for (vertical, search, arguments, details) in searches(place) {
            let demo = Demo::new(vertical);
            let found = demo.call(search, arguments.clone()).await;
            assert_eq!(found, Demo::new(vertical).call(search, arguments).await);
            assert!(found["notice"].as_str().unwrap().starts_with("Demo data"));

            let records = fields(&found).find_map(|(_, value)| value.as_array()).unwrap();
            assert_eq!(records.len(), 5);
            for record in records {
                let (id_field, id) = fields(record).next().unwrap();
                let detailed = demo.call(details, json!({id_field: id})).await;
                let (_, detailed) = fields(&detailed).next().unwrap();
                for (field, value) in fields(record).filter(|(field, _)| *field != "totalPrice") {
                    assert_eq!(&detailed[field], value, "{field} of {id}");
                }
            }
        }
    }
}

#[tokio::test]
async fn an_end_before_its_start_is_a_tool_error() {
    for (vertical, search, mut arguments, _) in searches("Wien") {
        if let Some(end) = ["checkOut", "returnDate"].iter().find(|end| arguments[end].is_string())
        {
            arguments[end] = "2020-02-27".into();
            let refusal = Demo::new(vertical).refusal(search, arguments).await;
            assert!(refusal.starts_with(&format!("{end} cannot be before")), "{refusal}");
        }
    }
}

#[tokio::test]
async fn bad_input_is_refused_by_field() {
    let hotel = Demo::new("hotel");
    for (field, value) in [
        ("checkIn", json!("2020-02-30")),
        ("checkOut", json!("9999-12-31")),
        ("checkOut", json!("2020-02-28")),
        ("destination", json!("?!")),
        ("adults", json!(0)),
    ] {
        let [(_, search, mut arguments, _), ..] = searches("Wien");
        arguments[field] = value;
        assert!(hotel.refusal(search, arguments).await.contains(field), "{field}");
    }
    for id in ["", "hotel_", "hotel__1", "hotel_wien_6", "hotel_a_b_1", "bahn_wien_1"] {
        let refusal = hotel.refusal("getHotelDetails", json!({"hotelId": id})).await;
        assert!(refusal.contains("hotelId does not exist"), "{id}");
    }
}

#[tokio::test]
async fn a_booking_costs_what_the_search_said() {
    let hotel = Demo::new("hotel");
    let [(_, search, mut stay, _), ..] = searches("Wien");
    stay["rooms"] = 2.into();
    let offer = &hotel.call(search, stay.clone()).await["hotels"][0];
    assert_eq!(offer["totalPrice"], offer["pricePerNight"].as_u64().unwrap() * 3 * 2);

    stay["hotelId"] = offer["hotelId"].clone();
    let booking = &hotel.call("bookHotel", stay).await["booking"];
    assert_eq!(booking["totalPrice"], offer["totalPrice"]);
    assert_eq!(booking["status"], "dry_run");
}

#[tokio::test]
async fn a_route_is_read_in_its_usual_spellings() {
    let flug = Demo::new("flug");
    for route in ["BER to PMI", "ber-pmi", "Berlin nach Mallorca", "from BER → PMI", "BER PMI"] {
        let found =
            flug.call("searchFlight", json!({"route": route, "departureDate": "2026-07-10"})).await;
        assert_eq!([&found["originAirport"], &found["destinationAirport"]], ["BER", "PMI"]);
    }
    let lone = json!({"route": "BER", "departureDate": "2026-07-10"});
    assert!(flug.refusal("searchFlight", lone).await.contains("BER to PMI"));
}

#[tokio::test]
async fn the_example_package_exists() {
    let packages = Demo::new("pauschalreise");
    let arguments = json!({
        "packageId": "pauschal_demo_1", "departureAirport": "MUC", "destination": "Mallorca",
    });
    let details = packages.call("getPackageDetails", arguments.clone()).await;
    let included = &packages.call("searchFlight", arguments).await["flights"][0];
    assert_eq!(included["surchargePerPerson"], 0);
    assert_eq!(included["outbound"], details["package"]["outbound"]);
}

#[tokio::test]
async fn a_quote_is_the_cheapest_of_the_comparison_and_rises_with_cover() {
    let insurance = Demo::new("versicherung");
    for product in ["travel", "liability", "household", "car", "legal"] {
        let mut premiums = Vec::new();
        for level in ["basic", "comfort", "premium"] {
            let arguments = json!({"productType": product, "coverageLevel": level});
            let quote = &insurance.call("getInsuranceQuote", arguments.clone()).await["quote"];
            assert_eq!(quote, &insurance.call("compareInsurance", arguments).await["quotes"][0]);
            premiums.push(quote["annualPremium"].as_u64().unwrap());
        }
        assert!(premiums.is_sorted_by(|a, b| a < b), "{product}: {premiums:?}");
    }
}

#[tokio::test]
async fn the_tools_that_get_withheld_still_answer() {
    Demo::new("versicherung").call("estimateInsuranceRisk", Value::Null).await;
    for tool in ["bestRentalDeals", "findRentalsNearby", "recommendRentals", "rentals"] {
        let arguments = json!({"latitude": 54.9, "longitude": 8.3, "conversationHistory": []});
        Demo::new("ferienwohnung").call(tool, arguments).await;
    }
}

#[tokio::test]
async fn every_linked_widget_can_be_read() {
    let mut with_widgets = Vec::new();
    for name in portico_demo::verticals().names() {
        let offer = Demo::new(name).offer().await;
        for uri in offer.tools.iter().flat_map(|tool| tool.widget_uris()) {
            let html = &offer.widgets.as_ref().unwrap()[uri]["contents"][0]["text"];
            assert!(html.as_str().unwrap().contains("Demo data"));
            with_widgets.push(name);
        }
    }
    with_widgets.dedup();
    assert_eq!(with_widgets, ["hotel", "flug", "pauschalreise", "ferienwohnung"]);
}
