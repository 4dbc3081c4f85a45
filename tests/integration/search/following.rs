//! The index agrees with the store, whatever happened to either.

use seedrack::{catalogue::TakedownTarget, search::IndexFolder, server::Config};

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
    let first = world.serve(Config { index_folder: folder.clone(), ..world.config() }).await;
    assert_eq!(hits(&first, "ledger").await, 1);
    drop(first);
    eventually("the index is free", async || IndexFolder::lock(&folder).is_ok()).await;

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

#[tokio::test]
async fn the_catalogue_is_served_and_followed_while_no_index_can_be_made() {
    let world = World::new().await;
    let (draft, [pin]) = world.publish("/a", [CRM]);
    world.crawl().await;
    let config = world.config();
    let obstacle = config.index_folder.join("meta.json");
    std::fs::create_dir_all(&obstacle).unwrap();
    let site = world.serve(config).await;
    let get = async |path: &str| -> serde_json::Value {
        site.client.get(format!("{}{path}", site.url)).send().await.unwrap().json().await.unwrap()
    };
    world.store.block(&TakedownTarget::Version(draft.id().clone(), pin), "spam").await.unwrap();
    world.publish("/b", [CRM.replace("name.", "city.").as_str()]);
    world.crawl().await;
    let template = format!("/api/v1/template?id={}", draft.id());
    eventually("the block shows", async || get(&template).await["status"] == "blocked").await;
    assert_eq!(get("/api/v1/templates").await["partial"], true);
    assert_eq!(get("/v0.1/servers?search=crm").await["metadata"]["count"], 1);

    std::fs::remove_dir(obstacle).unwrap();
    assert_eq!(hits(&site, "crm").await, 1);
    assert_eq!(get("/api/v1/templates").await.get("partial"), None);
}
