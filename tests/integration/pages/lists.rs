//! Lists that are longer than a page, and the search API.

use seedrack::seed::Remark;
use serde_json::json;

use super::{assert_says, read};
use crate::support::{CRM, World};

#[tokio::test]
async fn long_lists_are_paged() {
    let world = World::new().await;
    let (mut draft, _) = world.publish("/crm", [CRM]);
    for number in 10..55 {
        world.publish(&format!("/t{number}"), [&CRM.replace("CRM", &format!("Tool {number}"))]);
        world.owner.publish(&mut draft, &format!("{CRM}\nEdit {number}.\n")).unwrap();
        world.author(number).comment(&draft, Remark::New, "Fine.").unwrap();
    }
    let (site, path) = (world.site().await, draft.id().web_path());
    for (list, item) in [
        ("/?sort=name&".to_owned(), "Read only z6Mk"),
        (format!("/hm/{}?", draft.id().space), "Read only z6Mk"),
        (format!("{path}/:versions?"), "signed by"),
    ] {
        let mut counts = Vec::new();
        for page in ["0", "2", "4294967295"] {
            counts.push(read(&site, &format!("{list}page={page}")).await.matches(item).count());
        }
        assert!(
            counts[0] + counts[1] == 46 && counts[1] > 0 && counts[2] == counts[1],
            "{list}: {counts:?}"
        );
    }
    assert_eq!(read(&site, &format!("{path}/:reviews?page=2")).await.matches("Fine.").count(), 15);
    assert_eq!(site.get("/sitemap.xml").await.1.matches("<lastmod>").count(), 46);

    let (mut names, mut cursor) = (Vec::new(), json!(""));
    while let Some(at) = cursor.as_str() {
        let mut page = site.json(&format!("/api/v1/templates?q=tool&sort=name&cursor={at}")).await;
        names.extend(page["items"].as_array().unwrap().iter().map(|item| item["name"].clone()));
        cursor = page["next"].take();
    }
    assert_eq!(names, (10..55).map(|number| format!("Tool {number}")).collect::<Vec<_>>());
}

#[tokio::test]
async fn filters_narrow_the_results_and_a_page_still_offers_the_alternatives() {
    let world = World::new().await;
    let (draft, [version]) = world.publish("/a", [&CRM.replace("mode: read", "category: CRM")]);
    world.publish("/b", [&CRM.replace("oauth", "none").replace("mode: read", "category: crm")]);
    let site = world.site().await;
    let reply = site
        .json("/api/v1/templates?q=&executor=&auth=oauth&category=Crm&space=&sort=&limit=")
        .await;
    assert_eq!((&reply["total"], &reply["facets"]["category"]), (&json!(1), &json!({"CRM": 1})));
    let item = &reply["items"][0];
    assert_eq!(
        [&item["id"], &item["version"], &item["host"]],
        [&json!(draft.id()), &json!(version), &json!("a.example")]
    );
    for query in ["auth=password", "limit=-1", "cursor=x", "space=me", "sort=stars"] {
        assert_eq!(site.get(&format!("/api/v1/templates?{query}")).await.0, 400, "{query}");
        let expected = if query.starts_with("space") { 404 } else { 200 };
        assert_eq!(site.get(&format!("/?{query}&q=%ff%00&page=x")).await.0, expected, "{query}");
    }
    assert_says(&read(&site, "/?auth=oauth").await, &["1 connector ", "No sign-in 1"], &[]);
}
