use std::{
    fmt::Write as _,
    io::{self, Write},
    process::ExitCode,
    time::{Duration, Instant},
};

use indicatif::{ProgressBar, ProgressStyle};
use tracing_subscriber::fmt::writer::BoxMakeWriter;

use super::{Logging, Network, Storage};
use crate::{
    catalogue::Catalogue,
    crawl::{Counts, Crawler, Leftovers, rebuild},
    store::{Failure, StoreError},
    text::visible,
};

const EXAMPLES: &str = "\
Exits 0 if the crawl is complete, and 1 if something could not be fetched.

Examples:
  seedrack crawl
  seedrack crawl --gateway https://a.example --gateway https://b.example --data /var/lib/seedrack";

/// Sweep each gateway once, then exit
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(in crate::cli) struct Args {
    #[command(flatten)]
    network: Network,
    #[command(flatten)]
    storage: Storage,
    #[command(flatten)]
    logging: Logging,
}

/// Writes log lines above the progress bar.
struct AboveBar(ProgressBar);

impl Write for AboveBar {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.suspend(|| io::stderr().write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stderr().flush()
    }
}

pub(super) fn run(Args { network, storage, logging }: Args) -> anyhow::Result<ExitCode> {
    // It draws nothing unless standard error is a terminal.
    let style = ProgressStyle::with_template(
        "{spinner} {wide_bar} {human_pos}/{human_len} documents, {elapsed}",
    )?;
    let bar = ProgressBar::new(0).with_style(style);
    let for_log = bar.clone();
    logging.start(BoxMakeWriter::new(move || AboveBar(for_log.clone())));
    super::block_on(async {
        let (started, store) = (Instant::now(), storage.open().await?);
        anyhow::ensure!(store.start_build().await?, StoreError::Superseded);
        let checking_in = store.clone();
        tokio::spawn(async move { checking_in.keep_checking_in().await });
        rebuild(&store).await?;
        if !store.is_shared() {
            store.prune().await?;
        }
        let crawler =
            Crawler::new(store.clone(), network.scope(), &network.gateways, network.options())?;
        let leftovers = tokio::select! {
            leftovers = crawler.crawl() => leftovers?,
            never = show_progress(&crawler, &bar) => match never {},
        };
        bar.finish_and_clear();
        let mut failures = Vec::new();
        for gateway in &network.gateways {
            failures.extend(store.gateway_report(&gateway.name()).await?.failures);
        }
        let catalogue = store.catalogue(network.scope()).await?;
        store.close().await;
        super::print(&summary(&catalogue, &crawler, &leftovers, &failures, started.elapsed())?)?;
        Ok(if leftovers.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    })
}

async fn show_progress(crawler: &Crawler, bar: &ProgressBar) -> std::convert::Infallible {
    loop {
        let sweeps = crawler.counts().filter_map(|(_, counts)| counts.progress);
        let (done, all) = sweeps.fold((0, 0), |sum, (done, all)| (sum.0 + done, sum.1 + all));
        bar.set_length(all as u64);
        bar.set_position(done as u64);
        bar.tick();
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
}

fn summary(
    catalogue: &Catalogue,
    crawler: &Crawler,
    leftovers: &Leftovers,
    failures: &[Failure],
    took: Duration,
) -> anyhow::Result<String> {
    let mut text = String::new();
    for (url, Counts { requests, blobs, refusals, .. }) in crawler.counts() {
        writeln!(text, "{url}: {requests} requests, {blobs} blobs fetched, {refusals} refused")?;
    }
    let statuses = catalogue.status_counts().map(|(status, count)| format!("{count} {status}"));
    let releases: usize = catalogue.entries().map(|entry| entry.releases().len()).sum();
    let templates = catalogue.entries().count();
    writeln!(text, "{templates} templates ({}) with {releases} releases", statuses.join(", "))?;
    for (url, error) in &leftovers.unlisted {
        writeln!(text, "Could not list {url}: {error}")?;
    }
    if let count @ 1.. = leftovers.unfinished_documents {
        writeln!(text, "Documents not fetched whole: {count}. The next crawl tries them again.")?;
        for Failure { document, reason } in failures {
            writeln!(text, "  {}: {reason}", visible(&document.to_string()))?;
        }
    }
    let verdict = if leftovers.is_empty() { "Complete" } else { "Incomplete" };
    writeln!(text, "{verdict} after {:.1} s", took.as_secs_f64())?;
    Ok(text)
}
