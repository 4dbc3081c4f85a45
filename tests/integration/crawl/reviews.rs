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
