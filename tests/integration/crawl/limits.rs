//! Each limit on what is taken from a gateway, lowered where the real one is too large.

use seedrack::{
    catalogue::TakedownTarget,
    crawl::SubmitError,
    net::gateway::{GatewayError, Limits},
    seed::{DocId, Draft, Timestamp},
};
use serde_json::json;

use crate::support::{CRM, World};

async fn limited(lower: fn(&mut Limits)) -> World {
    let mut world = World::new().await;
    lower(&mut world.options.limits);
    world
}

fn take(number: usize) -> String {
    format!("{CRM}\nTake {number}.\n")
}

/// Publishes one sound release and then `later`, and gives why the newest is not verified.
async fn why_unverified(mut world: World, later: impl Iterator<Item = String>) -> String {
    let (mut draft, [first]) = world.publish("/crm", [CRM]);
    let site = world.site().await;
    for text in later {
        world.owner.now = Timestamp(world.owner.now.0 + 1);
        world.owner.publish(&mut draft, &text).unwrap();
    }
    assert_eq!(world.try_crawl().await.unfinished_documents, 1);
    let template = site.template(draft.id()).await;
    assert_eq!(template["status"], "listed");
    assert!(site.check(draft.id(), &first).await["status"] != "unknown_version");
    template["unverified"].as_str().unwrap().to_owned()
}

#[tokio::test]
async fn past_a_document_s_limit_the_last_good_version_stays_and_the_limit_is_named() {
    let refs = why_unverified(limited(|it| it.refs = 1).await, (0..2).map(take)).await;
    assert_eq!(refs, "it has more than 1 Refs");
    let changes = why_unverified(limited(|it| it.changes = 3).await, (0..4).map(take)).await;
    assert_eq!(changes, "it has more than 3 Changes");
    let long = (0..3).map(|number| format!("{CRM}\n{}\n", number.to_string().repeat(400_000)));
    let weight = why_unverified(limited(|it| it.mebibytes = 1).await, long).await;
    assert_eq!(weight, "it has more than 1 MiB of decoded blobs");

    let world = limited(|it| it.events = 3).await;
    world.remote.answer("ListRefs", axum::http::StatusCode::NOT_FOUND);
    assert_eq!(why_unverified(world, (0..12).map(take)).await, "it has more than 3 events");
}

#[tokio::test]
async fn strangers_refs_past_their_limit_are_dropped() {
    let world = limited(|it| it.unauthorized_refs = 2).await;
    let (draft, [version]) = world.publish("/crm", [CRM]);
    for number in 2..7 {
        world.author(number).publish(&mut Draft::new(draft.id().clone()), CRM).unwrap();
    }
    world.try_crawl().await;
    let catalogue = world.store.catalogue(world.scope.clone()).await.unwrap();
    let entry = catalogue.get(draft.id()).unwrap();
    assert_eq!((entry.refused_refs(), &entry.offered().unwrap().version), (2, &version));
}

#[tokio::test]
async fn a_listing_past_its_limit_fails_and_withdraws_nothing() {
    let mut world = World::new().await;
    let drafts = ["/a", "/b", "/c"].map(|path| world.publish(path, [CRM]).0);
    let site = world.site().await;
    world.options.limits.documents = 2;
    assert!(matches!(world.try_crawl().await.unlisted[..], [(_, GatewayError::EndlessPages)]));
    for draft in drafts {
        assert_eq!(site.template(draft.id()).await["status"], "listed");
    }
}

#[tokio::test]
async fn a_full_space_crowds_out_no_other_and_a_block_frees_its_room() {
    let world = limited(|it| it.documents_per_space = 2).await;
    let [a, _, c] = ["/a", "/b", "/c"].map(|path| world.publish(path, [CRM]).0.id().clone());
    let mut other = world.author(2).draft("/z").unwrap();
    world.author(2).publish(&mut other, CRM).unwrap();
    let site = world.site().await;
    assert_eq!(
        [site.has(&a).await, site.has(&c).await, site.has(other.id()).await],
        [true, false, true]
    );
    assert!(matches!(world.crawler().submit(&c).await, Err(SubmitError::SpaceIsFull)));

    world.store.block(&TakedownTarget::Template(a), "Spam").await.unwrap();
    world.crawl().await;
    assert!(site.has(&c).await);
}

