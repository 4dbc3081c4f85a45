//! Deletions and moves: proven by signed Refs where a gateway lists them, and else its word.

use axum::{Json, http::StatusCode};
use seedrack::{
    catalogue::TakedownTarget,
    seed::{DocId, Draft, PathState, Redirect},
};
use serde_json::json;

use crate::support::{CRM, World};

fn move_to(world: &World, draft: &mut Draft, path: &str) {
    let target = world.owner.draft(path).unwrap().id().clone();
    world.remote.gateway.publish(draft.move_to(&world.owner.key, target, world.owner.now).unwrap());
}

fn redirect(world: &World, from: &DocId, to: &DocId) {
    let redirect = Redirect { target: to.clone(), republish: false };
    world.remote.gateway.claim(from, Some(PathState::Redirect(redirect)));
}

async fn new_and_old_gateways() -> [World; 2] {
    let worlds = [World::new().await, World::new().await];
    worlds[1].remote.answer("ListRefs", StatusCode::NOT_FOUND);
    worlds
}

#[tokio::test]
async fn a_proven_deletion_outlasts_a_gateway_that_hides_its_ref() {
    let mut world = World::new().await;
    let (mut draft, hiding) = (world.owner.draft("/crm").unwrap(), World::new().await.remote);
    let (pin, blobs) = world.sign(&mut draft, CRM);
    world.remote.gateway.publish(blobs.clone());
    hiding.gateway.publish(blobs);
    let site = world.site().await;
    world.remote.gateway.publish([draft.delete(&world.owner.key, world.owner.now).unwrap()]);
    world.crawl().await;
    let proven = json!({ "cause": "deleted", "gateway": null });
    assert_eq!(site.template(draft.id()).await["withdrawal"], proven);
    assert!(site.get(&draft.id().web_path()).await.1.contains("proven"));

    world.gateways = vec![hiding.url.clone()];
    world.crawl().await;
    assert_eq!(site.check(draft.id(), &pin).await["status"], "withdrawn");
}

#[tokio::test]
async fn a_proven_move_outweighs_a_gateway_s_word() {
    let world = World::new().await;
    let (mut draft, [pin]) = world.publish("/a", [CRM]);
    let (origin, site) = (draft.id().clone(), world.site().await);
    move_to(&world, &mut draft, "/b");
    world.remote.gateway.claim(&origin, Some(PathState::Deleted));
    world.crawl().await;
    assert_eq!(site.check(&origin, &pin).await["moved_to"], json!(draft.id()));
}

#[tokio::test]
async fn a_long_chain_of_moves_is_one_move() {
    for world in new_and_old_gateways().await {
        let (mut draft, [pin]) = world.publish("/n0", [CRM]);
        let (origin, site) = (draft.id().clone(), world.site().await);
        for step in 1..=40 {
            move_to(&world, &mut draft, &format!("/n{step}"));
        }
        world.crawl().await;
        let result = site.check(&origin, &pin).await;
        assert_eq!([&result["status"], &result["moved_to"]], ["moved", &draft.id().to_string()]);
        let log = site.json("/api/v1/changes").await;
        let events: Vec<_> =
            log["items"].as_array().unwrap().iter().map(|it| &it["event"]).collect();
        assert_eq!(events, ["listed", "listed", "moved"]);
    }
}

#[tokio::test]
async fn redirects_that_go_round_lead_nowhere() {
    let world = World::new().await;
    world.remote.answer("ListRefs", StatusCode::NOT_FOUND);
    let (mut draft, [pin]) = world.publish("/x", [CRM]);
    let (origin, site) = (draft.id().clone(), world.site().await);
    move_to(&world, &mut draft, "/y");
    world.crawl().await;
    redirect(&world, draft.id(), &origin);
    world.crawl().await;
    for id in [&origin, draft.id()] {
        let template = site.template(id).await;
        assert_eq!(
            (&template["status"], &template["moved_to"]),
            (&json!("withdrawn"), &json!(null))
        );
        assert_eq!(site.check(id, &pin).await.get("moved_to"), None);
    }
}

#[tokio::test]
async fn a_move_to_an_older_version_proposes_no_downgrade() {
    for world in new_and_old_gateways().await {
        let (mut draft, _) = world.publish("/crm", [CRM]);
        let mut older = draft.clone();
        let pin = world.owner.publish(&mut draft, &format!("{CRM}\nA flaw is fixed.\n")).unwrap();
        let site = world.site().await;
        older.open_generation();
        move_to(&world, &mut older, "/moved");
        redirect(&world, draft.id(), older.id());
        world.crawl().await;
        let result = site.check(draft.id(), &pin).await;
        assert_eq!((&result["status"], result.get("update")), (&json!("moved"), None));
    }
}

#[tokio::test]
async fn a_blocked_version_stays_blocked_after_a_move() {
    let world = World::new().await;
    let (mut draft, [first, bad]) =
        world.publish("/crm", [CRM, &CRM.replace("a.example", "b.example")]);
    let (origin, site) = (draft.id().clone(), world.site().await);
    world
        .store
        .block(&TakedownTarget::Version(origin.clone(), bad.clone()), "Malware")
        .await
        .unwrap();
    move_to(&world, &mut draft, "/moved");
    world.crawl().await;
    for pin in [&first, &bad] {
        assert_eq!(site.check(&origin, pin).await.get("update"), None);
    }

    let clean = world.owner.publish(&mut draft, &format!("{CRM}\nClean.\n")).unwrap();
    world.crawl().await;
    assert_eq!(site.check(&origin, &first).await["update"]["version"], json!(clean));
    assert_eq!(site.get(&format!("/api/v1/proof?id={}&version={bad}", draft.id())).await.0, 410);
}

#[tokio::test]
async fn a_template_whose_events_an_old_gateway_drops_is_reported() {
    let world = World::new().await;
    let (mut draft, [pin]) = world.publish("/crm", [CRM]);
    let site = world.site().await;
    world.owner.publish(&mut draft, &CRM.replace("a.example", "b.example")).unwrap();
    world
        .remote
        .answer("ListEvents", Json(json!({ "json": { "events": [], "nextPageToken": "" } })));
    world.remote.answer("ListRefs", StatusCode::NOT_FOUND);
    assert_eq!(world.try_crawl().await.unfinished_documents, 1);
    let reason = site.check(draft.id(), &pin).await["unverified"].take();
    assert!(reason.as_str().unwrap().contains("names no Ref"), "{reason}");
    assert!(site.get("/status").await.1.contains("names no Ref"));

    world.remote.heal();
    world
        .remote
        .answer("ListEvents", Json(json!({ "json": { "events": [], "nextPageToken": "" } })));
    world.crawl().await;
    let result = site.check(draft.id(), &pin).await;
    assert_eq!((&result["status"], result.get("unverified")), (&json!("update_available"), None));
}
