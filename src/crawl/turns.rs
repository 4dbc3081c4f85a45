//! Keeps many large documents from being in memory at once, and from holding up the small ones.

use std::{
    collections::BTreeMap,
    sync::{Arc, Weak},
};

use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, SemaphorePermit};

use crate::seed::Principal;

// Memory is the process's, so its crawlers, submissions and rebuilds share these.
static MEDIUM: Semaphore = Semaphore::const_new(4);
static HEAVY: Semaphore = Semaphore::const_new(1);
/// A space waits in each lane with one document at a time.
static SPACES: Mutex<BTreeMap<(Principal, Lane), Weak<Semaphore>>> = Mutex::new(BTreeMap::new());

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Lane {
    /// Nearly every document. It waits for nothing.
    Light,
    Medium,
    Heavy,
}

impl Lane {
    pub(super) fn of(weight: usize) -> Self {
        [Self::Light, Self::Medium]
            .into_iter()
            .find(|lane| weight <= lane.room())
            .unwrap_or(Self::Heavy)
    }

    /// The weight that a document may have in it.
    pub(super) fn room(self) -> usize {
        match self {
            Self::Light => 256 << 10,
            Self::Medium => 8 << 20,
            Self::Heavy => usize::MAX,
        }
    }

    pub(super) async fn turn(self, space: Principal) -> Turn {
        let lane = match self {
            Self::Light => return None,
            Self::Medium => &MEDIUM,
            Self::Heavy => &HEAVY,
        };
        let queue = {
            let mut spaces = SPACES.lock();
            spaces.retain(|_, queue| queue.strong_count() > 0);
            let queue = spaces.get(&(space, self)).and_then(Weak::upgrade);
            let queue = queue.unwrap_or_else(|| Arc::new(Semaphore::new(1)));
            spaces.insert((space, self), Arc::downgrade(&queue));
            queue
        };
        let of_space = queue.acquire_owned().await.ok();
        of_space.zip(lane.acquire().await.ok())
    }
}

/// Lasts until it is dropped.
type Turn = Option<(OwnedSemaphorePermit, SemaphorePermit<'static>)>;
