//! One document at one gateway: ask, fetch, derive, commit.

use std::sync::{Arc, atomic::Ordering::Relaxed};

use super::{
    Shortfall,
    derive::{Derivation, derive},
    fetch::{Fetch, Turn},
    job::Job,
    source::Source,
};
use crate::{
    net::gateway::Claim,
    seed::{Blob, DocId, Timestamp},
    store::{Committed, Held, Outcome, Refusal, Sighting, StoreError, Visit},
};

const MAX_REDIRECTS: usize = 5;
const MAX_LOGGED_REFUSALS: usize = 5;

#[derive(Default)]
pub(super) struct Visited {
    pub(super) is_changed: bool,
    pub(super) is_heavy: bool,
    pub(super) shortfall: Option<Shortfall>,
    pub(super) claim: Option<Claim>,
    /// Whether any Ref for the address is held or was offered.
    pub(super) is_found: bool,
}

impl Source {
    pub(super) async fn visit(&self, job: Job) -> Result<Visited, StoreError> {
        let mut visited = Visited::default();
        let before = self.store.sighting(&job.id, &self.name).await?;
        if job.asks {
            match self.gateway.claim(&job.id).await {
                // Its listing is the better word than an error about a document that it lists.
                Ok(Claim::Unknown) if job.version.is_some() => {
                    visited.claim = Some(Claim::Document)
                }
                Ok(claim) => visited.claim = Some(claim),
                Err(error) => visited.shortfall = Some(error.into()),
            }
        }
        let is_as_before = match &visited.claim {
            Some(Claim::Unknown) if job.is_absent => before.hint.is_none() && before.gone.is_none(),
            Some(Claim::Document | Claim::Unknown) => job.hint.is_some() && job.hint == before.hint,
            _ => false,
        };
        if is_as_before && before.failures == 0 {
            return Ok(visited);
        }

        if let Some(Claim::Redirect(Some(target))) = &mut visited.claim
            && target.space == job.id.space
            && self.store.is_template(&job.id).await?
        {
            let shortfall = self.visit_destination(&job.id, target).await?;
            visited.shortfall = visited.shortfall.or(shortfall);
        }
        let is_gone = visited.claim.as_ref().is_some_and(Claim::is_gone);
        let mut fetch = self.fetch(&job, !is_gone, before.hint.is_some()).await?;
        visited.is_heavy = matches!(fetch.turn, Turn::Taken { .. });
        visited.is_found = fetch.held.blobs.refs().any(|reference| reference.id == job.id);
        visited.shortfall = visited.shortfall.or(fetch.shortfall.take());
        self.report(&job.id, &fetch, &visited);

        let is_whole = visited.shortfall.is_none() && !fetch.awaits_authority;
        let sighting = Sighting {
            hint: job
                .hint
                .clone()
                .or(before.hint)
                .filter(|_| is_whole && !is_gone && !job.is_absent),
            gone: visited.claim.clone().filter(Claim::is_gone),
            visited: Timestamp::now(),
            failures: if visited.shortfall.is_some() {
                before.failures.saturating_add(1)
            } else {
                0
            },
        };
        let Fetch { held, fresh, refusals, turn: _turn, .. } = fetch;
        let is_new = held.stamp == 0 && fresh.is_empty();
        let is_pending = before.failures > 0 || sighting.failures > 0 || !refusals.is_empty();
        if !is_new || (is_pending && job.only_if.is_none()) {
            let has_answer = visited.claim.as_ref().is_some_and(|claim| *claim != Claim::Unknown);
            let visit = Visit {
                gateway: self.name.clone(),
                sighting,
                supersedes_all_but: has_answer.then(|| Arc::clone(&self.configured)),
                refusals,
            };
            visited.is_changed = self.commit(&job, held, fresh, visit, before.failures).await?;
        }
        Ok(visited)
    }

