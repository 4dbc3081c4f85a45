//! What a gateway's word and a stranger's signature can and cannot do.

use axum::http::StatusCode;
use seedrack::{
    demo::Author,
    seed::{Draft, PathState, Role, Timestamp, Version},
};
use serde_json::json;

use crate::support::{CRM, Remote, World};

/// A template that the world's gateway and a second one both hold.
async fn on_two_gateways(world: &World) -> (Draft, Version, Remote) {
    let (mut draft, second) = (world.owner.draft("/crm").unwrap(), Remote::start().await);
    let (version, blobs) = world.sign(&mut draft, CRM);
    world.remote.gateway.publish(blobs.clone());
    second.gateway.publish(blobs);
    (draft, version, second)
}

#[tokio::test]
async fn a_crawl_asks_once_for_each_blob_and_a_second_one_only_lists() {
    let world = World::new().await;
    for number in 0..10 {
        let text = CRM.replace("CRM", &format!("CRM {number}"));
        world.publish(
            &format!("/t{number}"),
            [&text, &format!("{text}\nOne.\n"), &format!("{text}\nTwo.\n")],
        );
    }
    world.crawl().await;
    assert_eq!(world.remote.take_requests().len(), 1 + 10 * (1 + 6));
    world.crawl().await;
    assert_eq!(world.remote.take_requests(), ["/api/QueryDocuments"]);
}

#[tokio::test]
async fn a_stranger_s_ref_counts_only_once_a_capability_covers_it() {
    let world = World::new().await;
    let (mut draft, [genuine]) = world.publish("/connectors/crm", [CRM]);
    let (writer, agent) = (world.author(2), world.author(3));
    world.owner.grant(&writer, Role::Writer, "/connect").unwrap();
    writer.grant(&agent, Role::Agent, "").unwrap();
    let forged = agent.publish(&mut draft, &CRM.replace("a.example", "evil.example")).unwrap();
    let site = world.site().await;
    let template = site.template(draft.id()).await;
    assert_eq!([&template["status"], &template["version"]], ["listed", &genuine.to_string()]);
    assert!(!template.to_string().contains("evil.example"));
    assert_eq!(world.store.gateway_report(&world.remote.url.name()).await.unwrap().refused, 1);

    world.owner.grant(&writer, Role::Writer, "/connectors").unwrap();
    world.crawl().await;
    let template = site.template(draft.id()).await;
    assert_eq!(
        [&template["version"], &template["signer"]],
        [&forged.to_string(), &agent.key.principal().to_string()]
    );
}

#[tokio::test]
async fn a_gateway_that_withholds_rolls_nothing_back_and_another_fills_the_gap() {
    let mut world = World::new().await;
    let (mut draft, _, stale) = on_two_gateways(&world).await;
    let newest = world.owner.publish(&mut draft, &format!("{CRM}\nNew.\n")).unwrap();

    world.gateways = vec![stale.url.clone(), world.remote.url.clone()];
    let site = world.site().await;
    world.gateways = vec![stale.url.clone()];
    world.crawl().await;
    let empty = Remote::start().await;
    world.gateways = vec![empty.url.clone()];
    world.crawl().await;
    assert_eq!(site.template(draft.id()).await["offered_version"], newest.to_string());
}

#[tokio::test]
async fn the_last_good_version_stays_on_offer_until_a_newer_one_verifies() {
    let world = World::new().await;
    let (draft, [good, newer]) = world.publish("/crm", [CRM, &format!("{CRM}\nNew.\n")]);
    let (other, _) = world.publish("/other", [&CRM.replace("CRM", "Wiki")]);
    let site = world.serve(world.config()).await;
    for reply in [(StatusCode::NOT_FOUND, ""), (StatusCode::OK, "other bytes")] {
        world.remote.answer(format!("/ipfs/{newer}"), reply);
        assert_eq!(world.try_crawl().await.unfinished_documents, 1);
        let template = site.template(draft.id()).await;
        assert_eq!(template["offered_version"], good.to_string());
        assert_eq!(template["unverified"], format!("Change {newer} is missing"));
        assert_eq!(site.check(draft.id(), &good).await["unverified"], template["unverified"]);
        assert!(site.has(other.id()).await);
        world.remote.heal();
    }
    world.crawl().await;
    let template = site.template(draft.id()).await;
    assert_eq!(
        (&template["offered_version"], &template["unverified"]),
        (&json!(newer), &json!(null))
    );
}

