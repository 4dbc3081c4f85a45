//! What installers and operators are told when crawling fails or falls behind.

use std::{
    sync::atomic::{AtomicU64, Ordering::Relaxed},
    time::Duration,
};

use axum::{Json, http::StatusCode, response::IntoResponse};
use seedrack::{
    crawl::Intervals,
    seed::{Cid, HashKind},
    server::Config,
};
use serde_json::{Value, json};

use crate::support::{CRM, Site, World, eventually};

async fn following(world: &World) -> Site {
    let intervals = Intervals { poll: Duration::from_millis(50), sweep: Duration::from_secs(3600) };
    let site = world.serve(Config { crawl: Some(intervals), ..world.config() }).await;
    becomes(&site, false).await;
    site
}

async fn check(site: &Site) -> Value {
    site.post("/api/v1/updates", &json!({ "installs": [] })).await.1
}

/// Waits for the update check to say so, and then has the monitoring routes agree.
async fn becomes(site: &Site, stale: bool) {
    eventually("staleness changes", async || check(site).await["stale"] == stale).await;
    assert_eq!(site.get("/readyz?fresh").await.0, if stale { 503 } else { 200 });
    assert!(site.get("/metrics").await.1.contains(&format!("seedrack_stale {}", u8::from(stale))));
    assert_eq!(site.get("/status").await.1.contains("Stale."), stale);
}

#[tokio::test]
async fn a_gateway_that_is_down_or_serves_no_blob_makes_answers_stale() {
    let world = World::new().await;
    let (mut draft, [pin]) = world.publish("/crm", [CRM]);
    let site = following(&world).await;
    for failing in ["/", "/ipfs/"] {
        world.remote.answer(failing, StatusCode::FORBIDDEN);
        world.owner.publish(&mut draft, &format!("{CRM}\nAfter {failing} failed.\n")).unwrap();
        becomes(&site, true).await;
        assert!(check(&site).await["as_of"].is_string());
        let form = site.request(reqwest::Method::POST, "/updates").await;
        let page = form.body(format!("pins={}", draft.id().pinned(&pin))).send().await.unwrap();
        assert!(page.text().await.unwrap().contains("may be stale"));
        world.remote.heal();
        becomes(&site, false).await;
    }
}

#[tokio::test]
async fn a_stranger_s_missing_change_makes_nothing_stale() {
    let world = World::new().await;
    let (_, blobs) = world.sign(&mut world.owner.draft("/broken").unwrap(), CRM);
    world.remote.answer(format!("/ipfs/{}", blobs[0].cid()), StatusCode::NOT_FOUND);
    world.remote.gateway.publish(blobs);
    assert_eq!(following(&world).await.json("/api/v1/status").await["stale"], false);
}

#[tokio::test]
async fn a_store_that_cannot_be_written_makes_the_server_unready() {
    let world = World::new().await;
    let (mut draft, _) = world.publish("/crm", [CRM]);
    let site = following(&world).await;
    world.tamper("ALTER TABLE holdings RENAME TO lost").await;
    world.owner.publish(&mut draft, &format!("{CRM}\nNew.\n")).unwrap();
    becomes(&site, true).await;
    assert_eq!(site.get("/readyz").await.0, 503);
    world.tamper("ALTER TABLE lost RENAME TO holdings").await;
    becomes(&site, false).await;
}

#[tokio::test]
async fn a_server_that_does_not_crawl_is_stale_as_of_the_last_crawl() {
    let world = World::new().await;
    world.publish("/crm", [CRM]);
    assert_eq!(check(&world.serve(world.config()).await).await["as_of"], json!(null));
    let site = world.site().await;
    becomes(&site, true).await;
    assert!(check(&site).await["as_of"].is_string());
    assert_eq!(site.get("/readyz").await.0, 200);
}

#[tokio::test]
async fn a_poll_that_cannot_reach_its_mark_sweeps() {
    let world = World::new().await;
    let (mut draft, [pin]) = world.publish("/crm", [CRM]);
    let site = following(&world).await;
    // Each page of the feed brings another event of a document that is no template.
    let (page, blog) = (AtomicU64::new(0), world.owner.draft("/blog").unwrap().id().clone());
    world.remote.answer_with("ListEvents", move || {
        let token = page.fetch_add(1, Relaxed).to_string();
        let id = Cid::of(HashKind::Sha256, token.as_bytes());
        let event = json!({ "id": id, "type": "doc-update", "docId": { "id": blog } });
        Some(Json(json!({ "json": { "events": [event], "nextPageToken": token } })).into_response())
    });
    world.owner.publish(&mut draft, &CRM.replace("a.example", "b.example")).unwrap();
    eventually("the release arrives", async || {
        site.check(draft.id(), &pin).await["status"] == "update_available"
    })
    .await;
}
