//! Rebuilds, the log, blocks, and several processes on one database.

use std::{collections::HashSet, time::Duration};

use futures_util::future::join_all;
use seedrack::{
    catalogue::TakedownTarget,
    crawl::{Crawler, rebuild},
    demo::Author,
    seed::{PathState, Role, Timestamp},
    store::{Duty, Store, StoreError},
};
use serde_json::Value;

use crate::support::{CRM, Site, World};

async fn events(site: &Site) -> Vec<String> {
    let log = site.json("/api/v1/changes").await;
    log["items"]
        .as_array()
        .unwrap()
        .iter()
        .map(|item| item["event"].as_str().unwrap().to_owned())
        .collect()
}

#[tokio::test]
async fn another_build_s_records_are_rebuilt_offline_and_primary_data_is_kept() {
    let world = World::new().await;
    let long =
        format!("{CRM}\n{}", (0..3_000).map(|n| format!("Line {n}.\n\n")).collect::<String>());
    let (kept, [_, blocked, _]) = world.publish("/kept", [CRM, &long, &format!("{long}End.\n")]);
    let (gone, _) = world.publish("/gone", [CRM]);
    let (mut plain, _) = world.publish("/plain", [CRM]);
    world.crawl().await;
    world.remote.gateway.claim(gone.id(), Some(PathState::Deleted));
    world.owner.publish(&mut plain, "---\nname: Notes\n---\n").unwrap();
    world.store.block(&TakedownTarget::Version(kept.id().clone(), blocked), "Leak").await.unwrap();
    let everything = async |site: Site| -> Vec<Value> {
        let mut replies = vec![site.json("/api/v1/changes").await];
        for id in [kept.id(), gone.id(), plain.id()] {
            replies.extend([
                site.template(id).await,
                site.json(&format!("/api/v1/versions?id={id}")).await,
            ]);
        }
        replies
    };
    let before = everything(world.site().await).await;

    world.tamper("UPDATE documents SET derivation = 'other', derived = '?'; UPDATE entries SET standing = '?'; UPDATE versions SET derivation = 'other', template = '?'; DELETE FROM chunks").await;
    world.remote.take_requests();
    assert_eq!(everything(world.serve(world.config()).await).await, before);
    assert_eq!(world.remote.take_requests(), [""; 0]);
}

#[tokio::test]
async fn the_log_tells_each_turn_once() {
    let world = World::new().await;
    let broken = CRM.replace("https://", "http://");
    let (mut draft, _) = world.publish("/crm", [&broken]);
    let (site, id) = (world.site().await, draft.id().clone());
    for text in [CRM, &format!("{CRM}\nMore.\n"), &broken] {
        world.owner.publish(&mut draft, text).unwrap();
        world.crawl().await;
        world.crawl().await;
    }
    let target = TakedownTarget::Space(id.space);
    assert_eq!(world.store.block(&target, "Spam").await.unwrap(), 1);
    assert_eq!(
        [world.store.unblock(&target).await.unwrap(), world.store.unblock(&target).await.unwrap()],
        [true, false]
    );
    world.remote.gateway.claim(&id, Some(PathState::Deleted));
    world.crawl().await;
    assert_eq!(
        events(&site).await,
        ["invalid", "listed", "updated", "not_offered", "blocked", "listed", "withdrawn"]
    );
    assert_eq!(site.json("/api/v1/changes?cursor=6").await["items"][0]["seq"], 7);
    assert_eq!(site.get("/api/v1/changes?cursor=8").await.0, 400);
}

#[tokio::test(flavor = "multi_thread")]
async fn concurrent_crawlers_leave_a_follower_no_gap_and_no_repeat() {
    const TEMPLATES: usize = 120;
    let world = World::new().await;
    for number in 0..TEMPLATES {
        world.publish(&format!("/t{number}"), [&CRM.replace("CRM", &format!("T{number}"))]);
    }
    let site = world.serve(world.config()).await;
    let crawl = async |_| {
        let store = Store::open(&world.database).await.unwrap();
        let crawler =
            Crawler::new(store, world.scope.clone(), &world.gateways, world.options).unwrap();
        assert!(crawler.crawl().await.unwrap().is_empty());
    };
    let follow = async {
        let mut items = Vec::new();
        while items.len() < TEMPLATES {
            let page = site.json(&format!("/api/v1/changes?wait=60&cursor={}", items.len())).await;
            items.extend(page["items"].as_array().unwrap().clone());
        }
        items
    };
    let (_, items) = tokio::join!(join_all((0..3).map(crawl)), follow);
    assert!(items.iter().zip(1..).all(|(item, seq)| item["seq"] == seq));
    assert_eq!(
        items.iter().map(|item| item["id"].as_str()).collect::<HashSet<_>>().len(),
        TEMPLATES
    );
    assert_eq!(events(&site).await.len(), TEMPLATES);
}

