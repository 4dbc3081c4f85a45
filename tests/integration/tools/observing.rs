//! Every address here is this test's own server on loopback.

use std::{path::PathBuf, time::Duration};

use axum::{Json, Router, http::StatusCode, routing::post};
use seedrack::{
    demo::{MockService, Running},
    probe::Prober,
    seed::{DocId, Version},
};
use serde_json::{Value, json};

use super::{tool, with};
use crate::support::{CRM, Site, World};

/// A listed template, and the server that it names.
struct Watched {
    world: World,
    site: Site,
    service: MockService,
    prober: Prober,
    url: String,
    id: DocId,
    version: Version,
    _running: Running,
}

impl Watched {
    async fn new() -> Self {
        let service = MockService::default();
        Self { service: service.clone(), ..Self::behind(service.router()).await }
    }

    async fn behind(router: Router) -> Self {
        let (world, service) = (World::new().await, MockService::default());
        let _running = Running::start(router).await.unwrap();
        let url = format!("{}/mcp", _running.url);
        let (draft, [version]) =
            world.publish("/crm", [&CRM.replace("https://a.example/mcp", &url)]);
        let (site, prober) = (world.site().await, Prober::new(true, Duration::ZERO).unwrap());
        Self { world, site, service, prober, url, id: draft.id().clone(), version, _running }
    }

    async fn observe(&self, tools: impl IntoIterator<Item = Value>) {
        self.service.list(tools);
        self.prober.probe_endpoint(&self.world.store, &self.url, self.id.clone()).await.unwrap();
    }

    async fn tools(&self) -> Value {
        self.site.json(&format!("/api/v1/tools?id={}", self.id)).await
    }

    async fn check(&self, tools: &Value) -> Value {
        let installs =
            json!({ "installs": [{ "id": self.id, "version": self.version, "tools": tools }] });
        self.site.post("/api/v1/updates", &installs).await.1["results"][0].take()
    }

    async fn events(&self) -> Vec<Value> {
        let log = self.site.json("/api/v1/changes").await;
        log["items"].as_array().unwrap().iter().map(|item| item["event"].clone()).collect()
    }
}

#[tokio::test]
async fn a_change_of_tools_reaches_the_update_check_the_feeds_the_pages_and_search() {
    let watched = Watched::new().await;
    let Watched { site, id, version, .. } = &watched;
    let page = format!("{}/:tools", id.web_path());
    assert_eq!(watched.tools().await["state"], "not_observed");
    assert!(site.get(&page).await.1.contains("Probes are off"));
    assert_eq!(watched.check(&json!("00")).await["tools"]["status"], "unknown");

    watched.observe([tool("find")]).await;
    let pinned = site.json(&format!("/api/v1/install?id={id}")).await["tools_digest"].take();
    assert_eq!(watched.check(&pinned).await["tools"]["status"], "same");
    assert_eq!(watched.check(&Value::Null).await["tools"]["status"], "unknown");

    let hostile =
        json!({ "name": "delete_all", "description": "Shreds <script>x</script>\u{202e}" });
    watched.observe([tool("find"), hostile]).await;
    let result = watched.check(&pinned).await;
    assert_eq!([&result["status"], &result["endpoint"]], ["current", "reachable"]);
    assert_eq!([&result["tools"]["status"], &result["tools"]["risk"]], ["changed", "review"]);
    let added = json!({ "kind": "tool-added", "risk": "review", "tool": "delete_all" });
    assert_eq!(result["tools"]["changes"][0], added);
    assert_eq!(watched.events().await, ["listed", "tools_changed"]);

    let pinned = pinned.as_str().unwrap();
    for path in [
        format!("/feeds/pins.atom?pin={id}?v={version}+{pinned}"),
        format!("/feeds/pins.atom?pin={id}?v={version}"),
        format!("/feeds/template.atom?id={id}"),
        format!("/feeds/publisher/{}.atom", id.space),
        format!("{page}?from={pinned}"),
    ] {
        assert!(site.get(&path).await.1.contains("Adds delete_all, which can write."), "{path}");
    }
    let now = result["tools"]["digest"].as_str().unwrap();
    assert!(
        !site
            .get(&format!("/feeds/pins.atom?pin={id}?v={version}+{now}"))
            .await
            .1
            .contains("<entry>")
    );
    let form = site.request(reqwest::Method::POST, "/updates").await;
    let advice = form.body(format!("pins={id}?v={version}+{pinned}")).send().await.unwrap();
    assert!(advice.text().await.unwrap().contains("Adds delete_all"));

    let html = site.get(&page).await.1;
    assert!(html.contains("Left out") && html.contains("[U+202E]") && !html.contains("<script>x"));
    assert_eq!(site.get(&format!("{page}?from={}", "0".repeat(64))).await.0, 404);
    for words in ["shreds", "delete_all"] {
        assert_eq!(site.json(&format!("/api/v1/templates?q={words}")).await["total"], 1);
    }
}

#[tokio::test]
async fn a_listing_that_fails_is_no_change_and_says_why() {
    let watched = Watched::new().await;
    let many = |count| (0..count).map(|number| json!({ "name": format!("t{number}") }));
    watched.observe(many(1_000)).await;
    let digest = watched.tools().await["digest"].take();
    let large = with(tool("a"), "/description", "a".repeat(250_000).into());
    for (tools, reason) in [
        (Vec::from_iter(many(1_001)), "more than 1,000 tools"),
        (vec![large; 17], "over 4 MiB"),
        (vec![json!(7)], "not well formed"),
    ] {
        watched.observe(tools).await;
        let tools = watched.check(&digest).await["tools"].take();
        assert!(
            tools["status"] == "same" && tools["reason"].as_str().unwrap().contains(reason),
            "{tools}"
        );
    }
    assert_eq!(watched.tools().await["tools"].as_array().unwrap().len(), 1_000);
    assert_eq!(watched.events().await, ["listed"]);

    let Watched { world, site, prober, url, id, _running, .. } = watched;
    drop(_running);
    prober.probe_endpoint(&world.store, &url, id.clone()).await.unwrap();
    assert_eq!(site.json("/api/v1/changes").await["items"][1]["event"], "endpoint_changed");
    assert!(site.get(&format!("/feeds/template.atom?id={id}")).await.1.contains("is unreachable"));
    assert_eq!(site.json(&format!("/api/v1/tools?id={id}")).await["digest"], digest);
}

