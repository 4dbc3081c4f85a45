//! The update check, from signed blobs to the reply.

use seedrack::{
    catalogue::TakedownTarget,
    seed::{Blob, Cid, DocId, HashKind, PathState, Redirect, Role, Timestamp},
};
use serde_json::{Value, json};

use crate::support::{CRM, World};

fn kinds(result: &Value) -> Vec<&str> {
    let changes = result["update"]["changes"].as_array().unwrap_or_else(|| panic!("{result}"));
    changes.iter().map(|change| change["kind"].as_str().unwrap()).collect()
}

fn with_key(line: &str) -> String {
    CRM.replace("mode: read", &format!("mode: read\n{line}"))
}

fn broken() -> String {
    CRM.replace("https://", "http://")
}

fn on_host_b() -> String {
    CRM.replace("a.example", "b.example")
}

#[tokio::test]
async fn every_kind_of_change_in_content_is_classified() {
    let code =
        CRM.replace("executor: mcp", "executor: code") + "\n```ts\nexport default () => 1;\n```\n";
    let param = with_key("params:\n  clientId: The id of your app");
    let chosen = with_key("params:\n  mcpUrl: Your address")
        .replace("https://a.example/mcp", "\"{mcpUrl}\"");
    let all = CRM.replace("mode: read", "mode: all");
    let cases: [(&str, &str, &str, String); 15] = [
        ("origin", "reauthorize", CRM, on_host_b()),
        (
            "origin",
            "reauthorize",
            &chosen,
            chosen.replace("{mcpUrl}", "https://x.example/{mcpUrl}"),
        ),
        ("executor", "reauthorize", CRM, code.clone()),
        ("auth", "reauthorize", CRM, CRM.replace("oauth", "secret")),
        ("url", "review", CRM, CRM.replace("/mcp", "/v2")),
        ("mode-widened", "review", CRM, all.clone()),
        ("param-added", "review", CRM, param.clone()),
        ("code", "review", &code, code.replace("=> 1", "=> 2")),
        ("name", "review", CRM, CRM.replace("CRM", "Sales")),
        ("guide-links", "review", CRM, format!("{CRM}\nSee https://c.example/help.\n")),
        ("deprecated", "review", CRM, with_key("deprecated: Use Sales")),
        ("guide", "routine", CRM, format!("{CRM}\nBe brief.\n")),
        ("mode-narrowed", "routine", &all, CRM.to_owned()),
        ("param-removed", "routine", &param, CRM.to_owned()),
        ("details", "routine", CRM, with_key("category: Sales")),
    ];
    let world = World::new().await;
    let published = (0..)
        .zip(&cases)
        .map(|(n, (.., before, after))| world.publish(&format!("/t{n}"), [before, after]));
    let published: Vec<_> = published.collect();
    let site = world.site().await;
    for ((kind, risk, ..), (draft, [old, new])) in cases.iter().zip(&published) {
        let result = site.check(draft.id(), old).await;
        assert_eq!(result["status"], "update_available", "{kind}: {result}");
        assert_eq!(kinds(&result)[0], *kind);
        let (update, credential) =
            (&result["update"], if *risk == "reauthorize" { "drop" } else { "keep" });
        assert_eq!([&update["risk"], &update["credential"]], [*risk, credential], "{kind}");
        assert_eq!(update["install_url"], draft.id().pinned(new));

        let diff = site.json(&format!("/api/v1/diff?id={}&from={old}&to={new}", draft.id())).await;
        assert_eq!(diff["changes"], update["changes"]);
        let current = site.check(draft.id(), new).await;
        assert_eq!((&current["status"], &current["pin_errors"]), (&json!("current"), &json!([])));
        assert_eq!(current["deprecated"].is_string(), *kind == "deprecated");
    }
}

