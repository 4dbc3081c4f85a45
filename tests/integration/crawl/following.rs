//! A server that crawls by itself.

use std::time::Duration;

use axum::http::StatusCode;
use seedrack::{crawl::Intervals, server::Config};

use super::faults::silence;
use crate::support::{CRM, Remote, Site, World, eventually};

const NEVER: Duration = Duration::from_secs(3600);

async fn swept(world: &World, poll: Duration) -> Site {
    let site = world
        .serve(Config { crawl: Some(Intervals { poll, sweep: NEVER }), ..world.config() })
        .await;
    let state = async || world.store.gateway_report(&world.remote.url.name()).await.unwrap().state;
    eventually("the first sweep ends", async || {
        state().await.is_some_and(|state| state.swept.is_some())
    })
    .await;
    site
}

#[tokio::test]
async fn a_poll_brings_a_release_to_a_waiting_client_while_another_gateway_hangs() {
    let mut world = World::new().await;
    let hanging = Remote::start().await;
    hanging.answer_with("/", || Some(silence()));
    world.gateways.insert(0, hanging.url.clone());
    (world.options.api_timeout, world.options.blob_timeout) = (NEVER, NEVER);
    let (mut draft, _) = world.publish("/crm", [CRM]);
    let (mut stuck, _) = world.publish("/stuck", [&CRM.replace("CRM", "Stuck")]);
    let site = swept(&world, Duration::from_millis(20)).await;

    world.remote.answer_with("%2Fstuck", || Some(silence()));
    world.owner.publish(&mut stuck, CRM).unwrap();
    eventually("a visit hangs", async || {
        world.remote.take_requests().iter().any(|url| url.contains("%2Fstuck"))
    })
    .await;
    let cursor = site.json("/api/v1/changes").await["cursor"].take();
    let path = format!("/api/v1/changes?wait=60&cursor={}", cursor.as_str().unwrap());
    let publish = async { world.owner.publish(&mut draft, &format!("{CRM}\nNew.\n")).unwrap() };
    let (page, version) = tokio::join!(site.json(&path), publish);
    assert_eq!(
        [&page["items"][0]["event"], &page["items"][0]["version"]],
        ["updated", &version.to_string()]
    );

    let newcomer = world.author(2);
    newcomer.publish(&mut newcomer.draft("").unwrap(), "---\nname: Newcomer\n---\n").unwrap();
    let mut fresh = newcomer.draft("/wiki").unwrap();
    newcomer.publish(&mut fresh, CRM).unwrap();
    eventually("a new publisher's template arrives with its name", async || {
        site.has(fresh.id()).await
            && site.template(fresh.id()).await["publisher"]["name"] == "Newcomer"
    })
    .await;
}

#[tokio::test]
async fn a_document_that_failed_is_retried_without_a_sweep_or_a_poll() {
    let world = World::new().await;
    let (draft, [version]) = world.publish("/crm", [CRM]);
    world.remote.answer(format!("/ipfs/{version}"), StatusCode::NOT_FOUND);
    let site = swept(&world, NEVER).await;
    assert!(!site.has(draft.id()).await);
    world.remote.heal();
    eventually("the retry lists it", async || site.has(draft.id()).await).await;
}
