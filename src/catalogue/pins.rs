//! Any authorised version can be pinned. One that is no release is replayed when it is asked for.

use std::sync::Arc;

use super::{Detail, Entry, Hidden, Pin, Release, Takedowns, Verdict, Visible, derive::judge};
use crate::seed::{BlobSet, Replayer, Resolution, Timestamp, Version};

/// An authorised version of one entry.
#[derive(Clone, Debug)]
pub enum Found {
    Release(usize),
    Between(Arc<Between>),
}

#[derive(Clone, Debug)]
pub struct Between {
    version: Version,
    place: usize,
    verdict: Verdict,
    detail: Arc<Detail>,
    host_block: Option<String>,
    /// Roughly its size in memory.
    pub bytes: u64,
}

#[derive(Clone, Debug)]
pub enum Lookup {
    Found(Found),
    Unknown,
    /// The request has had its share of replays. Asking again gets further.
    Deferred,
}

impl Found {
    /// `entry` is the one in which it was found.
    pub fn pin<'a>(&'a self, entry: &'a Entry) -> Pin<'a> {
        match self {
            Self::Release(place) => {
                let Release { version, verdict, .. } = &entry.releases()[*place];
                Pin { version, verdict, place: *place, replayed: None, host_block: None }
            }
            Self::Between(between) => {
                let Between { version, verdict, place, detail, host_block, .. } = &**between;
                Pin {
                    version,
                    verdict,
                    place: *place,
                    replayed: Some(detail),
                    host_block: host_block.as_deref(),
                }
            }
        }
    }

    /// A version that is no release can reach a blocked host that no release does.
    pub fn apply(&mut self, takedowns: &Takedowns) {
        if let Self::Between(between) = self
            && let Some(reason) = takedowns.of_hosts(&between.verdict)
        {
            Arc::make_mut(between).host_block = Some(reason.clone());
        }
    }

    pub fn access<'a>(&'a self, entry: &'a Entry) -> Result<Visible<'a>, Hidden<'a>> {
        entry.access(self.pin(entry))
    }
}

/// What each of `versions` is, or `None` if it is not authorised.
pub fn replay_pins(entry: &Entry, blobs: &BlobSet, versions: &[Version]) -> Vec<Option<Found>> {
    let mut resolution = Resolution::of(&entry.id, blobs);
    resolution.releases.retain(|release| entry.find(&release.version).is_some());
    // A release that contains the pin has passed the clock's check already.
    let mut replayer = Replayer::new(blobs, Timestamp(i64::MAX));
    let find = |version: &Version| {
        let containing = &resolution.releases[resolution.first_containing(version, blobs)?];
        let replayed = replayer.replay(version).ok()?;
        // Without its redundant heads it may be a release after all.
        if let Some(pin) = entry.find(&replayed.version) {
            return Some(Found::Release(pin.place));
        }
        let (version, place) = (replayed.version.clone(), entry.find(&containing.version)?.place);
        let bytes = replayed.document.size() as u64;
        let (verdict, detail) = judge(replayed);
        Some(Found::Between(Arc::new(Between {
            version,
            place,
            verdict,
            detail: detail.into(),
            host_block: None,
            bytes,
        })))
    };
    versions.iter().map(find).collect()
}
