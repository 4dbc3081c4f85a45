//! Sources that are asked: a registry, and a running MCP server.

use std::collections::HashSet;

use anyhow::{Context, bail, ensure};
use serde_json::Value;
use url::Url;

use super::{Candidate, read::listed};
use crate::{
    catalogue::ProbeOutcome,
    mcp::{Input, Remote},
    net::{guard::Guarded, http, mcp::observe},
    template::Auth,
};

const MAX_ITEMS: usize = 500_000;

/// `url` is the registry's, with or without `/v0.1/servers`. Its query, such as `?search=`, is kept.
pub(crate) async fn read_registry(url: &Url) -> anyhow::Result<Vec<Candidate>> {
    let path = url.path().trim_end_matches('/');
    let rest = match path.rsplit('/').next() {
        Some("servers") => "",
        Some("v0" | "v0.1") => "/servers",
        _ => "/v0.1/servers",
    };
    let (start, own): (Vec<_>, Vec<_>) = url.query_pairs().partition(|(key, _)| key == "cursor");
    let mut cursor = start.first().map(|(_, cursor)| cursor.to_string());
    let (mut url, client) = (http::below(url, rest), http::client(url)?);
    // Of two cursors, a registry reads the first.
    url.query_pairs_mut().clear().extend_pairs(own);
    let usual = [("limit", "100"), ("version", "latest")];
    let usual = Vec::from_iter(
        usual.iter().filter(|(key, _)| url.query_pairs().all(|(own, _)| own != *key)),
    );
    let (mut all, mut cursors) = (Vec::new(), HashSet::new());
    loop {
        let page: Value =
            http::json(|| client.get(url.clone()).query(&usual).query(&[("cursor", &cursor)]))
                .await?;
        all.extend(
            page["servers"].as_array().context("its reply lists no `servers`")?.iter().map(listed),
        );
        cursor =
            page["metadata"]["nextCursor"].as_str().filter(|it| !it.is_empty()).map(str::to_owned);
        let Some(next) = &cursor else { return Ok(all) };
        let is_endless =
            !cursors.insert(next.clone()) || all.len().max(cursors.len() * 100) > MAX_ITEMS;
        ensure!(!is_endless, "its pages repeat, or go on past 500,000 servers");
    }
}

/// The author named it, so it may be on their own machine.
pub(crate) async fn read_server(url: &Url) -> anyhow::Result<Candidate> {
    let observation = observe(&Guarded::new(true)?, url).await;
    let auth = match observation.outcome {
        ProbeOutcome::Unreachable => bail!("nothing answers there"),
        ProbeOutcome::NotMcp => {
            bail!("it does not answer as an MCP server; for a registry, pass --registry URL")
        }
        ProbeOutcome::Reachable => Auth::None,
        _ if observation.offers_oauth => Auth::Oauth,
        _ => Auth::Secret,
    };
    let text = |key: &str| observation.info[key].as_str().map(str::to_owned);
    let token = Input {
        name: "Authorization".to_owned(),
        is_secret: true,
        is_required: true,
        ..Input::default()
    };
    let mut candidate = Candidate::named(&text("name").unwrap_or_default());
    (candidate.server.title, candidate.server.description) = (text("title"), text("description"));
    candidate.server.website = text("websiteUrl");
    candidate.server.remotes = vec![Remote {
        transport: "streamable-http".to_owned(),
        url: url.to_string(),
        variables: Default::default(),
        headers: Vec::from_iter((auth == Auth::Secret).then_some(token)),
    }];
    if candidate.server.name.is_empty() {
        let host = url.host_str().unwrap_or_default();
        candidate.server.name = host.to_owned();
        candidate.server.title.get_or_insert_with(|| super::names::display_name("", host));
    }
    candidate.client_id = (observation.outcome == ProbeOutcome::NeedsClientId).then(String::new);
    Ok(Candidate { auth: Some(auth), ..candidate })
}