    async fn fetch<'a>(
        &'a self,
        job: &'a Job,
        is_there: bool,
        is_caught_up: bool,
    ) -> Result<Fetch<'a>, StoreError> {
        let mut turn = Turn::IfHeavy(&self.heavy_turns);
        loop {
            let held = self.store.held(&job.id).await?;
            let mut fetch = Fetch::new(&self.gateway, Some(&self.store), &job.id, held);
            fetch.turn = turn;
            if !fetch.is_spent() && is_there {
                fetch.document(job.version.as_ref(), is_caught_up).await?;
                // A count of none can also mean that the last comment was deleted.
                if job.has_comments || (job.hint.is_some() && fetch.holds_comments()) {
                    fetch.comments(is_caught_up).await?;
                }
            }
            if !matches!(fetch.turn, Turn::Missed) {
                return Ok(fetch);
            }
            drop(fetch);
            turn = self
                .heavy_turns
                .acquire()
                .await
                .map_or(Turn::Unneeded, |_permit| Turn::Taken { _permit });
        }
    }

    /// Follows further redirects, and crawls where they end. Whether that makes a move is decided
    /// from the verified blobs there.
    async fn visit_destination(
        &self,
        from: &DocId,
        target: &mut DocId,
    ) -> Result<Option<Shortfall>, StoreError> {
        for _ in 0..MAX_REDIRECTS {
            match self.gateway.claim(target).await {
                Ok(Claim::Redirect(Some(next))) if next.space == from.space => *target = next,
                Ok(claim) if claim.is_gone() => break,
                Ok(_) => {
                    let job = Job { has_comments: true, ..Job::new(target.clone()) };
                    return Ok(Box::pin(self.visit(job)).await?.shortfall);
                }
                Err(error) => return Ok(Some(error.into())),
            }
        }
        Ok(None)
    }

    /// Gives whether any blob was new.
    async fn commit(
        &self,
        job: &Job,
        mut held: Held,
        mut fresh: Vec<Blob>,
        mut visit: Visit,
        failures_before: u32,
    ) -> Result<bool, StoreError> {
        loop {
            let (is_changed, is_held) = (!fresh.is_empty(), held.stamp > 0);
            let is_current = held.derived.as_ref().is_some_and(|old| old.unverified.is_none());
            let mut content = None;
            if is_changed || (is_held && !is_current) {
                let derivation = derive(job.id.clone(), held, fresh.clone()).await?;
                let Derivation { content: derived, is_too_early } = derivation;
                if !is_held && job.only_if.as_ref().is_some_and(|is_wanted| !is_wanted(&derived)) {
                    return Ok(false);
                }
                if let Some(reason) = &derived.derived.unverified {
                    let id = &job.id;
                    tracing::warn!(%id, "The newest version of {id} could not be verified: {reason}");
                }
                if is_too_early {
                    visit.sighting.hint = None;
                    visit.sighting.failures = failures_before.saturating_add(1);
                }
                content = Some(derived);
            }
            let outcome = Outcome { id: job.id.clone(), content, visit: Some(visit.clone()) };
            if self.store.commit(outcome).await? == Committed::Yes {
                return Ok(is_changed);
            }
            held = self.store.held(&job.id).await?;
            fresh.retain(|blob| held.blobs.get(&blob.cid()).is_none());
            held.blobs.extend(fresh.iter().cloned());
        }
    }

    fn report(&self, id: &DocId, fetch: &Fetch<'_>, visited: &Visited) {
        let gateway = &self.name;
        self.blobs.fetch_add(fetch.downloads, Relaxed);
        self.refusals.fetch_add(fetch.refusals.len() as u64, Relaxed);
        for Refusal { cid, reason, .. } in fetch.refusals.iter().take(MAX_LOGGED_REFUSALS) {
            tracing::warn!(gateway, %id, %cid, "Refused blob {cid} of {id}: {reason}");
        }
        if let Some(shortfall) = &visited.shortfall {
            tracing::warn!(gateway, %id, "Could not fetch all of {id}, and will try again: {shortfall}");
        }
    }
}
