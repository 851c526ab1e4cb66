//! Config edits pass through the same table as a team's changes.

use portico_conformance::RuleSet;
use portico_ledger::{Command, RefreshOptions};
use portico_protocol::{Namespace, json::into_object};
use portico_releases::{Overlay, UnlistedAlias};
use portico_testkit::{Stub, tool};
use serde_json::{Value, json};

use crate::harness::*;

#[tokio::test]
async fn a_new_prefix_is_held_and_the_old_names_outlive_it() {
    let shop = offering(&["get_a", "get_b"]);
    let mut world = World::new(&[("shop", &shop)]);
    world.refresh().await;
    world.first().profile.namespace = Namespace::new("store");
    let mut writing = tool("get_b");
    writing["annotations"]["readOnlyHint"] = false.into();
    shop.set_tools([tool("get_a"), writing]);
    assert_eq!(world.refresh().await.status.catalog_version.0, 1);
    assert_eq!(world.held("shop").await, ["shop NewPrefix", "shop_get_b Renamed"]);
    assert!(world.link("shop", "shop_get_b").await.refused.is_some());
    world.refusal(publish("shop", &["store_get_a"], true)).await;

    world.run(publish("shop", &[], false)).await;
    let both = ["shop_get_a", "shop_get_b", "store_get_a", "store_get_b"];
    assert_eq!(world.tools("shop").await, both);
    assert!(world.refresh().await.changes.is_empty());
    assert_eq!(world.status("shop").await.held[0].command, "portico retire shop_get_a");
}

#[tokio::test]
async fn stricter_rules_never_unlist_a_tool() {
    let shop = Stub::modern().with_tools([unhinted()]);
    let mut world = World::new(&[("shop", &shop)]);
    world.refresh().await;
    world.first().profile.rulebook = RuleSet::STRICT.into();
    assert_eq!(world.refresh().await.status.catalog_version.0, 1);
    let summary = world.status("shop").await.summary;
    assert!(summary.errors > 0 && summary.exposed == 1 && summary.withheld == 0, "{summary:?}");
}

#[tokio::test]
async fn only_a_vertical_that_was_published_outlives_the_config() {
    let (shop, never) = (offering(&["get_a"]), offering(&[]));
    never.stop();
    let mut world = World::new(&[("shop", &shop), ("never", &never)]);
    world.refresh().await;
    world.plan.verticals.clear();
    let status = world.refresh().await.status;
    assert_eq!((status.verticals.len(), status.catalog_version.0), (1, 1));
    assert!(status.verticals[0].left_config);

    world.try_refresh(RefreshOptions { fresh: true, dry_run: false }).await.unwrap();
    assert!(world.catalog().await.verticals.is_empty());
}

fn unhinted() -> Value {
    let mut tool = tool("get_a");
    tool.as_object_mut().unwrap().shift_remove("annotations");
    tool
}

async fn vouched_for(shop: &Stub) -> World {
    let mut world = World::new(&[("shop", shop)]);
    let annotations = into_object(json!({"readOnlyHint": true}));
    world
        .first()
        .profile
        .overlays
        .insert("get_a".into(), Overlay { annotations, ..Overlay::default() });
    world.refresh().await;
    world
}

#[tokio::test]
async fn a_hint_declared_against_the_overlay_counts() {
    let shop = Stub::modern().with_tools([unhinted()]);
    let world = vouched_for(&shop).await;
    let mut writing = unhinted();
    writing["annotations"] = json!({"readOnlyHint": false});
    shop.set_tools([writing]);
    world.refresh().await;
    assert_eq!(world.held("shop").await, ["shop_get_a LessSafe"]);
    assert!(world.link("shop", "shop_get_a").await.refused.unwrap().contains("overlay"));

    world.run(publish("shop", &[], true)).await;
    world.refresh().await;
    assert_eq!(world.link("shop", "shop_get_a").await.refused, None);
}