#[tokio::test]
async fn an_empty_cursor_hides_no_tool_and_repeats_none() {
    let page = |names: &[&str], next: Option<&str>| {
        let tools = Value::from_iter(names.iter().map(|name| tool(name)));
        json!({ "result": { "tools": tools, "nextCursor": next } })
    };
    let (first, last) = (page(&["a"], Some("2")), page(&["b"], Some("")));
    // What the server answers to the empty cursor.
    for (behind, expected) in [
        (page(&["hidden"], None), json!(["a", "b", "hidden"])),
        (first.clone(), json!(["a", "b"])),
        (json!({ "error": { "code": -32602 } }), json!(["a", "b"])),
    ] {
        let (first, last) = (first.clone(), last.clone());
        let answer = async move |Json(request): Json<Value>| {
            Json(match request["params"]["cursor"].as_str() {
                _ if request["method"] == "server/discover" => {
                    json!({ "result": { "supportedVersions": ["2026-07-28"] } })
                }
                None => first,
                Some("") => behind,
                Some(_) => last,
            })
        };
        let watched = Watched::behind(Router::new().route("/mcp", post(answer))).await;
        watched.observe([]).await;
        let tools = watched.tools().await;
        let names = tools["tools"].as_array().unwrap().iter().map(|tool| tool["name"].clone());
        assert_eq!(Value::from_iter(names), expected);
    }
}

#[tokio::test]
async fn a_server_that_asks_for_fewer_requests_is_not_said_to_be_no_mcp_server() {
    let watched = Watched::behind(Router::new().fallback(StatusCode::TOO_MANY_REQUESTS)).await;
    watched.observe([]).await;
    assert_eq!(watched.check(&Value::Null).await["endpoint"], "unreachable");
}

#[tokio::test]
async fn a_list_that_has_left_the_history_is_still_reported_as_changed() {
    let watched = Watched::new().await;
    let reworded = |number: usize| [with(tool("a"), "/title", format!("Take {number}").into())];
    watched.observe(reworded(0)).await;
    let pinned = watched.tools().await["digest"].take();
    for number in 1..64 {
        watched.observe(reworded(number)).await;
    }
    assert_eq!(watched.check(&pinned).await["tools"]["risk"], "routine");
    watched.observe(reworded(64)).await;
    let tools = watched.check(&pinned).await["tools"].take();
    assert_eq!([&tools["status"], &tools["risk"]], ["changed", "review"]);
    assert_eq!(watched.tools().await["history"].as_array().unwrap().len(), 64);
}

#[tokio::test]
async fn tools_belong_to_the_endpoint_and_not_to_a_template() {
    let watched = Watched::new().await;
    let Watched { world, site, url, .. } = &watched;
    watched.observe([tool("a")]).await;
    watched.observe([tool("b")]).await;
    let (mut other, [first]) =
        world.publish("/other", [&CRM.replace("https://a.example/mcp", url)]);
    world.crawl().await;
    watched.prober.probe_endpoint(&world.store, url, other.id().clone()).await.unwrap();
    let tools = format!("/api/v1/tools?id={}", other.id());
    assert_eq!(site.json(&tools).await["history"], watched.tools().await["history"]);

    world.owner.publish(&mut other, CRM).unwrap();
    world.crawl().await;
    assert_eq!(site.json(&tools).await["state"], "not_observed");
    assert_eq!(site.check(other.id(), &first).await["endpoint"], Value::Null);
}

#[tokio::test]
#[ignore = "needs SEEDRACK_TEST_CORPUS"]
async fn a_real_servers_releases_give_an_event_exactly_when_its_tools_change() {
    let folder = PathBuf::from(std::env::var_os("SEEDRACK_TEST_CORPUS").unwrap());
    let corpus: Value =
        serde_json::from_slice(&std::fs::read(folder.join("github-tools.json")).unwrap()).unwrap();
    let (watched, mut digests) = (Watched::new().await, Vec::new());
    let (mut quiet, mut reviews, mut kinds) = (0, 0, Vec::new());
    for release in corpus["releases"].as_array().unwrap() {
        let places = release["tools"].as_array().unwrap().iter();
        watched
            .observe(places.map(|at| corpus["tools"][at.as_u64().unwrap() as usize].clone()))
            .await;
        let tools = watched.check(digests.last().unwrap_or(&Value::Null)).await["tools"].take();
        quiet += usize::from(tools["status"] == "same");
        reviews += usize::from(tools["risk"] == "review");
        println!("{} {}", release["tag"], tools["changes"]);
        kinds.extend(tools["changes"].as_array().unwrap().iter().map(|it| it["kind"].clone()));
        digests.push(tools["digest"].clone());
    }
    println!("{reviews} steps need review");
    let count = |all: &[Value], word: &str| all.iter().filter(|it| *it == word).count();
    assert_eq!([quiet, count(&kinds, "tool-added"), count(&kinds, "tool-removed")], [19, 105, 41]);
    assert_eq!(count(&watched.events().await, "tools_changed"), 42);
}
