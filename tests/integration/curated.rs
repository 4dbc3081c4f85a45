//! A marketplace that offers only approved versions.

use std::collections::BTreeSet;

use seedrack::{
    catalogue::TakedownTarget,
    seed::{DocId, PathState, Version},
    store::Store,
};
use serde_json::{Value, json};

use crate::support::{CRM, Site, World};

async fn curated() -> World {
    let mut world = World::new().await;
    world.scope.is_curated = true;
    world
}

/// The status, the version that is proposed, and whether the reason is a lack of approval.
async fn told(site: &Site, id: &DocId, pin: &Version) -> Value {
    let result = site.check(id, pin).await;
    let is_unapproved = result["reason"].as_str().is_some_and(|it| it.contains("not approved"));
    json!([result["status"], result["update"]["version"], is_unapproved])
}

#[tokio::test]
async fn the_update_check_follows_each_approval_on_two_replicas() {
    let world = curated().await;
    let (mut draft, [first]) = world.publish("/crm", [CRM]);
    let id = &draft.id().clone();
    let other = Site::start(Store::open(&world.database).await.unwrap(), world.config()).await;
    let sites = [world.site().await, other];
    let expect = async |pin: &Version, expected: Value| {
        for site in &sites {
            assert_eq!(told(site, id, pin).await, expected);
        }
    };
    let (current, held) = (|| json!(["current", null, false]), || json!(["blocked", null, true]));
    expect(&first, held()).await;
    world.store.approve(id, &first, None).await.unwrap();
    expect(&first, current()).await;

    let second = world.owner.publish(&mut draft, &format!("{CRM}\nMore.\n")).unwrap();
    world.crawl().await;
    expect(&first, current()).await;
    expect(&second, held()).await;
    world.store.approve(id, &second, Some("Read it".into())).await.unwrap();
    expect(&first, json!(["update_available", second, false])).await;
    expect(&second, current()).await;

    assert!(world.store.revoke(id, &first).await.unwrap());
    expect(&first, json!(["update_available", second, true])).await;
    world.store.revoke(id, &second).await.unwrap();
    expect(&second, held()).await;

    let log = sites[1].json("/api/v1/changes").await;
    let events = Vec::from_iter(log["items"].as_array().unwrap().iter().map(|item| &item["event"]));
    assert_eq!(events, ["listed", "updated", "version_blocked", "blocked"]);
}

#[tokio::test]
async fn an_approval_outlasts_no_block_or_withdrawal_and_follows_no_move() {
    let world = curated().await;
    let [(blocked, [a]), (deleted, [b]), (mut moved, [c])] = ["/blocked", "/deleted", "/moved"]
        .map(|path| world.publish(path, [&CRM.replace("CRM", path)]));
    let (site, origin) = (world.site().await, moved.id().clone());
    for (id, version) in [(blocked.id(), &a), (deleted.id(), &b), (&origin, &c)] {
        world.store.approve(id, version, None).await.unwrap();
    }
    let (block, target) = (
        TakedownTarget::Version(blocked.id().clone(), a.clone()),
        world.owner.draft("/new").unwrap(),
    );
    world.store.block(&block, "Leak").await.unwrap();
    world.remote.gateway.claim(deleted.id(), Some(PathState::Deleted));
    world
        .remote
        .gateway
        .publish(moved.move_to(&world.owner.key, target.id().clone(), world.owner.now).unwrap());
    world.crawl().await;
    assert_eq!(site.check(blocked.id(), &a).await["reason"], "Leak");
    assert_eq!(site.check(deleted.id(), &b).await["status"], "withdrawn");

    world.store.unblock(&block).await.unwrap();
    world.remote.gateway.claim(deleted.id(), None);
    world.crawl().await;
    for (id, version) in [(blocked.id(), &a), (deleted.id(), &b), (&origin, &c), (target.id(), &c)]
    {
        assert_eq!(told(&site, id, version).await, json!(["blocked", null, true]), "{id}");
    }
    world.store.approve(target.id(), &c, None).await.unwrap();
    assert_eq!(site.check(&origin, &c).await["status"], "moved");
    assert_eq!(
        world.store.approvals().await.unwrap().iter().filter(|it| it.ended.is_some()).count(),
        3
    );
}

#[tokio::test]
async fn a_block_is_shown_as_one_whatever_its_reason_says() {
    let world = curated().await;
    let (draft, [first, _]) = world.publish("/crm", [CRM, &format!("{CRM}\nMore.\n")]);
    let (site, id) = (world.site().await, draft.id());
    let page = async |tab| site.get(&format!("{}{tab}", id.web_path())).await.1;
    assert!(page("").await.contains("This connector is not approved"));
    let reason = site.template(id).await["block_reason"].as_str().unwrap().to_owned();
    assert_eq!(reason, "It is not approved by this marketplace");

    world.store.approve(id, &first, None).await.unwrap();
    assert!(page("/:versions").await.contains("<strong>Not approved</strong>"));
    let second = draft.version().unwrap().clone();
    world.store.block(&TakedownTarget::Version(id.clone(), second), &reason).await.unwrap();
    assert!(page("/:versions").await.contains("Blocked by the operator"));
    world.store.block(&TakedownTarget::Template(id.clone()), &reason).await.unwrap();
    assert!(page("").await.contains("This connector is blocked"));
}

