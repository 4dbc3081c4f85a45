//! Which parts of the marketplace each view changed, so that a cached page outlives other changes.

use std::{
    hash::{BuildHasher, Hash, RandomState},
    sync::{
        LazyLock,
        atomic::{
            AtomicU64,
            Ordering::{Acquire, Release},
        },
    },
};

use super::words::key;
use crate::{
    catalogue::{Catalogue, Entry},
    seed::{DocId, Principal},
};

/// Something that a page shows, as a hash. If two collide, a page is only rendered again.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Topic(u16);

impl Topic {
    fn of(kind: &str, value: impl Hash) -> Self {
        static HASHER: LazyLock<RandomState> = LazyLock::new(RandomState::new);
        Self(HASHER.hash_one((kind, value)) as u16)
    }

    /// Any template at all.
    pub fn catalogue() -> Self {
        Self::of("catalogue", ())
    }

    /// One template, with its reviews and its publisher.
    pub fn template(id: &DocId) -> Self {
        Self::of("template", id)
    }

    /// Any template in a space.
    pub fn space(space: Principal) -> Self {
        Self::of("space", space)
    }

    /// How a key is shown: its name, its domain and whether it has a page.
    pub fn account(key: Principal) -> Self {
        Self::of("account", key)
    }

    /// A template, and any other that shares its name or its URL.
    pub fn with_namesakes(entry: &Entry) -> impl Iterator<Item = Self> {
        let keys = entry.template.iter().flat_map(|template| {
            [
                Some(key::looks(&template.name)),
                template.service.as_ref().and_then(|it| key::url(&it.url)),
            ]
        });
        keys.flatten().map(|key| Self::of("namesakes", key)).chain([Self::template(&entry.id)])
    }
}

/// For each topic, the serial number of the last view that changed it.
pub struct TopicClock(Box<[AtomicU64]>);

impl Default for TopicClock {
    fn default() -> Self {
        Self((0..=u16::MAX).map(|_| 0.into()).collect())
    }
}

impl TopicClock {
    pub fn has_changed(&self, topics: &[Topic], since: u64) -> bool {
        topics.iter().any(|topic| self.0[usize::from(topic.0)].load(Acquire) > since)
    }

    pub(super) fn touch_all(&self, serial: u64) {
        self.0.iter().for_each(|last| last.store(serial, Release));
    }

    /// Marks what differs between two catalogues.
    pub(super) fn touch(&self, before: &Catalogue, after: &Catalogue, serial: u64) {
        // The database was restored from a backup.
        if after.revision() < before.revision() {
            return self.touch_all(serial);
        }
        let touch = |topic: Topic| self.0[usize::from(topic.0)].store(serial, Release);
        for id in after.changed_since(before.revision()) {
            let entries = [before, after].into_iter().filter_map(|catalogue| catalogue.get(id));
            for entry in entries {
                [Topic::catalogue(), Topic::space(id.space)].into_iter().for_each(touch);
                Topic::with_namesakes(entry).for_each(touch);
                entry.state.moved_to.iter().for_each(|target| touch(Topic::template(target)));
            }
            let [old, new] = [before, after].map(|catalogue| {
                let entry =
                    catalogue.in_space(id.space).find(|entry| !entry.state.is_concealed())?;
                Some((&entry.publisher.name, entry.publisher.verified_domain()))
            });
            if old != new {
                touch(Topic::account(id.space));
            }
        }
    }
}
