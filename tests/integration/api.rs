//! The JSON API and the feeds, apart from the update check.

use reqwest::Method;
use seedrack::{
    catalogue::TakedownTarget,
    seed::{DocId, PathState, Role, Timestamp, Version, proof::Proven},
    server::Config,
};
use serde_json::{Value, json};

use crate::support::{CRM, Site, World};

async fn feed(site: &Site, path: &str) -> Vec<String> {
    let (status, body) = site.get(path).await;
    assert_eq!(status, 200, "{body}");
    let feed: atom_syndication::Feed = body.parse().unwrap();
    feed.entries.into_iter().map(|entry| entry.title.value).collect()
}

/// Every reply that can hold something of two versions of a template.
async fn all_replies(site: &Site, id: &DocId, [old, new]: &[Version; 2]) -> String {
    let (space, page) = (id.space, id.web_path());
    let mut paths = vec![
        "/".to_owned(),
        "/api/v1/templates".to_owned(),
        "/api/v1/changes".to_owned(),
        "/feeds/new.atom".to_owned(),
        "/v0.1/servers?include_deleted=true".to_owned(),
        format!("/hm/{space}"),
        format!("{page}/:versions"),
        format!("{page}/:diff?from={old}&to={new}"),
        format!("/feeds/publisher/{space}.atom"),
        format!("/feeds/template.atom?id={id}"),
        format!("/api/v1/versions?id={id}"),
        format!("/api/v1/diff?id={id}&from={old}&to={new}"),
        format!("/api/v1/diff?id={id}&from={new}&to={old}"),
    ];
    let mut replies = String::new();
    for version in [old, new] {
        paths.extend(
            ["template", "install", "proof"]
                .map(|route| format!("/api/v1/{route}?id={id}&version={version}")),
        );
        paths.extend([
            format!("{page}?v={version}"),
            format!("/feeds/pins.atom?pin={id}%3Fv={version}"),
        ]);
        replies += &site.check(id, version).await.to_string();
    }
    for path in paths {
        let (status, body) = site.get(&path).await;
        assert!(status < 500, "{path}");
        replies += &body;
    }
    replies
}

#[tokio::test]
async fn private_and_blocked_content_leaves_every_reply() {
    let world = World::new().await;
    let marked =
        CRM.replace("CRM", "Zanzibar").replace("a.example", "zanzibar.example") + "\nZanzibar.\n";
    let (draft, versions) = world.publish("/crm", [CRM, &marked]);
    let (site, id) = (world.site().await, draft.id());
    let shows =
        async || all_replies(&site, id, &versions).await.to_lowercase().contains("zanzibar");
    let targets = [
        TakedownTarget::Template(id.clone()),
        TakedownTarget::Version(id.clone(), versions[1].clone()),
        TakedownTarget::Space(id.space),
        TakedownTarget::Signer(id.space),
    ];
    for target in &targets {
        assert!(shows().await);
        world.store.block(target, "Spam").await.unwrap();
        assert!(!shows().await, "{target}");
        world.store.unblock(target).await.unwrap();
    }
    world.remote.gateway.claim(id, Some(PathState::Private));
    world.crawl().await;
    assert!(!shows().await);
    assert_eq!(site.template(id).await["status"], "withdrawn");
}

#[tokio::test]
async fn a_manifest_and_its_proof_are_all_that_an_installer_needs() {
    let world = World::new().await;
    let writer = world.author(2);
    world.owner.grant(&writer, Role::Writer, "").unwrap();
    let mut draft = world.owner.draft("/connectors/2nd-crm").unwrap();
    let text = CRM
        .replace("a.example", "{org}.a.example")
        .replace("mode: read", "params:\n  org: Your organisation");
    let version = writer.publish(&mut draft, &text).unwrap();
    let site = world.site().await;
    let manifest = site.json(&format!("/api/v1/install?id={}", draft.id())).await;
    assert_eq!(manifest["install_url"], draft.id().pinned(&version));
    assert_eq!(manifest["credential_origin"], "https://{org}.a.example");
    assert_eq!([&manifest["params"][0]["kind"], &manifest["roles"][0]["name"]], ["label", "oauth"]);

    let path = manifest["proof_url"].as_str().unwrap().strip_prefix(&site.url).unwrap();
    let bundle = site.request(Method::GET, path).await.send().await.unwrap().bytes().await.unwrap();
    let proven = Proven::from_bundle(&bundle, Timestamp::now()).unwrap();
    assert_eq!((&proven.id, &proven.replayed.version), (draft.id(), &version));
    for at in 0..bundle.len() {
        let mut altered = bundle.to_vec();
        altered[at] ^= 1;
        assert!(Proven::from_bundle(&altered.into(), Timestamp::now()).is_err(), "byte {at}");
    }
}

