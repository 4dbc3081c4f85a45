//! Which version of a document is the newest that can be trusted.

use std::collections::HashMap;

use crate::seed::{BlobSet, Cid, RefFault, ReplayError, Replayed, Replayer, Resolution, Timestamp};

/// Why a version that an authorised Ref names could not be verified.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Unverified {
    #[error(transparent)]
    Ref(RefFault),
    #[error("Change {0} was refused: {1}")]
    RefusedChange(Cid, String),
    #[error(transparent)]
    Replay(ReplayError),
}

pub struct Newest {
    /// The last release that replays.
    pub release: Option<Replayed>,
    /// Set if there is a later one.
    pub unverified: Option<Unverified>,
}

impl Newest {
    /// `invalid` has the reason for each blob that can never verify.
    pub fn of(
        resolution: &Resolution,
        blobs: &BlobSet,
        invalid: &HashMap<Cid, String>,
        now: Timestamp,
    ) -> Self {
        let (mut replayer, mut unverified) = (Replayer::new(blobs, now), None);
        let found = resolution.releases.iter().rev().find_map(|published| {
            let replayed = replayer.replay(&published.version);
            unverified =
                unverified.take().or(replayed.as_ref().err().cloned().map(Unverified::Replay));
            Some((published, replayed.ok()?))
        });
        let (published, release) = found.unzip();
        let fault = resolution.fault_after(published).map(|(_, fault)| match fault {
            RefFault::Missing(cid) if let Some(reason) = invalid.get(cid) => {
                Unverified::RefusedChange(*cid, reason.clone())
            }
            fault => Unverified::Ref(*fault),
        });
        Self { release, unverified: fault.or(unverified) }
    }
}