#[tokio::test]
async fn blocking_a_signer_takes_down_what_rests_on_the_key() {
    let world = World::new().await;
    let (writer, agent) = (world.author(2), world.author(3));
    world.owner.grant(&writer, Role::Writer, "").unwrap();
    writer.grant(&agent, Role::Agent, "").unwrap();
    let (mut shared, [by_owner]) = world.publish("/shared", [CRM]);
    agent.publish(&mut shared, &format!("{CRM}\nBy the agent.\n")).unwrap();
    let mut own = world.owner.draft("/own").unwrap();
    writer.publish(&mut own, CRM).unwrap();
    let site = world.site().await;
    world.store.block(&TakedownTarget::Signer(writer.key.principal()), "Stolen").await.unwrap();
    assert_eq!(site.template(shared.id()).await["offered_version"], by_owner.to_string());
    let template = site.template(own.id()).await;
    assert_eq!([&template["status"], &template["block_reason"]], ["blocked", "Stolen"]);
}

#[tokio::test]
async fn a_database_from_a_newer_release_is_refused() {
    let world = World::new().await;
    world.tamper("UPDATE _sqlx_migrations SET version = 9999 WHERE version = 1").await;
    assert!(matches!(Store::open(&world.database).await, Err(StoreError::Newer)));
}

#[tokio::test]
async fn a_replica_that_only_probes_keeps_no_other_from_crawling() {
    let world = World::new().await;
    let (has_lock, locked) = tokio::sync::watch::channel(false);
    let probing = world.store.while_leading(Duty::Probe, || async {
        has_lock.send_replace(true);
        std::future::pending::<()>().await;
    });
    let crawling = async {
        locked.clone().wait_for(|is_locked| *is_locked).await.unwrap();
        world.store.while_leading(Duty::Crawl, || async {}).await;
    };
    let crawled = tokio::select! {
        () = probing => false,
        outcome = tokio::time::timeout(Duration::from_secs(60), crawling) => outcome.is_ok(),
    };
    assert!(crawled);
}

#[tokio::test]
async fn a_move_stands_while_its_target_waits_to_be_rebuilt() {
    let world = World::new().await;
    let (mut draft, _) = world.publish("/old", [CRM]);
    let (origin, target) = (draft.id().clone(), world.owner.draft("/new").unwrap().id().clone());
    world.crawl().await;
    world.remote.gateway.publish(draft.move_to(&world.owner.key, target, world.owner.now).unwrap());
    let before = events(&world.site().await).await;

    world.tamper("UPDATE documents SET derivation = 'other' WHERE id LIKE '%/old'").await;
    world.tamper("UPDATE documents SET derived = '?' WHERE id LIKE '%/new'").await;
    rebuild(&world.store).await.unwrap();
    world.tamper("UPDATE documents SET derivation = 'other' WHERE id LIKE '%/new'").await;
    let site = world.serve(world.config()).await;
    assert_eq!(site.template(&origin).await["status"], "moved");
    assert_eq!(events(&site).await, before);
}

#[tokio::test]
async fn a_cursor_from_before_a_restore_is_refused() {
    let world = World::new().await;
    world.publish("/crm", [CRM]);
    let site = world.site().await;
    let cursor = site.json("/api/v1/changes?cursor=now").await["cursor"].take();
    let path = format!("/api/v1/changes?cursor={}", cursor.as_str().unwrap());
    assert_eq!(site.json(&path).await["cursor"], cursor);
    // As when a restored log has grown to the same length again.
    world.tamper("UPDATE log SET time = time + 1").await;
    assert_eq!(site.get(&path).await.0, 400);
}

#[tokio::test]
async fn a_rebuild_under_a_slow_clock_loses_no_release() {
    let world = World::new().await;
    let (mut draft, _) = world.publish("/crm", [CRM]);
    world.crawl().await;
    let tomorrow =
        Author { now: Timestamp(Timestamp::now().0 + 86_400_000), ..world.owner.clone() };
    let newest = tomorrow.publish(&mut draft, &format!("{CRM}\nNew.\n")).unwrap();
    world.crawl().await;
    // The blobs were first held two days from now, by this clock.
    world.tamper("UPDATE holdings SET seen = seen + 172800000; UPDATE documents SET derivation = 'other'").await;
    let site = world.serve(world.config()).await;
    assert_eq!(site.template(draft.id()).await["offered_version"], newest.to_string());
}