#[tokio::test]
async fn a_tool_prefix_survives_edits_and_moves_and_is_no_other_publishers() {
    let world = World::new().await;
    let (mut draft, _) = world.publish("/docs", [CRM]);
    let stranger = world.author(2);
    let mut namesake = stranger.draft("/docs").unwrap();
    stranger.publish(&mut namesake, CRM).unwrap();
    let site = world.site().await;
    let prefix = async |id: &DocId| {
        site.json(&format!("/api/v1/install?id={id}")).await["tool_prefix"].take()
    };
    let first = prefix(draft.id()).await;
    assert!(regex::Regex::new("^[a-z][a-z0-9_]{1,31}$").unwrap().is_match(first.as_str().unwrap()));
    assert_ne!(prefix(namesake.id()).await, first);

    world.owner.publish(&mut draft, &CRM.replace("CRM", "Wiki")).unwrap();
    let target = world.owner.draft("/wiki").unwrap().id().clone();
    let blobs = draft.move_to(&world.owner.key, target.clone(), world.owner.now).unwrap();
    world.remote.gateway.publish(blobs);
    world.crawl().await;
    assert_eq!(prefix(&target).await, first);
}

#[tokio::test]
async fn the_registry_api_finds_a_version_of_five_heads_by_the_name_that_it_lists() {
    let world = World::new().await;
    let (draft, _) = world.publish("/crm", [CRM]);
    let mut owner = world.owner.clone();
    for branch in 0..5 {
        owner.now.0 += 60_000;
        owner.publish(&mut draft.clone(), &format!("{CRM}\nBranch {branch}.\n")).unwrap();
    }
    let site = world.site().await;
    let versions = format!("/v0.1/servers/hm.{}%2Fcrm/versions", draft.id().space);
    let latest = site.json(&format!("{versions}/latest")).await;
    let version = latest["server"]["version"].as_str().unwrap();
    assert_eq!(version.split('.').count(), 5);
    assert_eq!(site.json(&format!("{versions}/{version}")).await, latest);
    assert_eq!(site.json(&format!("/v0.1/servers?version={version}")).await["servers"][0], latest);
}

#[tokio::test]
async fn the_registry_api_pages_through_a_server_s_versions_newest_first() {
    let world = World::new().await;
    let texts = [1, 2, 3].map(|number| format!("{CRM}\nTake {number}.\n"));
    let (draft, [first, second, third]) =
        world.publish("/crm", texts.each_ref().map(String::as_str));
    let site = world.site().await;
    let versions = format!("/v0.1/servers/hm.{}%2Fcrm/versions", draft.id().space);
    let page = async |query: &str| {
        let mut page = site.json(&format!("{versions}?{query}")).await;
        let servers = page["servers"].as_array().unwrap().iter();
        let listed = Value::from_iter(servers.map(|item| item["server"]["version"].clone()));
        (listed, page["metadata"]["nextCursor"].take())
    };
    let (listed, cursor) = page("limit=2").await;
    assert_eq!(listed, json!([third, second]));
    let rest = page(&format!("limit=2&cursor={}", cursor.as_str().unwrap())).await;
    assert_eq!(rest, (json!([first]), Value::Null));
    assert_eq!(page("cursor=&updated_since=").await, (json!([third, second, first]), Value::Null));
    assert_eq!(site.get(&format!("{versions}?cursor=nonsense")).await.0, 400);
}

#[tokio::test]
async fn feeds_lead_with_the_risk_and_answer_conditional_gets() {
    const RISK: &str = "Moves from a.example to b.example. You will have to sign in again.";
    let world = World::new().await;
    let (mut draft, [pin]) = world.publish("/crm", [CRM]);
    let (other, [current]) = world.publish("/other", [&CRM.replace("CRM", "\"<b>&\\uFFFF\"")]);
    let (site, id) = (world.site().await, draft.id().clone());
    let pins = format!("/feeds/pins.atom?pin={id}%3Fv={pin}&pin={}%3Fv={current}", other.id());
    assert_eq!(feed(&site, &pins).await, [""; 0]);
    assert!(feed(&site, "/feeds/new.atom").await.iter().any(|title| title.starts_with("<b>&")));
    let tag =
        site.request(Method::GET, &pins).await.send().await.unwrap().headers()["etag"].clone();
    let again = async || {
        site.request(Method::GET, &pins)
            .await
            .header("if-none-match", &tag)
            .send()
            .await
            .unwrap()
            .status()
    };
    assert_eq!(again().await, 304);

    // The host changes in a release that nobody can install, and is still reported.
    let moved = CRM.replace("a.example", "b.example");
    for text in [moved.replace("https://", "http://"), moved] {
        world.owner.publish(&mut draft, &text).unwrap();
    }
    world.crawl().await;
    assert_eq!(again().await, 200);
    for path in [
        &pins,
        &format!("/feeds/template.atom?id={id}"),
        &format!("/feeds/publisher/{}.atom", id.space),
    ] {
        assert_eq!(feed(&site, path).await[0], format!("{RISK} (CRM)"));
    }
    world.remote.gateway.claim(&id, Some(PathState::Deleted));
    world.crawl().await;
    assert_eq!(feed(&site, &pins).await, ["Withdrawn: a gateway says that it was deleted. (CRM)"]);
    assert_eq!(
        site.get(&format!("{pins}{}", format!("&pin={id}%3Fv={pin}").repeat(49))).await.0,
        400
    );
}

