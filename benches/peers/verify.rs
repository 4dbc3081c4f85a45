//! Checking a blob's CID, decoding it and verifying it on one core, beside Seed's own SDK.

use std::{fs, process::Command, time::Instant};

use anyhow::{Context, ensure};
use base64::{Engine, prelude::BASE64_STANDARD};
use seedrack::seed::Blob;

use crate::{
    network::Network,
    process::beside_the_benchmark,
    report::{beside, lacking},
};

const WORK: &str = "Verify a blob";

pub(crate) fn run(network: &Network) -> anyhow::Result<()> {
    let blobs: Vec<&Blob> = network.templates.iter().flat_map(|template| &template.blobs).collect();
    let started = Instant::now();
    for blob in &blobs {
        Blob::verify(blob.cid(), blob.bytes().clone())?;
    }
    let ours = blobs.len() as f64 / started.elapsed().as_secs_f64();
    if !beside_the_benchmark("node_modules/@seed-hypermedia/client").exists() {
        lacking(WORK, format!("{ours:.0}/s"), "Seed's SDK");
        return Ok(());
    }

    let list = tempfile::NamedTempFile::new()?;
    let lines = blobs
        .iter()
        .map(|blob| format!("{} {}\n", blob.cid(), BASE64_STANDARD.encode(blob.bytes())));
    fs::write(&list, lines.collect::<String>())?;
    let output =
        Command::new("node").arg(beside_the_benchmark("verify.js")).arg(list.path()).output()?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let theirs: f64 =
        String::from_utf8(output.stdout)?.trim().parse().context("expected a rate")?;
    beside(WORK, format!("{ours:.0}/s"), format!("Seed's SDK, {theirs:.0}/s"), ours / theirs);
    Ok(())
}
