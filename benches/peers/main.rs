//! Measures Seedrack beside each peer that is installed, on input of its own making.
//! `docs/performance.md` gives the method.

mod commands;
mod crawl;
mod growth;
mod lint;
mod load;
mod network;
mod pages;
mod process;
mod report;
mod routes;
mod search;
mod sentences;
mod tools;
mod updates;
mod verify;

use std::{
    path::PathBuf,
    time::{Duration, Instant},
};

use clap::{Parser, ValueEnum};
use seedrack::net::gateway::GatewayUrl;

use network::{Network, Texts};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    Lint,
    Verify,
    Crawl,
    Search,
    Pages,
    Updates,
    Routes,
    /// Only when named
    Growth,
}

#[derive(Parser)]
struct Args {
    /// The parts to run [default: all]
    parts: Vec<Part>,
    /// The size of the large catalogue
    #[arg(long, default_value_t = 30_000)]
    templates: usize,
    /// How often to measure beside the peers. Each time starts a new server, on the stored vectors
    #[arg(long, default_value_t = 1)]
    runs: usize,
    /// Copy the template files in this folder, in place of made-up ones
    #[arg(long, value_name = "DIR")]
    from: Option<PathBuf>,
    /// Requests to search by, one a line, in place of made-up ones
    #[arg(long, value_name = "FILE")]
    sentences: Option<PathBuf>,
    /// An empty gateway of your own, to publish 1,000 templates to and ask about each
    #[arg(long, value_name = "URL")]
    peer_gateway: Option<GatewayUrl>,
    /// `cargo bench` passes this.
    #[arg(long, hide = true)]
    bench: bool,
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let args = Args::parse();
    let wants = |part| args.parts.is_empty() || args.parts.contains(&part);
    let texts = args.from.as_deref().map_or_else(|| Ok(Texts::made_up()), Texts::read)?;
    if args.parts.contains(&Part::Growth) {
        growth::run(&texts, args.templates).await?;
    }
    if args.parts != [Part::Growth] {
        report::header();
    }
    for _ in 0..args.runs {
        if wants(Part::Lint) {
            lint::run(&texts)?;
        }
        if wants(Part::Verify) {
            verify::run(&Network::sign(&texts, 2_000)?)?;
        }
    }
    if ![Part::Crawl, Part::Search, Part::Pages, Part::Updates, Part::Routes].into_iter().any(wants)
    {
        return Ok(());
    }
    let network = Network::sign(&texts, args.templates)?;
    let crawled = crawl::cold(&network).await?;
    if wants(Part::Crawl) {
        crawl::run(&texts, &network, &crawled).await?;
    }
    let digests = tools::observe(&network.thousand(), 20, crawled.data.path()).await?;
    let (gateway, _) = network.serve(Duration::ZERO).await?;
    for _ in 0..args.runs {
        let started = Instant::now();
        let server = process::Server::start_with_model(crawled.data.path(), &gateway.url)?;
        server.until_searchable().await?;
        server.until_embedded().await?;
        report::alone(
            "Start-up, until every template is embedded",
            report::time(started.elapsed()),
        );
        if wants(Part::Search) {
            search::run(&network, &server).await?;
            sentences::run(&network, &server, args.sentences.as_deref())?;
        }
        if wants(Part::Pages) {
            pages::run(&texts, &network, &server).await?;
        }
        if wants(Part::Updates) {
            updates::run(&network, &server, digests, args.peer_gateway.clone()).await?;
        }
    }
    if wants(Part::Routes) {
        routes::run(&texts, &network, &crawled).await?;
    }
    Ok(())
}