#[tokio::test]
async fn the_registry_api_pages_through_mcp_versions_and_reports_removals() {
    let world = World::new().await;
    let keyed = CRM.replace("oauth", "secret");
    let (draft, [_, latest, _]) =
        world.publish("/a/crm", [CRM, &keyed, &CRM.replace("https", "http")]);
    let (spam, _) = world.publish("/spam", [&CRM.replace("CRM", "Spam")]);
    world
        .publish("/sql", ["---\nname: Sales\nexecutor: sql\nauth: secret\n---\nCustomer: name.\n"]);
    let site = world.site().await;
    let (mut servers, mut cursor) = (Vec::<Value>::new(), Some(String::new()));
    while let Some(after) = cursor {
        let page = site.json(&format!("/v0.1/servers?limit=1&cursor={after}")).await;
        servers.extend(page["servers"].as_array().unwrap().clone());
        cursor = page["metadata"]["nextCursor"].as_str().map(str::to_owned);
    }
    assert_eq!(servers.len(), 3);
    assert!(!json!(servers).to_string().contains("read"));

    let server = &site
        .json(&format!("/v0.1/servers/hm.{}%2Fa.crm/versions/latest", draft.id().space))
        .await["server"];
    assert_eq!(server["version"], latest.to_string());
    let value = server["remotes"][0]["headers"][0]["value"].as_str().unwrap();
    assert!(value.starts_with("Bearer {MCP_TOKEN_A_EXAMPLE_"), "{value}");
    assert_eq!(site.json("/v0.1/servers?search=SPAM&version=latest").await["metadata"]["count"], 1);

    world.store.block(&TakedownTarget::Template(spam.id().clone()), "Spam").await.unwrap();
    assert_eq!(site.json("/v0.1/servers?search=spam").await["metadata"]["count"], 0);
    let changed = site.json("/v0.1/servers?search=spam&updated_since=2020-01-01T00:00:00Z").await;
    assert_eq!(
        changed["servers"][0]["_meta"]["io.modelcontextprotocol.registry/official"]["status"],
        "deleted"
    );
}

#[tokio::test]
async fn errors_are_problem_documents_that_any_origin_may_read() {
    let world = World::new().await;
    let site = world.site().await;
    let cases = [
        (Method::GET, "/api/v1/template", 400),
        (Method::GET, "/api/v1/template?id=nonsense", 400),
        (Method::GET, "/api/v1/changes?wait=-1", 400),
        (Method::GET, "/api/v1/nothing", 404),
        (Method::GET, "/api/v1/updates", 405),
        (Method::POST, "/api/v1/updates", 400),
    ];
    for (method, path, status) in cases {
        let response = site
            .request(method, path)
            .await
            .header("origin", "https://a.example")
            .send()
            .await
            .unwrap();
        assert_eq!(response.headers()["content-type"], "application/problem+json", "{path}");
        assert_eq!(response.headers()["access-control-allow-origin"], "*");
        assert_eq!(response.json::<Value>().await.unwrap()["status"], status, "{path}");
    }
}

#[tokio::test]
async fn a_proxy_header_names_the_client_only_when_configured() {
    let world = World::new().await;
    for (header, is_limited) in [(None, true), (Some("x-forwarded-for"), false)] {
        let client_ip_header = header.map(|name| name.parse().unwrap());
        let site = world.serve(Config { rate_limit: 1, client_ip_header, ..world.config() }).await;
        let mut refusals = 0;
        for number in 0..30 {
            let request = site.request(Method::GET, "/feeds/new.atom").await;
            let response = request
                .header("x-forwarded-for", format!("10.0.0.1, 192.0.2.{number}"))
                .send()
                .await
                .unwrap();
            refusals += usize::from(
                response.status() == 429 && response.headers().contains_key("retry-after"),
            );
        }
        assert_eq!(refusals > 0, is_limited);
        assert_eq!(site.get("/api/v1/changes").await.0, 200);
    }
}

#[tokio::test]
async fn the_openapi_document_spells_words_as_replies_do() {
    let world = World::new().await;
    let description = world.site().await.json("/openapi.json").await;
    let schemas = &description["components"]["schemas"];
    assert_eq!(schemas["Executor"]["enum"], json!(["mcp", "sql", "code"]));
    assert_eq!(schemas["RuleId"]["enum"][0], "invalid-yaml");
}
