//! What pages, feeds and badges tell an installer is true, and complete.

use axum::http::StatusCode;
use reqwest::Method;
use seedrack::{
    catalogue::TakedownTarget,
    seed::{DocId, PathState, Version},
};
use serde_json::json;

use super::{assert_says, post, read};
use crate::support::{CRM, Site, World};

/// The diff page, the update page and the pins' feed, for one update.
async fn told(site: &Site, id: &DocId, [from, to]: [&Version; 2]) -> [String; 3] {
    [
        read(site, &format!("{}/:diff?from={from}&to={to}", id.web_path())).await,
        post(site, "/updates", &[("pins", &id.pinned(from))]).await.1,
        site.get(&format!("/feeds/pins.atom?pin={id}%3Fv={from}")).await.1,
    ]
}

#[tokio::test]
async fn every_view_of_a_template_carries_its_notices() {
    let world = World::new().await;
    let later = CRM.replace("a.example", "b.example").replace("mode: read", "deprecated: Use v2");
    let (draft, [old, _]) = world.publish("/crm", [CRM, &later]);
    let (site, id, path) = (world.site().await, draft.id(), draft.id().web_path());
    for view in ["?v=", "/:setup?v=", "/:source?v=", "/:diff?to="] {
        let page = read(&site, &format!("{path}{view}{old}")).await;
        assert_says(&page, &["A newer version exists. Moves from a.example to b.example."], &[]);
        assert_eq!(page.matches("Deprecated by its publisher: Use v2").count(), 1, "{view}");
    }
    let posted = post(&site, &format!("{path}/:setup?v={old}"), &[]).await.1;
    assert_says(&posted, &["A newer version exists", "claude mcp add"], &[]);
    let manifest = site.json(&format!("/api/v1/install?id={id}&version={old}")).await;
    assert_eq!(manifest["deprecated"], "Use v2");

    world.remote.gateway.claim(id, Some(PathState::Deleted));
    world.crawl().await;
    for view in ["", "/:versions", "/:diff", "/:reviews", "/:source"] {
        assert_says(&read(&site, &format!("{path}{view}")).await, &["Withdrawn.", "Use v2"], &[]);
    }
}

