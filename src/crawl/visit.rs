//! Carries out one visit: ask, fetch, derive, commit.

use std::sync::{Arc, atomic::Ordering::Relaxed};

use tokio::sync::OwnedSemaphorePermit;

use super::{
    GatewayCrawler,
    derive::{derive, lane_for},
    plan::{Comments, Job, Plan, Reason},
    turns::Lane,
};
use crate::{
    catalogue::{Claim, Derived, Holdings, Review},
    net::fetch::{FetchError, Fetched, Fetcher, Presence, Refusal},
    seed::{Blob, DocId, Timestamp},
    store::{Committed, LastVisit, Outcome, Part, Stage, Stamp, StoreError, Stored, Visit},
};

const MAX_LOGGED_REFUSALS: usize = 5;

/// Decides whether a document that is not stored yet is worth storing.
pub(super) type Admission<'a> = Option<&'a (dyn Fn(&Derived) -> bool + Sync)>;

#[derive(Default)]
pub(super) struct Visited {
    pub(super) is_changed: bool,
    pub(super) error: Option<FetchError>,
    pub(super) claim: Option<Claim>,
    /// Whether any Ref for the address is held or was offered.
    pub(super) is_found: bool,
}

/// A visit's place among those that run side by side. It gives that up to wait for a turn.
type Slot = Option<OwnedSemaphorePermit>;

/// What a pass over a document needs.
#[derive(Clone, Copy)]
struct Needs {
    part: Part,
    lane: Lane,
}

enum Pass {
    Done(Visited),
    /// It stored nothing, and must be made again.
    Again(Needs),
}

