//! One visit: whether to ask if the document is still there, what to fetch, and what to record.

use crate::{
    catalogue::{Claim, MAX_MOVES},
    net::{
        fetch::{Fetched, Presence},
        gateway::{ChangeTag, Resource},
    },
    seed::{DocId, Timestamp, Version},
    store::{DocumentSummary, LastVisit},
};

#[derive(Clone, Debug, PartialEq)]
pub(in crate::crawl) struct Job {
    pub id: DocId,
    pub reason: Reason,
}

#[derive(Clone, Debug, PartialEq)]
pub(in crate::crawl) enum Reason {
    /// A sweep found it. `may_be_gone` is set if it is withdrawn, or the listing names such too.
    Listed { tag: ChangeTag, version: Option<Version>, has_comments: bool, may_be_gone: bool },
    /// A sweep no longer found it.
    Unlisted,
    /// The event feed named a stored document.
    Event { is_comment: bool, is_withdrawn: bool },
    /// It bears on a template, as its home or its parent.
    Context,
    /// Nothing may be assumed of it, but perhaps the version that a sweep listed.
    Doubt(Option<Version>),
    /// So many redirects led here from a template.
    Redirect(usize),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::crawl) enum Comments {
    Fetch,
    /// A count of none can also mean that the last comment was deleted.
    FetchIfAnyHeld,
    Skip,
}

#[derive(Clone, Debug, PartialEq)]
pub(in crate::crawl) struct Plan {
    pub claim: Option<Claim>,
    /// The version that the gateway shows.
    pub version: Option<Version>,
    /// `None` to fetch nothing.
    pub presence: Option<Presence>,
    pub comments: Comments,
    /// The address that it redirects to, which is visited first.
    pub follow: Option<Job>,
    /// Whether it lies on a template's way to its new address, and so is stored even with no blobs.
    pub is_waypoint: bool,
}

impl Job {
    /// Whether to ask the gateway what the path holds.
    pub(in crate::crawl) fn asks(&self, last: &LastVisit) -> bool {
        last.gone.is_some()
            || match self.reason {
                Reason::Listed { may_be_gone: asks, .. }
                | Reason::Event { is_withdrawn: asks, .. } => asks,
                Reason::Context => false,
                Reason::Unlisted => true,
                // A home document cannot be deleted or moved.
                Reason::Doubt(_) | Reason::Redirect(_) => !self.id.path.is_home(),
            }
    }

    /// `None` if the answer shows that nothing has changed. `stored` matters only if it is gone.
    pub(in crate::crawl) fn plan(
        &self,
        last: &LastVisit,
        answer: Option<Resource>,
        stored: Option<&DocumentSummary>,
    ) -> Option<Plan> {
        let listed = match &self.reason {
            Reason::Listed { version, .. } | Reason::Doubt(version) => version.clone(),
            _ => None,
        };
        let (claim, shown) = answer.map(|answer| (answer.claim, answer.version)).unzip();
        // Its listing is the better word than an error about a document that it lists.
        let claim = claim
            .map(|it| if it == Claim::Unknown && listed.is_some() { Claim::Document } else { it });
        let is_as_before = match (&claim, &self.reason) {
            (Some(Claim::Unknown), Reason::Unlisted) => last.tag.is_none() && last.gone.is_none(),
            (Some(Claim::Document | Claim::Unknown), Reason::Listed { tag, .. }) => {
                last.tag.as_ref() == Some(tag)
            }
            _ => false,
        };
        if is_as_before && last.failures == 0 {
            return None;
        }

        let hops = if let Reason::Redirect(hops) = self.reason { hops } else { 0 };
        let follow = match &claim {
            Some(Claim::Redirect(Some(target)))
                if target.space == self.id.space
                    && hops < MAX_MOVES
                    && (hops > 0 || stored.is_some_and(|stored| stored.is_template)) =>
            {
                Some(Self { id: target.clone(), reason: Reason::Redirect(hops + 1) })
            }
            _ => None,
        };
        let is_gone = claim.as_ref().is_some_and(Claim::is_gone);
        let presence = match is_gone {
            // What was gone before it was met never enters the catalogue, so it needs no proof.
            true => (stored.is_some() || hops > 0).then_some(Presence::Gone),
            false => Some(Presence::Present { is_caught_up: last.tag.is_some() }),
        };
        let comments = match self.reason {
            _ if is_gone => Comments::Skip,
            Reason::Listed { has_comments: true, .. } | Reason::Event { is_comment: true, .. } => {
                Comments::Fetch
            }
            Reason::Listed { .. } => Comments::FetchIfAnyHeld,
            Reason::Doubt(_) | Reason::Redirect(_) if !self.id.path.is_home() => Comments::Fetch,
            _ => Comments::Skip,
        };
        let (version, is_waypoint) = (shown.flatten().or(listed), is_gone && hops > 0);
        Some(Plan { claim, version, presence, comments, follow, is_waypoint })
    }

    /// What the next visit will know of this one.
    pub(in crate::crawl) fn record(
        &self,
        plan: &Plan,
        last: &LastVisit,
        fetched: &Fetched,
        now: Timestamp,
    ) -> LastVisit {
        let gone = plan.claim.clone().filter(Claim::is_gone);
        let tag = match &self.reason {
            _ if gone.is_some() || fetched.error.is_some() || fetched.awaits_authority => None,
            Reason::Listed { tag, .. } => Some(tag.clone()),
            Reason::Unlisted => None,
            _ => last.tag.clone(),
        };
        let [failure, obstacle] =
            [&fetched.error, &fetched.obstacle].map(|it| Some(it.as_ref()?.to_string()));
        let failures = if failure.is_some() { last.failures + 1 } else { 0 };
        let last_comment = fetched.last_comment.or(last.last_comment);
        LastVisit { tag, gone, time: Some(now), failures, failure, obstacle, last_comment }
    }
}
