//! A sweep: list all that a gateway holds, and visit whatever differs from last time.

use std::sync::Arc;

use super::{GatewayCrawler, plan::Sweep, queue::VisitCounts};
use crate::{
    net::gateway::GatewayError,
    seed::Timestamp,
    store::{Stage, StoreError},
};

pub(super) struct Swept {
    pub(super) error: Option<GatewayError>,
    pub(super) counts: VisitCounts,
}

impl GatewayCrawler {
    pub(super) async fn sweep(self: &Arc<Self>) -> Result<Swept, StoreError> {
        let started = Timestamp::now();
        self.state.lock().progress = Some((0, 0));
        self.gateway.forget_features();
        let sweep = self.list_and_visit().await;
        self.state.lock().progress = None;
        if let Ok(Swept { error: None, counts }) = &sweep {
            self.state.lock().retrying = counts.unfinished;
            if !counts.gave_up {
                if self.state.lock().swept.is_none() {
                    self.store.end_first_sweep(started).await?;
                }
                self.state.lock().swept = Some(Timestamp::now());
                self.advance(started);
            }
        }
        sweep
    }

    async fn list_and_visit(self: &Arc<Self>) -> Result<Swept, StoreError> {
        let listing = self.list().await;
        self.note(Stage::Listing, listing.error.as_ref());
        let (error, is_from_feed) = (listing.error.clone(), listing.is_from_feed);
        if listing.rows.is_empty() && error.is_some() {
            return Ok(Swept { error, counts: VisitCounts::default() });
        }
        let (stored, last_visits) =
            tokio::try_join!(self.store.summaries(), self.store.last_visits(&self.name))?;
        let (scope, configured, now) = (&self.scope, &self.configured, Timestamp::now());
        let (takedowns, limits) = (&self.takedowns.refresh().await?, self.gateway.limits());
        let documents_per_space = limits.documents_per_space;
        let sweep =
            Sweep { scope, configured, stored, last_visits, takedowns, documents_per_space, now };
        let jobs = sweep.jobs(listing);
        drop(sweep);

        let (gateway, total, mut visited) = (&self.name, jobs.len(), 0);
        self.state.lock().uses_event_feed = is_from_feed;
        self.state.lock().progress = Some((0, total));
        let step = || {
            visited += 1;
            self.state.lock().progress = Some((visited, total));
        };
        let counts = self.visit_all(jobs, step).await?;
        let VisitCounts { changed, unfinished, .. } = counts;
        if changed + unfinished > 0 {
            tracing::info!(%gateway, changed, unfinished, "Swept {gateway}");
        }
        Ok(Swept { error, counts })
    }
}
