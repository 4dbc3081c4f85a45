//! `block --host`.

use seedrack::{
    catalogue::{Domain, DomainError, TakedownTarget},
    seed::Timestamp,
};
use serde_json::json;

use crate::support::{CRM, World, eventually};

fn reaching(url: &str, params: &str) -> String {
    CRM.replace("https://a.example/mcp", &format!("\"{url}\"\n{params}"))
}

async fn block(world: &World, domain: &str) -> usize {
    world
        .store
        .block(&TakedownTarget::Host(domain.parse().unwrap()), "Steals tokens")
        .await
        .unwrap()
}

#[test]
fn a_domain_has_one_spelling_and_is_no_public_suffix() {
    for text in [
        "bad.example",
        "BAD.example.",
        "https://bad.example:8443/mcp",
        "*.bad.example",
        "ｂａｄ。example",
    ] {
        assert_eq!(text.parse::<Domain>().unwrap().to_string(), "bad.example");
    }
    for text in ["com", "co.uk", "github.io", "example."] {
        assert!(matches!(text.parse::<Domain>(), Err(DomainError::PublicSuffix(_))), "{text}");
    }
    assert!(matches!("two words".parse::<Domain>(), Err(DomainError::Malformed)));
}

#[tokio::test]
async fn a_blocked_host_stays_blocked_under_any_key_and_spelling() {
    let world = World::new().await;
    let param = |presets: &str| format!("params:\n  x:\n    description: Which\n    {presets}");
    let many = Vec::from_iter((0..300).map(|number| format!("r{number}"))).join(", ");
    let cases = [
        (reaching("https://bad.example/mcp", ""), true),
        (reaching("https://MCP.Bad.Example.:8443/mcp", ""), true),
        (reaching("https://ｂａｄ.example/mcp", ""), true),
        (reaching("https://xn--bd-via.example/mcp", ""), true),
        (reaching("https://{x}.bad.example/mcp", "params:\n  x: Which"), true),
        (reaching("{x}", &param("default: https://BAD.example:444/mcp")), true),
        (reaching("https://{x}/mcp", &param("choices: [a.example, eu.bad.example]")), true),
        (
            reaching("https://{x}.shared.example/mcp", &param(&format!("choices: [{many}, evil]"))),
            true,
        ),
        (reaching("https://notbad.example/mcp", ""), false),
        (reaching("https://bad.example.a.example/bad.example", ""), false),
        (reaching("https://{x}.shared.example/mcp", &param("default: good")), false),
        (reaching("{x}", "params:\n  x: Which"), false),
    ];
    let publish = |key: u8| {
        let (author, mut ids) = (world.author(key), Vec::new());
        for (number, (text, _)) in cases.iter().enumerate() {
            let mut draft = author.draft(&format!("/{number}")).unwrap();
            author.publish(&mut draft, text).unwrap();
            ids.push(draft.id().clone());
        }
        ids
    };
    let (earlier, site) = (publish(2), world.site().await);
    assert_eq!(block(&world, "bad.example").await, 6);
    assert_eq!(
        [block(&world, "bäd.example").await, block(&world, "evil.shared.example").await],
        [1, 1]
    );
    let later = publish(3);
    world.crawl().await;
    for (id, (text, is_blocked)) in earlier.iter().chain(&later).zip(cases.iter().cycle()) {
        let status = site.template(id).await["status"].take();
        assert_eq!(status, if *is_blocked { "blocked" } else { "listed" }, "{text}");
    }

    let open = later.last().unwrap();
    let resolve = async |url| {
        site.post("/api/v1/resolve", &json!({ "id": open, "params": { "x": url } })).await
    };
    eventually("the block is read", async || {
        resolve("https://EU.bad.example.:8443/mcp").await.0 == 422
    })
    .await;
    assert_eq!(resolve("https://notbad.example/mcp").await.0, 200);
    let form = site.request(reqwest::Method::POST, &format!("{}/:setup", open.web_path())).await;
    let form = form
        .header("content-type", "application/x-www-form-urlencoded")
        .body("x=https://bad.example/mcp");
    let page = form.send().await.unwrap().text().await.unwrap();
    assert!(page.contains("blocked that host") && !page.contains("claude mcp add"), "{page}");

    world.store.unblock(&TakedownTarget::Host("bad.example".parse().unwrap())).await.unwrap();
    assert_eq!(site.template(&later[0]).await["status"], "listed");
}

#[tokio::test]
async fn a_version_between_releases_cannot_slip_past_a_blocked_host() {
    let mut world = World::new().await;
    let (mut draft, _) = world.publish("/crm", [CRM]);
    let (between, blobs) = world.sign(&mut draft, &reaching("https://bad.example/mcp", ""));
    world.remote.gateway.publish(blobs.into_iter().filter(|blob| blob.reference().is_none()));
    world.owner.now = Timestamp(world.owner.now.0 + 1);
    world.owner.publish(&mut draft, &format!("{CRM}\nBack.\n")).unwrap();
    let (site, install) =
        (world.site().await, format!("/api/v1/install?id={}&version={between}", draft.id()));
    assert_eq!(site.get(&install).await.0, 200);
    block(&world, "bad.example").await;
    assert_eq!(site.get(&install).await.0, 409);
    assert_eq!(site.check(draft.id(), &between).await["reason"], "Steals tokens");
}
