use seedrack::{
    catalogue::{Review, TakedownTarget},
    seed::{Blob, Block, Comment, DocId, Remark, Signed, Timestamp},
};

use crate::support::{CRM, World};

async fn reviews(world: &World, id: &DocId) -> Vec<Review> {
    world.crawl().await;
    let catalogue = world.store.catalogue(world.scope.clone()).await.unwrap();
    world.store.reviews(catalogue.get(id).unwrap(), 0, 100).await.unwrap().items
}

fn texts(reviews: &[Review]) -> Vec<&str> {
    reviews.iter().map(|review| &*review.body[0].text).collect()
}

fn signed(blob: &Blob) -> &Signed<Comment> {
    let Blob::Comment(comment) = blob else { panic!("not a comment") };
    comment
}

#[tokio::test]
async fn edits_deletions_and_replies_are_followed_and_only_the_author_s_count() {
    let world = World::new().await;
    let (draft, [version]) = world.publish("/crm", [CRM]);
    let (mut reader, mut vandal) = (world.author(2), world.author(3));
    let first = reader.comment(&draft, Remark::New, "Slow").unwrap();
    world.owner.comment(&draft, Remark::Reply(signed(&first)), "Fixed").unwrap();
    let seen = reviews(&world, draft.id()).await;
    assert_eq!(texts(&seen), ["Slow", "Fixed"]);
    assert_eq!((seen[0].is_by_publisher, seen[1].is_by_publisher), (false, true));
    assert_eq!((seen[1].reply_to, &seen[0].version), (Some(seen[0].id), &Some(version)));

    reader.now = Timestamp(reader.now.0 + 1_000);
    vandal.now = Timestamp(reader.now.0 + 1_000);
    reader.comment(&draft, Remark::Edit(signed(&first).id), "Fast now").unwrap();
    vandal.comment(&draft, Remark::Edit(signed(&first).id), "").unwrap();
    let seen = reviews(&world, draft.id()).await;
    assert_eq!((texts(&seen), seen[0].is_edited), (vec!["Fast now", "Fixed"], true));

    let spam = vandal.comment(&draft, Remark::New, "Spam").unwrap();
    assert_eq!(texts(&reviews(&world, draft.id()).await), ["Spam", "Fast now", "Fixed"]);
    world.store.block(&TakedownTarget::Review(signed(&spam).id), "Spam").await.unwrap();
    reader.now = vandal.now;
    reader.comment(&draft, Remark::Edit(signed(&first).id), "").unwrap();
    assert_eq!(texts(&reviews(&world, draft.id()).await), ["Fixed"]);
}

#[tokio::test]
async fn a_review_s_secret_is_masked_and_an_oversized_review_is_refused() {
    let world = World::new().await;
    let (draft, _) = world.publish("/crm", [CRM]);
    let token = ["ghp", "R7bXq2LmZ9vTk4WcYp8NdHs3JfGa6UeB1oQi"].join("_");
    world.author(2).comment(&draft, Remark::New, &format!("Try `{token}`")).unwrap();
    world.author(3).comment(&draft, Remark::New, &"long ".repeat(14_000)).unwrap();
    let seen = reviews(&world, draft.id()).await;
    assert!(
        matches!(texts(&seen)[..], [text] if text.starts_with("Try ") && !text.contains(&token))
    );
}

#[tokio::test]
async fn a_reply_is_hidden_until_its_parent_is_known() {
    let world = World::new().await;
    let (draft, [version]) = world.publish("/crm", [CRM]);
    let (reader, body) = (world.author(2), [Block { text: "Slow".into(), ..Block::default() }]);
    let parent = reader.key.comment(draft.id(), &version, Remark::New, &body, reader.now).unwrap();
    world.owner.comment(&draft, Remark::Reply(signed(&parent)), "Fixed").unwrap();
    assert_eq!(texts(&reviews(&world, draft.id()).await), [""; 0]);
    world.remote.gateway.publish([parent]);
    assert_eq!(texts(&reviews(&world, draft.id()).await), ["Slow", "Fixed"]);
}

