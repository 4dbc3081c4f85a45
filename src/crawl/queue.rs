//! Runs visits side by side, so that no space can starve the rest.

use std::{
    collections::{HashMap, HashSet, VecDeque},
    sync::Arc,
};

use tokio::{sync::Semaphore, task::JoinSet};

use super::{GatewayCrawler, plan::Job};
use crate::{
    net::{fetch::FetchError, gateway::GatewayError},
    seed::Principal,
    store::StoreError,
};

/// A visit has few requests open at a time, and spends some of its time in the store.
const VISITS_PER_CONNECTION: usize = 8;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct VisitCounts {
    pub(super) changed: usize,
    pub(super) unfinished: usize,
    /// Those of the unfinished that asking again at once might finish.
    pub(super) may_pass: usize,
    /// Whether the gateway went down before the end.
    pub(super) gave_up: bool,
}

/// Spaces take turns. One whose documents keep the gateway waiting goes last.
#[derive(Default)]
struct Queue {
    jobs: HashMap<Principal, VecDeque<Job>>,
    turns: VecDeque<Principal>,
    late_turns: VecDeque<Principal>,
    slow: HashSet<Principal>,
}

impl Queue {
    fn new(jobs: Vec<Job>) -> Self {
        let mut queue = Self::default();
        for job in jobs {
            let of_space = queue.jobs.entry(job.id.space).or_default();
            queue.turns.extend(of_space.is_empty().then_some(job.id.space));
            of_space.push_back(job);
        }
        queue
    }

    fn is_empty(&self) -> bool {
        self.turns.is_empty() && self.late_turns.is_empty()
    }

    fn pop(&mut self) -> Option<Job> {
        let space = self.turns.pop_front().or_else(|| self.late_turns.pop_front())?;
        let jobs = self.jobs.get_mut(&space)?;
        let turns = if self.slow.contains(&space) { &mut self.late_turns } else { &mut self.turns };
        turns.extend((jobs.len() > 1).then_some(space));
        jobs.pop_front()
    }
}

impl GatewayCrawler {
    pub(super) async fn visit_all(
        self: &Arc<Self>,
        jobs: Vec<Job>,
        mut after_each: impl FnMut(),
    ) -> Result<VisitCounts, StoreError> {
        let mut counts = VisitCounts { unfinished: jobs.len(), ..VisitCounts::default() };
        let (mut queue, mut running) = (Queue::new(jobs), JoinSet::new());
        let slots = Arc::new(Semaphore::new(self.gateway.connections() * VISITS_PER_CONNECTION));
        loop {
            let has_more = !queue.is_empty() && !self.gateway.is_down();
            let joined = tokio::select! {
                biased;
                Some(joined) = running.join_next() => joined,
                slot = Arc::clone(&slots).acquire_owned(), if has_more => {
                    let (crawler, Some(job)) = (Arc::clone(self), queue.pop()) else { continue };
                    running.spawn(async move { (job.id.space, crawler.visit(job, None, slot.ok()).await) });
                    continue;
                }
                else => break,
            };
            after_each();
            // A panic has been reported already, and costs only its own document.
            let Ok((space, visited)) = joined else { continue };
            let visited = visited?;
            counts.changed += usize::from(visited.is_changed);
            let timed_out =
                matches!(visited.error, Some(FetchError::Blob(_, GatewayError::TimedOut)));
            queue.slow.extend(timed_out.then_some(space));
            match visited.error {
                None => counts.unfinished -= 1,
                Some(error) => counts.may_pass += usize::from(error.may_pass()),
            }
        }
        counts.gave_up = !queue.is_empty();
        Ok(counts)
    }
}
