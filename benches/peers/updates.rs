//! One update check, beside asking a gateway about each pin.

use std::time::Instant;

use anyhow::ensure;
use futures_util::{StreamExt, TryStreamExt, stream};
use seedrack::{
    catalogue::{Claim, ToolsDigest},
    net::gateway::{Gateway, GatewayUrl, Options},
};
use serde_json::{Value, json};

use crate::{
    network::{Network, Published},
    process::{Server, client},
    report::{alone, beside, median, time},
};

const WORK: &str = "Update check of 1,000 pins";

/// Every pin has an update, and one in ten has changed tools.
pub(crate) fn request(pinned: &[&Published], [old, new]: [ToolsDigest; 2]) -> Value {
    let installs = pinned.iter().enumerate().map(|(number, template)| {
        let tools = if number % 10 == 0 { old } else { new };
        json!({ "id": template.id, "version": template.versions[0], "tools": tools })
    });
    json!({ "installs": Value::from_iter(installs) })
}

pub(crate) async fn run(
    network: &Network,
    server: &Server,
    digests: [ToolsDigest; 2],
    peer: Option<GatewayUrl>,
) -> anyhow::Result<()> {
    let pinned = network.thousand();
    let (client, body, mut times) = (client()?, request(&pinned, digests).to_string(), Vec::new());
    for _ in 0..51 {
        let (request, started) = (
            client.post(format!("{}/api/v1/updates", server.url)).body(body.clone()),
            Instant::now(),
        );
        let reply = request.send().await?.error_for_status()?.text().await?;
        times.push(started.elapsed());
        ensure!(reply.matches("update_available").count() * 10 > pinned.len() * 9, "{reply}");
        ensure!(reply.matches(r#""same""#).count() * 2 > pinned.len(), "{reply}");
    }
    let ours = median(times);
    let Some(peer) = peer else {
        alone(WORK, time(ours));
        return Ok(());
    };

    let (gateway, mut times) = (Gateway::new(peer, Options::default())?, Vec::new());
    for template in &pinned {
        gateway.publish(&template.blobs, &[]).await?;
    }
    for _ in 0..5 {
        let started = Instant::now();
        let claims = stream::iter(&pinned).map(|template| gateway.resource(&template.id));
        let claims: Vec<_> = claims.buffer_unordered(16).try_collect().await?;
        times.push(started.elapsed());
        ensure!(claims.iter().all(|it| it.claim == Claim::Document), "the gateway lost documents");
    }
    let theirs = median(times);
    beside(
        WORK,
        time(ours),
        format!("a request for each, {}", time(theirs)),
        theirs.div_duration_f64(ours),
    );
    Ok(())
}
