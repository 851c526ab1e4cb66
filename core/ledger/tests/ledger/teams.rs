//! What a team is told and can try: findings, its webhook, its staging server.

use portico_embedded::Embedded;
use portico_ledger::RefreshOptions;
use portico_proxy::View;
use portico_releases::Reason;
use portico_store::Store;
use portico_testkit::{Reply, Stub, tool};

use crate::harness::*;

#[tokio::test]
async fn a_finding_has_the_times_when_it_began_and_ended() {
    let shop = Stub::modern().with_tools([broken(tool("get_a"))]);
    let world = World::new(&[("shop", &shop)]);
    let record = async || {
        let records = world.ledger.reader().findings().await.unwrap();
        records.into_iter().find(|it| it.finding.rule == "inputSchema_missing").unwrap()
    };
    world.refresh().await;
    let open = record().await;
    shop.stop();
    world.refresh().await;
    assert_eq!(record().await, open);

    shop.restart();
    shop.set_tools([tool("get_a")]);
    world.refresh().await;
    let ended = record().await;
    assert_eq!(ended.first_seen, open.first_seen);
    assert!(ended.resolved_at > Some(open.first_seen));
}

#[tokio::test]
async fn the_webhook_hears_once_of_each_beginning_and_end() {
    let (shop, hook, embedded) =
        (offering(&["get_a"]), Stub::modern(), Embedded::in_memory().unwrap());
    hook.always("*", Reply::status(200));
    let mut world = World::new(&[("shop", &shop)]);
    world.first().notify = Some(hook.url().parse().unwrap());
    let told = async || {
        hook.clear_seen();
        // Each refresh in a process of its own, as on Lambda.
        for _ in 0..2 {
            world.on(&Store::local(&embedded.url())).refresh().await;
        }
        let messages = hook.seen("*").into_iter().map(|seen| seen.body["text"].to_string());
        messages.collect::<Vec<_>>()
    };
    assert!(told().await.is_empty());

    shop.set_tools([taking(tool("get_a"), "id"), broken(tool("get_b"))]);
    let dry_run = RefreshOptions { dry_run: true, fresh: false };
    world.on(&Store::local(&embedded.url())).try_refresh(dry_run).await.unwrap();
    assert!(hook.seen("*").is_empty());
    let [message] = &told().await[..] else { panic!("not told once") };
    assert!(message.contains("shop_get_a is held (a breaking change"), "{message}");
    assert!(message.contains("shop_get_b is withheld (inputSchema_missing)"), "{message}");

    // A message that the webhook does not take is sent again.
    shop.stop();
    hook.once("*", Reply::status(500));
    assert!(matches!(&told().await[..], [a, b] if a == b && a.contains("shop is down")));
    assert!(told().await.is_empty());

    shop.restart();
    shop.set_tools([tool("get_a"), tool("get_b")]);
    let [message] = &told().await[..] else { panic!("not told once") };
    for end in ["shop is up", "no longer held", "no longer withheld"] {
        assert!(message.contains(end), "{message}");
    }
}

#[tokio::test]
async fn staging_is_checked_and_diffed_but_never_published_from() {
    let (shop, staging) = (offering(&["get_a"]), offering(&[]));
    staging.set_tools([taking(tool("get_a"), "id"), tool("get_b"), broken(tool("get_c"))]);
    let mut world = World::new(&[("shop", &shop)]);
    world.first().staging = Some(client(&staging));
    world.refresh().await;
    world.run(publish("shop", &[], true)).await;
    assert_eq!(world.tools("shop").await, ["shop_get_a"]);
    assert_eq!(world.link("shop", "shop_get_a").await, Default::default());

    let status = world.status("shop").await;
    let rehearsal = status.staging.unwrap();
    let reasons: Vec<_> = rehearsal.changes.iter().map(|change| change.reason).collect();
    assert_eq!(reasons, [Reason::Breaking, Reason::New]);
    assert_eq!(rehearsal.report.withheld_tools, ["shop_get_c".into()]);
    assert!(status.held.is_empty() && status.withheld.is_empty());
    let preview = world.ledger.reader().catalog(&View::Candidate("shop".into())).await.unwrap();
    assert_eq!(names(&preview.unwrap().verticals[0].contract), ["shop_get_a", "shop_get_b"]);

    staging.stop();
    world.refresh().await;
    let status = world.status("shop").await;
    assert!(status.down.is_none() && status.staging.unwrap().down.is_some());
}
