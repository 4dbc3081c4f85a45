//! A gateway, a database and a server, all real and all of one test's own. The database is
//! PostgreSQL if `SEEDRACK_TEST_POSTGRES` names a server, and SQLite otherwise.

mod remote;
mod site;

use std::time::Duration;

use seedrack::{
    catalogue::Scope,
    crawl::{Crawler, Leftovers},
    demo::Author,
    net::gateway::{GatewayUrl, Options},
    seed::{Blob, Draft, Timestamp, Version, markdown},
    server::Config,
    store::{Database, Store},
};
use sqlx::{AssertSqlSafe, Connection};
use tempfile::TempDir;

pub(crate) use remote::Remote;
pub(crate) use site::Site;

const PATIENCE: Duration = Duration::from_secs(60);

/// A template with no findings, for tests to vary with `replace`.
pub(crate) const CRM: &str = "---
name: CRM
executor: mcp
service:
  url: https://a.example/mcp
auth: oauth
mode: read
---
Look customers up by name.
";

pub(crate) struct World {
    pub(crate) remote: Remote,
    pub(crate) owner: Author,
    pub(crate) store: Store,
    pub(crate) database: Database,
    pub(crate) scope: Scope,
    pub(crate) gateways: Vec<GatewayUrl>,
    pub(crate) options: Options,
    pub(crate) folder: TempDir,
}

impl World {
    pub(crate) async fn new() -> Self {
        let (remote, folder) = (Remote::start().await, TempDir::new().unwrap());
        let database = match std::env::var("SEEDRACK_TEST_POSTGRES") {
            Ok(server) => Database::Url(new_postgres_database(&server).await),
            Err(_) => Database::File(folder.path().join("seedrack.db")),
        };
        Self {
            owner: Author::new(&remote.gateway, [1; 32], Timestamp(1_700_000_000_000)),
            store: Store::open(&database).await.unwrap(),
            gateways: vec![remote.url.clone()],
            scope: Scope::default(),
            options: Options::default(),
            remote,
            database,
            folder,
        }
    }

    /// Another key, which publishes to the same gateway.
    pub(crate) fn author(&self, number: u8) -> Author {
        Author::new(&self.remote.gateway, [number; 32], self.owner.now)
    }

    /// Has the owner publish each text in turn at a new path.
    pub(crate) fn publish<const N: usize>(
        &self,
        path: &str,
        texts: [&str; N],
    ) -> (Draft, [Version; N]) {
        let mut draft = self.owner.draft(path).unwrap();
        let versions = texts.map(|text| self.owner.publish(&mut draft, text).unwrap());
        (draft, versions)
    }

    /// Has the owner sign the next version, and publishes nothing.
    pub(crate) fn sign(&self, draft: &mut Draft, text: &str) -> (Version, Vec<Blob>) {
        let document = markdown::parse(text, markdown::Form::Markdown).unwrap().into_document();
        let revision = draft.revise(&self.owner.key, &document, self.owner.now).unwrap().unwrap();
        (revision.version, revision.blobs)
    }

    pub(crate) fn crawler(&self) -> Crawler {
        Crawler::new(self.store.clone(), self.scope.clone(), &self.gateways, self.options).unwrap()
    }

    pub(crate) async fn try_crawl(&self) -> Leftovers {
        self.crawler().crawl().await.unwrap()
    }

    pub(crate) async fn crawl(&self) {
        let leftovers = self.try_crawl().await;
        assert!(leftovers.is_empty(), "{leftovers:?}");
    }

    /// Of a server that does not crawl by itself.
    pub(crate) fn config(&self) -> Config {
        Config {
            listen: ([127, 0, 0, 1], 0).into(),
            public_url: None,
            site: Default::default(),
            index_folder: self.folder.path().join(format!("index-{}", fastrand::u64(..))),
            gateways: self.gateways.clone(),
            gateway_options: self.options,
            scope: self.scope.clone(),
            crawl: None,
            prober: None,
            model: seedrack::search::ModelSource::None,
            rate_limit: 0,
            client_ip_header: None,
            reach: Default::default(),
            is_demo: false,
        }
    }

    pub(crate) async fn serve(&self, config: Config) -> Site {
        Site::start(self.store.clone(), config).await
    }

    /// Crawls, and then serves. The site goes on to show later crawls too.
    pub(crate) async fn site(&self) -> Site {
        self.crawl().await;
        self.serve(self.config()).await
    }

    /// Changes the database behind the store's back.
    pub(crate) async fn tamper(&self, sql: &'static str) {
        sqlx::raw_sql(sql).execute(&mut self.connect().await).await.unwrap();
    }

    pub(crate) async fn count(&self, sql: &'static str) -> i64 {
        sqlx::query_scalar(sql).fetch_one(&mut self.connect().await).await.unwrap()
    }

    pub(crate) async fn connect(&self) -> sqlx::AnyConnection {
        let url = match &self.database {
            Database::Url(url) => url.clone(),
            Database::File(path) => format!("sqlite:{}", path.display()),
        };
        sqlx::AnyConnection::connect(&url).await.unwrap()
    }
}

pub(crate) async fn new_postgres_database(server: &str) -> String {
    let name = format!("seedrack_test_{:016x}", fastrand::u64(..));
    let mut db = sqlx::PgConnection::connect(server).await.unwrap();
    sqlx::raw_sql(AssertSqlSafe(format!("CREATE DATABASE {name}"))).execute(&mut db).await.unwrap();
    let mut url = url::Url::parse(server).unwrap();
    url.set_path(&name);
    url.into()
}

/// Waits until `check` holds. The limit only keeps a failing test from hanging.
pub(crate) async fn eventually(what: &str, check: impl AsyncFn() -> bool) {
    let waiting = async {
        while !check().await {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    };
    assert!(tokio::time::timeout(PATIENCE, waiting).await.is_ok(), "never happened: {what}");
}
