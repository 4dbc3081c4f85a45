//! Where a marketplace keeps its data.

use std::path::PathBuf;

use anyhow::{Context, ensure};

use crate::store::{Database, Store};

#[derive(clap::Args)]
pub(super) struct Storage {
    /// The folder for the SQLite file and the search index
    #[arg(long, env = "SEEDRACK_DATA", value_name = "DIR", default_value = "./seedrack-data")]
    pub(super) data: PathBuf,
    /// A postgres:// URL, in place of the SQLite file
    #[arg(long, env = "SEEDRACK_DATABASE", value_name = "URL", hide_env_values = true)]
    database: Option<String>,
}

impl Storage {
    pub(super) async fn open(&self) -> anyhow::Result<Store> {
        let Some(url) = &self.database else {
            let (folder, file) = (self.data.display(), self.file());
            std::fs::create_dir_all(&self.data)
                .with_context(|| format!("cannot create {folder}"))?;
            let store = Store::open(&Database::File(file.clone())).await;
            return store.with_context(|| format!("cannot open {}", file.display()));
        };
        ensure!(
            ["postgres://", "postgresql://", "sqlite:"].iter().any(|start| url.starts_with(start)),
            "--database takes a postgres:// URL; the SQLite file's folder is --data"
        );
        let store = Store::open(&Database::Url(url.clone())).await;
        store.context("cannot open the database that --database names")
    }

    /// For a command that would do nothing, unnoticed, in a mistyped folder.
    pub(super) async fn open_existing(&self) -> anyhow::Result<Store> {
        ensure!(
            self.database.is_some() || self.file().exists(),
            "there is no database at {}; pass the server's --data or --database",
            self.file().display()
        );
        self.open().await
    }

    fn file(&self) -> PathBuf {
        self.data.join("seedrack.db")
    }
}