#[derive(Clone)]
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
        mut slot: Slot,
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
            visited = self.carry_out(&step, admits.filter(|_| steps.is_empty()), &mut slot).await?;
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

    async fn carry_out(
        &self,
        step: &Step,
        admits: Admission<'_>,
        slot: &mut Slot,
    ) -> Result<Visited, StoreError> {
        let history = Needs { part: Part::History, lane: Lane::Light };
        if step.plan.comments == Comments::Skip {
            return self.finish(step, history, admits, slot).await;
        }
        let needs = match self.pass(step, Needs { part: Part::Whole, ..history }, admits).await? {
            Pass::Done(visited) => return Ok(visited),
            Pass::Again(needs) => needs,
        };
        // Strangers' comments must not keep a release waiting. Until they follow, the visit leaves
        // the listing's tag unrecorded.
        let mut first = step.clone();
        (first.job.reason, first.plan.comments) = (Reason::Context, Comments::Skip);
        let is_changed = self.finish(&first, history, admits, slot).await?.is_changed;
        let visited = self.finish(step, needs, admits, slot).await?;
        Ok(Visited { is_changed: is_changed || visited.is_changed, ..visited })
    }

    async fn finish(
        &self,
        step: &Step,
        mut needs: Needs,
        admits: Admission<'_>,
        slot: &mut Slot,
    ) -> Result<Visited, StoreError> {
        loop {
            slot.take_if(|_| needs.lane > Lane::Light);
            let _turn = needs.lane.turn(step.job.id.space).await;
            match self.pass(step, needs, admits).await? {
                Pass::Done(visited) => return Ok(visited),
                Pass::Again(more) => needs = more,
            }
        }
    }

    async fn pass(
        &self,
        step: &Step,
        needs: Needs,
        admits: Admission<'_>,
    ) -> Result<Pass, StoreError> {
        let (Step { job, last, plan, error }, Needs { part, lane }) = (step, needs);
        // It may have been blocked while it waited.
        if self.takedowns.last().of_template(&job.id).is_some() {
            return Ok(Pass::Done(Visited::default()));
        }
        let (held, stamp) = match self.store.holdings(&job.id, part, lane.room()).await? {
            Stored::Read(held, stamp) => (*held, stamp),
            Stored::TooHeavy(weight) => {
                return Ok(Pass::Again(Needs { part, lane: Lane::of(weight) }));
            }
        };
        let mut fetched = self.fetch(step, held, lane).await;
        self.blobs.fetch_add(fetched.downloads, Relaxed);
        let needed = Lane::of(fetched.weight).max(lane_for(&job.id, &fetched.held));
        if needed > lane {
            return Ok(Pass::Again(Needs { part, lane: needed }));
        } else if part == Part::History
            && stamp.is_some()
            && fetched.fresh.iter().any(Review::depends_on)
        {
            return Ok(Pass::Again(Needs { part: Part::Whole, lane }));
        }

        fetched.error = error.clone().or(fetched.error);
        self.report(&job.id, &fetched);
        let result = job.record(plan, last, &fetched, Timestamp::now());
        let Fetched { held, fresh, refusals, error, .. } = fetched;
        let is_found = held.blobs.refs().any(|reference| reference.id == job.id);
        let mut visited = Visited { is_changed: false, is_found, error, claim: plan.claim.clone() };
        let has_content = stamp.is_some() || !fresh.is_empty() || plan.is_waypoint;
        let is_pending = last.failures > 0 || result.failures > 0 || !refusals.is_empty();
        if has_content || (is_pending && admits.is_none()) {
            let has_answer = plan.claim.as_ref().is_some_and(|claim| *claim != Claim::Unknown);
            let answered_among = has_answer.then(|| Arc::clone(&self.configured));
            let visit = Visit { gateway: self.name.clone(), result, answered_among, refusals };
            match self.commit(step, (held, stamp), fresh, visit, admits, lane).await? {
                Some(is_changed) => visited.is_changed = is_changed,
                None => return Ok(Pass::Again(needs)),
            }
        }
        Ok(Pass::Done(visited))
    }

    async fn fetch(
        &self,
        Step { job, last, plan, .. }: &Step,
        held: Holdings,
        lane: Lane,
    ) -> Fetched {
        let mut fetcher = Fetcher::new(&self.gateway, &self.store, &job.id, held, lane.room());
        if let Some(presence) = plan.presence.filter(|_| !fetcher.is_spent()) {
            fetcher.document(plan.version.as_ref(), presence).await;
            let holds_any = fetcher.got.held.blobs.comments().next().is_some();
            if plan.comments == Comments::Fetch
                || (plan.comments == Comments::FetchIfAnyHeld && holds_any)
            {
                let is_caught_up = presence == Presence::Present { is_caught_up: true };
                fetcher.comments(is_caught_up, last.last_comment, &self.takedowns.last()).await;
            }
        }
        fetcher.got
    }

    /// Gives whether any blob was new, or `None` if another commit came first.
    async fn commit(
        &self,
        step: &Step,
        (held, stamp): (Holdings, Option<Stamp>),
        fresh: Vec<Blob>,
        mut visit: Visit,
        admits: Admission<'_>,
        lane: Lane,
    ) -> Result<Option<bool>, StoreError> {
        let (id, is_changed, mut content) = (&step.job.id, !fresh.is_empty(), None);
        let is_current = held.derived.as_ref().is_some_and(|old| old.unverified.is_none());
        if is_changed || (!is_current && (stamp.is_some() || step.plan.is_waypoint)) {
            let new =
                content.insert(derive(&self.store, id.clone(), (held, stamp), fresh, lane).await?);
            let derived = &new.derivation.derived;
            if stamp.is_none() && admits.is_some_and(|admits| !admits(derived)) {
                return Ok(Some(false));
            }
            if let Some(reason) = &derived.unverified {
                tracing::warn!(%id, "The newest version of {id} could not be verified: {reason}");
            }
            if new.derivation.is_too_early {
                (visit.result.tag, visit.result.failures) = (None, step.last.failures + 1);
            }
        }
        let outcome = Outcome { id: id.clone(), content, visit: Some(visit) };
        Ok((self.store.commit(outcome).await? == Committed::Yes).then_some(is_changed))
    }

    fn report(&self, id: &DocId, fetched: &Fetched) {
        let gateway = &self.name;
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