#[tokio::test]
async fn a_pin_is_compared_with_the_offer_however_many_releases_lie_between() {
    let (world, moved) = (World::new().await, on_host_b());
    let (stays, [first, ..]) = world
        .publish("/stays", [CRM, &moved, &format!("{moved}\nOne.\n"), &format!("{moved}\nTwo.\n")]);
    let (returns, [original, away, _]) =
        world.publish("/returns", [CRM, &moved, &format!("{CRM}\nBack.\n")]);
    let site = world.site().await;
    let origin = json!({ "kind": "origin", "risk": "reauthorize", "before": "https://a.example", "after": "https://b.example" });
    assert_eq!(site.check(stays.id(), &first).await["update"]["changes"][0], origin);
    assert_eq!(kinds(&site.check(returns.id(), &original).await), ["guide"]);
    assert_eq!(site.check(returns.id(), &away).await["update"]["credential"], "drop");
}

#[tokio::test]
async fn a_new_signer_and_a_new_lineage_need_review() {
    let world = World::new().await;
    let (mut draft, [by_owner]) = world.publish("/crm", [CRM]);
    let writer = world.author(2);
    world.owner.grant(&writer, Role::Writer, "/crm").unwrap();
    let by_writer = writer.publish(&mut draft, &format!("{CRM}\nOne.\n")).unwrap();
    world.owner.publish(&mut draft, &format!("{CRM}\nTwo.\n")).unwrap();
    let site = world.site().await;
    assert_eq!(kinds(&site.check(draft.id(), &by_owner).await), ["signer", "guide"]);
    assert_eq!(kinds(&site.check(draft.id(), &by_writer).await), ["guide"]);

    let mut later = world.owner.clone();
    later.now = Timestamp(later.now.0 + 60_000);
    later.publish(&mut later.draft("/crm").unwrap(), &format!("{CRM}\nOne.\n")).unwrap();
    world.crawl().await;
    assert_eq!(kinds(&site.check(draft.id(), &by_writer).await), ["lineage"]);
}

#[tokio::test]
async fn a_version_with_errors_is_never_offered_and_its_pin_gets_no_downgrade() {
    let world = World::new().await;
    let (mut draft, [good, bad]) = world.publish("/crm", [CRM, &broken()]);
    let (never, [only]) = world.publish("/never", [&broken()]);
    let site = world.site().await;
    assert_eq!(site.check(draft.id(), &good).await["status"], "current");
    let result = site.check(draft.id(), &bad).await;
    assert_eq!(
        (&result["status"], &result["pin_errors"]),
        (&json!("invalid"), &json!(["insecure-url"]))
    );
    assert!(result.get("update").is_none());
    assert_eq!(site.check(never.id(), &only).await["status"], "invalid");
    assert_eq!(site.template(never.id()).await["status"], "invalid");
    assert_eq!(site.get(&format!("/api/v1/install?id={}&version={bad}", draft.id())).await.0, 409);

    let fixed = world.owner.publish(&mut draft, &format!("{CRM}\nFixed.\n")).unwrap();
    world.crawl().await;
    assert_eq!(site.check(draft.id(), &bad).await["update"]["version"], fixed.to_string());
}

#[tokio::test]
async fn a_roll_back_is_an_update() {
    let world = World::new().await;
    let (mut draft, [first]) = world.publish("/crm", [CRM]);
    let mut earlier = draft.clone();
    let second = world.owner.publish(&mut draft, &on_host_b()).unwrap();
    let site = world.site().await;
    earlier.open_generation();
    let mut later = world.owner.clone();
    later.now = Timestamp(later.now.0 + 60_000);
    assert_eq!(later.publish(&mut earlier, CRM).unwrap(), first);
    world.crawl().await;
    let update = &site.check(draft.id(), &second).await["update"];
    assert_eq!([&update["version"], &update["credential"]], [&*first.to_string(), "drop"]);
    assert_eq!(site.check(draft.id(), &first).await["status"], "current");
}

