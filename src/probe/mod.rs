//! Checks, without credentials, the addresses that documents name: each fixed `mcp` URL, and each
//! publisher's site.

mod check;

use std::{
    collections::{BTreeMap, BTreeSet, HashMap, HashSet},
    sync::Arc,
    time::Duration,
};

use futures_util::{StreamExt, stream::FuturesUnordered};
use tokio::{sync::Semaphore, time::MissedTickBehavior};
use url::Url;

use self::check::Checker;
use crate::{
    catalogue::{Catalogue, Entry, ListingFault, Probe},
    net::{gateway::GatewayError, guard::Guarded},
    seed::{DocId, Principal},
    store::{Store, StoreError},
    template::Executor,
    text::owner_domain,
};

const ROUND_INTERVALS: [Duration; 2] = [Duration::from_millis(20), Duration::from_secs(2)];
const TEMPLATES_PER_ROUND: usize = 2000;
const AT_ONCE: usize = 32;
/// So that one owner's servers delay no other's, and are not flooded.
const AT_ONCE_PER_OWNER: usize = 8;
/// Of the targets that gave no answer last time, which may hold their turn for long.
const SLOW_AT_ONCE: usize = 16;
/// Targets that are running or waiting for a turn. Others are met again in a later round.
const MAX_IN_HAND: usize = 4096;
const MAX_IN_HAND_PER_OWNER: usize = 256;

pub struct Prober {
    checker: Checker,
    round_interval: Duration,
    allows_private: bool,
    turns: Semaphore,
    slow_turns: Semaphore,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Target {
    Endpoint(String),
    Site(String, Principal),
}

/// What waits for a fresh probe of one target.
#[derive(Default)]
struct Due {
    templates: BTreeSet<DocId>,
    was_slow: bool,
}

impl Prober {
    /// `allows_private` lifts the guard, for a marketplace whose services are on its own network.
    /// A probe is good for `interval`.
    pub fn new(allows_private: bool, interval: Duration) -> Result<Self, GatewayError> {
        let [shortest, longest] = ROUND_INTERVALS;
        Ok(Self {
            checker: Checker::new(Guarded::new(allows_private)?, interval),
            round_interval: (interval / 4).clamp(shortest, longest),
            allows_private,
            turns: Semaphore::new(AT_ONCE),
            slow_turns: Semaphore::new(SLOW_AT_ONCE),
        })
    }

    /// Probes one template's endpoint, unless its last probe is still good.
    pub async fn probe_endpoint(
        &self,
        store: &Store,
        url: &str,
        template: DocId,
    ) -> Result<(), StoreError> {
        self.checker.endpoint(store, url, &[template]).await
    }

    /// Probes until it is dropped. Each round looks at what changed, and at the next stretch of
    /// the catalogue for probes that have expired or had to wait. It waits for none of them.
    pub async fn run(&self, store: &Store, catalogue: impl Fn() -> Catalogue) {
        let (mut revision, mut next) = (catalogue().revision(), None);
        let (mut jobs, mut in_hand) = (FuturesUnordered::new(), HashSet::new());
        // Each job holds a count of its owner's turns.
        let mut owners: HashMap<String, Arc<Semaphore>> = HashMap::new();
        let mut rounds = tokio::time::interval(self.round_interval);
        rounds.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            tokio::select! {
                Some(done) = jobs.next() => drop(in_hand.remove(&done)),
                _ = rounds.tick() => {
                    let catalogue = catalogue();
                    let changed = catalogue.changed_since(revision).filter_map(|id| catalogue.get(id));
                    let entries = changed.take(TEMPLATES_PER_ROUND).chain(stretch(&catalogue, &mut next));
                    owners.retain(|_, turns| Arc::strong_count(turns) > 1);
                    for (target, due) in self.due(entries) {
                        let new = || Arc::new(Semaphore::new(AT_ONCE_PER_OWNER));
                        let turns = owners.entry(self.owner(&target)).or_insert_with(new);
                        let has_room = in_hand.len() < MAX_IN_HAND && Arc::strong_count(turns) <= MAX_IN_HAND_PER_OWNER;
                        if has_room && in_hand.insert(target.clone()) {
                            jobs.push(self.probe(store, target, due, Arc::clone(turns)));
                        }
                    }
                    revision = catalogue.revision();
                }
            }
        }
    }

    async fn probe(
        &self,
        store: &Store,
        target: Target,
        due: Due,
        owner: Arc<Semaphore>,
    ) -> Target {
        let _slow = if due.was_slow { self.slow_turns.acquire().await.ok() } else { None };
        let _turns = (owner.acquire().await, self.turns.acquire().await);
        let templates = Vec::from_iter(due.templates);
        let outcome = match &target {
            Target::Endpoint(url) => Box::pin(self.checker.endpoint(store, url, &templates)).await,
            Target::Site(url, space) => Box::pin(self.checker.site(store, url, *space)).await,
        };
        if let Err(error) = outcome {
            tracing::warn!("Could not store a probe: {error}");
        }
        target
    }

    /// On a private network, one host may run many teams' servers.
    fn owner(&self, target: &Target) -> String {
        let (Target::Endpoint(url) | Target::Site(url, _)) = target;
        match Url::parse(url) {
            Ok(url) if self.allows_private => url.authority().to_owned(),
            Ok(url) => owner_domain(url.host_str().unwrap_or_default()).to_owned(),
            Err(_) => String::new(),
        }
    }

    /// The targets that some listed template lacks a fresh probe of.
    fn due<'a>(&self, entries: impl Iterator<Item = &'a Arc<Entry>>) -> BTreeMap<Target, Due> {
        let mut all: BTreeMap<Target, Due> = BTreeMap::new();
        let mut note = |target: &dyn Fn() -> Target, id: &DocId, last: Option<&Probe>| {
            if last.is_none_or(|last| !self.checker.is_fresh(last)) {
                let due = all.entry(target()).or_default();
                due.templates.insert(id.clone());
                due.was_slow |= last.is_some_and(|last| {
                    let is_fine = matches!(last.fault, None | Some(ListingFault::NeedsSignIn));
                    !(is_fine && last.outcome.is_alive())
                });
            }
        };
        for entry in entries.filter(|entry| entry.offered().is_some()) {
            let Entry { id, template, probe, publisher, .. } = &**entry;
            let template = template.as_ref().filter(|it| it.executor == Some(Executor::Mcp));
            let service = template.and_then(|template| template.service.as_ref());
            if let Some(service) = service.filter(|service| !service.url.contains('{')) {
                note(&|| Target::Endpoint(service.url.clone()), id, probe.as_ref());
            }
            if let Some(site) = &publisher.site_url {
                note(
                    &|| Target::Site(site.to_string(), id.space),
                    id,
                    publisher.site_probe.as_ref(),
                );
            }
        }
        all
    }
}

/// A round's share of the catalogue, from `next`, which it moves on.
fn stretch<'a>(catalogue: &'a Catalogue, next: &mut Option<DocId>) -> Vec<&'a Arc<Entry>> {
    let mut entries: Vec<_> = match next.take() {
        Some(first) => catalogue.entries_from(first).take(TEMPLATES_PER_ROUND + 1).collect(),
        None => catalogue.entries().take(TEMPLATES_PER_ROUND + 1).collect(),
    };
    if entries.len() > TEMPLATES_PER_ROUND {
        *next = entries.pop().map(|entry| entry.id.clone());
    }
    entries
}
