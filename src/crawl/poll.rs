//! Follows the top of a gateway's event feed, for speed. Sweeps catch what it misses.

use std::{
    collections::{BTreeMap, HashSet, btree_map::Entry},
    sync::Arc,
    time::Duration,
};

use backon::{ConstantBuilder, Retryable};
use tokio::{task::JoinSet, time::MissedTickBehavior};

use super::{
    GatewayCrawler,
    plan::{Job, Reason, has_room},
};
use crate::{
    net::gateway::{Event, EventKind, EventQuery, GatewayError, Pager},
    seed::{Cid, DocId, Timestamp},
    store::{Stage, StoreError},
};

/// Each event carries a whole document, and most polls find nothing new.
const FIRST_PAGE: usize = 5;
const LATER_PAGES: usize = 50;
const MAX_PAGES: usize = 200;
/// Past this, events come faster than polls can read them, and a sweep takes over.
const MAX_WAIT_TO_WALK: Duration = Duration::from_secs(60);
/// A batch stays in hand while any of its documents waits for a turn.
const MAX_BATCHES_IN_HAND: usize = 4_096;

/// The newest events of the last poll. `None` until the gateway has answered one.
pub(super) struct FeedPosition(Option<HashSet<Cid>>);

impl FeedPosition {
    /// A slow feed must not hold up the first sweep.
    pub(super) async fn take(crawler: &GatewayCrawler) -> Self {
        let mut position = Self(None);
        let _ = tokio::time::timeout(Duration::from_secs(5), position.advance(crawler)).await;
        position
    }

    /// Moves to the top of the feed, and gives the newest events since the position, with the way
    /// to the others. With no position, those of the first page that has any.
    async fn advance(
        &mut self,
        crawler: &GatewayCrawler,
    ) -> Result<(Vec<Event>, Walk), GatewayError> {
        let mut walk =
            Walk { pager: Pager::new(FIRST_PAGE), until: self.0.clone(), pages: 0, is_over: false };
        let (mut events, mut top) = (Vec::new(), HashSet::new());
        while !walk.is_over && top.len() < FIRST_PAGE {
            top.extend(walk.next_page(crawler, &mut events).await?);
        }
        self.0 = Some(top);
        Ok((events, walk))
    }
}

/// The way down the feed, to the position of the poll before.
struct Walk {
    pager: Pager,
    until: Option<HashSet<Cid>>,
    pages: usize,
    is_over: bool,
}

impl Walk {
    /// Adds the page's new events, and gives all that it names. If more came than a poll reads, a
    /// sweep starts.
    async fn next_page(
        &mut self,
        crawler: &GatewayCrawler,
        events: &mut Vec<Event>,
    ) -> Result<Vec<Cid>, GatewayError> {
        let query = EventQuery { kinds: &[EventKind::Ref, EventKind::Comment], document: None };
        let page = crawler.gateway.events(query, &mut self.pager).await?;
        self.pager.grow(LATER_PAGES);
        let named: Vec<Cid> = page.iter().flatten().map(|event| event.blob).collect();
        let is_old = |cid: &Cid| self.until.as_ref().is_some_and(|old| old.contains(cid));
        self.is_over = page.is_none()
            || named.iter().any(is_old)
            || (self.until.is_none() && !named.is_empty());
        events.extend(page.into_iter().flatten().take_while(|event| !is_old(&event.blob)));
        self.pages += 1;
        if !self.is_over && self.pages == MAX_PAGES {
            self.is_over = true;
            crawler.note_gap();
        }
        Ok(named)
    }

    async fn finish(mut self, crawler: &GatewayCrawler) -> Vec<Event> {
        let mut events = Vec::new();
        if self.is_over {
            return events;
        }
        let turn = tokio::time::timeout(MAX_WAIT_TO_WALK, crawler.long_walks.acquire()).await;
        while !self.is_over {
            if turn.is_err() || self.next_page(crawler, &mut events).await.is_err() {
                crawler.note_gap();
                break;
            }
        }
        events
    }
}

