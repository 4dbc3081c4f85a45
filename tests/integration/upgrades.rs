//! Serving while stored documents are checked against new rules, and beside other builds.

use reqwest::Method;
use seedrack::{catalogue::TakedownTarget, crawl::complete, store::StoreError};
use serde_json::{Value, json};

use crate::support::{CRM, World, eventually};

/// As if rules that found no fault with an `http` URL had derived everything.
const UNDER_LAX_RULES: &str = r#"UPDATE versions SET derivation = 'old';
    UPDATE documents SET derivation = 'old', derived =
        REPLACE(REPLACE(derived, '"errors":', '"unknown":'), '"error_count":1', '"error_count":0')"#;
/// No turn of the rebuild will take it, so the catalogue stays short of whole.
const ONE_THAT_NEVER_ENDS: &str = "INSERT INTO documents (id, stamp, derivation, derived) \
    SELECT id || '-stuck', 1, 'old', '' FROM documents LIMIT 1";

#[tokio::test]
async fn a_template_is_checked_when_it_is_asked_for_and_old_rules_offer_nothing() {
    let world = World::new().await;
    let (draft, [sound, _]) = world.publish("/crm", [CRM, &CRM.replace("https", "http")]);
    let (other, _) = world.publish("/other", [CRM]);
    world.crawl().await;
    world.tamper(UNDER_LAX_RULES).await;

    let mut catalogue = world.store.catalogue(world.scope.clone()).await.unwrap();
    assert_eq!((catalogue.is_whole(), catalogue.entries().count()), (false, 0));
    complete(&world.store, &mut catalogue, vec![draft.id().clone()]).await.unwrap();
    assert_eq!(catalogue.get(draft.id()).unwrap().offered().unwrap().version, sound);
    assert_eq!(world.store.outdated(10).await.unwrap(), [other.id().clone()]);
}

#[tokio::test]
async fn until_the_catalogue_is_whole_templates_are_served_and_lists_say_so() {
    let world = World::new().await;
    let (draft, [first, second]) = world.publish("/crm", [CRM, &format!("{CRM}\nMore.\n")]);
    world.crawl().await;
    world.tamper(UNDER_LAX_RULES).await;
    world.tamper(ONE_THAT_NEVER_ENDS).await;
    let (site, id) = (world.serve(world.config()).await, draft.id());
    let ask = async |method, path: &str, body: Value| {
        let request = site.client.request(method, format!("{}{path}", site.url));
        let response = request.json(&body).send().await.unwrap();
        (response.status().as_u16(), response.text().await.unwrap())
    };
    let get = async |path: &str| ask(Method::GET, path, Value::Null).await;
    let installs = json!({ "installs": [{ "id": id, "version": first }] });
    let (_, update) = ask(Method::POST, "/api/v1/updates", installs).await;
    assert!(
        update.contains("update_available") && update.contains(&second.to_string()),
        "{update}"
    );
    for path in [id.web_path(), format!("/api/v1/install?id={id}"), "/api/v1/changes".to_owned()] {
        let (status, body) = get(&path).await;
        assert!(status == 200 && body.contains(&second.to_string()), "{path}: {body}");
    }
    assert!(get("/api/v1/templates").await.1.contains(r#""partial":true"#));
    for path in ["/v0.1/servers", "/sitemap.xml", &format!("/hm/{}", id.space)] {
        let (status, body) = get(path).await;
        assert!(status == 503 && body.contains("still reading"), "{path}: {body}");
    }

    world.tamper("DELETE FROM documents WHERE id LIKE '%-stuck'").await;
    assert_eq!(site.get("/v0.1/servers").await.0, 200);
    let leftovers = "SELECT COUNT(*) FROM versions WHERE derivation = 'old'";
    eventually("the rebuild ends", async || world.count(leftovers).await == 0).await;
}

#[tokio::test]
async fn an_old_build_derives_nothing_while_a_later_one_runs_and_can_still_block() {
    let world = World::new().await;
    let (mut draft, [first]) = world.publish("/crm", [CRM]);
    assert!(world.store.start_build().await.unwrap());
    world.crawl().await;
    world.tamper("INSERT INTO builds VALUES ('later', 9000000000000, 9000000000000)").await;
    assert!(!world.store.start_build().await.unwrap());

    world.owner.publish(&mut draft, &format!("{CRM}\nMore.\n")).unwrap();
    assert!(matches!(world.crawler().crawl().await, Err(StoreError::Superseded)));
    let target = TakedownTarget::Version(draft.id().clone(), first);
    assert_eq!(world.store.block(&target, "Leak").await.unwrap(), 1);
    assert_eq!(world.count("SELECT COUNT(*) FROM versions").await, 1);

    world.tamper("UPDATE builds SET last_seen = 0 WHERE derivation = 'later'").await;
    assert!(world.store.start_build().await.unwrap());
    world.crawl().await;
    assert_eq!(world.count("SELECT COUNT(*) FROM versions").await, 2);
}

#[tokio::test]
async fn a_running_replica_of_the_first_release_cannot_commit() {
    let world = World::new().await;
    let its_lock = "UPDATE clock SET revision = revision + 1 RETURNING revision, seq";
    let refusal = sqlx::query(its_lock).execute(&mut world.connect().await).await.unwrap_err();
    assert!(refusal.as_database_error().unwrap().is_check_violation(), "{refusal}");
}
