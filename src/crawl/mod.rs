//! Discover, fetch, resolve, commit. A gateway says where to look, and only verified blobs say
//! what is there.

mod derive;
mod follow;
mod health;
mod listing;
mod plan;
mod poll;
mod queue;
mod rebuild;
mod submit;
mod sweep;
mod takedowns;
mod turns;
mod visit;

use std::{
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    time::Duration,
};

use futures_util::future::{join_all, try_join_all};
use parking_lot::Mutex;
use tokio::sync::{Notify, Semaphore};

pub use rebuild::{complete, rebuild};
pub use submit::SubmitError;
use takedowns::KnownTakedowns;

use crate::{
    catalogue::{GatewayName, Scope, Takedowns},
    net::gateway::{Gateway, GatewayError, GatewayUrl, Limits, Options},
    seed::Timestamp,
    store::{GatewayState, Store, StoreError},
};

#[derive(Clone, Copy, Debug)]
pub struct Intervals {
    pub poll: Duration,
    pub sweep: Duration,
}

/// Crawls several gateways side by side. What they hold is a union.
pub struct Crawler {
    store: Store,
    scope: Scope,
    limits: Limits,
    takedowns: KnownTakedowns,
    crawlers: Vec<Arc<GatewayCrawler>>,
}

/// Crawls one gateway.
struct GatewayCrawler {
    gateway: Gateway,
    name: GatewayName,
    configured: Arc<[GatewayName]>,
    store: Store,
    scope: Scope,
    state: Mutex<GatewayState>,
    /// Set while this process follows the gateway.
    following: Mutex<Option<Following>>,
    /// Starts a sweep before its time.
    sweep_now: Notify,
    /// A page of events can be large, so polls that read many take turns.
    long_walks: Semaphore,
    takedowns: KnownTakedowns,
    blobs: AtomicU64,
    refusals: AtomicU64,
}

#[derive(Clone, Copy)]
struct Following {
    /// Polls have missed no event since then. Only a sweep can vouch for the time before.
    unbroken_since: Timestamp,
    /// How long the catalogue counts as fresh after it last advanced.
    grace: Duration,
}

/// What this process has done with one gateway.
#[derive(Clone, Copy, Debug)]
pub struct Counts {
    pub requests: u64,
    pub blobs: u64,
    pub refusals: u64,
    /// During a sweep: the documents visited, and those to visit.
    pub progress: Option<(usize, usize)>,
}

#[derive(Clone, Copy, Debug)]
pub struct Freshness {
    /// Each release that the gateways had announced by then is in the catalogue.
    pub as_of: Option<Timestamp>,
    /// Whether crawling is failing or has stopped.
    pub is_stale: bool,
}

impl Freshness {
    /// What a person who checks for updates must be told, if anything.
    pub fn warning(&self) -> Option<String> {
        let since = self.as_of.map(|time| format!(" since {}", time.utc().format("%F %R UTC")));
        let since = since.unwrap_or_default();
        self.is_stale.then(|| {
            format!("This marketplace has not caught up with the network{since}, so a newer release may be missing.")
        })
    }
}

/// What a crawl left undone.
#[derive(Debug, Default)]
pub struct Leftovers {
    pub unlisted: Vec<(GatewayUrl, GatewayError)>,
    pub unfinished_documents: usize,
}

impl Leftovers {
    pub fn is_empty(&self) -> bool {
        self.unlisted.is_empty() && self.unfinished_documents == 0
    }
}

impl Crawler {
    pub fn new(
        store: Store,
        scope: Scope,
        gateways: &[GatewayUrl],
        options: Options,
    ) -> Result<Self, GatewayError> {
        let store = store.for_crawling();
        let takedowns = KnownTakedowns::new(store.clone());
        let names: Arc<[GatewayName]> = gateways.iter().map(GatewayUrl::name).collect();
        let firsts = gateways.iter().zip(0..).filter(|(_, at)| !names[..*at].contains(&names[*at]));
        let crawler = |(url, _): (&GatewayUrl, _)| {
            let (state, following, sweep_now, blobs, refusals) = Default::default();
            Ok(Arc::new(GatewayCrawler {
                gateway: Gateway::new(url.clone(), options)?,
                name: url.name(),
                configured: Arc::clone(&names),
                store: store.clone(),
                scope: scope.clone(),
                takedowns: takedowns.clone(),
                state,
                following,
                sweep_now,
                long_walks: Semaphore::new(1),
                blobs,
                refusals,
            }))
        };
        let crawlers = firsts.map(crawler).collect::<Result<_, GatewayError>>()?;
        Ok(Self { store, scope, limits: options.limits, takedowns, crawlers })
    }

