//! Gateways that are old, flaky, endless or down.

use std::{
    convert::Infallible,
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
    time::Duration,
};

use axum::{
    Json,
    body::{Body, Bytes},
    http::StatusCode,
    response::IntoResponse,
};
use futures_util::stream;
use seedrack::{net::gateway::GatewayError, seed::Blob};
use serde_json::json;

use crate::support::{CRM, World};

#[tokio::test]
async fn an_older_gateway_s_feed_gives_the_same_catalogue() {
    let world = World::new().await;
    world.remote.answer("QueryDocuments", StatusCode::NOT_FOUND);
    world.remote.answer("ListRefs", StatusCode::NOT_FOUND);
    let (mut kept, [pin]) = world.publish("/é_1", [CRM]);
    let (mut deleted, _) = world.publish("/deleted", [&CRM.replace("CRM", "Old")]);
    let (plain, _) =
        world.publish("/plain", [&CRM.replace("CRM", "Was"), "---\nname: Notes\n---\n"]);
    world.remote.gateway.publish([deleted.delete(&world.owner.key, world.owner.now).unwrap()]);
    let site = world.site().await;
    assert_eq!(site.check(kept.id(), &pin).await["status"], "current");
    assert!(!site.has(deleted.id()).await && !site.has(plain.id()).await);

    world.remote.take_requests();
    world.remote.gateway.publish([kept.delete(&world.owner.key, world.owner.now).unwrap()]);
    world.crawl().await;
    assert_eq!(site.check(kept.id(), &pin).await["status"], "withdrawn");
    assert!(!world.remote.take_requests().iter().any(|url| url.starts_with("/ipfs/")));
}

#[tokio::test]
async fn passing_errors_are_retried() {
    let world = World::new().await;
    let published: Vec<_> = (0..8)
        .map(|n| world.publish(&format!("/t{n}"), [&CRM.replace("CRM", &format!("T{n}"))]))
        .collect();
    let count = AtomicUsize::new(0);
    world.remote.answer_with("/", move || match count.fetch_add(1, Relaxed) % 6 {
        0 => Some(StatusCode::INTERNAL_SERVER_ERROR.into_response()),
        3 => Some((StatusCode::TOO_MANY_REQUESTS, [("retry-after", "0")]).into_response()),
        _ => None,
    });
    let site = world.site().await;
    for (draft, _) in published {
        assert!(site.has(draft.id()).await);
    }
}

#[tokio::test]
async fn a_listing_that_never_ends_is_given_up_and_withdraws_nothing() {
    let mut world = World::new().await;
    let (draft, [pin]) = world.publish("/crm", [CRM]);
    let site = world.site().await;
    let unlisted = async |world: &World| {
        let error = world.try_crawl().await.unlisted.pop().unwrap().1;
        world.remote.heal();
        error
    };
    world.remote.answer("QueryDocuments", Json(json!({ "nextPageToken": "again" })));
    assert_eq!(unlisted(&world).await, GatewayError::EndlessPages);

    let (page, row) = (AtomicUsize::new(0), json!({ "account": draft.id().space, "path": "/x" }));
    world.remote.answer_with("QueryDocuments", move || {
        let token = page.fetch_add(1, Relaxed).to_string();
        Some(Json(json!({ "documents": [row], "nextPageToken": token })).into_response())
    });
    assert_eq!(unlisted(&world).await, GatewayError::EndlessPages);

    world.remote.answer_with("QueryDocuments", || {
        let flood = stream::repeat(Ok::<_, Infallible>(Bytes::from(vec![b' '; 1 << 20])));
        Some(Body::from_stream(flood).into_response())
    });
    assert!(matches!(unlisted(&world).await, GatewayError::TooLarge(_)));

    world.options.api_timeout = Duration::from_millis(200);
    world.remote.answer_with("QueryDocuments", || Some(silence()));
    assert_eq!(unlisted(&world).await, GatewayError::TimedOut);
    assert_eq!(site.check(draft.id(), &pin).await["status"], "current");
}

pub(super) fn silence() -> axum::response::Response {
    Body::from_stream(stream::pending::<Result<Bytes, Infallible>>()).into_response()
}

#[tokio::test]
async fn an_unreachable_gateway_stops_no_other() {
    let mut world = World::new().await;
    let (draft, _) = world.publish("/crm", [CRM]);
    // Bound but not listening, so the port refuses connections and stays this test's.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    world.gateways.insert(0, format!("http://{}", socket.local_addr().unwrap()).parse().unwrap());
    let leftovers = world.try_crawl().await;
    assert!(
        matches!(&leftovers.unlisted[..], [(_, GatewayError::Unreachable(_))]),
        "{leftovers:?}"
    );
    assert!(world.serve(world.config()).await.has(draft.id()).await);
}

#[tokio::test]
async fn a_long_chain_under_one_ref_is_fetched_whole() {
    let world = World::new().await;
    let mut draft = world.owner.draft("/crm").unwrap();
    for number in (0..40).rev() {
        let (_, blobs) = world.sign(&mut draft, &format!("{CRM}\nEdit {number}.\n"));
        world.remote.gateway.publish(
            blobs.into_iter().filter(|blob| number == 0 || matches!(blob, Blob::Change(_))),
        );
    }
    let site = world.site().await;
    assert_eq!(site.template(draft.id()).await["offered_version"], json!(draft.version()));
    let requests = world.remote.take_requests();
    assert_eq!(requests.iter().filter(|url| url.starts_with("/ipfs/")).count(), 41);
    assert_eq!(requests.iter().filter(|url| url.contains("ListChanges")).count(), 1);
}

#[tokio::test]
async fn more_heavy_documents_than_there_are_turns_all_arrive() {
    let world = World::new().await;
    let heavy = |number: u8| {
        let mut draft = world.owner.draft(&format!("/heavy{number}")).unwrap();
        // Blocks that come and go, so that the history is heavy and its one release is not.
        for step in 0..3 {
            let text = format!("{CRM}\n{}\n", format!("{number}{step}").repeat(750_000));
            world.remote.gateway.publish(world.sign(&mut draft, &text).1.into_iter().take(1));
        }
        world.owner.publish(&mut draft, CRM).unwrap();
        draft
    };
    let drafts = [1, 2, 3, 4].map(heavy);
    let site = world.site().await;
    for draft in drafts {
        assert_eq!(site.template(draft.id()).await["offered_version"], json!(draft.version()));
    }
}

#[tokio::test]
async fn a_listing_is_unwrapped_and_one_of_an_unknown_shape_is_an_error() {
    let world = World::new().await;
    let (draft, _) = world.publish("/crm", [CRM]);
    let odd = [
        json!({ "error": "down" }),
        json!({ "json": { "rows": [] } }),
        json!({ "documents": [{ "url": "x" }] }),
        json!([]),
    ];
    for reply in odd {
        world.remote.answer("QueryDocuments", Json(reply));
        assert_eq!(world.try_crawl().await.unlisted[0].1, GatewayError::Malformed);
        world.remote.heal();
    }
    let row =
        json!({ "account": draft.id().space, "path": "/crm", "metadata": { "executor": "mcp" } });
    world.remote.answer("QueryDocuments", Json(json!({ "json": { "documents": [row] } })));
    assert!(world.site().await.has(draft.id()).await);
}
