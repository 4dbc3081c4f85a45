//! A Seed gateway in memory, and a small signed network to fill it with. `seedrack demo`, the
//! tests and the benchmark crawl it through the ordinary code.

mod author;
mod gateway;
mod node;
mod notebook;
mod service;
mod story;

use std::{net::SocketAddr, path::Path, time::Duration};

pub use author::{Author, AuthorError};
pub use gateway::{MockGateway, Running};
pub use service::MockService;
pub use story::publish_story;

use crate::{
    catalogue::Scope,
    crawl::{Crawler, Intervals},
    net::gateway::Options,
    server::{Config, DEFAULT_RATE_LIMIT},
    store::{Database, Store},
    web::Site,
};

/// Starts the sample network's gateway and crawls it into `folder`, so that the first page is full.
pub(crate) async fn prepare(
    listen: SocketAddr,
    folder: &Path,
) -> anyhow::Result<(Running, Store, Config)> {
    let network = MockGateway::default();
    publish_story(&network)?;
    let service = MockService::default();
    let gateway = Running::start(network.router().merge(service.router())).await?;
    let endpoint = format!("{}/mcp", gateway.url);
    let notebook = notebook::publish(&network, &endpoint)?;
    let gateways = vec![gateway.url.clone()];
    let store = Store::open(&Database::File(folder.join("seedrack.db"))).await?;
    Crawler::new(store.clone(), Scope::default(), &gateways, Options::default())?.crawl().await?;
    notebook::observe(&service, &endpoint, &notebook, &store).await?;
    let site = Site::parse(include_str!("site.toml"), Path::new("site.toml"))?;
    let config = Config {
        listen,
        public_url: None,
        site,
        index_folder: folder.join("index"),
        gateways,
        gateway_options: Options::default(),
        scope: Scope::default(),
        crawl: Some(Intervals { poll: Duration::from_secs(1), sweep: Duration::from_secs(30) }),
        prober: None,
        rate_limit: DEFAULT_RATE_LIMIT,
        client_ip_header: None,
        reach: Default::default(),
        is_demo: true,
    };
    Ok((gateway, store, config))
}
