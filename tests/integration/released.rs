//! A database written by release 0.1 must open whole in every later one. Never write it again:
//! when the format changes, add a migration, and add the new release's database beside it.

use std::path::Path;

use seedrack::{
    seed::{Timestamp, proof::Proven},
    store::{Database, Store},
};
use serde_json::Value;
use sqlx::{
    AnyConnection, AssertSqlSafe, Connection, Row, SqlSafeStr,
    migrate::{Migration, MigrationType, Migrator},
};

use crate::support::{World, new_postgres_database};

/// The same rows, under the schema of release 0.1.
async fn copy_to_postgres(file: &Path, server: &str) -> Database {
    let url = new_postgres_database(server).await;
    let mut from = AnyConnection::connect(&format!("sqlite:{}", file.display())).await.unwrap();
    let mut to = AnyConnection::connect(&url).await.unwrap();
    let schema = include_str!("../../migrations/0001_catalogue.sql").into_sql_str();
    let first = Migration::new(1, "catalogue".into(), MigrationType::Simple, schema, false);
    Migrator::with_migrations(vec![first]).run(&mut to).await.unwrap();
    let tables =
        "SELECT name FROM sqlite_master WHERE type = 'table' AND name <> '_sqlx_migrations'";
    for table in sqlx::query_scalar::<_, String>(tables).fetch_all(&mut from).await.unwrap() {
        let rows = sqlx::query(AssertSqlSafe(format!("SELECT * FROM {table}")));
        for row in rows.fetch_all(&mut from).await.unwrap() {
            let places = Vec::from_iter((1..=row.len()).map(|at| format!("${at}"))).join(",");
            let mut insert =
                sqlx::query(AssertSqlSafe(format!("INSERT INTO {table} VALUES ({places})")));
            for at in 0..row.len() {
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

#[tokio::test]
async fn the_database_of_release_0_1_opens_whole() {
    let mut world = World::new().await;
    let file = world.folder.path().join("released.db");
    std::fs::write(&file, include_bytes!("../data/release-0.1.db")).unwrap();
    let database = match std::env::var("SEEDRACK_TEST_POSTGRES") {
        Ok(server) => copy_to_postgres(&file, &server).await,
        Err(_) => Database::File(file),
    };
    world.store = Store::open(&database).await.unwrap();
    let site = world.serve(world.config()).await;
    let id = |path| world.owner.draft(path).unwrap().id().clone();
    let expected: Value = serde_json::from_str(include_str!("../data/release-0.1.json")).unwrap();
    assert_eq!(site.json("/api/v1/changes").await["items"], expected["log"]["items"]);
    let since = format!("/api/v1/changes?cursor={}", expected["log"]["cursor"].as_str().unwrap());
    assert_eq!(site.json(&since).await["items"], Value::Array(Vec::new()));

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