#[tokio::test]
async fn a_blocked_space_is_not_fetched_and_comes_back_whole() {
    let world = World::new().await;
    let (mut known, [first]) = world.publish("/known", [CRM]);
    world.crawl().await;
    let space = TakedownTarget::Space(known.id().space);
    world.store.block(&space, "Spam").await.unwrap();
    let second = world.owner.publish(&mut known, &take(2)).unwrap();
    let (later, [pin]) = world.publish("/later", [&take(3)]);
    world.remote.take_requests();
    let site = world.site().await;
    let requests = world.remote.take_requests();
    assert!(requests.iter().all(|url| url.contains("QueryDocuments")), "{requests:?}");
    let result = site.check(later.id(), &pin).await;
    assert_eq!([&result["status"], &result["reason"]], ["blocked", "Spam"]);

    world.store.unblock(&space).await.unwrap();
    assert_eq!(site.check(known.id(), &first).await["status"], "current");
    world.crawl().await;
    assert_eq!(site.template(known.id()).await["offered_version"], json!(second));
    assert_eq!(site.check(later.id(), &pin).await["status"], "current");
}

#[tokio::test]
async fn content_at_many_addresses_is_stored_once() {
    let world = World::new().await;
    let long =
        format!("{CRM}\n{}", (0..2_000).map(|n| format!("Line {n}.\n\n")).collect::<String>());
    let (first, _) = world.publish("/0", [&long]);
    let site = world.site().await;
    let stored = "SELECT (SELECT COUNT(*) FROM versions) + (SELECT COUNT(*) FROM chunks)";
    let before = world.count(stored).await;

    let mut ids: Vec<DocId> = Vec::new();
    for number in 1..4 {
        ids.push(world.owner.draft(&format!("/{number}")).unwrap().id().clone());
        let (key, now) = (&world.owner.key, world.owner.now);
        let blobs = first.clone().move_to(key, ids[number - 1].clone(), now).unwrap();
        world.remote.gateway.publish(
            blobs.into_iter().filter(|blob| {
                blob.reference().is_some_and(|reference| reference.id != *first.id())
            }),
        );
    }
    world.crawl().await;
    assert!(before > 1, "it has no chunk");
    assert_eq!(world.count(stored).await, before);
    for id in ids {
        assert!(site.get(&id.web_path()).await.1.contains("Line 1999."));
    }
}

/// Enough text for the releases to be linted side by side, and enough of them for two groups.
#[tokio::test]
async fn each_release_of_a_long_history_gets_its_own_verdict_and_content() {
    let world = World::new().await;
    let mut draft = world.owner.draft("/crm").unwrap();
    let is_faulty = |number: usize| number % 9 == 4;
    let text = |number: usize| {
        let mode = if is_faulty(number) { "mode: some" } else { "mode: read" };
        format!("{}\n{}\n", take(number).replace("mode: read", mode), "0".repeat(20_000))
    };
    let versions =
        Vec::from_iter((0..70).map(|it| world.owner.publish(&mut draft, &text(it)).unwrap()));
    world.crawl().await;
    let catalogue = world.store.catalogue(world.scope.clone()).await.unwrap();
    let entry = catalogue.get(draft.id()).unwrap();
    for (number, version) in versions.iter().enumerate() {
        let visible = entry.visible(number).unwrap();
        let (pin, detail) = (visible.pin(), world.store.detail(visible).await.unwrap());
        assert_eq!((pin.version, !pin.verdict.errors.is_empty()), (version, is_faulty(number)));
        assert!(detail.document.blocks().any(|block| block.text == format!("Take {number}.")));
    }
}
