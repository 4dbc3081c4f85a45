//! One template, as pages and the API see it.

use std::sync::Arc;

use super::{Derived, Probe, Standing, Status};
use crate::{
    catalogue::{Difference, Pin, Release},
    seed::{DocId, Principal, Timestamp, Version},
    template::Template,
};

#[derive(Clone, Debug)]
pub struct Publisher {
    pub space: Principal,
    /// `space` as text, which is slow to work out.
    pub key: Box<str>,
    /// From the space's verified home document. Always show the short key beside it.
    pub name: Option<String>,
    pub site_url: Option<url::Url>,
    /// The last check of `site_url`.
    pub site_probe: Option<Probe>,
}

impl Publisher {
    /// The site's host, if the site and the home document name each other.
    pub fn verified_domain(&self) -> Option<&str> {
        self.site_probe.as_ref().filter(|probe| probe.outcome.is_alive())?;
        self.site_url.as_ref()?.host_str()
    }
}

/// A private or blocked template has no releases and no `template` here, so that nothing of it
/// can be shown by mistake.
#[derive(Clone, Debug)]
pub struct Entry {
    pub id: DocId,
    /// Grows with any change to the entry, its publisher or its reviews.
    pub revision: i64,
    pub first_seen: Timestamp,
    /// When the log last had something to say of it.
    pub logged_at: Timestamp,
    pub standing: Standing,
    /// Of a private or blocked template: the versions that MCP clients must be told to drop.
    pub recalled: Vec<Version>,
    /// Of the release that [`Self::shown`] gives.
    pub template: Option<Arc<Template>>,
    pub publisher: Arc<Publisher>,
    /// The last probe of the URL that the template names now.
    pub probe: Option<Probe>,
    /// Of a home document: the last probe of a site that it named.
    pub(super) site_probe: Option<Probe>,
    pub(super) derived: Arc<Derived>,
}

#[derive(Clone, Copy, Debug, thiserror::Error)]
pub enum Bar {
    #[error("It has moved. Install it from its new address.")]
    Moved,
    #[error("It is withdrawn, and cannot be installed.")]
    Withdrawn,
    #[error("It is blocked, and cannot be installed.")]
    Blocked,
    #[error("This version has errors, and cannot be installed.")]
    Errors,
    #[error("No version is on offer.")]
    NothingOffered,
}

impl Entry {
    /// `id` as text, without working out the key's.
    pub fn address(&self) -> String {
        ["hm://", &self.publisher.key, self.id.path.as_str()].concat()
    }

    /// Oldest first. Show no content of one that [`Standing::version_block`] names.
    pub fn releases(&self) -> &[Release] {
        &self.derived.releases
    }

    pub fn offered(&self) -> Option<&Release> {
        self.releases().get(self.standing.offered?)
    }

    /// The offered release, else the newest that is a template and is not blocked.
    pub fn shown(&self) -> Option<&Release> {
        self.releases().get(self.standing.shown(self.releases())?)
    }

    pub fn pin(&self, place: usize) -> Option<Pin<'_>> {
        Pin::release(self.releases(), place)
    }

    /// `None` for a version that is no release, which may still be authorised.
    pub fn find(&self, version: &Version) -> Option<Pin<'_>> {
        self.pin(self.releases().iter().rposition(|release| release.version == *version)?)
    }

    /// The operator's reason. A version that is no release shares the fate of the one that
    /// published it.
    pub fn block_of(&self, pin: &Pin<'_>) -> Option<&str> {
        let of_release = || self.standing.version_block(&self.releases().get(pin.place)?.version);
        self.standing.version_block(pin.version).or_else(of_release)
    }

    /// Why a version may not be installed, if so.
    pub fn bar_to_installing(&self, pin: &Pin<'_>) -> Option<Bar> {
        match self.standing.status {
            Status::Moved => Some(Bar::Moved),
            Status::Withdrawn => Some(Bar::Withdrawn),
            Status::Blocked => Some(Bar::Blocked),
            _ if self.block_of(pin).is_some() => Some(Bar::Blocked),
            _ if !pin.verdict.errors.is_empty() => Some(Bar::Errors),
            Status::Invalid => Some(Bar::NothingOffered),
            Status::Listed => None,
        }
    }

    /// With nothing in it of a blocked `from`. The caller has checked that `to` may be shown.
    pub fn difference(&self, from: &Pin<'_>, to: &Pin<'_>) -> Difference {
        self.conceal(from, from.difference(to, self.releases()))
    }

    pub(crate) fn conceal(&self, from: &Pin<'_>, mut difference: Difference) -> Difference {
        if self.block_of(from).is_some() {
            difference.changes.iter_mut().for_each(|change| change.before = None);
        }
        difference
    }

    /// The last release before `place` that could be installed.
    pub fn predecessor(&self, place: usize) -> Option<Pin<'_>> {
        let mut earlier = (0..place).rev().filter_map(|place| self.pin(place));
        earlier.find(|pin| pin.verdict.errors.is_empty() && self.block_of(pin).is_none())
    }

    /// What a release changed since its [`Self::predecessor`]. `None` if it has none, or is blocked.
    pub fn step(&self, place: usize) -> Option<Difference> {
        let to = self.pin(place).filter(|to| self.block_of(to).is_none())?;
        Some(self.difference(&self.predecessor(place)?, &to))
    }

    /// The author's message, if the template as it now stands or this version is deprecated.
    pub fn deprecation<'a>(&'a self, pin: &Pin<'a>) -> Option<&'a str> {
        let current = self.template.as_ref().and_then(|template| template.deprecated.as_deref());
        current.or(pin.verdict.facts.deprecated())
    }

    /// When Seedrack first held the release that stands for the template.
    pub fn updated(&self) -> Timestamp {
        self.shown().map_or(self.first_seen, |release| release.seen.max(self.first_seen))
    }

    /// Why a newer version could not be verified.
    pub fn unverified(&self) -> Option<&str> {
        let reason = self.standing.obstacle.as_deref().or(self.derived.unverified.as_deref());
        reason.filter(|_| !self.standing.is_concealed())
    }

    /// How many Refs for this address were signed by keys that may not write it.
    pub fn refused_refs(&self) -> usize {
        self.derived.refused_refs
    }

    pub fn has_reviews(&self) -> bool {
        self.derived.has_reviews
    }
}
