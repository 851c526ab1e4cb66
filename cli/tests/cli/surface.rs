//! Everything that clients of the three earlier systems rely on, tried on the built binary with
//! the demo config. docs/starting.md describes it.

mod additions;
mod environment;
mod routes;
mod rules;

use portico_protocol::Schema;
use portico_testkit::{Project, repo_root};
use serde_json::{Value, json};

const WITHHELD: [&str; 5] = [
    "versicherung_estimateInsuranceRisk",
    "ferienwohnung_bestRentalDeals",
    "ferienwohnung_findRentalsNearby",
    "ferienwohnung_recommendRentals",
    "ferienwohnung_rentals",
];

fn demo_config() -> String {
    std::fs::read_to_string(repo_root().join("portico.toml")).unwrap()
}

/// The demo as a deployed stack has it: findings and logs need a token.
fn closed_demo() -> Project {
    Project::new(&(demo_config() + "\n[access]\ndashboards = \"token\"\n"))
}

fn berlin() -> Value {
    json!({
        "destination": "Berlin",
        "checkIn": "2026-06-01",
        "checkOut": "2026-06-04",
        "adults": 2,
        "rooms": 1,
    })
}

/// A tool, its arguments, and either a pointer into its result or words of its refusal.
pub fn example_calls() -> Vec<(&'static str, Value, Result<&'static str, &'static str>)> {
    let packages = json!({
        "destination": "Mallorca", "departureAirport": "MUC", "earliestDepartureDate": "2026-07-10",
        "nights": 7, "travelers": 2,
    });
    let stay = |check_out| {
        json!({
            "destination": "Sylt", "checkIn": "2020-06-02", "checkOut": check_out, "guests": 2,
        })
    };
    vec![
        ("hotel_searchHotels", berlin(), Ok("/hotels/0/name")),
        (
            "hotel_searchHotels",
            json!({"destination": "Berlin", "checkIn": "2026-06-01", "adults": 2}),
            Err("checkOut"),
        ),
        (
            "flug_searchFlight",
            json!({"route": "BER to PMI", "departureDate": "2026-07-10"}),
            Ok("/flights/0/outbound"),
        ),
        (
            "pauschalreise_searchFlight",
            json!({
                "packageId": "pauschal_demo_1",
                "departureAirport": "MUC",
                "destination": "Mallorca",
            }),
            Ok("/flights/0/surchargePerPerson"),
        ),
        (
            "flug_searchFlights",
            json!({
                "originAirport": "BER", "destinationAirport": "PMI", "departureDate": "2026-07-10",
                "returnDate": "2026-07-17", "passengers": 2,
            }),
            Ok("/flights/0/inbound"),
        ),
        ("pauschalreise_searchPackages", packages.clone(), Ok("/packages/0/packageId")),
        (
            "versicherung_getInsuranceQuote",
            json!({"productType": "travel", "postalCode": "80331", "coverageLevel": "comfort"}),
            Ok("/quote/annualPremium"),
        ),
        (
            "versicherung_getInsuranceQuote",
            json!({"productType": "pet", "coverageLevel": "comfort"}),
            Err("household"),
        ),
        (
            "flight__search_flights",
            json!({"origin": "FRA", "destination": "MAD", "date": "2025-08-01", "passengers": 1}),
            Ok("/flights/0/flightId"),
        ),
        ("hotel__search_hotels", berlin(), Ok("/hotels/0")),
        ("holiday_package__search_holiday_packages", packages, Ok("/packages/0")),
        ("vacation_renting__search_vacation_rentals", stay("2020-06-09"), Ok("/rentals/0")),
        ("ferienwohnung_searchRentals", stay("2020-06-01"), Err("cannot be before")),
        (
            "tc_extract",
            json!({"query": "Compare Notion and Confluence"}),
            Ok("/comparison_spec/tools/1"),
        ),
    ]
}

#[tokio::test]
async fn the_example_calls_give_what_they_always_gave() {
    let portico = Project::demo().dev();
    let client = portico.client();
    for (tool, arguments, expected) in example_calls() {
        let result = client.call(tool, arguments.clone()).await;
        let text = result["content"][0]["text"].as_str().unwrap();
        match expected {
            Ok(pointer) => {
                assert!(result["structuredContent"].pointer(pointer).is_some(), "{tool}: {text}")
            }
            Err(words) => {
                assert!(result["isError"] == true && text.contains(words), "{tool}: {text}")
            }
        }
        assert_eq!(client.call(tool, arguments).await, result, "{tool} is not repeatable");
    }
}

