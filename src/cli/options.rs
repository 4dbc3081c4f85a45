//! The options that several commands share.

use std::{io::IsTerminal, num::NonZeroU16, path::PathBuf, time::Duration};

use anyhow::Context;
use tracing_subscriber::{EnvFilter, fmt::writer::BoxMakeWriter};

use crate::{
    net::gateway::{GatewayUrl, Options},
    seed::{Cid, DocUrl, Principal},
    store::{Database, Scope, Store},
};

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
        let folder = self.data.display();
        if self.database.is_none() {
            std::fs::create_dir_all(&self.data)
                .with_context(|| format!("cannot create {folder}"))?;
        }
        self.connect().await
    }

    /// For a command that would do nothing, unnoticed, in a mistyped folder.
    pub(super) async fn open_existing(&self) -> anyhow::Result<Store> {
        let file = self.file();
        anyhow::ensure!(
            self.database.is_some() || file.exists(),
            "there is no database at {}; pass the server's --data or --database",
            file.display()
        );
        self.connect().await
    }

    async fn connect(&self) -> anyhow::Result<Store> {
        let (database, name) = match &self.database {
            Some(url)
                if !["postgres://", "postgresql://", "sqlite:"]
                    .iter()
                    .any(|scheme| url.starts_with(scheme)) =>
            {
                anyhow::bail!(
                    "--database takes a postgres:// URL; the SQLite file's folder is --data"
                )
            }
            Some(url) => {
                (Database::Url(url.clone()), "the database that --database names".to_owned())
            }
            None => (Database::File(self.file()), self.file().display().to_string()),
        };
        Store::open(&database).await.with_context(|| format!("cannot open {name}"))
    }

    fn file(&self) -> PathBuf {
        self.data.join("seedrack.db")
    }
}

#[derive(clap::Args)]
pub(super) struct Network {
    /// A Seed gateway to crawl. Several are a union
    #[arg(long = "gateway", env = "SEEDRACK_GATEWAY", value_name = "URL", value_delimiter = ',', default_value = GatewayUrl::DEFAULT, hide_env_values = true)]
    pub(super) gateways: Vec<GatewayUrl>,
    /// Cover only this space. Repeatable
    #[arg(long = "space", env = "SEEDRACK_SPACE", value_name = "UID", value_delimiter = ',')]
    spaces: Vec<Principal>,
    /// Cover only documents with this `attributesSchema`, or whose parent has it as `childAttributesSchema`
    #[arg(long = "type", env = "SEEDRACK_TYPE", value_name = "URL", value_delimiter = ',', value_parser = schema)]
    types: Vec<String>,
    /// The most connections to each gateway
    #[arg(long, env = "SEEDRACK_CONNECTIONS", value_name = "N", default_value = "16")]
    connections: NonZeroU16,
    /// How long to wait for one blob. Listings get three times as long
    #[arg(long, env = "SEEDRACK_TIMEOUT", value_name = "TIME", default_value = "10s", value_parser = duration)]
    timeout: Duration,
}

impl Network {
    pub(super) fn scope(&self) -> Scope {
        Scope {
            spaces: self.spaces.iter().copied().collect(),
            types: self.types.iter().cloned().collect(),
        }
    }

    pub(super) fn options(&self) -> Options {
        let connections = self.connections.get().into();
        Options { connections, blob_timeout: self.timeout, api_timeout: self.timeout * 3 }
    }
}

/// A type: a Seed web URL becomes the `hm://` one that documents hold.
pub(super) fn schema(text: &str) -> anyhow::Result<String> {
    let is_address = text.parse::<Cid>().is_ok()
        || (text.contains("://") && !text.contains(char::is_whitespace));
    match text.parse::<DocUrl>() {
        Ok(url) => Ok(url.to_string()),
        Err(_) if is_address => Ok(text.to_owned()),
        Err(_) => {
            anyhow::bail!("expected a type's URL, such as hm://z6Mk…/types/connector, or a CID")
        }
    }
}

pub(super) fn duration(text: &str) -> anyhow::Result<Duration> {
    const YEAR: Duration = Duration::from_secs(366 * 24 * 3600);
    let duration =
        humantime::parse_duration(text).context("expected a time such as 500ms or 10m")?;
    anyhow::ensure!(
        !duration.is_zero() && duration <= YEAR,
        "expected more than zero and at most a year"
    );
    Ok(duration)
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum LogFormat {
    #[default]
    Text,
    Json,
}

#[derive(Default, clap::Args)]
pub(super) struct Logging {
    /// The form of the log on standard error. SEEDRACK_LOG sets its level, such as `warn`
    #[arg(long, env = "SEEDRACK_LOG_FORMAT", value_name = "FORMAT", default_value = "text")]
    log_format: LogFormat,
}

impl Logging {
    pub(super) fn start(&self, writer: BoxMakeWriter) {
        let filter =
            EnvFilter::try_from_env("SEEDRACK_LOG").unwrap_or_else(|_| "warn,seedrack=info".into());
        let log = tracing_subscriber::fmt()
            .with_env_filter(filter)
            .with_target(false)
            .with_writer(writer);
        match self.log_format {
            LogFormat::Text => log.with_ansi(std::io::stderr().is_terminal()).init(),
            LogFormat::Json => log.json().flatten_event(true).init(),
        }
    }

    pub(super) fn start_on_stderr(&self) {
        self.start(BoxMakeWriter::new(std::io::stderr));
    }
}