#[tokio::test]
async fn taking_an_overlay_away_can_make_a_hint_less_safe() {
    let shop = Stub::modern().with_tools([unhinted()]);
    let mut world = vouched_for(&shop).await;
    world.first().profile.overlays.clear();
    world.refresh().await;
    assert_eq!(world.held("shop").await, ["shop_get_a LessSafe"]);

    // Leaving the list does not make it safe.
    shop.set_tools([]);
    world.refresh().await;
    assert!(world.link("shop", "shop_get_a").await.refused.is_some());
}

#[tokio::test]
async fn a_schema_that_changes_under_overlaid_hints_warns_until_an_operator_publishes() {
    let shop = Stub::modern().with_tools([unhinted()]);
    let world = vouched_for(&shop).await;
    let mut grown = unhinted();
    grown["inputSchema"]["properties"]["archive"] = json!({"type": "boolean"});
    shop.set_tools([grown]);
    for _ in 0..2 {
        world.refresh().await;
        assert!(world.has_finding("shop", "overlay_schema_changed").await);
    }
    world.run(publish("shop", &[], false)).await;
    world.refresh().await;
    assert!(!world.has_finding("shop", "overlay_schema_changed").await);
}

#[tokio::test]
async fn an_alias_stays_until_it_is_retired_and_takes_no_tools_name() {
    let (shop, other) = (offering(&["get_a"]), offering(&["get_b"]));
    let mut world = World::new(&[("shop", &shop), ("other", &other)]);
    let alias = UnlistedAlias { tool: "get_a".into(), adapter: Default::default() };
    world.first().profile.aliases =
        [("old".into(), alias.clone()), ("other_get_b".into(), alias)].into();
    world.refresh().await;
    assert_eq!(world.tools("other").await, ["other_get_b"]);
    assert!(world.has_finding("shop", "public_name_collision").await);

    world.first().profile.aliases.clear();
    world.refresh().await;
    assert_eq!(world.release("shop").await.aliases.len(), 1);
    assert_eq!(world.held("shop").await, ["old Gone"]);
    world.run(Command::Retire("old".into())).await;
    assert!(world.state("shop", "alias:old").await.retired);
}

#[tokio::test]
async fn a_neighbours_new_tool_does_not_rewrite_a_published_description() {
    let flights = || {
        let mut search = taking(tool("search_flights"), "destination");
        search["description"] = "Searches flights to a destination airport on a date.".into();
        search
    };
    let (air, tours) = (Stub::modern().with_tools([flights()]), offering(&[]));
    let mut world = World::new(&[("air", &air), ("tours", &tours)]);
    world.plan.brand = Some("Acme".into());
    world.plan.verticals.iter_mut().for_each(|it| it.profile.rulebook = RuleSet::OPENAI.into());
    world.refresh().await;
    let before = world.release("air").await;
    tours.set_tools([flights()]);
    world.refresh().await;
    assert_eq!(world.release("air").await, before);
    let newcomer = &world.release("tours").await.tools[0].definition;
    assert!(newcomer.description().unwrap().contains("air_search_flights"));
}

#[tokio::test]
async fn a_tool_that_is_not_published_is_named_to_no_other_team() {
    let mut search = taking(tool("search_flights"), "destination");
    search["description"] = "Searches flights to a destination airport on a date.".into();
    let (air, secret) = (offering(&[]), offering(&[]));
    let mut world = World::new(&[("secret", &secret), ("air", &air)]);
    world.plan.brand = Some("Acme".into());
    world.plan.verticals.iter_mut().for_each(|it| it.profile.rulebook = RuleSet::OPENAI.into());
    world.first().publish = portico_ledger::Publish::Manual;
    world.refresh().await;
    [&air, &secret].iter().for_each(|stub| stub.set_tools([search.clone()]));
    let named = async || {
        let seen = json!([world.release("air").await, world.catalog().await.reports["air"]]);
        seen.to_string().contains("secret_search_flights")
    };
    world.refresh().await;
    assert!(!named().await);

    world.run(publish("secret", &[], false)).await;
    world.refresh().await;
    assert!(named().await);
}
