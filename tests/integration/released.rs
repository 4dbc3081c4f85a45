//! A database written by a release must open whole in every later one. Never write it again:
//! when the format changes, add a migration, and add the new release's database beside it.

use std::path::Path;

use seedrack::{
    catalogue::TakedownTarget,
    seed::{DocId, Timestamp, proof::Proven},
    store::{Database, Store},
};
use serde_json::{Value, json};
use sqlx::{AnyConnection, AssertSqlSafe, Connection, Row, ValueRef, migrate::Migrator};

use crate::support::{Site, World, new_postgres_database};

/// The same rows, under the file's own schema.
async fn copy_to_postgres(file: &Path, server: &str) -> Database {
    let url = new_postgres_database(server).await;
    let mut from = AnyConnection::connect(&format!("sqlite:{}", file.display())).await.unwrap();
    let mut to = AnyConnection::connect(&url).await.unwrap();
    let last = sqlx::query_scalar("SELECT MAX(version) FROM _sqlx_migrations");
    let last: i64 = last.fetch_one(&mut from).await.unwrap();
    let all = Migrator::new(Path::new("migrations")).await.unwrap();
    let applied = all.iter().filter(|migration| migration.version <= last).cloned();
    Migrator::with_migrations(applied.collect()).run(&mut to).await.unwrap();
    let tables =
        "SELECT name FROM sqlite_master WHERE type = 'table' AND name <> '_sqlx_migrations'";
    for table in sqlx::query_scalar::<_, String>(tables).fetch_all(&mut from).await.unwrap() {
        let rows = sqlx::query(AssertSqlSafe(format!("SELECT * FROM {table}")));
        for row in rows.fetch_all(&mut from).await.unwrap() {
            // A bound NULL would need its column's type.
            let filled = Vec::from_iter(
                (0..row.len()).filter(|at| !row.try_get_raw(*at).unwrap().is_null()),
            );
            let place =
                |at| filled.binary_search(&at).map_or("NULL".into(), |it| format!("${}", it + 1));
            let places = Vec::from_iter((0..row.len()).map(place)).join(",");
            let mut insert =
                sqlx::query(AssertSqlSafe(format!("INSERT INTO {table} VALUES ({places})")));
            for at in filled {
                insert = match (row.try_get::<i64, _>(at), row.try_get::<String, _>(at)) {
                    (Ok(number), _) => insert.bind(number),
                    (_, Ok(text)) => insert.bind(text),
                    _ => insert.bind(row.get::<Vec<u8>, _>(at)),
                };
            }
            insert.execute(&mut to).await.unwrap();
        }
    }
    Database::Url(url)
}

async fn opened(database: &[u8]) -> World {
    let mut world = World::new().await;
    let file = world.folder.path().join("released.db");
    std::fs::write(&file, database).unwrap();
    let database = match std::env::var("SEEDRACK_TEST_POSTGRES") {
        Ok(server) => copy_to_postgres(&file, &server).await,
        Err(_) => Database::File(file),
    };
    world.store = Store::open(&database).await.unwrap();
    world
}

/// Opening adds no entry, and a cursor of that time still stands at the log's end.
async fn assert_log(site: &Site, expected: &Value) {
    assert_eq!(site.json("/api/v1/changes").await["items"], expected["items"]);
    let since = format!("/api/v1/changes?cursor={}", expected["cursor"].as_str().unwrap());
    assert_eq!(site.json(&since).await["items"], json!([]));
}

#[tokio::test]
async fn the_database_of_release_0_1_opens_whole() {
    let world = opened(include_bytes!("../data/release-0.1.db")).await;
    let site = world.serve(world.config()).await;
    let id = |path| world.owner.draft(path).unwrap().id().clone();
    let expected: Value = serde_json::from_str(include_str!("../data/release-0.1.json")).unwrap();
    assert_log(&site, &expected["log"]).await;

    let statuses = [
        ("/crm", "listed"),
        ("/invalid", "invalid"),
        ("/deleted", "withdrawn"),
        ("/old", "moved"),
        ("/new", "listed"),
        ("/spam", "blocked"),
    ];
    for (path, status) in statuses {
        let template = site.template(&id(path)).await;
        assert_eq!([&template["status"], &template["publisher"]["name"]], [status, "Acme"]);
        assert_eq!(template["first_seen"], expected["first_seen"][path]);
    }
    let crm = id("/crm");
    assert_eq!(site.template(&crm).await["probe"]["outcome"], "needs_sign_in");
    let versions = site.json(&format!("/api/v1/versions?id={crm}")).await;
    let oldest = versions["items"][1]["version"].as_str().unwrap().parse().unwrap();
    let update = &site.check(&crm, &oldest).await["update"];
    assert_eq!([&update["credential"], &update["changes"][1]["kind"]], ["drop", "signer"]);

    let proof = site.request(reqwest::Method::GET, &format!("/api/v1/proof?id={crm}")).await;
    let proof = proof.send().await.unwrap().bytes().await.unwrap();
    assert_eq!(Proven::from_bundle(&proof, Timestamp::now()).unwrap().id, crm);
    let catalogue = world.store.catalogue(world.scope.clone()).await.unwrap();
    let reviews = world.store.reviews(catalogue.get(&crm).unwrap(), 0, 10).await.unwrap();
    assert_eq!(reviews.items[0].body[0].text, "Works well.");
    assert_eq!(world.store.takedowns().await.unwrap()[0].reason, "Spam");
    assert_eq!(world.remote.take_requests(), [""; 0]);
}