impl GatewayCrawler {
    pub(super) async fn keep_polling(
        self: &Arc<Self>,
        mut position: FeedPosition,
        interval: Duration,
    ) {
        let mut ticks = tokio::time::interval(interval);
        ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        ticks.tick().await;
        // Visits and long walks go on beside the next polls, so that a burst delays no later release.
        let mut batches = JoinSet::new();
        loop {
            ticks.tick().await;
            while batches.try_join_next().is_some() {}
            if batches.len() >= MAX_BATCHES_IN_HAND {
                continue;
            }
            let (started, had_position) = (Timestamp::now(), position.0.is_some());
            let events = position.advance(self).await;
            self.note(Stage::Poll, events.as_ref().err());
            if let Ok((events, walk)) = events {
                if !had_position {
                    self.note_gap();
                }
                batches.spawn(Arc::clone(self).catch_up(events, walk, started));
            }
        }
    }

    fn note_gap(&self) {
        if let Some(following) = &mut *self.following.lock() {
            following.unbroken_since = Timestamp::now();
        }
        self.sweep_now.notify_one();
    }

    async fn catch_up(self: Arc<Self>, newest: Vec<Event>, walk: Walk, polled: Timestamp) {
        let others = async { self.follow_until_stored(walk.finish(&self).await).await };
        tokio::join!(self.follow_until_stored(newest), others);
        let since = self.following.lock().map(|following| following.unbroken_since);
        if self.state.lock().as_of >= since {
            self.advance(polled);
        }
    }

    async fn follow_until_stored(self: &Arc<Self>, events: Vec<Event>) {
        if !events.is_empty() {
            let patiently = ConstantBuilder::new().without_max_times();
            let follow = (|| self.follow(&events)).retry(patiently);
            let stored = follow.notify(|error, _| self.note(Stage::Commit, Some(error))).await;
            self.note(Stage::Commit, stored.as_ref().err());
        }
    }

    async fn follow(self: &Arc<Self>, events: &[Event]) -> Result<(), StoreError> {
        let (takedowns, limit) = (self.takedowns.last(), self.gateway.limits().documents_per_space);
        let events =
            || events.iter().filter(|event| self.scope.is_open(&event.document, &takedowns));
        let ids: Vec<DocId> =
            events().flat_map(|event| self.scope.with_context(&event.document)).collect();
        let known = self.store.summaries_of(ids.iter().collect()).await?;
        let (mut jobs, mut held) = (BTreeMap::new(), BTreeMap::new());
        for Event { kind, document: id, hints, .. } in events() {
            if let Some(known) = known.get(id) {
                let is_comment = *kind == EventKind::Comment && known.is_template;
                if is_comment || !jobs.contains_key(id) {
                    jobs.insert(
                        id.clone(),
                        Reason::Event { is_comment, is_withdrawn: known.withdrawal.is_some() },
                    );
                }
                continue;
            }
            let may_be_covered = hints.schema().is_none() || self.scope.has_type(hints.schema());
            let is_template = hints.has_executor() && may_be_covered;
            if jobs.contains_key(id) || !(is_template || id.path.is_home()) {
                continue;
            }
            let count = match held.entry(id.space) {
                Entry::Occupied(count) => count.into_mut(),
                Entry::Vacant(count) => count.insert(self.store.count_in(id.space).await?),
            };
            if (is_template || *count > 0) && has_room(id.space, count, limit) {
                for other in self.scope.with_context(id).filter(|other| !known.contains_key(other))
                {
                    jobs.insert(other, Reason::Context);
                }
                jobs.extend(is_template.then(|| (id.clone(), Reason::Doubt(None))));
            }
        }
        self.visit_all(jobs.into_iter().map(|(id, reason)| Job { id, reason }).collect(), || {})
            .await
            .map(drop)
    }
}
