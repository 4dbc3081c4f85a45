//! One document at one gateway: ask, fetch, derive, commit.

use std::sync::{Arc, atomic::Ordering::Relaxed};

use super::{
    Shortfall,
    derive::{Derivation, derive},
    fetch::{Fetch, Presence, Turn},
    job::Job,
    source::Source,
};
use crate::{
    catalogue::MAX_MOVES,
    net::gateway::{Claim, Resource},
    seed::{Blob, DocId, Timestamp},
    store::{Committed, Held, Outcome, Refusal, Sighting, Stage, StoreError, Visit},
};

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

/// A job, with what its gateway said last time and says now.
struct Asked {
    job: Job,
    before: Sighting,
    claim: Option<Claim>,
    shortfall: Option<Shortfall>,
}

impl Source {
    pub(super) async fn visit(&self, job: Job) -> Result<Visited, StoreError> {
        let (mut visits, mut next) = (Vec::new(), Some(job));
        while let Some(job) = next.take() {
            let Some(asked) = self.ask(job).await? else { return Ok(Visited::default()) };
            if let Some(Claim::Redirect(Some(target))) = &asked.claim
                && target.space == asked.job.id.space
                && asked.job.hops < MAX_MOVES
                && !visits.iter().any(|earlier: &Asked| earlier.job.id == *target)
                && (asked.job.hops > 0 || self.store.is_template(&asked.job.id).await?)
            {
                next = Some(Job { hops: asked.job.hops + 1, ..Job::thorough(target.clone()) });
            }
            visits.push(asked);
        }
        // The destination first, so that a move never shows as a withdrawal in between.
        let mut visited = Visited::default();
        for mut asked in visits.into_iter().rev() {
            asked.shortfall = asked.shortfall.or(visited.shortfall);
            visited = self.fetch_and_commit(asked).await?;
        }
        Ok(visited)
    }

    /// `None` if the answer shows that nothing has changed.
    async fn ask(&self, mut job: Job) -> Result<Option<Asked>, StoreError> {
        let before = self.store.sighting(&job.id, &self.name).await?;
        let (mut claim, mut shortfall) = (None, None);
        if job.asks || before.gone.is_some() {
            match self.gateway.resource(&job.id).await {
                // Its listing is the better word than an error about a document that it lists.
                Ok(Resource { claim: Claim::Unknown, .. }) if job.version.is_some() => {
                    claim = Some(Claim::Document)
                }
                Ok(answer) => {
                    (claim, job.version) = (Some(answer.claim), answer.version.or(job.version))
                }
                Err(error) => shortfall = Some(error.into()),
            }
        }
        let is_as_before = match &claim {
            Some(Claim::Unknown) if job.is_absent => before.hint.is_none() && before.gone.is_none(),
            Some(Claim::Document | Claim::Unknown) => job.hint.is_some() && job.hint == before.hint,
            _ => false,
        };
        Ok((!is_as_before || before.failures > 0).then_some(Asked {
            job,
            before,
            claim,
            shortfall,
        }))
    }

    async fn fetch_and_commit(&self, asked: Asked) -> Result<Visited, StoreError> {
        let Asked { job, before, claim, shortfall } = asked;
        let is_gone = claim.as_ref().is_some_and(Claim::is_gone);
        let presence = match is_gone {
            true => Presence::Gone,
            false => Presence::Present { is_caught_up: before.hint.is_some() },
        };
        let mut fetch = self.fetch(&job, presence).await?;
        let mut visited = Visited {
            is_changed: false,
            is_heavy: matches!(fetch.turn, Turn::Taken { .. }),
            is_found: fetch.held.blobs.refs().any(|reference| reference.id == job.id),
            shortfall: shortfall.or(fetch.shortfall.take()),
            claim,
        };
        self.report(&job.id, &fetch, &visited);

        let is_whole = visited.shortfall.is_none() && !fetch.awaits_authority;
        let hint = job.hint.clone().or(before.hint);
        let sighting = Sighting {
            hint: hint.filter(|_| is_whole && !is_gone && !job.is_absent),
            gone: visited.claim.clone().filter(Claim::is_gone),
            visited: Timestamp::now(),
            failures: visited.shortfall.as_ref().map_or(0, |_| before.failures.saturating_add(1)),
            failure: visited.shortfall.as_ref().map(ToString::to_string),
            obstacle: fetch.obstacle.as_ref().map(ToString::to_string),
        };
        let Fetch { held, fresh, refusals, turn: _turn, .. } = fetch;
        let is_new = held.stamp == 0 && fresh.is_empty() && !job.is_on_a_trail(&sighting);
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
        presence: Presence,
    ) -> Result<Fetch<'a>, StoreError> {
        let mut turn = Turn::IfHeavy(&self.heavy_turns);
        loop {
            let held = self.store.held(&job.id).await?;
            // What was gone before it was met never enters the catalogue, so it needs no proof.
            let is_wanted = presence != Presence::Gone || held.stamp > 0 || job.hops > 0;
            let mut fetch = Fetch::new(&self.gateway, Some(&self.store), &job.id, held);
            fetch.turn = turn;
            if !fetch.is_spent() && is_wanted {
                fetch.document(job.version.as_ref(), presence).await?;
                // A count of none can also mean that the last comment was deleted.
                if let Presence::Present { is_caught_up } = presence
                    && (job.has_comments || (job.hint.is_some() && fetch.holds_comments()))
                {
                    fetch.comments(is_caught_up).await?;
                }
            }
            if !matches!(fetch.turn, Turn::Missed) {
                return Ok(fetch);
            }
            drop(fetch);
            let permit = self.heavy_turns.acquire().await;
            turn = permit.map_or(Turn::Unneeded, |_permit| Turn::Taken { _permit });
        }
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
            if is_changed || (!is_current && (is_held || job.is_on_a_trail(&visit.sighting))) {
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
        // A stranger can sign a Ref whose Changes nobody has, but cannot make a gateway fail to
        // name or serve Refs.
        match &fetch.obstacle {
            Some(fault @ (Shortfall::UnservedRef(_) | Shortfall::UnlistedRefs(_))) => {
                self.note(Stage::Fetch, Some(fault));
            }
            _ if fetch.downloads > 0 => self.note(Stage::Fetch, None::<&Shortfall>),
            _ => {}
        }
        if let Some(shortfall) = &visited.shortfall {
            tracing::warn!(gateway, %id, "Could not fetch all of {id}, and will try again: {shortfall}");
        }
    }
}
