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
    store::{Scope, Store, StoreError},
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

    pub fn counts(&self) -> impl Iterator<Item = (&GatewayUrl, Counts)> {
        self.sources.iter().map(|source| (source.gateway.url(), source.counts()))
    }
}
