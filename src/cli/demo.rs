use std::{net::SocketAddr, process::ExitCode, time::Duration};

use super::{
    options::Logging,
    serve::{DEFAULT_ADDRESS, DEFAULT_RATE_LIMIT, address, serve},
};
use crate::{
    crawl::{Crawler, Intervals},
    demo::{MockGateway, publish_story},
    net::gateway::Options,
    store::{Database, Scope, Store},
    web::Config,
};

/// Serve a sample marketplace, offline, from a temporary folder
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  seedrack demo\n  seedrack demo --listen 127.0.0.1:3000")]
pub(super) struct Args {
    /// Where to listen. Port 0 picks a free one
    #[arg(long, env = "SEEDRACK_LISTEN", value_name = "ADDR", default_value = DEFAULT_ADDRESS, value_parser = address)]
    listen: SocketAddr,
}

pub(super) fn run(args: Args) -> anyhow::Result<ExitCode> {
    Logging::default().start_on_stderr();
    let folder = tempfile::Builder::new().prefix("seedrack-demo-").tempdir()?;
    let network = MockGateway::default();
    publish_story(&network)?;
    super::block_on(async {
        let gateway = network.start().await?;
        let (gateways, url) = (vec![gateway.url.clone()], &gateway.url);
        tracing::info!(
            "The demo's gateway is {url}. It takes `seedrack publish --gateway {url}`, and serves one forged Ref"
        );
        let store = Store::open(&Database::File(folder.path().join("seedrack.db"))).await?;
        // So that the first page is already full.
        Crawler::new(store.clone(), Scope::default(), &gateways, Options::default())?
            .crawl()
            .await?;
        let config = Config {
            listen: args.listen,
            public_url: None,
            index_folder: folder.path().join("index"),
            gateways,
            gateway_options: Options::default(),
            scope: Scope::default(),
            crawl: Some(Intervals { poll: Duration::from_secs(1), sweep: Duration::from_secs(30) }),
            prober: None,
            rate_limit: DEFAULT_RATE_LIMIT,
            client_ip_header: None,
            is_demo: true,
        };
        serve(store, config).await
    })
}
