//! Finding one's way in a catalogue: categories, similar connectors, icons, and links that lead astray.

use cid::{Cid, multihash::Multihash};
use reqwest::Method;
use seedrack::seed::{Blob, PathState, Remark};
use sha2::{Digest, Sha256};

use super::{assert_says, post, read};
use crate::support::{CRM, World};

fn service(name: &str, keys: &str) -> String {
    CRM.replace("CRM", name)
        .replace("a.example", &format!("{name}.example"))
        .replace("mode: read", keys)
}

#[tokio::test]
async fn a_category_is_inferred_and_marked_and_similar_connectors_are_shown() {
    let world = World::new().await;
    let (own, _) = world.publish("/a", [&service("skyway", "summary: Cheap flights and hotels")]);
    world.publish("/b", [&service("jetset", "summary: Flights for business\ncategory: Travel")]);
    world.publish("/c", [&service("ledger", "summary: Sends invoices\ncategory: sales-and-crm")]);
    let site = world.site().await;
    let found = site.json("/api/v1/templates?category=travel&sort=name").await;
    assert_eq!(
        [&found["items"][0]["category_inferred"], &found["items"][1]["category_inferred"]],
        [false, true]
    );
    assert_says(&read(&site, "/").await, &["Travel 2", "Sales and CRM 1"], &[]);
    assert_says(
        &read(&site, &own.id().web_path()).await,
        &["Travel (inferred)", "jetset"],
        &["ledger"],
    );
}

#[tokio::test]
async fn a_mangled_or_outdated_link_leads_somewhere() {
    let world = World::new().await;
    let (gone, _) = world.publish("/gone", [CRM]);
    world.publish("/kept", [&service("kept", "")]);
    let site = world.site().await;
    assert_says(&read(&site, "/?page=99").await, &["kept.example"], &["Page 99"]);
    assert_eq!(site.get("/?space=z6Mk").await.0, 404);
    assert!(!site.get("/?sort=updated").await.1.contains(r#"name="sort""#));

    world.remote.gateway.claim(gone.id(), Some(PathState::Deleted));
    world.crawl().await;
    assert_says(&read(&site, &format!("/?q={}", gone.id())).await, &["not listed: withdrawn"], &[]);
    let pin = gone.id().pinned(gone.version().unwrap());
    assert_says(
        &post(&site, "/updates", &[("pins", &pin)]).await.1,
        &["Withdrawn: a gateway says"],
        &[],
    );
    let unknown =
        site.get(&format!("/feeds/pins.atom?pin={}", pin.replace("/gone", "/never"))).await.1;
    assert!(unknown.contains("<entry>") && !unknown.contains("1970-"));
}

#[tokio::test]
async fn a_moved_template_keeps_its_place_and_links_to_its_past() {
    let world = World::new().await;
    let (old, _) = world.publish("/old", [CRM]);
    world.author(3).comment(&old, Remark::New, "Good.").unwrap();
    let site = world.site().await;
    let rival = world.author(2);
    rival
        .publish(&mut rival.draft("/crm").unwrap(), &CRM.replace("a.example", "b.example"))
        .unwrap();
    world.crawl().await;
    let mut moved = old.clone();
    let blobs = moved.move_to(
        &world.owner.key,
        world.owner.draft("/new").unwrap().id().clone(),
        world.owner.now,
    );
    world.remote.gateway.publish(blobs.unwrap());
    let new = moved.id();
    world.crawl().await;
    for text in ["crm".to_owned(), old.id().to_string()] {
        let found = site.json(&format!("/api/v1/templates?q={text}")).await;
        assert_eq!(
            [&found["items"][0]["id"], &found["items"][0]["standing"]],
            [&new.to_string(), "original"]
        );
    }
    assert_says(&read(&site, &new.web_path()).await, &["Earlier reviews"], &["No reviews yet"]);
}

#[tokio::test]
async fn a_reply_to_a_deleted_review_stands_apart_and_is_no_review() {
    let world = World::new().await;
    let (draft, _) = world.publish("/crm", [CRM]);
    let mut critic = world.author(2);
    let Blob::Comment(review) = critic.comment(&draft, Remark::New, "Poor.").unwrap() else {
        panic!()
    };
    world.owner.comment(&draft, Remark::Reply(&review), "Sorry.").unwrap();
    world.author(3).comment(&draft, Remark::New, "Good.").unwrap();
    let (site, path) = (world.site().await, format!("{}/:reviews", draft.id().web_path()));
    assert_says(&read(&site, &path).await, &["2 reviews"], &["deleted"]);
    critic.now.0 += 1;
    critic.comment(&draft, Remark::Edit(review.id), "").unwrap();
    world.crawl().await;
    assert_says(&read(&site, &path).await, &["1 review", "that was deleted", "Sorry."], &["Poor."]);
}

#[tokio::test]
async fn an_icon_is_served_only_if_it_is_the_picture_that_its_cid_names() {
    const SVG: &str = "<svg xmlns='http://www.w3.org/2000/svg'><script>alert(1)</script></svg>";
    let (world, large) = (World::new().await, format!("{SVG}{}", " ".repeat(256 << 10)));
    let forged = SVG.replace('1', "2");
    let cases = [
        ("sound", SVG, SVG),
        ("forged", &forged, SVG),
        ("large", &large, &large),
        ("page", "<p>", "<p>"),
    ];
    let ids = cases.map(|(name, content, served)| {
        let cid = Cid::new_v1(0x55, Multihash::wrap(0x12, &Sha256::digest(content)).unwrap());
        world.remote.answer(cid, served.to_owned());
        world
            .publish(&format!("/{name}"), [&service(name, &format!("icon: ipfs://{cid}"))])
            .0
            .id()
            .clone()
    });
    let site = world.site().await;
    for (place, id) in ids.iter().enumerate() {
        let path = id.web_path().replace("/hm/", "/icon/");
        assert!(site.get("/").await.1.contains(&path));
        let reply = site.request(Method::GET, &path).await.send().await.unwrap();
        assert!(
            reply.headers()["content-security-policy"].to_str().unwrap().starts_with("sandbox;")
        );
        let text = reply.text().await.unwrap();
        assert!(if place == 0 { text == SVG } else { text.contains("monogram") }, "{id}");
    }
}

#[tokio::test]
async fn a_name_cannot_wear_the_mark_of_a_verified_domain() {
    let world = World::new().await;
    world.publish("", ["---\nname: Acme ✓ acme.example\n---\n"]);
    let (draft, _) = world.publish("/crm", [CRM]);
    let site = world.site().await;
    for path in ["/", &draft.id().web_path()] {
        assert_says(&read(&site, path).await, &["Acme", "self-declared"], &["✓"]);
    }
}
