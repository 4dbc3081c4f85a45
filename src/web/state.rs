//! What every handler shares.

use std::{sync::Arc, time::Duration};

use tokio::sync::{Semaphore, watch};
use tokio_util::sync::CancellationToken;

use super::{PublicUrl, metrics::Metrics, rate_limit::RateLimit};
use crate::{
    catalogue::Entry,
    crawl::{Crawler, SubmitError},
    net::gateway::GatewayUrl,
    search::View,
    seed::DocUrl,
    store::{PinCache, Store},
};

const MAX_SUBMISSIONS_AT_ONCE: usize = 8;
const MAX_WAITERS: usize = 512;
const CATCH_UP: Duration = Duration::from_secs(10);

pub(crate) type AppState = Arc<Services>;

pub(crate) struct Services {
    pub(crate) store: Store,
    pub(crate) views: watch::Receiver<Arc<View>>,
    pub(crate) crawler: Arc<Crawler>,
    pub(crate) pins: PinCache,
    pub(crate) public_url: PublicUrl,
    pub(crate) gateways: Vec<GatewayUrl>,
    pub(crate) is_demo: bool,
    pub(crate) rate_limit: Option<RateLimit>,
    pub(crate) metrics: Metrics,
    pub(crate) open_requests: OpenRequests,
    pub(crate) stopping: CancellationToken,
}

/// Bounds on the requests that stay open for long.
pub(crate) struct OpenRequests {
    submissions: Semaphore,
    pub(crate) waiters: Semaphore,
}

impl Default for OpenRequests {
    fn default() -> Self {
        Self {
            submissions: Semaphore::new(MAX_SUBMISSIONS_AT_ONCE),
            waiters: Semaphore::new(MAX_WAITERS),
        }
    }
}

impl Services {
    pub(crate) fn view(&self) -> Arc<View> {
        Arc::clone(&self.views.borrow())
    }

    /// Crawls a document now, and returns once the view shows it.
    pub(super) async fn submit(&self, url: &DocUrl) -> Result<Arc<Entry>, SubmitError> {
        let _slot = self.open_requests.submissions.acquire().await;
        self.crawler.submit(&url.id).await?;
        let (revision, mut views) = (self.store.clock().await?.revision, self.views.clone());
        let caught_up = views.wait_for(|view| view.catalogue.revision() >= revision);
        drop(tokio::time::timeout(CATCH_UP, caught_up).await);
        self.view().catalogue.get(&url.id).cloned().ok_or(SubmitError::OutOfScope)
    }
}
