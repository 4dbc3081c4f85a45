//! Template pages beside nginx, while another template keeps changing.

use std::{
    fs,
    process::Command,
    time::{Duration, Instant},
};

use futures_util::{StreamExt, stream::FuturesUnordered};
use seedrack::seed::Timestamp;
use tempfile::TempDir;
use tokio::{task::spawn_blocking, time::interval};

use crate::{
    load::wrk,
    network::{Network, Texts},
    process::{Server, client, free_port, version_of},
    report::{beside, lacking},
};

const CHANGE_INTERVAL: Duration = Duration::from_millis(100);

/// Pages a second, and the changes a second that the server took in meanwhile.
async fn rates(
    texts: &Texts,
    network: &Network,
    server: &Server,
    paths: Vec<String>,
) -> anyhow::Result<(f64, f64)> {
    let (author, client, url) = (network.author(usize::MAX), client()?, server.url.clone());
    let (mut draft, mut ticks) =
        (author.draft(&format!("/changing/{}", Timestamp::now().0))?, interval(CHANGE_INTERVAL));
    let (id, started) = (draft.id().clone(), Instant::now());
    let mut load = spawn_blocking(move || wrk(&url, &paths));
    let (mut submissions, mut changes) = (FuturesUnordered::new(), 0);
    loop {
        tokio::select! {
            load = &mut load => {
                return Ok((load??.rate, f64::from(changes) / started.elapsed().as_secs_f64()));
            }
            _ = ticks.tick() => {
                author.publish(&mut draft, &format!("{}\nAs of {:?}.", texts.0[1], started.elapsed()))?;
                submissions.push(server.submit(&client, &id));
            }
            Some(submitted) = submissions.next() => changes += submitted.map(|_| 1)?,
        }
    }
}

pub(crate) async fn run(texts: &Texts, network: &Network, server: &Server) -> anyhow::Result<()> {
    let paths = Vec::from_iter(network.thousand().iter().map(|template| template.id.web_path()));
    let page = client()?.get(format!("{}{}", server.url, paths[0])).send().await?.bytes().await?;
    let (rate, changes) = rates(texts, network, server, paths).await?;
    let work = format!("Template pages of {} kB", page.len() / 1_000);
    let ours = format!("{rate:.0}/s, with {changes:.1} changes/s");
    let Some(version) = version_of("nginx", "-v") else {
        lacking(work, ours, "nginx");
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
    let peer = Server::start_peer(&mut nginx, port).await?;
    let theirs = wrk(&peer.url, &["/page.html".to_owned()])?.rate;
    beside(work, ours, format!("{version}, {theirs:.0}/s"), rate / theirs);
    Ok(())
}
