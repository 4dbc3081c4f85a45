//! How each cost grows with the catalogue, over three sizes a factor of ten apart.

use std::time::{Duration, Instant};

use crate::{
    crawl::cold,
    network::{Network, Texts},
    process::{Server, client, feign_upgrade},
    report::{median, megabytes, time},
    search::queries,
};

/// More would make the largest size several times as slow to sign and to crawl.
const VERSIONS: usize = 1;
const COMMITS: usize = 21;
const REQUESTS: usize = 500;
/// Longer than the rest that the server takes after a commit.
const PAUSE: Duration = Duration::from_millis(500);

struct Costs {
    times: Vec<(&'static str, Duration)>,
    disk: u64,
    memory: u64,
}

pub(crate) async fn run(texts: &Texts, middle: usize) -> anyhow::Result<()> {
    let (sizes, mut network) = ([middle / 10, middle, middle * 10], Network::default());
    let mut columns = Vec::new();
    for size in sizes {
        network.grow(texts, size, VERSIONS)?;
        columns.push(measure(texts, &mut network).await?);
    }
    let [small, middle, large] = sizes;
    println!(
        "| | {small} | {middle} | {large} | First step | Second step |\n|---|---|---|---|---|---|"
    );
    let row = |name: &str, cell: &dyn Fn(&Costs) -> (String, f64)| {
        let [a, b, c] = [0, 1, 2].map(|at| cell(&columns[at]));
        println!(
            "| {name} | {} | {} | {} | {:.1}× | {:.1}× |",
            a.0,
            b.0,
            c.0,
            b.1 / a.1,
            c.1 / b.1
        );
    };
    for (at, (name, _)) in columns[0].times.iter().enumerate() {
        row(name, &|costs| (time(costs.times[at].1), costs.times[at].1.as_secs_f64()));
    }
    row("Disk", &|costs| (megabytes(costs.disk), costs.disk as f64));
    row("Memory", &|costs| (megabytes(costs.memory), costs.memory as f64));
    let each = columns[2].memory.saturating_sub(columns[0].memory) / (large - small) as u64;
    println!("\nMemory grows by {each} bytes a template.\n");
    Ok(())
}

async fn measure(texts: &Texts, network: &mut Network) -> anyhow::Result<Costs> {
    let (crawled, client) = (cold(network).await?, client()?);
    let ((gateway, _), data) = (network.serve(Duration::ZERO).await?, crawled.data.path());
    let start = || Server::start_with(data, &["--gateway", &gateway.url.to_string(), "--no-crawl"]);
    let size = network.templates.len();
    let install = format!("/api/v1/install?id={}", network.templates[size - 1].id);
    start()?.until_searchable().await?;

    let (started, server) = (Instant::now(), start()?);
    server.time(&client, &install).await?;
    let mut times =
        vec![("Cold crawl", crawled.took), ("Restart: first answer", started.elapsed())];
    server.until_searchable().await?;
    times.push(("Restart: search works", started.elapsed()));

    let searches = queries(network).into_iter().take(REQUESTS);
    let searches = searches.map(|query| format!("/api/v1/templates?q={}", query.replace(' ', "+")));
    let pages = network.templates.iter().step_by(size.div_ceil(REQUESTS));
    for (name, paths) in [
        ("Search by name", Vec::from_iter(searches)),
        ("Template page, not cached", pages.map(|template| template.id.web_path()).collect()),
    ] {
        let mut samples = Vec::new();
        for path in paths {
            samples.push(server.time(&client, &path).await?);
        }
        times.push((name, median(samples)));
    }
    let memory = server.resident_bytes()?;

    network.grow(texts, size + COMMITS, VERSIONS)?;
    let mut samples = Vec::new();
    for template in &network.templates[size..] {
        tokio::time::sleep(PAUSE).await;
        samples.push(server.submit(&client, &template.id).await?);
    }
    times.push(("One commit, from submission to search", median(samples)));
    drop(server);

    feign_upgrade(data).await?;
    let (started, server) = (Instant::now(), start()?);
    server.time(&client, &install).await?;
    times.push(("Upgrade: first answer", started.elapsed()));
    Ok(Costs { times, disk: crawled.bytes, memory })
}
