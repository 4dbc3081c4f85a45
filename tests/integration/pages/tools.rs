//! The forms, and the pages for what is not there.

use seedrack::lint::RuleId;

use super::{assert_says, post, read, text_of};
use crate::support::{CRM, World};

#[tokio::test]
async fn a_submission_leads_to_the_page_or_says_why_not() {
    let world = World::new().await;
    let site = world.site().await;
    let (template, _) = world.publish("/crm", [CRM]);
    let (notes, _) = world.publish("/notes", ["---\nname: Notes\n---\n"]);
    assert_eq!(site.get(&template.id().web_path()).await.0, 404);
    for (url, status, said) in [
        (format!(" https://any.example{}\n", template.id().web_path()), 303, ""),
        (notes.id().to_string(), 422, "no template"),
        ("crm".to_owned(), 400, "expected hm://"),
    ] {
        let reply = post(&site, "/submit", &[("url", &url)]).await;
        assert_eq!(reply.0, status);
        assert_says(&reply.1, &[said], &[]);
    }
    assert_says(&read(&site, &template.id().web_path()).await, &["Install in Seed"], &[]);
}

#[tokio::test]
async fn the_linter_s_editor_gives_back_exactly_what_was_typed() {
    let site = World::new().await.site().await;
    let random = "a8Kq3ZxT7mWb2LpR9vNc4HdY6sGf1JeU5a8Kq3ZxT7mW";
    for (line, heading) in [
        (format!("See https://docs.google.com/document/d/{random}/edit"), "No findings"),
        ("```js\nconnect({ clientSecret: undefined })\n```".to_owned(), "No findings"),
        (format!("Use ghp_{random}"), "1 error"),
    ] {
        let source = format!("{CRM}\n\n{line}\n");
        let page = super::post_for_html(&site, "/lint", &[("source", &source)]).await.1;
        assert!(page.contains(&format!("{line}\n</textarea>")) && page.contains(heading), "{page}");
    }
}

#[tokio::test]
async fn each_pasted_pin_gets_its_own_answer() {
    let world = World::new().await;
    let (draft, [old, new]) = world.publish("/crm", [CRM, &CRM.replace("a.example", "b.example")]);
    let (site, id) = (world.site().await, draft.id());
    let pins = format!("\"{}\",\r\n\r\n{}\r\n{id}\r\n", id.pinned(&old), id.pinned(&new));
    let (_, page) = post(&site, "/updates", &[("pins", &pins)]).await;
    let present = [
        "3 pins, 2 to look at",
        "sign in again",
        "Current",
        "needs its ?v=",
        "/feeds/pins.atom?pin=",
    ];
    assert_says(&page, &present, &[]);
    assert_eq!(post(&site, "/updates", &[("pins", &"x\n".repeat(1001))]).await.0, 413);
}

#[tokio::test]
async fn every_rule_has_a_page_and_its_example_opens_in_the_linter() {
    let world = World::new().await;
    let site = world.site().await;
    for id in RuleId::ALL {
        assert_says(
            &read(&site, &format!("/rules/{id}")).await,
            &[&id.rule().title.replace('`', "")],
            &[],
        );
        // That one compares two versions, and the form takes one.
        if *id != RuleId::DropsCredential {
            assert_says(
                &read(&site, &format!("/lint?rule={id}")).await,
                &[&format!("{id} line")],
                &[],
            );
        }
    }
}

#[tokio::test]
async fn a_missing_page_points_to_what_exists() {
    let world = World::new().await;
    let (draft, _) = world.publish("/connectors/ledger", [&CRM.replace("CRM", "Ledger")]);
    let (site, path) = (world.site().await, draft.id().web_path());
    for (missing, hint) in [
        (path.replace("ledger", "legder"), "one of these? L"),
        ("/ledger".to_owned(), "one of these? L"),
        (format!("{path}?v=x"), "See its versions"),
        (format!("{path}/:nothing"), "Open the connector"),
        (path[..20].to_owned(), "not a Seed account id"),
        ("/rules/open-hots".to_owned(), "open-host"),
    ] {
        let (status, html) = site.get(&missing).await;
        assert_eq!(status, 404, "{missing}");
        assert_says(&text_of(&html), &[hint], &[]);
    }
}
