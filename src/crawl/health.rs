//! How crawling one gateway is going: what fails, and up to when its releases are known.

use super::GatewayCrawler;
use crate::{
    seed::Timestamp,
    store::{GatewayState, Stage, StoreError},
};

impl GatewayCrawler {
    pub(super) async fn save_state(&self) -> Result<(), StoreError> {
        let mut state = self.state.lock().clone();
        state.faults.remove(&Stage::Save);
        self.store.set_gateway_state(&self.name, &state).await
    }

    /// Records how one stage went, and logs only a change.
    pub(super) fn note(&self, stage: Stage, error: Option<&impl ToString>) {
        let (gateway, mut state) = (&self.name, self.state.lock());
        match error.map(ToString::to_string) {
            Some(error) if state.faults.get(&stage) != Some(&error) => {
                if !state.faults.values().any(|known| *known == error) {
                    tracing::warn!(%gateway, "Cannot crawl {gateway}: {error}");
                }
                state.faults.insert(stage, error);
            }
            Some(_) => {}
            None => {
                if state.faults.remove(&stage).is_some() && state.faults.is_empty() {
                    tracing::info!(%gateway, "{gateway} is crawled again");
                }
                if matches!(stage, Stage::Poll | Stage::Listing) {
                    state.answered = Some(Timestamp::now());
                }
            }
        }
    }

    /// Records that all that the gateway had announced by `time` is stored, unless something is
    /// failing.
    pub(super) fn advance(&self, time: Timestamp) {
        let (following, now) = (*self.following.lock(), Timestamp::now());
        let mut state = self.state.lock();
        if state.faults.is_empty() {
            state.as_of = state.as_of.max(Some(time)).min(Some(now));
            state.fresh_until = following.map(|following| now.after(following.grace));
        }
    }

    /// Takes over what another process, or an earlier run, recorded. Unless that has changed since
    /// the last look, nothing shows that anyone still follows the gateway.
    pub(super) async fn read_state(
        &self,
        last: &mut Option<GatewayState>,
    ) -> Result<(), StoreError> {
        let stored = self.store.gateway_state(&self.name).await?.unwrap_or_default();
        if self.following.lock().is_none() && last.as_ref() != Some(&stored) {
            let fresh_until = stored.fresh_until.filter(|_| last.is_some());
            *self.state.lock() = GatewayState { fresh_until, ..stored.clone() };
        }
        *last = Some(stored);
        Ok(())
    }
}