#[tokio::test]
async fn a_look_alike_host_is_always_shown_as_punycode() {
    const FAKE: &str = "\u{430}pple.com";
    let world = World::new().await;
    let real = CRM.replace("a.example", "apple.com");
    let fake = CRM.replace("a.example", FAKE);
    let (draft, [old, new]) = world.publish("/crm", [&real, &fake]);
    let keys = format!(
        "url: https://{{host}}/mcp\nhomepage: https://{FAKE}/\nparams:\n  host:\n    \
         description: Your server\n    default: {FAKE}\n    choices: [{FAKE}]"
    );
    let preset = CRM.replace("url: https://a.example/mcp", &keys);
    let (preset, _) = world.publish("/preset", [&format!("{preset}\n[Help](https://{FAKE}/a)\n")]);
    let (site, id) = (world.site().await, draft.id());

    for text in told(&site, id, [&old, &new]).await {
        assert_says(&text, &["from apple.com to xn--pple-43d.com", "look alike"], &[FAKE]);
    }
    for id in [id, preset.id()] {
        for path in [id.web_path(), format!("/api/v1/install?id={id}")] {
            // The finding quotes the host as typed, and says what it really is. A manifest's guide is as signed.
            let text =
                site.get(&path).await.1.replace(&format!("{FAKE}</code> has look-alike"), "");
            let text = text.split(r#""guide":"#).next().unwrap().to_owned();
            assert_says(&text, &["xn--pple-43d.com"], &[FAKE]);
        }
    }
    for path in ["/", "/v0.1/servers", "/feeds/new.atom", "/api/v1/templates"] {
        assert_says(&site.get(path).await.1, &["xn--pple-43d.com"], &[FAKE]);
    }
}

#[tokio::test]
async fn a_blocked_pin_leads_with_the_block_as_a_new_entry() {
    let world = World::new().await;
    let (draft, [pin, newer]) = world.publish("/crm", [CRM, &format!("{CRM}\nMore.\n")]);
    let (site, id) = (world.site().await, draft.id());
    let entry = |feed: &str| feed.parse::<atom_syndication::Feed>().unwrap().entries.remove(0);
    let before = entry(&told(&site, id, [&pin, &newer]).await[2]);

    world.store.block(&TakedownTarget::Version(id.clone(), pin.clone()), "Malware").await.unwrap();
    let [_, page, feed] = told(&site, id, [&pin, &newer]).await;
    let said = ["Blocked Your pinned version is blocked: Malware", &id.pinned(&newer)];
    assert_says(&page, &said, &["Routine"]);
    assert!(entry(&feed).title.starts_with("Your version is blocked: Malware."));
    assert_ne!(entry(&feed).id, before.id);
}

#[tokio::test]
async fn what_is_said_of_a_credential_depends_on_whether_there_is_one() {
    let world = World::new().await;
    let site = world.site().await;
    for (from, to, said) in [
        ("none", "none", "It uses no credential."),
        ("none", "oauth", "You will now have to sign in."),
        ("oauth", "none", "Your credential is dropped, and none is needed."),
    ] {
        let later = CRM.replace("oauth", to).replace("a.example", "b.example");
        let (draft, [old, new]) =
            world.publish(&format!("/{from}-{to}"), [&CRM.replace("oauth", from), &later]);
        world.crawl().await;
        for text in told(&site, draft.id(), [&old, &new]).await {
            assert_says(&text, &[said], &["sign in again", "is kept"]);
        }
    }
}

#[tokio::test]
async fn a_difference_is_true_after_a_block_backwards_and_against_itself() {
    let world = World::new().await;
    let first = CRM.replace("a.example/mcp", "a.example/{team}\nparams:\n  team: Your team");
    let second = CRM.replace("a.example", "b.example").replace("CRM", "Sales");
    let (draft, [bad, good, last]) =
        world.publish("/crm", [&first, &second, &format!("{second}\nMore.\n")]);
    let (site, id) = (world.site().await, draft.id());
    world.store.block(&TakedownTarget::Version(id.clone(), bad.clone()), "Malware").await.unwrap();
    for text in told(&site, id, [&bad, &good]).await {
        let said = ["Moves to b.example.", "Is renamed to Sales.", "one of its params"];
        assert_says(&text, &said, &["from nothing", "for nothing"]);
    }
    let same = &told(&site, id, [&good, &good]).await[0];
    assert_says(same, &["These are the same version."], &["routine update"]);
    let back = &told(&site, id, [&last, &good]).await[0];
    assert_says(back, &["goes back to an earlier version"], &["routine update"]);
}

#[tokio::test]
async fn a_submission_that_reaches_no_gateway_says_so() {
    let world = World::new().await;
    let (draft, _) = world.publish("/crm", [CRM]);
    let (site, url) = (world.site().await, draft.id().to_string());
    assert_eq!(post(&site, "/submit", &[("url", &url)]).await.0, 303);
    world.remote.answer("/", StatusCode::BAD_GATEWAY);
    let (status, page) = post(&site, "/submit", &[("url", &url)]).await;
    assert_eq!(status, 502);
    assert_says(&page, &["could not be fetched: the gateway"], &[]);
    assert_eq!(site.post("/api/v1/submissions", &json!({ "url": url })).await.0, 502);
}

#[tokio::test]
async fn every_badge_of_a_template_that_is_gone_gives_its_status() {
    let world = World::new().await;
    let (draft, _) = world.publish("/crm", [CRM]);
    let (site, id) = (world.site().await, draft.id());
    world.remote.gateway.claim(id, Some(PathState::Deleted));
    world.crawl().await;
    for show in ["", "lint", "version"] {
        let badge = read(&site, &format!("/badge/{}/crm.svg?show={show}", id.space)).await;
        assert_says(&badge, &["withdrawn"], &["passing"]);
    }
}

#[tokio::test]
async fn pages_and_feeds_read_a_list_of_tags_alike() {
    let world = World::new().await;
    let (draft, _) = world.publish("/crm", [CRM]);
    let site = world.site().await;
    for path in [&draft.id().web_path(), "/feeds/new.atom"] {
        let reply = site.request(Method::GET, path).await.send().await.unwrap();
        let tag = reply.headers()["etag"].to_str().unwrap();
        for (tags, status) in [(&*format!("W/{tag}, \"x\""), 304), ("*", 304), ("\"x\"", 200)] {
            let request = site.request(Method::GET, path).await.header("if-none-match", tags);
            assert_eq!(request.send().await.unwrap().status(), status, "{path} {tags}");
        }
    }
}

#[tokio::test]
async fn the_install_url_is_the_same_everywhere() {
    let world = World::new().await;
    let (draft, [old, new]) = world.publish("/my crm", [CRM, &format!("{CRM}\nMore.\n")]);
    let (site, id) = (world.site().await, draft.id());
    let url = format!("hm://{}/my%20crm?v={new}", id.space);
    assert_says(&read(&site, &id.web_path()).await, &[&url], &[]);
    assert_eq!(site.json(&format!("/api/v1/install?id={id}")).await["install_url"], url);
    assert_eq!(site.check(id, &old).await["update"]["install_url"], url);
    assert_says(&told(&site, id, [&old, &new]).await[2], &[&format!("install {url}")], &[]);
}
