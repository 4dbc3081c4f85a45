//! Every read route and command, on a small catalogue, a large one and one huge template.

use std::{fs, time::Instant};

use seedrack::seed::DocId;
use tempfile::TempDir;

use crate::{
    crawl::{Crawled, cold},
    network::{Network, Published, Texts},
    process::{Server, client, seedrack, timed},
    report::{median, megabytes, time},
};

/// A public BIP-39 test vector.
const MNEMONIC: &str = "zoo zoo zoo zoo zoo zoo zoo zoo zoo zoo zoo wrong";
const SAMPLES: usize = 5;

type Column = Vec<(&'static str, String)>;

pub(crate) async fn run(texts: &Texts, network: &Network, crawled: &Crawled) -> anyhow::Result<()> {
    let (small, giant) =
        (Network::sign(texts, 100)?, Network::giant(texts, 1_000, 1_000_000, 5_000)?);
    let columns = [
        measure(&small, &cold(&small).await?).await?,
        measure(network, crawled).await?,
        measure(&giant, &cold(&giant).await?).await?,
    ];
    let large = network.templates.len();
    println!(
        "\n| | 100 templates | {large} templates | 1,000 releases of 1 MB, 5,000 reviews |\n|---|---|---|---|"
    );
    for (row, (name, _)) in columns[0].iter().enumerate() {
        println!("| {name} | {} |", columns.each_ref().map(|column| &*column[row].1).join(" | "));
    }
    Ok(())
}

/// Each sample differs, so that no cache answers it.
fn paths(network: &Network, sample: usize) -> Vec<(&'static str, String)> {
    let count = network.templates.len();
    let Published { id, versions, .. } = &network.templates[sample * 7 % count];
    let (old, new) = (&versions[sample % (versions.len() - 1)], &versions[versions.len() - 1]);
    let (page, last) = (id.web_path(), count.div_ceil(24));
    let paths = [
        ("Browse", "/?".to_owned()),
        ("Search page", "/?q=data".to_owned()),
        ("Its last page", format!("/?sort=name&page={last}")),
        ("Template page", format!("{page}?v={old}")),
        ("History", format!("{page}/:versions?")),
        ("Diff page", format!("{page}/:diff?from={old}&to={new}")),
        ("Reviews", format!("{page}/:reviews?")),
        ("Publisher", format!("{}?", DocId::home(id.space).web_path())),
        ("Sitemap", "/sitemap.xml?".to_owned()),
        ("Status", "/status?".to_owned()),
        ("`/templates`", "/api/v1/templates?limit=100&sort=name".to_owned()),
        ("`/template`", format!("/api/v1/template?id={id}")),
        ("`/versions`", format!("/api/v1/versions?id={id}")),
        ("`/diff`", format!("/api/v1/diff?id={id}&from={old}&to={new}")),
        ("`/install`", format!("/api/v1/install?id={id}&version={old}")),
        ("`/proof`", format!("/api/v1/proof?id={id}")),
        ("`/changes`", "/api/v1/changes?".to_owned()),
        ("`/v0.1` list", "/v0.1/servers?limit=100".to_owned()),
        ("`/v0.1` search", "/v0.1/servers?search=no-such-name".to_owned()),
        ("Feed of new templates", "/feeds/new.atom?".to_owned()),
        ("Feed of a publisher", format!("/feeds/publisher/{}.atom?", id.space)),
        ("`/metrics`", "/metrics?".to_owned()),
    ];
    paths.into_iter().map(|(name, path)| (name, format!("{path}&sample={sample}"))).collect()
}

async fn measure(network: &Network, crawled: &Crawled) -> anyhow::Result<Column> {
    let data = crawled.data.path();
    let start_up = async || {
        let (started, server) = (Instant::now(), Server::start(data, None)?);
        server.until_searchable().await.map(|()| (time(started.elapsed()), server))
    };
    let mut column = vec![("`crawl`, cold", time(crawled.took))];
    column.push(("Until search works, with no index", {
        drop(fs::remove_dir_all(data.join("index")));
        start_up().await?.0
    }));
    let ((took, server), client) = (start_up().await?, client()?);
    column.push(("Until search works", took));

    let samples: Vec<_> = (0..SAMPLES).map(|sample| paths(network, sample)).collect();
    for (row, (name, _)) in samples[0].iter().enumerate() {
        let mut times = Vec::new();
        for sample in &samples {
            times.push(server.time(&client, &sample[row].1).await?);
        }
        column.push((name, time(median(times))));
    }
    column.push(("Memory after these", megabytes(server.resident_bytes()?)));

    let ((gateway, _), folder) = (network.serve(Default::default()).await?, TempDir::new()?);
    let (url, Published { id, newest, .. }) = (gateway.url.to_string(), &network.templates[0]);
    let (id, file) = (id.to_string(), folder.path().join("template.md"));
    fs::write(&file, seedrack::seed::markdown::render(newest))?;
    let mut publish = seedrack();
    publish.stderr(std::process::Stdio::null());
    publish
        .args(["publish", "--path", "/bench", "--gateway", &url])
        .arg(&file)
        .env("SEED_CLI_MNEMONIC", MNEMONIC);
    column.push(("`lint`", time(timed(seedrack().arg("lint").arg(&file))?)));
    column.push(("`publish`", time(timed(&mut publish)?)));
    column
        .push(("`verify URL`", time(timed(seedrack().args(["verify", &id, "--gateway", &url]))?)));
    column.push((
        "`block`",
        time(timed(seedrack().args(["block", &id, "--reason", "Test", "--data"]).arg(data))?),
    ));
    Ok(column)
}
