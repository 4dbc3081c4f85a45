//! Running Seedrack and its peers.

use std::{
    fs,
    io::{BufRead, BufReader},
    net::TcpListener,
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    time::{Duration, Instant},
};

use anyhow::{Context, ensure};
use reqwest::{Client, RequestBuilder};
use seedrack::{
    net::gateway::{GatewayUrl, client_builder},
    seed::DocId,
};
use serde_json::{Value, json};
use sqlx::Connection;

pub(crate) fn seedrack() -> Command {
    let mut command = Command::new(
        std::env::var_os("SEEDRACK_BIN").unwrap_or(env!("CARGO_BIN_EXE_seedrack").into()),
    );
    command.env("SEEDRACK_LOG", "warn");
    command
}

pub(crate) fn beside_the_benchmark(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("benches").join(name)
}

/// The first line that a program prints when asked its version, if it is installed.
pub(crate) fn version_of(program: &str, flag: &str) -> Option<String> {
    let output = Command::new(program).arg(flag).output().ok()?;
    let text = String::from_utf8([output.stdout, output.stderr].concat()).ok()?;
    Some(text.lines().next()?.rsplit(": ").next()?.to_owned())
}

/// Exit code 1 is a finding, and no failure.
pub(crate) fn timed(command: &mut Command) -> anyhow::Result<Duration> {
    let started = Instant::now();
    let status = command.stdout(Stdio::null()).status()?;
    ensure!(matches!(status.code(), Some(0 | 1)), "{command:?} ended with {status}");
    Ok(started.elapsed())
}

pub(crate) async fn time_of(request: RequestBuilder) -> anyhow::Result<Duration> {
    let started = Instant::now();
    request.send().await?.error_for_status()?.bytes().await?;
    Ok(started.elapsed())
}

pub(crate) fn client() -> anyhow::Result<Client> {
    Ok(client_builder().no_proxy().tls_certs_only([]).build()?)
}

pub(crate) fn free_port() -> anyhow::Result<u16> {
    Ok(TcpListener::bind("127.0.0.1:0")?.local_addr()?.port())
}

pub(crate) struct Server {
    pub(crate) url: String,
    child: Child,
}

impl Server {
    /// With no gateway, it serves what is stored.
    pub(crate) fn start(data: &Path, gateway: Option<&GatewayUrl>) -> anyhow::Result<Self> {
        match gateway {
            Some(url) => Self::start_with(data, &["--gateway", &url.to_string()]),
            None => Self::start_with(data, &["--gateway", "http://127.0.0.1:0", "--no-crawl"]),
        }
    }

    /// The others have none, since embedding would share the cores with what they measure.
    pub(crate) fn start_with_model(data: &Path, gateway: &GatewayUrl) -> anyhow::Result<Self> {
        Self::spawn(data, &["--gateway", &gateway.to_string(), "--no-crawl"])
    }

    pub(crate) fn start_with(data: &Path, options: &[&str]) -> anyhow::Result<Self> {
        Self::spawn(data, &[options, &["--model", "none"]].concat())
    }

    fn spawn(data: &Path, options: &[&str]) -> anyhow::Result<Self> {
        let mut command = seedrack();
        command.args(["serve", "--listen", "127.0.0.1:0", "--rate-limit", "0", "--data"]).arg(data);
        command.args(options);
        let mut line = String::new();
        let mut child = command.stdout(Stdio::piped()).spawn()?;
        BufReader::new(child.stdout.take().context("no output")?).read_line(&mut line)?;
        let url = line.trim().strip_prefix("listening on ").context("it did not start")?.to_owned();
        Ok(Self { url, child })
    }

    /// Returns once the peer answers on `port`.
    pub(crate) async fn start_peer(command: &mut Command, port: u16) -> anyhow::Result<Self> {
        let url = format!("http://127.0.0.1:{port}");
        let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        while client()?.get(&url).send().await.is_err() {
            ensure!(child.try_wait()?.is_none(), "{command:?} did not start");
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
        Ok(Self { url, child })
    }

    /// How long one answer takes.
    pub(crate) async fn time(&self, client: &Client, path: &str) -> anyhow::Result<Duration> {
        time_of(client.get(format!("{}{path}", self.url))).await
    }

    /// Returns once the template is crawled and shows.
    pub(crate) async fn submit(&self, client: &Client, id: &DocId) -> anyhow::Result<Duration> {
        let url = format!("{}/api/v1/submissions", self.url);
        time_of(client.post(url).json(&json!({ "url": id }))).await
    }

    /// Returns once the index has every template.
    pub(crate) async fn until_searchable(&self) -> anyhow::Result<()> {
        let (client, url) = (client()?, format!("{}/api/v1/templates?limit=0", self.url));
        while client.get(&url).send().await?.json::<Value>().await?["partial"] == true {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
        Ok(())
    }

    pub(crate) async fn until_embedded(&self) -> anyhow::Result<()> {
        let (client, url) = (client()?, format!("{}/api/v1/status", self.url));
        loop {
            let search = client.get(&url).send().await?.json::<Value>().await?["search"].take();
            ensure!(search["model"] != "failed", "the search model could not be loaded");
            if search["model"] != "loading" && search["pending"] == 0 {
                return Ok(());
            }
            tokio::time::sleep(Duration::from_millis(200)).await;
        }
    }

    pub(crate) fn resident_bytes(&self) -> anyhow::Result<u64> {
        let output =
            Command::new("ps").args(["-o", "rss=", "-p", &self.child.id().to_string()]).output()?;
        Ok(String::from_utf8(output.stdout)?.trim().parse::<u64>()? * 1024)
    }
}

impl Drop for Server {
    /// SIGTERM, so that a peer stops its workers too.
    fn drop(&mut self) {
        drop(Command::new("kill").arg(self.child.id().to_string()).status());
        drop(self.child.wait());
    }
}

pub(crate) fn bytes_in(folder: &Path) -> anyhow::Result<u64> {
    fs::read_dir(folder)?.map(|file| Ok(file?.metadata()?.len())).sum()
}

/// Makes stored data look as if another build had derived it.
pub(crate) async fn feign_upgrade(data: &Path) -> anyhow::Result<()> {
    let url = format!("sqlite:{}", data.join("seedrack.db").display());
    let mut db = sqlx::SqliteConnection::connect(&url).await?;
    sqlx::query("UPDATE documents SET derivation = ''").execute(&mut db).await?;
    fs::remove_dir_all(data.join("index"))?;
    Ok(db.close().await?)
}
