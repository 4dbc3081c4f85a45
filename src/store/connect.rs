//! Opening the database and bringing its schema up to date.

use std::{path::PathBuf, sync::Arc, time::Duration};

use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use sqlx::{
    AnyPool, ConnectOptions, Connection, Executor, SqlSafeStr,
    any::{AnyConnectOptions, AnyPoolOptions},
    migrate::{MigrateError, Migration, MigrationType, Migrator},
};
use tokio::sync::{Notify, watch};

use super::{
    Pools, Result, Store, StoreError, commit,
    sql::{execute, params, select},
};

const MIGRATIONS: &[(&str, &str)] = &[
    ("catalogue", include_str!("../../migrations/0001_catalogue.sql")),
    ("fetch failures", include_str!("../../migrations/0002_fetch_failures.sql")),
    ("site probes", include_str!("../../migrations/0003_site_probes.sql")),
    ("shared versions", include_str!("../../migrations/0004_shared_versions.sql")),
    ("tools", include_str!("../../migrations/0005_tools.sql")),
    ("approvals", include_str!("../../migrations/0006_approvals.sql")),
    ("namesakes", include_str!("../../migrations/0007_namesakes.sql")),
];

/// `synchronous = FULL`, because a log entry that a client has read must survive a power cut.
const SQLITE_SETUP: &str = "PRAGMA busy_timeout = 60000; PRAGMA journal_mode = WAL; \
    PRAGMA synchronous = FULL; PRAGMA wal_autocheckpoint = 8000; \
    PRAGMA journal_size_limit = 67108864";

/// Changes by other processes are found by asking this often.
const POLL_INTERVAL: Duration = Duration::from_millis(200);

#[derive(Clone)]
pub enum Database {
    File(PathBuf),
    /// `postgres://…` or `sqlite:…`. It may hold a password, so it is never printed.
    Url(String),
}

impl Store {
    pub async fn open(database: &Database) -> Result<Self> {
        sqlx::any::install_default_drivers();
        let url = match database {
            Database::Url(url) => url.clone(),
            Database::File(path) => {
                let path = percent_encode(path.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC);
                format!("sqlite:{path}?mode=rwc")
            }
        };
        let options = url.parse::<AnyConnectOptions>()?.disable_statement_logging();
        let is_shared = options.database_url.scheme() != "sqlite";
        let setup = if is_shared { "SET client_min_messages = warning" } else { SQLITE_SETUP };
        let pool = AnyPoolOptions::new()
            .max_connections(6)
            .acquire_timeout(Duration::from_secs(if is_shared { 5 } else { 60 }))
            .test_before_acquire(is_shared)
            .after_connect(move |db, _| Box::pin(async move { db.execute(setup).await.map(drop) }));
        // A pool keeps trying until it times out, and then no longer says why.
        let mut trial = options.connect().await?;
        trial.execute(setup).await?;
        trial.close().await?;
        let pool = pool.connect_with(options).await?;
        migrate(&pool).await?;

        let mut db = pool.acquire().await?;
        let read = "SELECT store FROM clock";
        if select::<String, 0>(&mut db, read, []).await?.is_empty() {
            let id = format!("{:032x}", fastrand::u128(..));
            let create = "INSERT INTO clock (one, store, revision, fence, seq) VALUES (1, $1, 0, 0, 0) ON CONFLICT DO NOTHING";
            execute(&mut db, create, params![id]).await?;
        }
        let id: String = sqlx::query_scalar(read).fetch_one(&mut *db).await?;
        let written = Arc::new(Notify::new());
        let [commits, crawls] = [1, 4].map(|size| {
            let options = AnyConnectOptions::clone(&pool.connect_options());
            pool.options().clone().max_connections(size).connect_lazy_with(options)
        });
        let committer = commit::spawn(commits.clone(), Arc::clone(&written));
        let (pools, is_in_charge) =
            (Pools { requests: pool.clone(), crawls, commits }.into(), watch::Sender::new(true));
        Ok(Self { pool, pools, is_shared, id: id.into(), committer, written, is_in_charge })
    }

    /// A handle with connections of its own, so that crawling and requests never wait for each other's.
    pub fn for_crawling(&self) -> Self {
        Self { pool: self.pools.crawls.clone(), ..self.clone() }
    }

    /// Returns as soon as this process has changed the catalogue, and after a short while in any
    /// case, since others may have. For one caller at a time.
    pub async fn maybe_changed(&self) {
        let _ = tokio::time::timeout(POLL_INTERVAL, self.written.notified()).await;
    }

    /// Waits for queries under way, and leaves SQLite's data in one file.
    pub async fn close(&self) {
        let Pools { requests, crawls, commits } = &*self.pools;
        for pool in [commits, crawls, requests] {
            pool.close().await;
        }
    }
}

async fn migrate(pool: &AnyPool) -> Result<()> {
    let migrations = (1..).zip(MIGRATIONS).map(|(version, &(name, sql))| {
        Migration::new(version, name.into(), MigrationType::Simple, sql.into_sql_str(), false)
    });
    Migrator::with_migrations(migrations.collect()).run(pool).await.map_err(|error| match error {
        MigrateError::VersionMissing(_) => StoreError::Newer,
        error => StoreError::Database(error.to_string()),
    })
}