#[tokio::test]
async fn a_yank_ends_an_approval() {
    let world = curated().await;
    let (mut draft, [first]) = world.publish("/crm", [CRM]);
    let (site, id) = (world.site().await, &draft.id().clone());
    world.store.approve(id, &first, None).await.unwrap();
    let yank = format!("yanked: [{{version: {first}, reason: Wrong}}]\nmode:");
    world.owner.publish(&mut draft, &CRM.replace("mode:", &yank)).unwrap();
    world.crawl().await;
    assert_eq!(told(&site, id, &first).await, json!(["blocked", null, true]));
}

/// Each route is asked for the approved version, for a later one, and for a template with none.
#[tokio::test]
async fn no_route_offers_an_unapproved_version() {
    let world = curated().await;
    let held_text =
        |name| CRM.replace("a.example", "held.example").replace("CRM", name) + "\nHeldword.\n";
    let (crm, [approved, later]) = world.publish("/crm", [CRM, &held_text("CRM")]);
    let (never, [only]) = world.publish("/never", [&held_text("Heldname")]);
    let (site, space) = (world.site().await, crm.id().space);
    world.store.approve(crm.id(), &approved, None).await.unwrap();

    let (mut replies, mut walked) = (Vec::new(), BTreeSet::new());
    for (id, version) in [(crm.id(), &approved), (crm.id(), &later), (never.id(), &only)] {
        let (page, pin) = (id.web_path(), id.pinned(version));
        let name = format!("hm.{space}%2F{}", &id.path.as_str()[1..]);
        let mut reads = vec![
            "/".to_owned(),
            "/?q=held".to_owned(),
            "/sitemap.xml".to_owned(),
            "/feeds/new.atom".to_owned(),
            "/v0.1/servers?include_deleted=true".to_owned(),
            format!("/v0.1/servers/{name}/versions"),
            format!("/v0.1/servers/{name}/versions/{version}"),
            format!("/hm/{space}"),
            format!("/badge/{}.svg?show=version", &page[4..]),
            format!("/feeds/template.atom?id={id}"),
            format!("/feeds/publisher/{space}.atom"),
            format!("/feeds/pins.atom?pin={}", crm.id().pinned(&approved)),
            "/api/v1/templates".to_owned(),
            "/api/v1/changes".to_owned(),
            "/api/v1/status".to_owned(),
            format!("/api/v1/versions?id={id}"),
            format!("/api/v1/tools?id={id}"),
            format!("/api/v1/diff?id={id}&from={approved}&to={version}"),
        ];
        for route in ["template", "install", "proof"] {
            reads.extend([
                format!("/api/v1/{route}?id={id}"),
                format!("/api/v1/{route}?id={id}&version={version}"),
            ]);
        }
        for view in ["", "/:versions", "/:diff", "/:reviews", "/:source", "/:setup", "/:tools"] {
            reads.extend([format!("{page}{view}"), format!("{page}{view}?v={version}")]);
        }
        for path in reads {
            walked.extend(path.split('?').next().map(str::to_owned));
            replies.push((site.get(&path).await.1, path));
        }
        let installs =
            json!([{ "id": crm.id(), "version": approved }, { "id": id, "version": version }]);
        let tool = |name, arguments| json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": { "name": name, "arguments": arguments } });
        for (path, body) in [
            ("/api/v1/updates", json!({ "installs": [installs[0]] })),
            ("/api/v1/resolve", json!({ "id": id, "version": version })),
            ("/api/v1/submissions", json!({ "url": pin })),
            ("/api/v1/lint", json!("")),
            ("/mcp", tool("search_connectors", json!({ "query": "crm" }))),
            ("/mcp", tool("get_connector", json!({ "id": id, "version": version }))),
        ] {
            walked.insert(path.to_owned());
            let request = site.request(reqwest::Method::POST, path).await.json(&body);
            let reply = request
                .header("accept", "application/json, text/event-stream")
                .send()
                .await
                .unwrap();
            replies.push((reply.text().await.unwrap(), path.to_owned()));
        }
    }

    let installs = [crm.id().pinned(&later), never.id().pinned(&only)];
    for (reply, path) in &replies {
        let marks = ["held.example", "Heldword", "Heldname", &installs[0], &installs[1]];
        assert_eq!(marks.iter().find(|mark| reply.contains(**mark)), None, "{path}: {reply}");
        let is_list =
            ["/feeds/", "/v0.1/servers?", "/api/v1/changes"].iter().any(|it| path.starts_with(it));
        assert!(!is_list || !reply.contains(&later.to_string()), "{path}: {reply}");
    }
    assert!(replies.iter().filter(|(reply, _)| reply.contains("a.example")).count() > 20);
    let described = site.json("/openapi.json").await;
    let missed = Vec::from_iter(
        described["paths"].as_object().unwrap().keys().filter(|it| !walked.contains(*it)),
    );
    assert!(missed.is_empty(), "add these routes to this test: {missed:?}");

    // Whoever approves can compare it, and is given no way to install it.
    let (status, diff) =
        site.get(&format!("{}/:diff?from={approved}&to={later}", crm.id().web_path())).await;
    assert!(
        status == 200 && diff.contains("held.example") && diff.contains("not approved"),
        "{diff}"
    );
    assert!(!diff.contains(&installs[0]));
}
