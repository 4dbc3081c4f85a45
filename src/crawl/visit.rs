//! Carries out one visit: ask, fetch, derive, commit.

use std::sync::{Arc, atomic::Ordering::Relaxed};

use super::{
    GatewayCrawler, derive,
    plan::{Comments, Job, Plan},
};
use crate::{
    catalogue::{Claim, Derived, Holdings},
    net::fetch::{FetchError, Fetched, Fetcher, Presence, Refusal, Turn},
    seed::{Blob, DocId, Timestamp},
    store::{Committed, LastVisit, Outcome, Stage, Stamp, StoreError, Visit},
};

const MAX_LOGGED_REFUSALS: usize = 5;

/// Decides whether a document that is not stored yet is worth storing.
pub(super) type Admission<'a> = Option<&'a (dyn Fn(&Derived) -> bool + Sync)>;

#[derive(Default)]
pub(super) struct Visited {
    pub(super) is_changed: bool,
    pub(super) is_heavy: bool,
    pub(super) error: Option<FetchError>,
    pub(super) claim: Option<Claim>,
    /// Whether any Ref for the address is held or was offered.
    pub(super) is_found: bool,
}

struct Step {
    job: Job,
    last: LastVisit,
    plan: Plan,
    /// Why the gateway could not be asked, or the address that it redirects to not be fetched.
    error: Option<FetchError>,
}

impl GatewayCrawler {
    pub(super) async fn visit(
        &self,
        job: Job,
        admits: Admission<'_>,
    ) -> Result<Visited, StoreError> {
        let (mut steps, mut next) = (Vec::<Step>::new(), Some(job));
        while let Some(job) = next.take().filter(|job| steps.iter().all(|it| it.job.id != job.id))
            && let Some(step) = self.ask(job).await?
        {
            next.clone_from(&step.plan.follow);
            steps.push(step);
        }
        // The destination first, so that a move never shows as a withdrawal in between.
        let mut visited = Visited::default();
        while let Some(mut step) = steps.pop() {
            step.error = step.error.or(visited.error);
            visited = self.carry_out(step, admits.filter(|_| steps.is_empty())).await?;
        }
        Ok(visited)
    }

    async fn ask(&self, job: Job) -> Result<Option<Step>, StoreError> {
        let last = self.store.last_visit(&job.id, &self.name).await?;
        let answer =
            if job.asks(&last) { Some(self.gateway.resource(&job.id).await) } else { None };
        let error =
            answer.as_ref().and_then(|answer| answer.as_ref().err()).cloned().map(Into::into);
        let answer = answer.and_then(Result::ok);
        let is_gone = answer.as_ref().is_some_and(|answer| answer.claim.is_gone());
        let stored = if is_gone { self.store.summary(&job.id).await? } else { None };
        Ok(job.plan(&last, answer, stored.as_ref()).map(|plan| Step { job, last, plan, error }))
    }

    async fn carry_out(&self, step: Step, admits: Admission<'_>) -> Result<Visited, StoreError> {
        let Step { job, last, plan, error } = &step;
        let (mut fetched, stamp, turn) = self.fetch(&job.id, plan).await?;
        fetched.error = error.clone().or(fetched.error);
        self.report(&job.id, &fetched);
        let result = job.record(plan, last, &fetched, Timestamp::now());
        let Fetched { held, fresh, refusals, error, .. } = fetched;
        let mut visited = Visited {
            is_changed: false,
            is_heavy: matches!(turn, Turn::Taken { .. }),
            is_found: held.blobs.refs().any(|reference| reference.id == job.id),
            error,
            claim: plan.claim.clone(),
        };
        let has_content = stamp.is_some() || !fresh.is_empty() || plan.is_waypoint;
        let is_pending = last.failures > 0 || result.failures > 0 || !refusals.is_empty();
        if has_content || (is_pending && admits.is_none()) {
            let has_answer = plan.claim.as_ref().is_some_and(|claim| *claim != Claim::Unknown);
            let answered_among = has_answer.then(|| Arc::clone(&self.configured));
            let visit = Visit { gateway: self.name.clone(), result, answered_among, refusals };
            visited.is_changed = self.commit(&step, (held, stamp), fresh, visit, admits).await?;
        }
        Ok(visited)
    }