#[tokio::test]
async fn each_vertical_lists_its_tools_and_no_alias() {
    let portico = Project::demo().dev();
    let client = portico.client();
    let mut expected: Vec<_> = "
        hotel_searchHotels hotel_getHotelDetails hotel_bookHotel
        flug_searchFlights flug_getFlightDetails flug_searchFlight
        pauschalreise_searchPackages pauschalreise_getPackageDetails pauschalreise_searchFlight
        versicherung_getInsuranceQuote versicherung_compareInsurance
        ferienwohnung_searchRentals ferienwohnung_getRentalDetails
        mietwagen_searchCars mietwagen_getCarDetails bahn_searchTrains bahn_getTrainDetails
        tc_extract tc_sources tc_report"
        .split_whitespace()
        .collect();
    let mut listed = client.tool_names().await;
    expected.sort_unstable();
    listed.sort_unstable();
    assert_eq!(listed, expected);
    assert!(client.tools().await.iter().all(|tool| tool["outputSchema"]["type"] == "object"));

    let hints = client.tool("hotel_bookHotel").await["annotations"].take();
    assert_eq!(
        ["readOnlyHint", "destructiveHint", "openWorldHint"].map(|hint| &hints[hint]),
        [false, true, false]
    );
}

#[tokio::test]
async fn only_the_intended_offenders_have_errors() {
    let feedback = Project::demo().dev().get("/feedback").await.json;
    let mut withheld = feedback["withheldTools"].as_array().unwrap().clone();
    withheld.sort_by_key(|name| WITHHELD.iter().position(|known| name == known));
    assert_eq!(withheld, WITHHELD);
    let findings = feedback["findings"].as_array().unwrap();
    for rule in [
        "inputSchema_missing",
        "name_promotional",
        "description_manipulative",
        "input_precise_location",
        "input_conversation_history",
        "description_too_short",
    ] {
        assert!(
            findings.iter().any(|found| found["rule"] == rule && found["severity"] == "error"),
            "{rule}"
        );
    }
}

#[tokio::test]
async fn toolchecker_goes_from_a_question_to_a_report() {
    let portico = Project::demo().dev();
    let call = async |tool, arguments| {
        portico.client().call(tool, arguments).await["structuredContent"].take()
    };
    for (query, tools) in [
        ("Compare Notion and Confluence", ["Notion", "Confluence"]),
        ("Slack vs Microsoft Teams", ["Slack", "Microsoft Teams"]),
    ] {
        let constraints =
            json!({"budget": null, "team_size": null, "region": null, "must_have": []});
        let question = json!({"query": query, "context": {"constraints": constraints}});
        let spec = call("tc_extract", question).await["comparison_spec"].take();
        assert_eq!(spec["tools"], json!(tools));

        let found =
            call("tc_sources", json!({"comparison_spec": spec, "source_policy": "balanced"})).await;
        let mut source = found["sources"][0].clone();
        (source["publisher"], source["notes"]) = (Value::Null, Value::Null);
        let written =
            call("tc_report", json!({"comparison_spec": spec, "sources": [source]})).await;
        assert_eq!(written["report"]["version"], "TC v0.1");
        let claims = written["report"]["claims"].as_array().unwrap();
        assert_eq!(
            Vec::from_iter(claims.iter().map(|claim| &claim["evidence"]["url"])),
            [&source["url"]]
        );
        assert!(
            written["rendered_markdown"].as_str().unwrap().starts_with(&format!("# {}", tools[0]))
        );
    }
}

#[tokio::test]
async fn the_widgets_samples_fit_their_tools() {
    let portico = Project::demo().dev();
    let config: Value = toml::from_str(&demo_config()).unwrap();
    let mut names = Vec::new();
    for (id, vertical) in config["verticals"].as_object().unwrap() {
        for (name, sample) in vertical["samples"].as_object().into_iter().flatten() {
            let tool =
                portico.client().tool(&format!("{id}_{}", sample["tool"].as_str().unwrap())).await;
            assert_eq!(tool["_meta"]["ui"]["resourceUri"], format!("ui://{id}/widget/{name}.html"));
            assert!(
                Schema::new(tool["inputSchema"].clone()).accepts(&sample["arguments"]),
                "{name}"
            );
            assert!(Schema::new(tool["outputSchema"].clone()).accepts(&sample["output"]), "{name}");
            names.push(name);
        }
    }
    assert_eq!(names, ["hotel-results", "flight-results", "package-results", "rental-results"]);
}
