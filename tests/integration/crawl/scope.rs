//! `--space`, `--type` and submissions.

use seedrack::{catalogue::TakedownTarget, seed::DocId};
use serde_json::json;

use crate::support::{CRM, Site, World};

async fn submit(site: &Site, id: &DocId) -> u16 {
    let url = format!("https://unused.example{}", id.web_path());
    site.post("/api/v1/submissions", &json!({ "url": url })).await.0
}

#[tokio::test]
async fn a_marketplace_covers_only_its_spaces_even_after_a_wider_crawl() {
    let mut world = World::new().await;
    let (own, _) = world.publish("/crm", [CRM]);
    let stranger = world.author(2);
    let mut foreign = stranger.draft("/crm").unwrap();
    stranger.publish(&mut foreign, CRM).unwrap();
    world.crawl().await;
    world.scope.spaces.insert(own.id().space);
    let site = world.site().await;
    assert!(site.has(own.id()).await && !site.has(foreign.id()).await);
    assert_eq!(submit(&site, foreign.id()).await, 403);
    assert_eq!(site.json("/api/v1/changes").await["items"].as_array().unwrap().len(), 1);
}

#[tokio::test]
async fn a_type_is_the_document_s_schema_or_else_its_parent_s() {
    let mut world = World::new().await;
    let kind = world.owner.draft("/types/connector").unwrap().id().to_string();
    let typed = |schema: &str| CRM.replace("mode: read", &format!("schema: {schema}"));
    let (mut parent, _) =
        world.publish("/in", [&format!("---\nname: Folder\nchildrenSchema: {kind}\n---\n")]);
    let (own, _) = world.publish("/own", [&typed(&kind)]);
    let (child, _) = world.publish("/in/child", [CRM]);
    let (renamed, _) =
        world.publish("/renamed", [&typed(&kind).replace("schema:", "attributesSchema:")]);
    world.publish("/new", [&format!("---\nname: Folder\nchildAttributesSchema: {kind}\n---\n")]);
    let (heir, _) = world.publish("/new/child", [CRM]);
    let outsiders =
        [("/in/other", &*typed(&format!("{kind}2"))), ("/in/child/deep", CRM), ("/untyped", CRM)];
    let outsiders = outsiders.map(|(path, text)| world.publish(path, [text]).0);
    world.scope.types.insert(kind);
    let site = world.site().await;
    assert!(site.has(own.id()).await && site.has(child.id()).await);
    assert!(site.has(renamed.id()).await && site.has(heir.id()).await);
    for outsider in &outsiders {
        assert_eq!(submit(&site, outsider.id()).await, 422);
        assert!(!world.store.summaries().await.unwrap().contains_key(outsider.id()));
    }
    let (late, _) = world.publish("/in/late", [CRM]);
    assert_eq!(submit(&site, late.id()).await, 200);

    world.owner.publish(&mut parent, "---\nname: Folder\n---\n").unwrap();
    world.crawl().await;
    assert!(site.has(own.id()).await && !site.has(child.id()).await);
}

#[tokio::test]
async fn a_submission_lists_a_template_at_once_and_stores_nothing_else() {
    let world = World::new().await;
    let site = world.serve(world.config()).await;
    let (plain, _) = world.publish("/plain", ["---\nname: Notes\n---\n"]);
    let (blocked, _) = world.publish("/blocked", [CRM]);
    world.store.block(&TakedownTarget::Template(blocked.id().clone()), "Spam").await.unwrap();
    assert_eq!(submit(&site, plain.id()).await, 422);
    assert_eq!(submit(&site, blocked.id()).await, 403);
    assert_eq!(submit(&site, world.owner.draft("/nothing").unwrap().id()).await, 404);
    assert_eq!(
        site.post("/api/v1/submissions", &json!({ "url": "https://a.example/x" })).await.0,
        400
    );
    assert!(world.store.summaries().await.unwrap().is_empty());

    world.publish("", ["---\nname: Acme\n---\n"]);
    let (draft, _) = world.publish("/crm", [CRM]);
    assert_eq!([submit(&site, draft.id()).await, submit(&site, draft.id()).await], [200, 200]);
    assert_eq!(site.template(draft.id()).await["publisher"]["name"], "Acme");
}