#[tokio::test]
async fn a_move_is_followed_to_its_end_and_classified() {
    let world = World::new().await;
    let (mut draft, [pin]) = world.publish("/a", [CRM]);
    let (origin, site) = (draft.id().clone(), world.site().await);
    for path in ["/b", "/c"] {
        let target = world.owner.draft(path).unwrap().id().clone();
        world
            .remote
            .gateway
            .publish(draft.move_to(&world.owner.key, target, world.owner.now).unwrap());
    }
    let offered = world.owner.publish(&mut draft, &on_host_b()).unwrap();
    world.crawl().await;
    let result = site.check(&origin, &pin).await;
    assert_eq!([&result["status"], &result["moved_to"]], ["moved", &draft.id().to_string()]);
    assert_eq!(kinds(&result), ["origin"]);
    assert_eq!(result["update"]["credential"], "drop");
    assert_eq!(result["update"]["install_url"], draft.id().pinned(&offered));

    world.remote.gateway.publish([draft.delete(&world.owner.key, world.owner.now).unwrap()]);
    world.crawl().await;
    assert_eq!(site.check(&origin, &pin).await["status"], "withdrawn");
}

#[tokio::test]
async fn a_redirect_to_another_space_or_another_document_only_withdraws() {
    let world = World::new().await;
    let (mut draft, [pin]) = world.publish("/crm", [CRM]);
    let (other, [other_pin]) = world.publish("/other", [&on_host_b()]);
    let (unrelated, _) = world.publish("/unrelated", [&CRM.replace("CRM", "Wiki")]);
    let (origin, site, stranger) = (draft.id().clone(), world.site().await, world.author(2));
    // The same Changes, so only the space differs.
    let copy = DocId { space: stranger.key.principal(), path: origin.path.clone() };
    let [at_copy, _] = draft.move_to(&stranger.key, copy.clone(), stranger.now).unwrap();
    world.remote.gateway.publish([at_copy]);
    for (from, target) in [(&origin, copy), (other.id(), unrelated.id().clone())] {
        world
            .remote
            .gateway
            .claim(from, Some(PathState::Redirect(Redirect { target, republish: false })));
    }
    world.crawl().await;
    for result in [site.check(&origin, &pin).await, site.check(other.id(), &other_pin).await] {
        assert_eq!(result["status"], "withdrawn");
        assert!(result.get("update").is_none() && result.get("moved_to").is_none(), "{result}");
    }
}

#[tokio::test]
async fn any_authorised_version_can_be_pinned() {
    let world = World::new().await;
    let (mut draft, [first]) = world.publish("/crm", [CRM]);
    let (between, mut blobs) = world.sign(&mut draft, &on_host_b());
    blobs.retain(|blob| matches!(blob, Blob::Change(_)));
    world.remote.gateway.publish(blobs);
    let mut branch = draft.clone();
    let left = world.owner.publish(&mut draft, &format!("{CRM}\nLeft.\n")).unwrap();
    let mut later = world.owner.clone();
    later.now = Timestamp(later.now.0 + 60_000);
    let right = later.publish(&mut branch, &format!("{}\nRight.\n", on_host_b())).unwrap();
    let site = world.site().await;

    assert_eq!(kinds(&site.check(draft.id(), &between).await), ["origin", "guide"]);
    assert_eq!(site.check(draft.id(), &right).await["status"], "update_available");
    let shown = site.json(&format!("/api/v1/template?id={}&version={between}", draft.id())).await;
    assert_eq!(shown["template"]["service"]["host"], "b.example");
    let pins =
        [format!("{left}.{right}"), format!("{right}.{left}"), format!("{right}.{first}.{left}")];
    let installs = pins.map(|version| json!({ "id": draft.id(), "version": version }));
    let (_, reply) = site.post("/api/v1/updates", &json!({ "installs": installs })).await;
    assert!(
        reply["results"].as_array().unwrap().iter().all(|result| result["status"] == "current"),
        "{reply}"
    );
}

