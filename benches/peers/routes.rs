//! Every route and command, on a small catalogue, a large one and one huge template.

use std::{
    fs,
    time::{Duration, Instant},
};

use itertools::Itertools;
use reqwest::header::{ACCEPT, CONTENT_TYPE};
use seedrack::{
    catalogue::ToolsDigest,
    seed::{DocId, markdown::render},
};
use serde_json::{Value, json};
use url::form_urlencoded::Serializer;

use crate::{
    commands::{self, pins_file},
    crawl::{Crawled, cold},
    network::{Network, Published, Texts},
    process::{Server, client, time_of},
    report::{median, megabytes, time},
    tools, updates,
};

const SAMPLES: usize = 5;
const SENTENCE: &str = "help me keep track of my customers";

pub(crate) type Column = Vec<(&'static str, String)>;

pub(crate) async fn run(texts: &Texts, network: &Network, crawled: &Crawled) -> anyhow::Result<()> {
    let (small, giant) =
        (Network::sign(texts, 100)?, Network::giant(texts, 1_000, 1_000_000, 5_000)?);
    let columns = [
        measure(&small, &cold(&small).await?, 20).await?,
        measure(network, crawled, 20).await?,
        measure(&giant, &cold(&giant).await?, 1_000).await?,
    ];
    let large = network.templates.len();
    println!(
        "\n| | 100 templates | {large} templates | 1,000 releases of 1 MB, 5,000 reviews, 1,000 tools |\n|---|---|---|---|"
    );
    for (row, (name, _)) in columns[0].iter().enumerate() {
        println!("| {name} | {} |", columns.each_ref().map(|column| &*column[row].1).join(" | "));
    }
    Ok(())
}

fn sampled(network: &Network, sample: usize) -> &Published {
    &network.templates[sample * 7 % network.templates.len()]
}

/// Each sample differs, so that no cache answers it.
fn paths(network: &Network, sample: usize, old_tools: ToolsDigest) -> Vec<(&'static str, String)> {
    let count = network.templates.len();
    let Published { id, versions, .. } = sampled(network, sample);
    let (old, new) = (&versions[sample % (versions.len() - 1)], &versions[versions.len() - 1]);
    let (page, last) = (id.web_path(), count.div_ceil(24));
    let paths = [
        ("Browse", "/?".to_owned()),
        ("Search page", "/?q=data".to_owned()),
        ("Search page, by sentence", format!("/?q={SENTENCE} {sample}")),
        ("Last page of all", format!("/?sort=name&page={last}")),
        ("Template page", format!("{page}?v={old}")),
        ("History", format!("{page}/:versions?")),
        ("Diff page", format!("{page}/:diff?from={old}&to={new}")),
        ("Tools page", format!("{page}/:tools?")),
        ("Tools diff page", format!("{page}/:tools?from={old_tools}")),
        ("Set-up page", format!("{page}/:setup?")),
        ("Source page", format!("{page}/:source?")),
        ("Badge", format!("/badge{}.svg?", &page["/hm".len()..])),
        ("Reviews", format!("{page}/:reviews?")),
        ("Publisher", format!("{}?", DocId::home(id.space).web_path())),
        ("Sitemap", "/sitemap.xml?".to_owned()),
        ("Status", "/status?".to_owned()),
        ("`/templates`", "/api/v1/templates?limit=100&sort=name".to_owned()),
        ("`/template`", format!("/api/v1/template?id={id}")),
        ("`/versions`", format!("/api/v1/versions?id={id}")),
        ("`/diff`", format!("/api/v1/diff?id={id}&from={old}&to={new}")),
        ("`/tools`", format!("/api/v1/tools?id={id}")),
        ("`/status`", "/api/v1/status?".to_owned()),
        ("`/install`", format!("/api/v1/install?id={id}&version={old}")),
        ("`/proof`", format!("/api/v1/proof?id={id}")),
        ("`/changes`", "/api/v1/changes?".to_owned()),
        ("`/v0.1` list", "/v0.1/servers?limit=100".to_owned()),
        ("`/v0.1` search", "/v0.1/servers?search=no-such-name".to_owned()),
        ("Feed of new templates", "/feeds/new.atom?".to_owned()),
        ("Feed of a publisher", format!("/feeds/publisher/{}.atom?", id.space)),
        ("Feed of a template", format!("/feeds/template.atom?id={id}")),
        ("Feed of a pin", format!("/feeds/pins.atom?pin={id}%3Fv%3D{old}")),
        ("`/metrics`", "/metrics?".to_owned()),
    ];
    paths.into_iter().map(|(name, path)| (name, format!("{path}&sample={sample}"))).collect()
}

/// Routes that take a body, with a pin of each template, up to 1,000.
fn posts(
    network: &Network,
    digests: [ToolsDigest; 2],
) -> Vec<(&'static str, &'static str, String)> {
    let (pinned, Published { id, newest, .. }) = (network.thousand(), &network.templates[0]);
    let installs = updates::request(&pinned, digests);
    let call = |name, arguments: &Value| {
        let params = json!({ "name": name, "arguments": arguments });
        json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params }).to_string()
    };
    let form = |name, text: &str| Serializer::new(String::new()).append_pair(name, text).finish();
    vec![
        ("Updates page", "/updates", form("pins", &pins_file(network))),
        ("Lint page", "/lint", form("source", &render(newest))),
        ("`/updates`", "/api/v1/updates", installs.to_string()),
        ("`/lint`", "/api/v1/lint", render(newest)),
        ("`/resolve`", "/api/v1/resolve", json!({ "id": id }).to_string()),
        (
            "`/submissions`, with nothing new",
            "/api/v1/submissions",
            json!({ "url": id }).to_string(),
        ),
        ("`/mcp`: search", "/mcp", call("search_connectors", &json!({ "query": SENTENCE }))),
        ("`/mcp`: one connector", "/mcp", call("get_connector", &json!({ "id": id }))),
    ]
}

