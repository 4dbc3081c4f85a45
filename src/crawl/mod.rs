//! Discover, fetch, resolve, commit. A gateway says where to look, and only verified blobs say
//! what is there.

mod derive;
mod fetch;
mod job;
mod listing;
mod pins;
mod poll;
mod queue;
mod rebuild;
mod source;
mod submit;
mod sweep;
mod visit;

use std::{sync::Arc, time::Duration};

use futures_util::future::{join_all, try_join_all};

pub use fetch::{Fetched, Shortfall, fetch_document};
pub use pins::{Found, Lookup, Pins};
pub use rebuild::rebuild;
pub use source::Counts;
use source::Source;
pub use submit::SubmitError;

use crate::{
    net::gateway::{Gateway, GatewayError, GatewayUrl, Options},
    seed::Timestamp,
    store::{GatewayState, Scope, Store, StoreError},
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
    sources: Vec<Arc<Source>>,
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
        let names: Arc<[String]> = gateways.iter().map(GatewayUrl::to_string).collect();
        let firsts = gateways.iter().zip(0..).filter(|(_, at)| !names[..*at].contains(&names[*at]));
        let source = |(url, _): (&GatewayUrl, _)| {
            let gateway = Gateway::new(url.clone(), options)?;
            Ok(Source::new(gateway, store.clone(), scope.clone(), Arc::clone(&names)))
        };
        let sources = firsts.map(source).collect::<Result<_, GatewayError>>()?;
        Ok(Self { store, scope, sources })
    }

    /// Sweeps every gateway once.
    pub async fn crawl(&self) -> Result<Leftovers, StoreError> {
        for source in &self.sources {
            source.read_state(&mut None).await?;
            source.state.lock().faults.clear();
        }
        let sweep_all = || try_join_all(self.sources.iter().map(Source::sweep));
        let mut sweeps = sweep_all().await?;
        // One gateway may have brought what another withheld, or a template that another knows to
        // be deleted. And a passing failure should not need a second run.
        if self.sources.len() > 1 || sweeps.iter().any(|sweep| sweep.tally.may_pass > 0) {
            sweeps = sweep_all().await?;
        }
        let mut leftovers = Leftovers::default();
        for (source, sweep) in self.sources.iter().zip(sweeps) {
            source.save_state().await?;
            leftovers
                .unlisted
                .extend(sweep.error.map(|error| (source.gateway.url().clone(), error)));
            leftovers.unfinished_documents += sweep.tally.unfinished;
        }
        Ok(leftovers)
    }

    /// Polls, sweeps and retries until it is dropped. No gateway waits for another.
    pub async fn run(&self, intervals: Intervals) {
        join_all(self.sources.iter().map(|source| source.run(intervals))).await;
    }

    /// Each gateway's state: this process's own if it crawls, and else as last read from the store.
    pub fn states(&self) -> impl Iterator<Item = (&GatewayUrl, GatewayState)> {
        self.sources.iter().map(|source| (source.gateway.url(), source.state.lock().clone()))
    }

    /// How far the catalogue can be relied on, which is as far as its slowest gateway.
    pub fn freshness(&self) -> Freshness {
        let (now, states) = (Timestamp::now(), Vec::from_iter(self.states().map(|(_, it)| it)));
        Freshness {
            as_of: states.iter().map(|state| state.as_of).min().flatten(),
            is_stale: states.iter().any(|state| state.is_stale(now)),
        }
    }

    /// Reads what was last recorded of each gateway. The future that it gives keeps doing so, for
    /// the time in which another process crawls.
    pub async fn watch_states(&self) -> Result<impl Future<Output = ()> + use<>, StoreError> {
        let mut watched: Vec<_> = self.sources.iter().map(|it| (Arc::clone(it), None)).collect();
        for (source, last) in &mut watched {
            source.read_state(last).await?;
        }
        Ok(async move {
            loop {
                tokio::time::sleep(Duration::from_secs(1)).await;
                for (source, last) in &mut watched {
                    // While the store is down, the last state stands and grows stale.
                    drop(source.read_state(last).await);
                }
            }
        })
    }

    pub fn counts(&self) -> impl Iterator<Item = (&GatewayUrl, Counts)> {
        self.sources.iter().map(|source| (source.gateway.url(), source.counts()))
    }
}
