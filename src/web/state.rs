//! What every handler shares.

use std::{ops::Deref, sync::Arc, time::Duration};

use tokio::sync::{Semaphore, watch};
use tokio_util::sync::CancellationToken;

use super::{PublicUrl, health::Metrics, rate_limit::RateLimit};
use crate::{
    crawl::{Crawler, Found, Pins, SubmitError},
    net::gateway::GatewayUrl,
    search::View,
    seed::{DocUrl, Version},
    store::{Detail, Entry, Store, StoreError},
};

const MAX_SUBMISSIONS_AT_ONCE: usize = 8;
const MAX_WAITERS: usize = 512;
const CATCH_UP: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub(super) struct AppState(pub(super) Arc<Shared>);

pub(super) struct Shared {
    pub(super) store: Store,
    pub(super) views: watch::Receiver<Arc<View>>,
    pub(super) crawler: Arc<Crawler>,
    pub(super) pins: Pins,
    pub(super) public_url: PublicUrl,
    pub(super) gateways: Vec<GatewayUrl>,
    pub(super) is_demo: bool,
    pub(super) rate_limit: Option<RateLimit>,
    pub(super) metrics: Metrics,
    pub(super) slots: Slots,
    pub(super) stopping: CancellationToken,
}

/// Bounds on the requests that stay open for long.
pub(super) struct Slots {
    submissions: Semaphore,
    pub(super) waiters: Semaphore,
}

impl Default for Slots {
    fn default() -> Self {
        Self {
            submissions: Semaphore::new(MAX_SUBMISSIONS_AT_ONCE),
            waiters: Semaphore::new(MAX_WAITERS),
        }
    }
}

impl Deref for AppState {
    type Target = Shared;

    fn deref(&self) -> &Shared {
        &self.0
    }
}

impl AppState {
    pub(super) fn view(&self) -> Arc<View> {
        Arc::clone(&self.views.borrow())
    }

    /// Any authorised version, whether it is a release or not.
    pub(super) async fn pin(
        &self,
        entry: &Arc<Entry>,
        version: &Version,
    ) -> Result<Option<Found>, StoreError> {
        self.pins.find(entry, version).await
    }

    pub(super) async fn detail(
        &self,
        entry: &Entry,
        found: &Found,
    ) -> Result<Arc<Detail>, StoreError> {
        self.pins.detail(entry, found).await
    }

    /// Crawls a document now, and returns once the view shows it.
    pub(super) async fn submit(&self, url: &DocUrl) -> Result<Arc<Entry>, SubmitError> {
        let _slot = self.slots.submissions.acquire().await;
        self.crawler.submit(&url.id).await?;
        let ((revision, _), mut views) = (self.store.clock().await?, self.views.clone());
        let caught_up = views.wait_for(|view| view.catalogue.revision() >= revision);
        drop(tokio::time::timeout(CATCH_UP, caught_up).await);
        self.view().catalogue.get(&url.id).cloned().ok_or(SubmitError::OutOfScope)
    }
}
