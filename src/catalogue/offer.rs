//! Which release is offered, and how a pinned version relates to it.

use std::sync::Arc;

use super::{Detail, Difference, History, Release, Verdict, classify};
use crate::seed::{Principal, Version};

/// The place of the newest release that has no errors, is not blocked, and shares the newest
/// release's genesis. `releases` are oldest first.
pub fn offered(releases: &[Release], is_blocked: impl Fn(&Release) -> bool) -> Option<usize> {
    let genesis = releases.last()?.verdict.genesis;
    releases.iter().rposition(|release| {
        release.verdict.errors.is_empty()
            && release.verdict.genesis == genesis
            && !is_blocked(release)
    })
}

/// An authorised version, ranked among a template's releases.
#[derive(Clone, Copy, Debug)]
pub struct Pin<'a> {
    pub version: &'a Version,
    pub verdict: &'a Verdict,
    /// The place of the release that it is, or else of the first that contains it.
    pub place: usize,
    pub(super) replayed: Option<&'a Arc<Detail>>,
    /// The operator's reason, if it is no release and reaches a blocked host.
    pub(super) host_block: Option<&'a str>,
}

impl<'a> Pin<'a> {
    pub fn release(releases: &'a [Release], place: usize) -> Option<Self> {
        let Release { version, verdict, .. } = releases.get(place)?;
        Some(Self { version, verdict, place, replayed: None, host_block: None })
    }

    pub fn is_release(&self) -> bool {
        self.replayed.is_none()
    }

    /// A pin that is no release ranks just before the first that contains it.
    pub fn rank(&self) -> (usize, bool) {
        (self.place, self.is_release())
    }

    /// The keys that signed releases up to here, and then all the others. Before the first
    /// release, its signer is the only one who can have vouched for the pin.
    fn signers(
        &self,
        releases: &'a [Release],
    ) -> (impl Iterator<Item = Principal>, impl Iterator<Item = Principal>) {
        let count = (self.place + usize::from(self.is_release())).max(1).min(releases.len());
        let (before, after) = releases.split_at(count);
        let keys = |span: &'a [Release]| span.iter().flat_map(|r| r.new_signers.iter().copied());
        (keys(before), keys(after))
    }

    /// What changes from this version to another of the same template.
    pub fn difference(&self, to: &Self, releases: &'a [Release]) -> Difference {
        let span = releases.get(..=to.place).unwrap_or(releases);
        self.classify(to, self.signers(span).1.collect())
    }

    /// What changes from this version to one at the address that the template moved to.
    pub fn difference_after_move(
        &self,
        releases: &'a [Release],
        to: &Self,
        target_releases: &'a [Release],
    ) -> Difference {
        let (known, later) = self.signers(releases);
        let known: Vec<Principal> = known.collect();
        let mut newcomers: Vec<Principal> = later.chain(to.signers(target_releases).0).collect();
        newcomers.retain(|key| !known.contains(key));
        newcomers.sort_unstable();
        newcomers.dedup();
        self.classify(to, newcomers)
    }

    fn classify(&self, to: &Self, new_signers: Vec<Principal>) -> Difference {
        let (before, after) = (self.verdict, to.verdict);
        let lineage = (before.genesis != after.genesis).then_some((before.genesis, after.genesis));
        classify(&before.digests, &after.digests, &History { new_signers, lineage })
    }
}
