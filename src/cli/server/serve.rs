use std::{
    net::SocketAddr,
    path::{Path, PathBuf},
    process::ExitCode,
    time::Duration,
};

use axum::http::HeaderName;
use clap::builder::BoolishValueParser;

use super::{Logging, Network, Storage, duration};
use crate::{
    catalogue::Scope,
    crawl::Intervals,
    probe::Prober,
    search::ModelSource,
    server::{Config, DEFAULT_RATE_LIMIT, Server, stop_signal},
    store::Store,
    web::{PublicUrl, Site},
};

pub(super) const DEFAULT_ADDRESS: &str = "127.0.0.1:8080";

const EXAMPLES: &str = "\
Examples:
  seedrack serve
  seedrack serve --gateway https://site.example --space z6Mk… --public-url https://connectors.site.example
  SEEDRACK_DATABASE=postgres://seedrack@db/seedrack seedrack serve --listen 0.0.0.0:8080";

/// Crawl continuously, and serve the marketplace
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(in crate::cli) struct Args {
    #[command(flatten)]
    network: Network,
    #[command(flatten)]
    storage: Storage,
    /// Where to listen. Port 0 picks a free one
    #[arg(long, env = "SEEDRACK_LISTEN", value_name = "ADDR", default_value = DEFAULT_ADDRESS, value_parser = address)]
    listen: SocketAddr,
    /// The site's address in feeds and links [default: the one it listens on]
    #[arg(long, env = "SEEDRACK_PUBLIC_URL", value_name = "URL")]
    public_url: Option<PublicUrl>,
    /// A TOML file with the site's name, logo, colour, links and contact
    #[arg(long, env = "SEEDRACK_SITE", value_name = "FILE")]
    site: Option<PathBuf>,
    /// Offer only the versions that `seedrack approve` has approved. A database with approvals needs this or --curated=false
    #[arg(long, env = "SEEDRACK_CURATED", value_name = "BOOL", value_parser = BoolishValueParser::new())]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "true", hide_possible_values = true)]
    curated: Option<bool>,
    /// How often to ask each gateway for new releases
    #[arg(long, env = "SEEDRACK_POLL_INTERVAL", value_name = "TIME", default_value = "5s", value_parser = duration)]
    poll_interval: Duration,
    /// How often to list everything, which also finds deletions and moves
    #[arg(long, env = "SEEDRACK_SWEEP_INTERVAL", value_name = "TIME", default_value = "10m", value_parser = duration)]
    sweep_interval: Duration,
    /// Serve what is stored, and contact a gateway only for a submission or an icon
    #[arg(long, env = "SEEDRACK_NO_CRAWL", value_parser = BoolishValueParser::new())]
    no_crawl: bool,
    /// Check each template's endpoint and list its tools, and check each publisher's domain
    #[arg(long, env = "SEEDRACK_PROBE", value_parser = BoolishValueParser::new())]
    probe: bool,
    /// How often to probe each address
    #[arg(long, env = "SEEDRACK_PROBE_INTERVAL", value_name = "TIME", default_value = "24h", value_parser = duration)]
    probe_interval: Duration,
    /// Let probes reach private and loopback addresses. Needs --space, since it trusts publishers
    #[arg(long, env = "SEEDRACK_PROBE_PRIVATE", value_parser = BoolishValueParser::new(), requires_all = ["probe", "spaces"])]
    probe_private: bool,
    /// A folder with the search model, or `none` to search by words alone [default: fetch it from Hugging Face]
    #[arg(long, env = "SEEDRACK_MODEL", value_name = "DIR|none", value_parser = model)]
    model: Option<ModelSource>,
    /// Requests a second per client to POST routes, diffs, proofs, feeds and replays. 0 is no limit
    #[arg(long, env = "SEEDRACK_RATE_LIMIT", value_name = "N", default_value_t = DEFAULT_RATE_LIMIT)]
    rate_limit: u32,
    /// The header in which your proxy gives the client's address, such as X-Forwarded-For
    #[arg(long, env = "SEEDRACK_CLIENT_IP_HEADER", value_name = "NAME")]
    client_ip_header: Option<HeaderName>,
    #[command(flatten)]
    logging: Logging,
}

pub(super) fn run(args: Args) -> anyhow::Result<ExitCode> {
    args.logging.start_on_stderr();
    let intervals = Intervals { poll: args.poll_interval, sweep: args.sweep_interval };
    let config = Config {
        listen: args.listen,
        public_url: args.public_url,
        index_folder: args.storage.data.join("index"),
        gateway_options: args.network.options(),
        scope: Scope { is_curated: args.curated == Some(true), ..args.network.scope() },
        site: args.site.as_deref().map(Site::read).transpose()?.unwrap_or_default(),
        gateways: args.network.gateways,
        crawl: (!args.no_crawl).then_some(intervals),
        prober: args
            .probe
            .then(|| Prober::new(args.probe_private, args.probe_interval))
            .transpose()?,
        model: args.model.unwrap_or(ModelSource::Hub),
        rate_limit: args.rate_limit,
        client_ip_header: args.client_ip_header,
        reach: Default::default(),
        is_demo: false,
    };
    // Opening migrates the database, which would stop an earlier release that still serves it.
    config.ensure_free()?;
    super::block_on(async {
        let store = args.storage.open().await?;
        anyhow::ensure!(
            args.curated.is_some() || store.approvals().await?.is_empty(),
            "this database holds approvals; pass --curated, or --curated=false to offer every version"
        );
        serve(store, config).await
    })
}

pub(super) async fn serve(store: Store, config: Config) -> anyhow::Result<ExitCode> {
    let server = Server::start(store, config).await?;
    let stop = stop_signal()?;
    super::print(&format!("listening on http://{}\n", server.address()))?;
    server.run(stop).await;
    Ok(ExitCode::SUCCESS)
}

pub(super) fn model(text: &str) -> anyhow::Result<ModelSource> {
    match text {
        "none" => Ok(ModelSource::None),
        folder if Path::new(folder).is_dir() => Ok(ModelSource::Folder(folder.into())),
        _ => anyhow::bail!("expected a folder that holds the search model, or `none`"),
    }
}

pub(super) fn address(text: &str) -> anyhow::Result<SocketAddr> {
    let found = std::net::ToSocketAddrs::to_socket_addrs(text).ok().and_then(|found| found.min());
    found
        .ok_or_else(|| anyhow::anyhow!("expected an address and a port, such as {DEFAULT_ADDRESS}"))
}
