use serde_json::json;

use super::*;

#[tokio::test]
async fn separators_in_names_do_not_misroute() {
    let own_names = ["get_room", "get-room", "hotel_search", "get__room", "getRoom"];
    let hotel = stub_with(&own_names);
    let portico = in_front_of(&hotel);
    for own in own_names {
        let public = format!("hotel_{}", own.trim_start_matches("hotel_"));
        portico.client().call(&public, json!({})).await;
        assert_eq!(hotel.seen("tools/call").pop().unwrap().params()["name"], own);
    }
}

#[tokio::test]
async fn a_prefix_that_starts_another_does_not_misroute() {
    let hotel = stub_with(&["get_room", "spa_get_slot"]);
    let spa = stub_with(&["get_room", "get_slot"]);
    let portico = Project::new(&(hotel.config("hotel") + &spa.config("hotel_spa"))).dev();

    portico.client().call("hotel_spa_get_room", json!({})).await;
    assert_eq!((hotel.seen("tools/call").len(), spa.seen("tools/call").len()), (0, 1));
    let names = portico.client().tool_names().await;
    assert!(names.iter().filter(|name| *name == "hotel_spa_get_slot").count() <= 1);
    assert_mentions(&findings(&portico, "public_name_collision").await[0], &["hotel_spa_get_slot"]);
}

#[tokio::test]
async fn a_name_that_the_prefix_makes_too_long_is_withheld_and_not_cut() {
    let (fits, too_long) = (format!("get_{}", "a".repeat(54)), format!("get_{}", "b".repeat(55)));
    let hotel = stub_with(&[&fits, &too_long]);
    let portico = in_front_of(&hotel);
    assert_eq!(portico.client().tool_names().await, [format!("hotel_{fits}")]);
    assert_eq!(finding(&portico, "name_too_long_after_namespacing").await["toolName"], too_long);
}

#[tokio::test]
async fn characters_that_clients_refuse_are_named() {
    let hotel = stub_with(&["rooms.list", "rooms:get", "get_room"]);
    let portico = in_front_of(&hotel);
    assert_eq!(portico.client().tool_names().await, ["hotel_get_room"]);
    let found = findings(&portico, "name_pattern_invalid").await;
    let mut matched: Vec<_> = found.iter().map(|it| it["matched"].as_str().unwrap()).collect();
    matched.sort_unstable();
    assert_eq!(matched, [".", ":"]);
}

#[tokio::test]
async fn a_tool_that_is_offered_twice_is_listed_at_most_once() {
    let hotel = stub_with(&["get_room", "get_room", "get_view"]);
    let portico = in_front_of(&hotel);
    let names = portico.client().tool_names().await;
    assert!(names.contains(&"hotel_get_view".to_owned()) && names.len() <= 2, "{names:?}");
    assert!(!findings(&portico, "public_name_collision").await.is_empty());
}
