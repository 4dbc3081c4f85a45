//! Load from `wrk`, and template pages beside nginx.

use std::{fs, process::Command, time::Duration};

use anyhow::{Context, ensure};
use tempfile::TempDir;

use crate::{
    network::Network,
    process::{Server, beside_the_benchmark, client, free_port, version_of},
    report::{beside, lacking},
};

pub(crate) struct Load {
    pub(crate) rate: f64,
    pub(crate) p99: Duration,
}

/// A request is a path, or a path, a tab and a JSON body. A short run warms the server first.
pub(crate) fn wrk(server: &Server, requests: &[String]) -> anyhow::Result<Load> {
    let list = tempfile::NamedTempFile::new()?;
    fs::write(&list, requests.join("\n"))?;
    let run = |time| {
        let mut wrk = Command::new("wrk");
        wrk.args(["-t1", "-c16", time, "-s"]).arg(beside_the_benchmark("requests.lua"));
        wrk.args([&server.url, "--"]).arg(list.path()).output().context("cannot run wrk")
    };
    let output = String::from_utf8(run("-d2s").and_then(|_| run("-d10s"))?.stdout)?;
    let figures = output.lines().last().unwrap_or_default().split(' ').map(str::parse);
    let figures: Vec<f64> = figures.collect::<Result<_, _>>().context(output.clone())?;
    ensure!(figures[2] == 0.0, "requests failed: {output}");
    Ok(Load { rate: figures[0], p99: Duration::from_secs_f64(figures[1] / 1e6) })
}

pub(crate) async fn pages(network: &Network, server: &Server) -> anyhow::Result<()> {
    let step = network.templates.len().div_ceil(1_000);
    let paths: Vec<String> =
        network.templates.iter().step_by(step).map(|template| template.id.web_path()).collect();
    let page = client()?.get(format!("{}{}", server.url, paths[0])).send().await?.bytes().await?;
    let (ours, work) =
        (wrk(server, &paths)?.rate, format!("Template pages of {} kB", page.len() / 1_000));
    let Some(version) = version_of("nginx", "-v") else {
        lacking(work, format!("{ours:.0}/s"), "nginx");
        return Ok(());
    };

    let (folder, port) = (TempDir::new()?, free_port()?);
    let root = folder.path().join("root");
    fs::create_dir(&root)?;
    fs::write(root.join("page.html"), page)?;
    // Its workers may run as another user.
    Command::new("chmod").args(["-R", "a+rX"]).arg(folder.path()).status()?;
    let temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
        .map(|kind| format!("{kind}_temp_path tmp;"));
    let settings = format!(
        "daemon off; worker_processes auto; pid pid; events {{}} http {{ {} access_log off; sendfile on; \
         tcp_nopush on; keepalive_requests 1000000; server {{ listen 127.0.0.1:{port}; root root; }} }}",
        temporary.concat()
    );
    fs::write(folder.path().join("nginx.conf"), settings)?;
    let mut nginx = Command::new("nginx");
    nginx.args(["-e", "stderr", "-c", "nginx.conf", "-p"]).arg(folder.path());
    let theirs =
        wrk(&Server::start_peer(&mut nginx, port).await?, &["/page.html".to_owned()])?.rate;
    beside(work, format!("{ours:.0}/s"), format!("{version}, {theirs:.0}/s"), ours / theirs);
    Ok(())
}