#[tokio::test]
async fn a_version_dated_in_the_future_waits() {
    let world = World::new().await;
    let (mut draft, [good]) = world.publish("/crm", [CRM]);
    let site = world.site().await;
    let early = Author { now: Timestamp(Timestamp::now().0 + 3_600_000), ..world.owner.clone() };
    early.publish(&mut draft, &format!("{CRM}\nSoon.\n")).unwrap();
    world.crawl().await;
    let template = site.template(draft.id()).await;
    assert_eq!(
        [&template["version"], &template["unverified"]],
        [&*good.to_string(), "a Change is dated in the future"]
    );
    assert_eq!(world.store.unfinished(&world.remote.url.name()).await.unwrap().len(), 1);
}

#[tokio::test]
async fn a_template_is_withdrawn_only_while_a_configured_gateway_says_so() {
    let mut world = World::new().await;
    let (draft, pin, honest) = on_two_gateways(&world).await;
    let (site, id) = (world.site().await, draft.id());
    let status = async || site.check(id, &pin).await["status"].take();

    world.remote.gateway.claim(id, Some(PathState::NotFound));
    world.crawl().await;
    assert_eq!(status().await, "current");

    world.gateways.push(honest.url.clone());
    world.remote.gateway.claim(id, Some(PathState::Deleted));
    world.crawl().await;
    assert_eq!(status().await, "withdrawn");
    let template = site.template(id).await;
    assert_eq!(
        template["withdrawal"],
        json!({ "cause": "deleted", "gateway": world.remote.url.to_string() })
    );
    assert_eq!(template["template"]["name"], "CRM");

    world.remote.gateway.claim(id, None);
    world.crawl().await;
    assert_eq!(status().await, "current");

    world.remote.gateway.claim(id, Some(PathState::Deleted));
    world.crawl().await;
    world.gateways.remove(0);
    world.crawl().await;
    assert_eq!(status().await, "current");
}

#[tokio::test]
async fn a_document_that_loses_its_executor_is_withdrawn_until_it_has_one_again() {
    let world = World::new().await;
    let (mut draft, [pin]) = world.publish("/crm", [CRM]);
    let site = world.site().await;
    world.owner.publish(&mut draft, "---\nname: Notes\n---\nPlain.\n").unwrap();
    world.crawl().await;
    assert_eq!(site.check(draft.id(), &pin).await["status"], "withdrawn");
    assert_eq!(
        site.template(draft.id()).await["withdrawal"],
        json!({ "cause": "no_longer_a_template", "gateway": null })
    );
    world.owner.publish(&mut draft, &format!("{CRM}\nBack.\n")).unwrap();
    world.crawl().await;
    assert_eq!(site.check(draft.id(), &pin).await["status"], "update_available");
}

#[tokio::test]
async fn a_publisher_s_name_comes_from_the_verified_home_document() {
    let world = World::new().await;
    let (draft, _) = world.publish("/crm", [CRM]);
    let site = world.site().await;
    assert_eq!(site.template(draft.id()).await["publisher"]["name"], json!(null));
    let (mut home, _) = world.publish("", ["---\nname: Acme\n---\n"]);
    world.author(9).publish(&mut home, "---\nname: Forged\n---\n").unwrap();
    world.crawl().await;
    assert_eq!(site.template(draft.id()).await["publisher"]["name"], "Acme");
    assert!(!site.has(home.id()).await);
}