    /// Sweeps every gateway once.
    pub async fn crawl(&self) -> Result<Leftovers, StoreError> {
        for crawler in &self.crawlers {
            crawler.read_state(&mut None).await?;
            crawler.state.lock().faults.clear();
        }
        let sweep_all = || try_join_all(self.crawlers.iter().map(GatewayCrawler::sweep));
        let mut sweeps = sweep_all().await?;
        // One gateway may have brought what another withheld, or a template that another knows to
        // be deleted. And a passing failure should not need a second run.
        if self.crawlers.len() > 1 || sweeps.iter().any(|sweep| sweep.counts.may_pass > 0) {
            sweeps = sweep_all().await?;
        }
        let mut leftovers = Leftovers::default();
        for (crawler, sweep) in self.crawlers.iter().zip(sweeps) {
            crawler.save_state().await?;
            leftovers
                .unlisted
                .extend(sweep.error.map(|error| (crawler.gateway.url().clone(), error)));
            leftovers.unfinished_documents += sweep.counts.unfinished;
        }
        Ok(leftovers)
    }

    /// Polls, sweeps and retries until it is dropped. No gateway waits for another.
    pub async fn run(&self, intervals: Intervals) {
        join_all(self.crawlers.iter().map(|crawler| crawler.run(intervals))).await;
    }

    /// Each gateway's state: this process's own if it crawls, and else as last read from the store.
    pub fn states(&self) -> impl Iterator<Item = (&GatewayUrl, GatewayState)> {
        self.crawlers.iter().map(|crawler| (crawler.gateway.url(), crawler.state.lock().clone()))
    }

    /// How far the catalogue can be relied on, which is as far as its slowest gateway.
    pub fn freshness(&self) -> Freshness {
        let (now, states) = (Timestamp::now(), Vec::from_iter(self.states().map(|(_, it)| it)));
        Freshness {
            as_of: states.iter().map(|state| state.as_of).min().flatten(),
            is_stale: states.iter().any(|state| state.is_stale(now)),
        }
    }

    /// As of a second ago at most, while [`Self::watch_states`] runs.
    pub fn takedowns(&self) -> Arc<Takedowns> {
        self.takedowns.last()
    }

    /// Reads the takedowns, and what was last recorded of each gateway. The future that it gives
    /// keeps doing so, since other processes write both.
    pub async fn watch_states(&self) -> Result<impl Future<Output = ()> + use<>, StoreError> {
        let mut watched: Vec<_> = self.crawlers.iter().map(|it| (Arc::clone(it), None)).collect();
        for (crawler, last) in &mut watched {
            crawler.read_state(last).await?;
        }
        let takedowns = self.takedowns.clone();
        takedowns.refresh().await?;
        Ok(async move {
            loop {
                tokio::time::sleep(Duration::from_millis(500)).await;
                drop(takedowns.refresh().await);
                for (crawler, last) in &mut watched {
                    // While the store is down, the last state stands and grows stale.
                    drop(crawler.read_state(last).await);
                }
            }
        })
    }

    pub fn counts(&self) -> impl Iterator<Item = (&GatewayUrl, Counts)> {
        self.crawlers.iter().map(|crawler| {
            let (requests, progress) = (crawler.gateway.requests(), crawler.state.lock().progress);
            let [blobs, refusals] = [&crawler.blobs, &crawler.refusals].map(|it| it.load(Relaxed));
            (crawler.gateway.url(), Counts { requests, blobs, refusals, progress })
        })
    }
}
