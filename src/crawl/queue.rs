//! Runs visits side by side, so that no space can starve the rest.

use std::{
    collections::{HashMap, HashSet, VecDeque},
    sync::Arc,
};

use tokio::task::JoinSet;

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

/// Spaces take turns. One whose documents are heavy, or keep the gateway waiting, goes last.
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
        loop {
            while running.len() < self.gateway.connections() * VISITS_PER_CONNECTION
                && !self.gateway.is_down()
                && let Some(job) = queue.pop()
            {
                let crawler = Arc::clone(self);
                running.spawn(async move { (job.id.space, crawler.visit(job, None).await) });
            }
            let Some(joined) = running.join_next().await else { break };
            after_each();
            // A panic has been reported already, and costs only its own document.
            let Ok((space, visited)) = joined else { continue };
            let visited = visited?;
            counts.changed += usize::from(visited.is_changed);
            let timed_out =
                matches!(visited.error, Some(FetchError::Blob(_, GatewayError::TimedOut)));
            queue.slow.extend((timed_out || visited.is_heavy).then_some(space));
            match visited.error {
                None => counts.unfinished -= 1,
                Some(error) => counts.may_pass += usize::from(error.may_pass()),
            }
        }
        counts.gave_up = queue.pop().is_some();
        Ok(counts)
    }
}
