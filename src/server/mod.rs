//! Starts the parts of a marketplace, and stops them in good order.

mod jobs;
mod signal;

use std::{io, net::SocketAddr, path::PathBuf, sync::Arc, time::Duration};

use axum::http::HeaderName;
use tokio::{net::TcpListener, task::JoinSet, time::timeout};

use jobs::Jobs;
pub(crate) use signal::stop_signal;

use crate::{
    catalogue::Scope,
    crawl::{Crawler, Intervals},
    net::gateway::{GatewayError, GatewayUrl, Options},
    probe::Prober,
    search::{Follower, IndexFolder, Meaning, ModelSource, SearchError},
    store::{PinCache, Store, StoreError},
    web::{self, AppState, Icons, PublicUrl, RateLimit, Reach, Services, Site},
};

/// How long open requests have to finish, and then open queries.
const GRACE: Duration = Duration::from_secs(5);

/// A catalogue that takes longer to read or to check is served meanwhile.
const START_PATIENCE: Duration = Duration::from_secs(2);

/// Requests a second per client, unless the operator says otherwise.
pub(crate) const DEFAULT_RATE_LIMIT: u32 = 100;

pub struct Config {
    pub listen: SocketAddr,
    /// By default, the address that it listens on.
    pub public_url: Option<PublicUrl>,
    pub site: Site,
    pub index_folder: PathBuf,
    pub gateways: Vec<GatewayUrl>,
    pub gateway_options: Options,
    pub scope: Scope,
    /// `None` to serve what is stored, and crawl only submissions.
    pub crawl: Option<Intervals>,
    pub prober: Option<Prober>,
    pub model: ModelSource,
    /// Requests a second per client on the costly routes. 0 is no limit.
    pub rate_limit: u32,
    /// Where a proxy in front puts the client's address.
    pub client_ip_header: Option<HeaderName>,
    pub reach: Reach,
    pub is_demo: bool,
}

impl Config {
    /// Fails if another process has the index or the port.
    pub(crate) fn ensure_free(&self) -> Result<(), ServerError> {
        IndexFolder::lock(&self.index_folder)?;
        let listener = std::net::TcpListener::bind(self.listen);
        listener.map(drop).map_err(|error| ServerError::Listen(self.listen, error))
    }
}

#[derive(Debug, thiserror::Error)]
pub enum ServerError {
    #[error("cannot listen on {0}: {1}")]
    Listen(SocketAddr, io::Error),
    #[error("cannot start a thread: {0}")]
    Threads(io::Error),
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Search(#[from] SearchError),
    #[error(transparent)]
    Gateway(#[from] GatewayError),
}

pub struct Server {
    listener: TcpListener,
    address: SocketAddr,
    state: AppState,
    following: JoinSet<()>,
    jobs: Jobs,
    crawl: Option<Intervals>,
    prober: Option<Prober>,
}

impl Server {
    /// Returns once everything stored can be served, or soon in any case.
    pub async fn start(store: Store, config: Config) -> Result<Self, ServerError> {
        let Config { listen, mut scope, gateways, crawl, prober, .. } = config;
        scope.trusted.extend(&config.site.trusted);
        let follower = Follower::open(store.clone(), scope.clone(), &config.index_folder)?;
        let cannot_listen = |error| ServerError::Listen(listen, error);
        let listener = TcpListener::bind(listen).await.map_err(cannot_listen)?;
        let address = listener.local_addr().map_err(cannot_listen)?;
        let state = Arc::new(Services {
            views: follower.views(),
            meaning: Meaning::new(config.model).into(),
            icons: Icons::new(&gateways, config.gateway_options)?,
            crawler: Crawler::new(store.clone(), scope, &gateways, config.gateway_options)?.into(),
            pins: PinCache::new(store.clone()),
            store,
            public_url: config.public_url.unwrap_or_else(|| address.into()),
            gateways,
            site: config.site,
            is_demo: config.is_demo,
            is_probing: prober.is_some(),
            tools: Default::default(),
            pages: Default::default(),
            rate_limit: RateLimit::new(config.rate_limit),
            client_ip_header: config.client_ip_header,
            metrics: Default::default(),
            limits: Default::default(),
            reach: config.reach,
            stopping: Default::default(),
        });
        let store = state.store.clone();
        store.start_build().await?;
        let (mut following, mut jobs) =
            (JoinSet::new(), Jobs::new().map_err(ServerError::Threads)?);
        jobs.spawn(jobs::rebuild(store.for_crawling()));
        jobs.spawn(jobs::purge_memory());
        let vectors = config.index_folder.join("vectors");
        jobs.spawn(Arc::clone(&state.meaning).run(follower.views(), vectors));
        following.spawn(follower.run());
        following.spawn(state.crawler.watch_states().await?);
        following.spawn(async move { store.keep_checking_in().await });
        let mut views = state.views.clone();
        drop(timeout(START_PATIENCE, views.wait_for(|view| view.catalogue.is_whole())).await);
        Ok(Self { listener, address, state, following, jobs, crawl, prober })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Serves until `stop` comes. A crawl that is cut short loses only what it had not committed.
    pub async fn run(self, stop: impl Future<Output = ()>) {
        let Self { listener, state, mut following, mut jobs, crawl, prober, .. } = self;
        if let Some(intervals) = crawl {
            jobs.spawn(jobs::crawl(state.clone(), intervals));
        }
        if let Some(prober) = prober {
            jobs.spawn(jobs::probe(state.clone(), prober));
        }
        let deadline = async {
            stop.await;
            tracing::info!("Shutting down");
            state.stopping.cancel();
            tokio::time::sleep(GRACE).await;
        };
        tokio::select! {
            () = web::serve(listener, state.clone()) => {}
            () = deadline => {}
        }
        following.shutdown().await;
        jobs.stop().await;
        drop(timeout(GRACE, state.store.close()).await);
    }
}