#[tokio::test]
async fn a_site_that_release_0_1_verified_stays_verified() {
    let mut world = World::new().await;
    let file = world.folder.path().join("released.db");
    std::fs::write(&file, include_bytes!("../data/release-0.1.db")).unwrap();
    world.database = Database::File(file);
    let probe = r#"INSERT INTO probes SELECT id, '{"url":"https://acme.example/","outcome":"reachable","time":1}'
        FROM entries WHERE id NOT LIKE 'hm://%/%'"#;
    world.tamper(probe).await;
    world.store = Store::open(&world.database).await.unwrap();
    world.owner.now = Timestamp::now();
    let (home, _) = world.publish("", ["---\nname: Acme\nsiteUrl: https://acme.example\n---\n"]);
    world.crawler().submit(home.id()).await.unwrap_err();
    let site = world.serve(world.config()).await;
    let crm = site.template(world.owner.draft("/crm").unwrap().id()).await;
    assert_eq!(crm["publisher"]["verified_domain"], "acme.example");
    assert_eq!(crm["probe"]["outcome"], "needs_sign_in");
}

#[tokio::test]
async fn the_database_of_release_0_2_opens_whole() {
    const CRM: [&str; 3] = [
        "bafyreicgkeoezuami2ydfkifaoa4zha4rmlhkacxi4dpj2fzhjg2i6kfuu",
        "bafyreifk3apqkg2hxza2tnbd66vypf5uyoecaiuitehmu4nwdrtcoxz4om",
        "bafyreiabtk6pbdy6j3jpkgyxze3qa6pp7slcyddamzjzsdnl55bmhkeoea",
    ];
    const BAD: &str = "bafyreicza5lrun6nehicd26ftdccdg5l3e4cs2v7ef2dl5gztrqj7horje";
    const WIKI: &str = "bafyreidy5o3tz37jhefzchatrmwrgwfkzxc4i3klaywh5bva2uk4jleq3i";
    let mut world = opened(include_bytes!("../data/release-0.2.db")).await;
    let expected: Value = serde_json::from_str(include_str!("../data/release-0.2.json")).unwrap();
    let id = |path| {
        format!("hm://{}{path}", expected["space"].as_str().unwrap()).parse::<DocId>().unwrap()
    };
    let site = world.serve(world.config()).await;
    assert_log(&site, &expected["logs"]["open"]).await;
    for (path, status) in [("/crm", "listed"), ("/wiki", "listed"), ("/bad", "blocked")] {
        let template = site.template(&id(path)).await;
        assert_eq!([&template["status"], &template["publisher"]["name"]], [status, "Acme"]);
        assert_eq!(template["first_seen"], expected["first_seen"][path]);
    }
    let crm = id("/crm");
    let proof = site.request(reqwest::Method::GET, &format!("/api/v1/proof?id={crm}")).await;
    let proof = proof.send().await.unwrap().bytes().await.unwrap();
    assert_eq!(Proven::from_bundle(&proof, Timestamp::now()).unwrap().id, crm);

    let (tools, history) =
        (site.json(&format!("/api/v1/tools?id={crm}")).await, &expected["tool_history"]);
    assert_eq!(tools["history"], *history);
    assert_eq!(
        [&tools["instructions"], &tools["observed"]],
        ["Be brief.", "2027-01-08T01:42:54.668Z"]
    );
    let brief = |tool: &Value| json!([tool["name"], tool["description"], tool["read_only"]]);
    assert_eq!(
        Value::from_iter(tools["tools"].as_array().unwrap().iter().map(brief)),
        json!([["delete_all", "Shreds every record.", false], ["find", "Finds a customer.", true]])
    );
    let installs =
        json!({ "installs": [{ "id": crm, "version": CRM[0], "tools": history[1]["digest"] }] });
    let result = site.post("/api/v1/updates", &installs).await.1["results"][0].take();
    assert_eq!([&result["update"]["version"], &result["endpoint"]], [CRM[2], "reachable"]);
    assert_eq!(result["tools"]["changes"], history[0]["changes"]);

    let [block] = &world.store.takedowns().await.unwrap()[..] else { panic!("one block") };
    assert_eq!(block.target, TakedownTarget::Host("bad.example".parse().unwrap()));
    let approvals = world.store.approvals().await.unwrap().into_iter();
    assert_eq!(
        Value::from_iter(approvals.map(|it| json!([it.version, it.reason, it.ended.is_some()]))),
        json!([
            [CRM[0], "Ticket 1", false],
            [CRM[1], null, false],
            [CRM[2], "Ticket 3", true],
            [BAD, null, true]
        ])
    );

    world.scope.is_curated = true;
    let site = world.serve(world.config()).await;
    assert_log(&site, &expected["logs"]["curated"]).await;
    let unapproved = "It is not approved by this marketplace";
    for (path, pin, told) in [
        ("/crm", CRM[0], json!(["update_available", CRM[1], null])),
        ("/crm", CRM[1], json!(["current", null, null])),
        ("/crm", CRM[2], json!(["blocked", null, unapproved])),
        ("/wiki", WIKI, json!(["blocked", null, unapproved])),
        ("/bad", BAD, json!(["blocked", null, "Steals tokens"])),
    ] {
        let result = site.check(&id(path), &pin.parse().unwrap()).await;
        assert_eq!(json!([result["status"], result["update"]["version"], result["reason"]]), told);
    }
    assert_eq!(world.remote.take_requests(), [""; 0]);
}