async fn measure(
    network: &Network,
    crawled: &Crawled,
    tool_count: usize,
) -> anyhow::Result<Column> {
    let (data, client) = (crawled.data.path(), client()?);
    let sampled =
        Vec::from_iter((0..SAMPLES).map(|sample| sampled(network, sample)).unique_by(|it| &it.id));
    let digests = tools::observe(&sampled, tool_count, data).await?;
    let (gateway, _) = network.serve(Duration::ZERO).await?;
    let start_up = async || {
        let (started, server) = (Instant::now(), Server::start_with_model(data, &gateway.url)?);
        server.until_searchable().await.map(|()| (time(started.elapsed()), server))
    };
    start_up().await?.1.until_embedded().await?;
    let (took, server) = start_up().await?;
    server.until_embedded().await?;
    let mut column = vec![("`crawl`, cold", time(crawled.took)), ("Until search works", took)];

    let samples: Vec<_> = (0..SAMPLES).map(|sample| paths(network, sample, digests[0])).collect();
    for (row, (name, _)) in samples[0].iter().enumerate() {
        let mut times = Vec::new();
        for sample in &samples {
            times.push(server.time(&client, &sample[row].1).await?);
        }
        column.push((name, time(median(times))));
    }
    for (name, path, body) in posts(network, digests) {
        let kind =
            if matches!(path, "/updates" | "/lint") { "x-www-form-urlencoded" } else { "json" };
        let mut times = Vec::new();
        for _ in 0..SAMPLES {
            let request = (client.post(format!("{}{path}", server.url)).body(body.clone()))
                .header(CONTENT_TYPE, format!("application/{kind}"))
                .header(ACCEPT, "application/json, text/event-stream");
            times.push(time_of(request).await?);
        }
        column.push((name, time(median(times))));
    }
    column.push(("Memory after these", megabytes(server.resident_bytes()?)));

    drop(server);
    fs::remove_file(data.join("index/meta.json"))?;
    let (took, server) = start_up().await?;
    column.insert(2, ("Until search works, with no index", took));
    column.extend(commands::measure(network, &server, &gateway.url, data)?);
    Ok(column)
}
