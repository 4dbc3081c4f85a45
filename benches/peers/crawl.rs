//! Crawling: requests, time and disk, and how they grow.

use std::{
    sync::atomic::Ordering::Relaxed,
    time::{Duration, Instant},
};

use serde_json::Value;
use tempfile::TempDir;

use crate::{
    network::{Network, Texts},
    process::{Server, bytes_in, client, seedrack, timed},
    report::{alone, beside, median, megabytes, time},
};

const CONNECTIONS: u32 = 16;
const LATENCY: Duration = Duration::from_millis(50);

pub(crate) struct Crawled {
    pub(crate) data: TempDir,
    pub(crate) took: Duration,
    requests: usize,
    pub(crate) bytes: u64,
    /// The time and requests of a second crawl.
    again: (Duration, usize),
}

pub(crate) async fn cold(network: &Network) -> anyhow::Result<Crawled> {
    with_latency(network, Duration::ZERO).await
}

async fn with_latency(network: &Network, latency: Duration) -> anyhow::Result<Crawled> {
    let ((gateway, count), data) = (network.serve(latency).await?, TempDir::new()?);
    let crawl = || {
        let mut command = seedrack();
        command.args(["crawl", "--gateway", &gateway.url.to_string(), "--data"]).arg(data.path());
        timed(&mut command).map(|took| (took, count.swap(0, Relaxed)))
    };
    let ((took, requests), again) = (crawl()?, crawl()?);
    Ok(Crawled { bytes: bytes_in(data.path())?, data, took, requests, again })
}

pub(crate) async fn run(texts: &Texts, network: &Network, large: &Crawled) -> anyhow::Result<()> {
    let (count, fewest) = (network.templates.len(), network.fewest_requests());
    let work = format!("Cold crawl of {count} templates");
    beside(
        format!("{work}: requests"),
        large.requests,
        format!("the fewest, {fewest}"),
        large.requests as f64 / fewest as f64,
    );
    alone(
        "Crawl when nothing changed",
        format!("{} requests, {}", large.again.1, time(large.again.0)),
    );

    let small = cold(&Network::sign(texts, count / 10)?).await?;
    let tenth = |figure: String| format!("a tenth of them, {figure}");
    beside(
        format!("{work}: time"),
        time(large.took),
        tenth(time(small.took)),
        large.took.div_duration_f64(small.took),
    );
    beside(
        format!("{work}: disk"),
        megabytes(large.bytes),
        tenth(megabytes(small.bytes)),
        large.bytes as f64 / small.bytes as f64,
    );

    let distant = Network::sign(texts, 1_030)?;
    let ideal = LATENCY * u32::try_from(distant.fewest_requests())? / CONNECTIONS;
    let took = with_latency(&distant, LATENCY).await?.took;
    beside(
        "Cold crawl of 1,030 at 50 ms latency",
        time(took),
        format!("the least, {}", time(ideal)),
        took.div_duration_f64(ideal),
    );

    let short = cold(&Network::giant(texts, 100, 2_000, 0)?).await?.took;
    let long = cold(&Network::giant(texts, 1_000, 2_000, 0)?).await?.took;
    beside(
        "Ingest of 1,000 releases",
        time(long),
        format!("100 releases, {}", time(short)),
        long.div_duration_f64(short),
    );
    while_crawling(network).await
}

async fn while_crawling(network: &Network) -> anyhow::Result<()> {
    let ((gateway, _), data) = (network.serve(Duration::ZERO).await?, TempDir::new()?);
    let (server, client) = (Server::start(data.path(), Some(&gateway.url))?, client()?);
    let (mut times, mut totals) = (Vec::new(), Vec::new());
    let get = async |path: &str| {
        client.get(format!("{}{path}", server.url)).send().await?.error_for_status()
    };
    while get("/metrics")
        .await?
        .text()
        .await?
        .lines()
        .all(|line| !line.contains("swept_timestamp_seconds{") || line.ends_with(" 0"))
    {
        let started = Instant::now();
        totals.push(get("/api/v1/templates?q=data").await?.json::<Value>().await?["total"].take());
        times.push(started.elapsed());
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
    totals.dedup();
    let (slowest, memory) =
        (times.iter().max().copied().unwrap_or_default(), megabytes(server.resident_bytes()?));
    let figures = format!(
        "median {}, slowest {}; its hits grew {} times; {memory}",
        time(median(times)),
        time(slowest),
        totals.len() - 1
    );
    alone("A search during the cold crawl", figures);
    Ok(())
}
