//! Every address here is this test's own server on loopback.

use std::time::Duration;

use axum::{Json, http::StatusCode, response::Html};
use seedrack::{probe::Prober, seed::Draft, server::Config};
use serde_json::json;

use crate::support::{CRM, Remote, Site, World, eventually};

async fn probed(world: &World, allows_private: bool) -> Site {
    world.crawl().await;
    world
        .serve(Config {
            prober: Some(Prober::new(allows_private, Duration::from_secs(3600)).unwrap()),
            ..world.config()
        })
        .await
}

async fn outcome(site: &Site, draft: &Draft) -> serde_json::Value {
    eventually("it is probed", async || site.template(draft.id()).await["probe"].is_object()).await;
    site.template(draft.id()).await["probe"]["outcome"].take()
}

#[tokio::test]
async fn endpoints_are_told_apart_and_probed_once() {
    let (world, service) = (World::new().await, Remote::start().await);
    let url = &service.url;
    let challenge = format!("Bearer resource_metadata=\"{url}/resource\"");
    service.answer(
        "/modern",
        Json(json!({ "id": 1, "result": { "supportedVersions": ["2026-07-28"] } })),
    );
    let events = ": hello\r\n\r\nevent: message\r\ndata: {\"id\":1,\r\ndata: \"result\":{\"protocolVersion\":\"2025-11-25\"}}\r\n\r\n";
    service.answer("/legacy", ([("content-type", "text/event-stream")], events));
    service.answer("/oauth-authorization-server", Json(json!({ "issuer": url.to_string() })));
    service.answer("/.well-known/", StatusCode::NOT_FOUND);
    service.answer("/login", (StatusCode::UNAUTHORIZED, [("www-authenticate", challenge)]));
    service.answer("/resource", Json(json!({ "authorization_servers": [url.to_string()] })));
    service.answer("/page", Html("<h1>Welcome</h1>"));
    service.answer("/down", StatusCode::BAD_GATEWAY);
    service.answer(
        "/hm/api/config",
        Json(json!({ "registeredAccountUid": world.owner.key.principal() })),
    );
    let cases = [
        ("modern", "reachable"),
        ("legacy", "reachable"),
        ("login", "needs_client_id"),
        ("page", "not_mcp"),
        ("down", "unreachable"),
    ];
    let at = |path| CRM.replace("https://a.example/mcp", &format!("{url}/{path}"));
    let drafts = cases.map(|(path, _)| world.publish(&format!("/{path}"), [&at(path)]).0);
    let (home, impostor) = (format!("---\nname: Acme\nsiteUrl: {url}\n---\n"), world.author(2));
    world.publish("", [&home]);
    impostor.publish(&mut impostor.draft("").unwrap(), &home).unwrap();
    let mut copy = impostor.draft("/copy").unwrap();
    impostor.publish(&mut copy, &at("modern")).unwrap();

    let site = probed(&world, true).await;
    for ((path, expected), draft) in cases.iter().zip(&drafts) {
        assert_eq!(outcome(&site, draft).await, *expected, "{path}");
    }
    assert_eq!(outcome(&site, &copy).await, "reachable");
    let domain = async |draft: &Draft| {
        site.template(draft.id()).await["publisher"]["verified_domain"].take()
    };
    eventually("the domain is verified", async || domain(&drafts[0]).await == "127.0.0.1").await;
    assert_eq!(domain(&copy).await, json!(null));
    // It is asked what it is, and then for its tools.
    assert_eq!(service.take_requests().iter().filter(|path| *path == "/modern").count(), 2);
}

#[tokio::test]
async fn without_resource_metadata_the_servers_own_origin_says_how_to_sign_in() {
    let world = World::new().await;
    let site = probed(&world, true).await;
    for (number, (metadata, expected)) in (0..).zip([
        (None, "needs_sign_in"),
        (Some(json!({})), "needs_client_id"),
        (Some(json!({ "registration_endpoint": "/register" })), "needs_sign_in"),
    ]) {
        let service = Remote::start().await;
        if let Some(mut metadata) = metadata {
            metadata["issuer"] = service.url.to_string().into();
            service.answer("/.well-known/oauth-authorization-server", Json(metadata));
        }
        service.answer("/.well-known/", StatusCode::NOT_FOUND);
        service.answer("/mcp", StatusCode::UNAUTHORIZED);
        let text = CRM.replace("https://a.example", &service.url.to_string());
        let (draft, _) = world.publish(&format!("/{number}"), [&text]);
        world.crawl().await;
        assert_eq!(outcome(&site, &draft).await, expected, "{number}");
    }
}

#[tokio::test]
async fn a_home_document_that_is_a_template_has_a_probe_of_its_site_and_one_of_its_endpoint() {
    let (world, service) = (World::new().await, Remote::start().await);
    let config = json!({ "registeredAccountUid": world.owner.key.principal() });
    service.answer("/hm/api/config", Json(config));
    service.answer("/mcp", Html("<h1>Welcome</h1>"));
    let text = CRM.replace("https://a.example", &service.url.to_string());
    let (home, _) =
        world.publish("", [&text.replace("mode: read", &format!("siteUrl: {}", service.url))]);
    let site = probed(&world, true).await;
    assert_eq!(outcome(&site, &home).await, "not_mcp");
    eventually("the domain is verified", async || {
        site.template(home.id()).await["publisher"]["verified_domain"] == "127.0.0.1"
    })
    .await;

    // A later template's probe shows that another round has passed, and it alone wrote anything.
    let (later, _) = world.publish("/later", [&text]);
    let revision = async || {
        let catalogue = world.store.catalogue(world.scope.clone()).await.unwrap();
        catalogue.get(home.id()).unwrap().revision
    };
    let settled = revision().await;
    world.crawl().await;
    assert_eq!(outcome(&site, &later).await, "not_mcp");
    assert_eq!(revision().await, settled);
}

#[tokio::test]
async fn by_default_a_probe_reaches_no_private_address() {
    let (world, service) = (World::new().await, Remote::start().await);
    let by_number = CRM.replace("https://a.example", &service.url.to_string());
    let (by_number, _) = world.publish("/number", [&by_number]);
    let by_name = CRM
        .replace("https://a.example", &service.url.to_string().replace("127.0.0.1", "localhost"));
    let (by_name, _) = world.publish("/name", [&by_name]);
    let site = probed(&world, false).await;
    assert_eq!(
        [outcome(&site, &by_number).await, outcome(&site, &by_name).await],
        ["unreachable"; 2]
    );
    assert_eq!(service.take_requests(), [""; 0]);
}