async fn total(world: &World, id: &DocId) -> usize {
    let catalogue = world.store.catalogue(world.scope.clone()).await.unwrap();
    world.store.reviews(catalogue.get(id).unwrap(), 0, 0).await.unwrap().total
}

#[tokio::test]
async fn a_flood_crowds_out_only_its_sender_and_is_fetched_once() {
    let world = World::new().await;
    let (draft, _) = world.publish("/crm", [CRM]);
    let (mut reader, mut vandal) = (world.author(2), world.author(3));
    let early = reader.comment(&draft, Remark::New, "Early").unwrap();
    let junk = |number| vandal.comment(&draft, Remark::New, &format!("Junk {number}")).unwrap();
    let junk: Vec<Blob> = (0..130).map(junk).collect();
    reader.comment(&draft, Remark::New, "Later").unwrap();
    world.crawl().await;
    assert_eq!(total(&world, draft.id()).await, 102);

    // A deletion is honoured even from a key that has no room left.
    (reader.now, vandal.now) = (Timestamp(reader.now.0 + 1), Timestamp(reader.now.0 + 1));
    reader.comment(&draft, Remark::Edit(signed(&early).id), "").unwrap();
    vandal.comment(&draft, Remark::Edit(signed(&junk[0]).id), "").unwrap();
    world.remote.take_requests();
    world.crawl().await;
    assert_eq!(total(&world, draft.id()).await, 100);
    assert_eq!(world.remote.take_requests().iter().filter(|url| url.contains("/ipfs/")).count(), 2);

    world.store.block(&TakedownTarget::Signer(vandal.key.principal()), "Spam").await.unwrap();
    assert_eq!(texts(&reviews(&world, draft.id()).await), ["Later"]);
}

#[tokio::test]
async fn a_key_s_long_comments_fill_its_share_sooner() {
    let world = World::new().await;
    let (draft, _) = world.publish("/crm", [CRM]);
    for number in 0..12 {
        let text = format!("{number}{}", "x".repeat(60_000));
        world.author(2).comment(&draft, Remark::New, &text).unwrap();
    }
    assert_eq!(reviews(&world, draft.id()).await.len(), 8);
}

#[tokio::test]
async fn a_crowded_template_takes_few_from_each_key_and_a_block_frees_room() {
    let mut world = World::new().await;
    world.options.limits.comments = 8;
    let (draft, _) = world.publish("/crm", [CRM]);
    for (key, count) in [(2, 7), (3, 3), (4, 1), (5, 1), (1, 3)] {
        for number in 0..count {
            world.author(key).comment(&draft, Remark::New, &format!("{key}: {number}")).unwrap();
        }
    }
    let by_key = async || {
        let kept = reviews(&world, draft.id()).await;
        [2, 3, 4, 5, 1]
            .map(|key| texts(&kept).iter().filter(|it| it.starts_with(&format!("{key}:"))).count())
    };
    assert_eq!(by_key().await, [5, 2, 1, 0, 3]);
    let vandal = TakedownTarget::Signer(world.author(2).key.principal());
    world.store.block(&vandal, "Spam").await.unwrap();
    assert_eq!(by_key().await, [0, 3, 1, 1, 3]);
}

#[tokio::test]
async fn a_release_is_crawled_and_proven_without_its_comments_and_keeps_its_reviews() {
    let world = World::new().await;
    let (mut draft, _) = world.publish("/crm", [CRM]);
    world.author(2).comment(&draft, Remark::New, "Good").unwrap();
    world.crawl().await;
    world.owner.publish(&mut draft, &format!("{CRM}\nMore.\n")).unwrap();
    assert_eq!(texts(&reviews(&world, draft.id()).await), ["Good"]);
    let catalogue = world.store.catalogue(world.scope.clone()).await.unwrap();
    let offer = catalogue.get(draft.id()).unwrap().offer().unwrap();
    let blobs = world.store.proof_blobs(offer).await.unwrap();
    assert_eq!((blobs.refs().count(), blobs.comments().count()), (2, 0));
}