    async fn fetch<'a>(
        &'a self,
        id: &'a DocId,
        plan: &Plan,
    ) -> Result<(Fetched, Option<Stamp>, Turn<'a>), StoreError> {
        let mut turn = Turn::IfHeavy(&self.heavy_turns);
        loop {
            let (held, stamp) = self.store.holdings(id).await?;
            let mut fetcher = Fetcher::new(&self.gateway, &self.store, id, held, turn);
            if let Some(presence) = plan.presence.filter(|_| !fetcher.is_spent()) {
                fetcher.document(plan.version.as_ref(), presence).await;
                let holds_any = fetcher.got.held.blobs.comments().next().is_some();
                if plan.comments == Comments::Fetch
                    || (plan.comments == Comments::FetchIfAnyHeld && holds_any)
                {
                    fetcher.comments(presence == Presence::Present { is_caught_up: true }).await;
                }
            }
            if !matches!(fetcher.turn, Turn::Missed) {
                return Ok((fetcher.got, stamp, fetcher.turn));
            }
            drop(fetcher);
            let permit = self.heavy_turns.acquire().await;
            turn = permit.map_or(Turn::Unneeded, |_permit| Turn::Taken { _permit });
        }
    }

    /// Gives whether any blob was new.
    async fn commit(
        &self,
        step: &Step,
        (mut held, mut stamp): (Holdings, Option<Stamp>),
        mut fresh: Vec<Blob>,
        mut visit: Visit,
        admits: Admission<'_>,
    ) -> Result<bool, StoreError> {
        let id = &step.job.id;
        loop {
            let is_current = held.derived.as_ref().is_some_and(|old| old.unverified.is_none());
            let mut content = None;
            if !fresh.is_empty() || (!is_current && (stamp.is_some() || step.plan.is_waypoint)) {
                let new = content.insert(derive(id.clone(), held, stamp, fresh.clone()).await?);
                let derived = &new.derivation.derived;
                if stamp.is_none() && admits.is_some_and(|admits| !admits(derived)) {
                    return Ok(false);
                }
                if let Some(reason) = &derived.unverified {
                    tracing::warn!(%id, "The newest version of {id} could not be verified: {reason}");
                }
                if new.derivation.is_too_early {
                    (visit.result.tag, visit.result.failures) = (None, step.last.failures + 1);
                }
            }
            let outcome = Outcome { id: id.clone(), content, visit: Some(visit.clone()) };
            if self.store.commit(outcome).await? == Committed::Yes {
                return Ok(!fresh.is_empty());
            }
            (held, stamp) = self.store.holdings(id).await?;
            fresh.retain(|blob| held.blobs.get(&blob.cid()).is_none());
            held.blobs.extend(fresh.iter().cloned());
        }
    }

    fn report(&self, id: &DocId, fetched: &Fetched) {
        let gateway = &self.name;
        self.blobs.fetch_add(fetched.downloads, Relaxed);
        self.refusals.fetch_add(fetched.refusals.len() as u64, Relaxed);
        for Refusal { cid, reason, .. } in fetched.refusals.iter().take(MAX_LOGGED_REFUSALS) {
            tracing::warn!(%gateway, %id, %cid, "Refused blob {cid} of {id}: {reason}");
        }
        // A stranger can sign a Ref whose Changes nobody has, but cannot make a gateway fail to
        // name or serve Refs.
        match &fetched.obstacle {
            Some(fault @ (FetchError::UnservedRef(_) | FetchError::UnlistedRefs(_))) => {
                self.note(Stage::Fetch, Some(fault))
            }
            _ if fetched.downloads > 0 => self.note(Stage::Fetch, None::<&FetchError>),
            _ => {}
        }
        if let Some(error) = &fetched.error {
            tracing::warn!(%gateway, %id, "Could not fetch all of {id}, and will try again: {error}");
        }
    }
}
