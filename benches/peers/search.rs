//! Search beside Meilisearch: 20 hits and four facets.

use std::{collections::BTreeSet, process::Command, time::Duration};

use anyhow::ensure;
use seedrack::template::{Template, guide_text};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{
    load::{Load, wrk},
    network::{Network, Published},
    process::{Server, client, free_port, version_of},
    report::{beside, lacking, megabytes, time},
};

const FACETS: [&str; 4] = ["executor", "auth", "mode", "category"];

/// Each long word of a name: as it is, cut short, with a typo, and with a common word after it.
pub(crate) fn queries(network: &Network) -> Vec<String> {
    let names = network
        .templates
        .iter()
        .map(|template| Template::read(&template.newest).name.to_lowercase());
    let words = |name: String| {
        name.split(|c: char| !c.is_ascii_alphabetic()).map(str::to_owned).collect::<Vec<_>>()
    };
    let words: BTreeSet<String> = names.flat_map(words).filter(|word| word.len() >= 5).collect();
    let forms = |word: String| {
        let swapped = [&word[..2], &word[3..4], &word[2..3], &word[4..]].concat();
        [word[..4].to_owned(), swapped, format!("{word} data"), word]
    };
    let mut queries: Vec<String> = words.into_iter().flat_map(forms).collect();
    fastrand::Rng::with_seed(7).shuffle(&mut queries);
    queries
}

pub(crate) async fn run(network: &Network, server: &Server) -> anyhow::Result<()> {
    let queries = queries(network);
    let path = |query: &String| format!("/api/v1/templates?limit=20&q={}", query.replace(' ', "+"));
    let ours = wrk(&server.url, &queries.iter().map(path).collect::<Vec<_>>())?;
    let memory = server.resident_bytes()?;
    let describe = |load: &Load| format!("{:.0}/s, p99 {}", load.rate, time(load.p99));
    let work = format!("Search by name, of {} templates", network.templates.len());
    let Some(version) = version_of("meilisearch", "--version") else {
        lacking(work, format!("{}, {}", describe(&ours), megabytes(memory)), "Meilisearch");
        return Ok(());
    };

    let folder = TempDir::new()?;
    let peer = meilisearch(network, &folder).await?;
    let post = |query| {
        format!("/indexes/t/search\t{}", json!({ "q": query, "limit": 20, "facets": FACETS }))
    };
    let theirs = wrk(&peer.url, &queries.iter().map(post).collect::<Vec<_>>())?;
    beside(
        work,
        describe(&ours),
        format!("{version}, {}", describe(&theirs)),
        ours.rate / theirs.rate,
    );
    let their_memory = peer.resident_bytes()?;
    let other = format!("{version}, {}", megabytes(their_memory));
    beside("Memory after that load", megabytes(memory), other, memory as f64 / their_memory as f64);
    Ok(())
}

async fn meilisearch(network: &Network, folder: &TempDir) -> anyhow::Result<Server> {
    let (port, client) = (free_port()?, client()?);
    let mut command = Command::new("meilisearch");
    command.args([
        "--no-analytics",
        "--log-level",
        "OFF",
        "--http-addr",
        &format!("127.0.0.1:{port}"),
    ]);
    let peer = Server::start_peer(command.current_dir(folder.path()), port).await?;
    let settings = json!({
        "searchableAttributes": ["name", "host", "category", "summary", "guide"],
        "filterableAttributes": FACETS,
    });
    client
        .patch(format!("{}/indexes/t/settings", peer.url))
        .json(&settings)
        .send()
        .await?
        .error_for_status()?;
    let record = |(id, Published { newest, .. }): (usize, &Published)| {
        let template = Template::read(newest);
        json!({
            "id": id, "name": template.name, "host": template.host(), "summary": template.summary,
            "guide": guide_text(newest), "category": template.category,
            "executor": template.executor, "auth": template.auth, "mode": template.mode,
        })
    };
    let records: Value = network.templates.iter().enumerate().map(record).collect();
    let added =
        client.post(format!("{}/indexes/t/documents", peer.url)).json(&records).send().await?;
    let task = format!("{}/tasks/{}", peer.url, added.json::<Value>().await?["taskUid"]);
    loop {
        let task: Value = client.get(&task).send().await?.json().await?;
        ensure!(task["error"].is_null(), "Meilisearch did not index: {task}");
        if task["status"] == "succeeded" {
            return Ok(peer);
        }
        tokio::time::sleep(Duration::from_millis(200)).await;
    }
}
