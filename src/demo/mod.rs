//! A Seed gateway in memory, and a small signed network to fill it with. `seedrack demo`, the
//! tests and the benchmark crawl it through the ordinary code.

mod author;
mod gateway;
mod node;
mod notebook;
mod preview;
mod service;
mod story;

use std::{net::SocketAddr, path::Path, time::Duration};

pub use author::{Author, AuthorError};
pub use gateway::{MockGateway, Running};
pub(crate) use preview::Preview;
pub use service::MockService;
pub use story::publish_story;

use crate::{
    catalogue::Scope,
    crawl::{Crawler, Intervals},
    net::gateway::Options,
    search::ModelSource,
    server::{Config, DEFAULT_RATE_LIMIT},
    store::{Database, Store},
    web::Site,
};

/// Starts a gateway and crawls it into `folder`, so that the first page is full. It holds the
/// `preview`, or else the sample network.
pub(crate) async fn prepare(
    listen: SocketAddr,
    model: ModelSource,
    folder: &Path,
    preview: Option<&Preview>,
) -> anyhow::Result<(Running, Store, Config)> {
    let network = preview.map_or_default(|preview| preview.gateway().clone());
    let service = MockService::default();
    let gateway = Running::start(network.router().merge(service.router())).await?;
    let endpoint = format!("{}/mcp", gateway.url);
    let mut notebook = None;
    if preview.is_none() {
        publish_story(&network)?;
        notebook = Some(notebook::publish(&network, &endpoint)?);
    }
    let gateways = vec![gateway.url.clone()];
    let store = Store::open(&Database::File(folder.join("seedrack.db"))).await?;
    Crawler::new(store.clone(), Scope::default(), &gateways, Options::default())?.crawl().await?;
    let mut site = Site::default();
    if let Some(notebook) = &notebook {
        notebook::observe(&service, &endpoint, notebook, &store).await?;
        site = Site::parse(include_str!("site.toml"), Path::new("site.toml"))?;
    }
    let config = Config {
        listen,
        public_url: None,
        site,
        index_folder: folder.join("index"),
        gateways,
        gateway_options: Options::default(),
        scope: Scope::default(),
        crawl: Some(Intervals { poll: Duration::from_millis(500), sweep: Duration::from_secs(2) }),
        prober: None,
        model,
        rate_limit: DEFAULT_RATE_LIMIT,
        client_ip_header: None,
        reach: Default::default(),
        is_demo: true,
    };
    Ok((gateway, store, config))
}
