//! Load from `wrk`.

use std::{fs, process::Command, time::Duration};

use anyhow::{Context, ensure};

use crate::process::beside_the_benchmark;

pub(crate) struct Load {
    pub(crate) rate: f64,
    pub(crate) p99: Duration,
}

/// A request is a path, or a path, a tab and a JSON body. A short run warms the server first.
pub(crate) fn wrk(url: &str, requests: &[String]) -> anyhow::Result<Load> {
    let list = tempfile::NamedTempFile::new()?;
    fs::write(&list, requests.join("\n"))?;
    let run = |time| {
        let mut wrk = Command::new("wrk");
        wrk.args(["-t1", "-c16", time, "-s"]).arg(beside_the_benchmark("requests.lua"));
        wrk.args([url, "--"]).arg(list.path()).output().context("cannot run wrk")
    };
    let output = String::from_utf8(run("-d2s").and_then(|_| run("-d10s"))?.stdout)?;
    let figures = output.lines().last().unwrap_or_default().split(' ').map(str::parse);
    let figures: Vec<f64> = figures.collect::<Result<_, _>>().context(output.clone())?;
    ensure!(figures[2] == 0.0, "requests failed: {output}");
    Ok(Load { rate: figures[0], p99: Duration::from_secs_f64(figures[1] / 1e6) })
}
