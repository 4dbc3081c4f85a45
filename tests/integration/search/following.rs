//! The index agrees with the store, whatever happened to either.

use seedrack::{catalogue::TakedownTarget, server::Config};

use crate::support::{CRM, Site, World, eventually};

async fn hits(site: &Site, query: &str) -> u64 {
    site.json(&format!("/api/v1/templates?q={query}")).await["total"].as_u64().unwrap()
}

#[tokio::test]
async fn releases_renames_and_blocks_show_in_search() {
    let world = World::new().await;
    let site = world.site().await;
    let (mut draft, _) = world.publish("/a", [&CRM.replace("CRM", "Ledger")]);
    world.crawl().await;
    assert_eq!((hits(&site, "ledger").await, hits(&site, "tidewater").await), (1, 0));

    world.publish("", ["---\nname: Tidewater\n---\n"]);
    world.crawl().await;
    assert_eq!(hits(&site, "tidewater").await, 1);

    world.owner.publish(&mut draft, &CRM.replace("CRM", "Journal")).unwrap();
    world
        .owner
        .publish(&mut draft, &CRM.replace("CRM", "Broken").replace("https", "http"))
        .unwrap();
    world.crawl().await;
    assert_eq!(
        [hits(&site, "ledger").await, hits(&site, "journal").await, hits(&site, "broken").await],
        [0, 1, 0]
    );

    let target = TakedownTarget::Space(draft.id().space);
    world.store.block(&target, "spam").await.unwrap();
    assert_eq!(hits(&site, "journal").await, 0);
    world.store.unblock(&target).await.unwrap();
    assert_eq!(hits(&site, "journal").await, 1);
}

#[tokio::test]
async fn an_index_that_missed_changes_catches_up_whatever_the_revisions_say() {
    let world = World::new().await;
    let (gone, _) = world.publish("/a", [&CRM.replace("CRM", "Ledger")]);
    world.crawl().await;
    let folder = world.config().index_folder;
    drop(
        seedrack::search::Follower::open(world.store.clone(), world.scope.clone(), &folder)
            .await
            .unwrap(),
    );

    world.store.block(&TakedownTarget::Template(gone.id().clone()), "spam").await.unwrap();
    world.publish("/b", [&CRM.replace("CRM", "Journal")]);
    world.crawl().await;
    // As in a database that was restored, and then took another course.
    world.tamper("UPDATE entries SET revision = 1").await;
    let site = world.serve(Config { index_folder: folder, ..world.config() }).await;
    assert_eq!((hits(&site, "ledger").await, hits(&site, "journal").await), (0, 1));
}

#[tokio::test]
#[cfg(unix)]
async fn an_index_deleted_under_a_running_server_is_rebuilt() {
    let world = World::new().await;
    world.publish("/a", [CRM]);
    world.crawl().await;
    let config = world.config();
    let folder = config.index_folder.clone();
    let site = world.serve(config).await;
    std::fs::remove_dir_all(folder).unwrap();
    world.publish("/b", [CRM]);
    world.crawl().await;
    eventually("both are found", async || hits(&site, "crm").await == 2).await;
}
