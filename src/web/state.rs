//! What every handler shares.

use std::{sync::Arc, time::Duration};

use axum::http::HeaderName;
use tokio::{
    sync::{Semaphore, watch},
    time::{Instant, timeout_at},
};
use tokio_util::sync::CancellationToken;

use super::{
    Icons, PublicUrl, Site, client::Quota, metrics::Metrics, pages::PageCache,
    rate_limit::RateLimit, tools::ToolCache, work::Budgets,
};
use crate::{
    catalogue::Entry,
    crawl::{self, Crawler, SubmitError},
    net::gateway::GatewayUrl,
    search::{Meaning, View},
    seed::{DocId, DocUrl},
    store::{PinCache, Store, StoreError},
};

const MAX_SUBMISSIONS_AT_ONCE: usize = 8;
const CATCH_UP: Duration = Duration::from_secs(10);

pub(crate) type AppState = Arc<Services>;

pub(crate) struct Services {
    pub(crate) store: Store,
    pub(crate) views: watch::Receiver<Arc<View>>,
    pub(crate) meaning: Arc<Meaning>,
    pub(crate) icons: Icons,
    pub(crate) crawler: Arc<Crawler>,
    pub(crate) pins: PinCache,
    pub(crate) pages: PageCache,
    pub(crate) tools: ToolCache,
    pub(crate) public_url: PublicUrl,
    pub(crate) site: Site,
    pub(crate) gateways: Vec<GatewayUrl>,
    pub(crate) is_demo: bool,
    pub(crate) is_probing: bool,
    pub(crate) rate_limit: Option<RateLimit>,
    pub(crate) client_ip_header: Option<HeaderName>,
    pub(crate) metrics: Metrics,
    pub(crate) limits: Limits,
    pub(crate) reach: Reach,
    pub(crate) stopping: CancellationToken,
}

/// How far one request may go. Tests lower these.
#[derive(Clone, Copy)]
pub struct Reach {
    pub log_entries: i64,
    pub long_poll: Duration,
    /// Templates that a list of the MCP Registry reads. Past it the page ends early.
    pub registry_reads: usize,
}

impl Default for Reach {
    fn default() -> Self {
        Self { log_entries: 1_000, long_poll: Duration::from_secs(60), registry_reads: 10_000 }
    }
}

/// Bounds on what requests hold at once.
pub(crate) struct Limits {
    submissions: Semaphore,
    pub(super) long_polls: Arc<Quota>,
    pub(super) transfers: Arc<Quota>,
    pub(super) budgets: Budgets,
    /// Until then, a request that needs the search index waits for it.
    index_awaited_until: Instant,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            submissions: Semaphore::new(MAX_SUBMISSIONS_AT_ONCE),
            long_polls: Quota::new("long polls", 512, 64),
            transfers: Quota::new("bytes in transit", 96 << 20, 32 << 20),
            budgets: Budgets::default(),
            index_awaited_until: Instant::now() + CATCH_UP,
        }
    }
}

#[derive(Debug, thiserror::Error)]
#[error("the server has just started, and is still reading and checking its catalogue")]
pub(super) struct Starting;

impl Services {
    pub(crate) fn view(&self) -> Arc<View> {
        Arc::clone(&self.views.borrow())
    }

    /// A view that has these templates, even if it lacks others just after a start.
    pub(super) async fn view_of(
        &self,
        ids: impl IntoIterator<Item = &DocId>,
    ) -> Result<Arc<View>, StoreError> {
        let mut view = self.view();
        if !view.catalogue.is_whole() {
            let ids = ids.into_iter().cloned().collect();
            crawl::complete(&self.store, &mut Arc::make_mut(&mut view).catalogue, ids).await?;
        }
        Ok(view)
    }

    /// For a reply that would be wrong if it left a template out.
    pub(super) fn whole_view(&self) -> Result<Arc<View>, Starting> {
        Some(self.view()).filter(|view| view.catalogue.is_whole()).ok_or(Starting)
    }

    /// Just after a start, waits a little for the search index to be read or rebuilt.
    pub(super) async fn until_searchable(&self) {
        if !self.views.borrow().is_searchable() {
            let mut views = self.views.clone();
            let ready = views.wait_for(|view| view.is_searchable());
            drop(timeout_at(self.limits.index_awaited_until, ready).await);
        }
    }

    /// Crawls a document now, and returns once the view shows it.
    pub(super) async fn submit(&self, url: &DocUrl) -> Result<Arc<Entry>, SubmitError> {
        let _slot = self.limits.submissions.acquire().await;
        self.crawler.submit(&url.id).await?;
        let (revision, mut views) = (self.store.clock().await?.revision, self.views.clone());
        let caught_up = views
            .wait_for(|view| view.catalogue.revision() >= revision || !view.catalogue.is_whole());
        drop(tokio::time::timeout(CATCH_UP, caught_up).await);
        self.view_of([&url.id])
            .await?
            .catalogue
            .get(&url.id)
            .cloned()
            .ok_or(SubmitError::OutOfScope)
    }
}
