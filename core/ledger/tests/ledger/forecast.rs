//! A forecast, against the refresh that follows it.

use std::collections::BTreeSet;

use portico_conformance::RuleSet;
use portico_ledger::{Actor, Command, Fate, Forecast, Harm, Publish, Refresher};
use portico_releases::{ItemKind, Profile};
use portico_testkit::{Stub, tool, widget_tool};
use serde_json::{Value, json};
use tokio::time::Instant;

use crate::harness::{World, broken, client, publish, reworded, rollback, suspend, taking};

const NAMES: [&str; 3] = ["get_a", "get_b", "find_c"];
const CARD: &str = "ui://card.html";
const FORMS: u8 = 11;

/// One of the ways in which a team may offer a tool, or not offer it.
fn offered(name: &str, form: u8) -> Option<Value> {
    let mut tool = taking(if name == "get_b" { widget_tool(name, CARD) } else { tool(name) }, "id");
    match form {
        0 => return None,
        1 => tool = reworded(tool),
        2 => tool = taking(tool, "key"),
        3 => tool = broken(tool),
        4 => tool["annotations"]["readOnlyHint"] = false.into(),
        5 => tool["securitySchemes"] = json!([{"type": "oauth2", "scopes": ["a"]}]),
        6 => {
            tool = taking(tool, "key");
            tool["_meta"]["portico/adapter"] = json!({"rename_arguments": {"id": "key"}});
        }
        7 => {
            tool["name"] = format!("{name}_now").into();
            tool["_meta"]["portico/adapter"] = json!({"renamed_from": name});
        }
        _ => {}
    }
    Some(tool)
}

async fn forecast(world: &World, server: &Stub) -> Forecast {
    let deadline = Instant::now() + world.plan.verticals[0].timeout;
    let offer = portico_verticals::probe(&*client(server), deadline).await.unwrap();
    Refresher::new(world.plan.clone(), world.ledger.clone()).forecast("shop", offer).await.unwrap()
}

async fn meddle(world: &mut World, how: u8) {
    let command = match how {
        0 => publish("shop", &[], true),
        1 => rollback("shop"),
        2 => suspend("shop_get_a"),
        3 => Command::Retire("shop_find_c".into()),
        4 => Command::Resume("shop_get_a".into()),
        5 => return world.first().publish = Publish::Manual,
        6 => return world.first().publish = Publish::ApproveNew,
        7 => return drop(world.ledger.freeze(&Actor::new("ada"), false).await),
        _ => return,
    };
    let _may_be_refused = world.ledger.apply(&command, &Actor::new("ada"), false).await;
}

fn named(forecast: &Forecast, fate: Fate) -> BTreeSet<String> {
    let tools = forecast.items.iter().filter(|it| it.kind == ItemKind::Tool && it.fate == fate);
    tools.map(|tool| tool.name.clone()).collect()
}

#[tokio::test]
async fn a_forecast_is_what_the_next_refresh_does_and_changes_nothing() {
    let mut random = fastrand::Rng::with_seed(16);
    let (shop, neighbour) = (Stub::modern(), Stub::modern().with_tools([tool("find_c")]));
    let mut seen = BTreeSet::new();
    for _ in 0..20 {
        let mut step = |_| (NAMES.map(|_| random.u8(..FORMS)), random.u8(..3), random.u8(..16));
        let history = [(); 5].map(&mut step);
        let mut world = World::new(&[("shop", &shop), ("depot", &neighbour)]);
        // These rules also compare a vertical with its neighbours.
        let profile: &mut Profile = &mut world.first().profile;
        profile.rulebook.rules = RuleSet::OPENAI;
        (profile.rulebook.oauth, profile.protection.oauth) = (true, true);
        shop.set_tools([]);
        world.refresh().await;

        for (forms, card, meddling) in &history {
            shop.set_tools(NAMES.iter().zip(forms).filter_map(|(name, form)| offered(name, *form)));
            shop.set_widget(CARD, &format!("<p>{card}</p>"));
            let (before, listed) = (world.status("shop").await, world.release("shop").await);
            let forecast = forecast(&world, &shop).await;
            assert_eq!(world.status("shop").await, before, "{history:?}");

            world.refresh().await;
            let (status, served) = (world.status("shop").await, world.served("shop").await);
            assert_eq!(forecast.release, status.release, "{history:?}");
            assert_eq!(forecast.report, world.catalog().await.reports["shop"], "{history:?}");
            let withheld = status.withheld.iter().map(ToString::to_string);
            assert_eq!(named(&forecast, Fate::Withheld), withheld.collect(), "{history:?}");
            let held =
                status.held.iter().map(|it| &it.change).filter(|it| it.kind == ItemKind::Tool);
            let held: BTreeSet<_> = held.map(|it| it.name.clone()).collect();
            assert_eq!(named(&forecast, Fate::Held), held, "{history:?}");
            let new = served.tools().filter(|tool| listed.tool(tool.name()) != Some(*tool));
            let new: BTreeSet<_> = new.map(|tool| tool.name().to_owned()).collect();
            assert_eq!(named(&forecast, Fate::Published), &new - &held, "{history:?}");
            // Whatever harm there was has been done.
            assert!(!self::forecast(&world, &shop).await.harmful, "{history:?}");

            seen.extend(forecast.items.iter().map(|item| item.fate));
            meddle(&mut world, *meddling).await;
        }
    }
    assert_eq!(seen.len(), 5, "the histories should reach every fate");
}

#[tokio::test]
async fn harm_is_what_would_be_worse_than_today() {
    let shop = Stub::modern();
    for (today, tomorrow, harm) in [
        (9, 9, None),
        (9, 1, None),
        (9, 6, None),
        (9, 7, None),
        (9, 0, Some(Harm::CallsFail)),
        (9, 2, Some(Harm::CallsFail)),
        (9, 4, Some(Harm::CallsFail)),
        (9, 3, Some(Harm::NewlyWithheld)),
        (9, 5, Some(Harm::SignInNeeded)),
        (2, 2, None),
        (2, 9, None),
        (2, 4, Some(Harm::CallsFail)),
        (4, 0, None),
    ] {
        let mut world = World::new(&[("shop", &shop)]);
        let profile = &mut world.first().profile;
        (profile.rulebook.oauth, profile.protection.oauth) = (true, true);
        for form in [9, today] {
            shop.set_tools(offered("get_a", form));
            world.refresh().await;
        }
        shop.set_tools(offered("get_a", tomorrow));
        let forecast = forecast(&world, &shop).await;
        assert_eq!(forecast.items.iter().find_map(|it| it.harm), harm, "{today} {tomorrow}");
    }
}