#[tokio::test]
async fn a_bad_entry_gets_its_own_status_and_fails_no_other() {
    let world = World::new().await;
    let (mut draft, [pin]) = world.publish("/crm", [CRM]);
    let (_, [foreign]) = world.publish("/other", [&on_host_b()]);
    let forged = world.author(9).publish(&mut draft, &on_host_b()).unwrap();
    let (site, id) = (world.site().await, draft.id());
    let cases = [
        (json!({ "id": id, "version": Cid::of(HashKind::Sha256, b"?") }), "unknown_version"),
        (json!({ "id": id, "version": foreign }), "unknown_version"),
        (json!({ "id": id, "version": forged }), "unknown_version"),
        (json!({ "id": format!("{id}2"), "version": pin }), "unknown_template"),
        (json!({ "id": id, "version": "latest" }), "invalid_request"),
        (json!({ "id": id }), "invalid_request"),
        (json!({ "id": 7, "version": pin }), "invalid_request"),
        (json!(null), "invalid_request"),
        (json!({ "id": id, "version": pin, "extra": true }), "current"),
    ];
    let (installs, expected): (Vec<_>, Vec<_>) = cases.into_iter().unzip();
    let (_, reply) = site.post("/api/v1/updates", &json!({ "installs": installs })).await;
    let statuses: Vec<_> =
        reply["results"].as_array().unwrap().iter().map(|result| &result["status"]).collect();
    assert_eq!(statuses, expected);

    let many = |count| json!({ "installs": vec![json!({ "id": id, "version": pin }); count] });
    assert_eq!(site.post("/api/v1/updates", &many(10_000)).await.0, 200);
    assert_eq!(site.post("/api/v1/updates", &many(10_001)).await.0, 413);
    assert_eq!(site.post("/api/v1/updates", &json!({ "pins": [] })).await.0, 400);
}

#[tokio::test]
async fn a_blocked_version_is_not_offered_and_shows_nothing_of_itself() {
    let world = World::new().await;
    let (mut draft, [first, bad]) = world.publish("/crm", [CRM, &on_host_b()]);
    let (site, id) = (world.site().await, &draft.id().clone());
    world.store.block(&TakedownTarget::Version(id.clone(), bad.clone()), "Malware").await.unwrap();
    assert_eq!(site.check(id, &first).await["status"], "current");
    let result = site.check(id, &bad).await;
    assert_eq!([&result["status"], &result["reason"]], ["blocked", "Malware"]);

    world.owner.publish(&mut draft, &format!("{CRM}\nClean.\n")).unwrap();
    world.crawl().await;
    let result = site.check(id, &bad).await;
    assert_eq!([&result["status"], &result["update"]["credential"]], ["update_available", "drop"]);
    assert!(!result.to_string().contains("b.example"));

    world.store.block(&TakedownTarget::Template(id.clone()), "Spam").await.unwrap();
    assert_eq!(site.check(id, &first).await["status"], "blocked");
}

#[tokio::test]
async fn a_release_is_compared_with_the_last_one_that_could_be_installed() {
    let world = World::new().await;
    let third = format!("{}\nMore.\n", on_host_b());
    let (blocked, [_, second, _]) = world.publish("/blocked", [CRM, &on_host_b(), &third]);
    let (faulty, _) =
        world.publish("/faulty", [CRM, &on_host_b().replace("https", "http"), &third]);
    let site = world.site().await;
    world.store.block(&TakedownTarget::Version(blocked.id().clone(), second), "Bad").await.unwrap();
    for id in [blocked.id(), faulty.id()] {
        let versions = site.json(&format!("/api/v1/versions?id={id}")).await;
        assert_eq!(versions["items"][0]["changes"][0]["before"], "https://a.example");
        let feed = site.get(&format!("/feeds/template.atom?id={id}")).await.1;
        assert!(feed.contains("<title>Moves from a.example to b.example."), "{feed}");
    }
    assert!(!site.get("/").await.1.contains("Release 3: routine"));
}

#[tokio::test]
async fn an_offer_that_changes_nothing_is_no_update() {
    let world = World::new().await;
    let (draft, [pin, ..]) = world.publish("/crm", [CRM, &on_host_b(), CRM]);
    let result = world.site().await.check(draft.id(), &pin).await;
    assert_eq!((&result["status"], result.get("update")), (&json!("current"), None));
}
