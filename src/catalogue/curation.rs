//! What a curated marketplace makes of a template: it offers only the versions that its operator
//! has approved. Its state and its log are kept beside the open ones, so that `--curated` is a way
//! to read a database, and no replica can turn it off for another.

use serde::{Deserialize, Serialize};

use super::{Event, Logged, Release, TemplateState};
use crate::seed::{DocId, Timestamp, Version};

#[derive(Clone, Debug)]
pub struct Approval {
    pub id: DocId,
    pub version: Version,
    pub reason: Option<String>,
    pub time: Timestamp,
    /// When it was revoked, or the version was blocked, was yanked or left its address.
    pub ended: Option<Timestamp>,
}

/// The versions of one template that have been approved.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Approved {
    pub standing: Vec<Version>,
    pub ended: Vec<Version>,
}

impl Approved {
    pub(super) fn ever(&self, version: &Version) -> bool {
        self.standing.contains(version) || self.ended.contains(version)
    }
}

/// What is kept of a template that has had an approval. Every release must read this form.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Curation {
    pub approved: Approved,
    /// What the curated log last said of it, and when.
    logged: Option<Logged>,
    pub(super) logged_at: Option<Timestamp>,
}

pub struct CurationStep {
    pub curation: Curation,
    /// The approvals that end with this step.
    pub lapsed: Vec<Version>,
    /// The release that stands for the template.
    pub shown: Option<Version>,
    pub events: Vec<(Event, Option<Version>)>,
}

impl Curation {
    /// `open` is the template's state on a marketplace that is not curated.
    pub fn step(
        &self,
        approvals: &[Approval],
        open: &TemplateState,
        releases: &[Release],
        now: Timestamp,
    ) -> CurationStep {
        let is_down = open.withdrawal.is_some() || open.block_reason.is_some();
        let offer = open.offered.and_then(|place| releases.get(place));
        let is_yanked =
            |version| offer.is_some_and(|it| it.verdict.digests.yank_reason(version).is_some());
        let (mut approved, mut lapsed) = (Approved::default(), Vec::new());
        for Approval { version, ended, .. } in approvals {
            let lapses = ended.is_none()
                && (is_down || is_yanked(version) || open.version_block(version).is_some());
            lapsed.extend(lapses.then(|| version.clone()));
            let list = if lapses || ended.is_some() {
                &mut approved.ended
            } else {
                &mut approved.standing
            };
            list.push(version.clone());
        }
        let state = open.clone().curated(releases, approved.clone());
        let logged = Logged::curated(&state, releases, &approved);
        let events = logged.events_since(self.logged.as_ref());
        let logged_at = if events.is_empty() { self.logged_at } else { Some(now) };
        let shown = state.shown(releases).map(|place| releases[place].version.clone());
        CurationStep {
            curation: Self { approved, logged: Some(logged), logged_at },
            lapsed,
            shown,
            events,
        }
    }
}
