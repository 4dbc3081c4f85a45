//! The numbered log of the catalogue's changes.

use serde::{Deserialize, Serialize};

use super::{Approved, Release, Status, TemplateState};
use crate::seed::{DocId, Timestamp, Version};

/// The number of a log entry. The first is 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Seq(pub i64);

/// Counts the store's transactions, logged or not.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Revision(pub i64);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[derive(strum::Display, strum::EnumString)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Event {
    /// The template is on offer, for the first time or again.
    Listed,
    /// Another version is offered.
    Updated,
    /// A new release is not offered, and the offer stands.
    NotOffered,
    /// No version can be offered.
    Invalid,
    Withdrawn,
    Moved,
    Blocked,
    /// One version is blocked.
    VersionBlocked,
    VersionUnblocked,
    /// Its endpoint lists other tools or instructions.
    ToolsChanged,
    /// A probe of its endpoint had another outcome.
    EndpointChanged,
}

#[derive(Clone, Debug)]
pub struct LogEntry {
    pub seq: Seq,
    pub time: Timestamp,
    pub id: DocId,
    pub event: Event,
    pub version: Option<Version>,
}

/// As much of a state as the log reports. Every release must read this form.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Logged {
    status: Status,
    offered: Option<Version>,
    newest: Option<Version>,
    pub(super) moved_to: Option<DocId>,
    blocked: Vec<Version>,
}

impl Logged {
    pub(super) fn of(state: &TemplateState, releases: &[Release]) -> Self {
        Self {
            status: state.status,
            offered: state.offered.map(|place| releases[place].version.clone()),
            newest: releases.last().map(|newest| newest.version.clone()),
            moved_to: state.moved_to.clone(),
            blocked: state.blocked_versions.iter().map(|(version, _)| version.clone()).collect(),
        }
    }

    /// It names no version that was never approved, and an approval that ended counts as a block.
    pub(super) fn curated(
        state: &TemplateState,
        releases: &[Release],
        approved: &Approved,
    ) -> Self {
        let mut versions = releases.iter().map(|release| &release.version);
        let newest = versions.rfind(|version| approved.standing.contains(version)).cloned();
        let mut blocked = approved.ended.clone();
        blocked.sort_unstable();
        Self { newest, blocked, ..Self::of(state, releases) }
    }

    pub(super) fn events_since<'a>(
        &'a self,
        before: Option<&'a Self>,
    ) -> Vec<(Event, Option<Version>)> {
        let (offered, newest) = (self.offered.clone(), self.newest.clone());
        let Some(before) = before
            .filter(|before| (before.status, &before.moved_to) == (self.status, &self.moved_to))
        else {
            return vec![match self.status {
                Status::Listed => (Event::Listed, offered),
                Status::Invalid => (Event::Invalid, newest),
                Status::Withdrawn => (Event::Withdrawn, newest),
                Status::Moved => (Event::Moved, newest),
                Status::Blocked => (Event::Blocked, newest),
            }];
        };
        if !matches!(self.status, Status::Listed | Status::Invalid) {
            return Vec::new();
        }
        let only_in = |these: &'a [Version], those: &'a [Version], event| {
            let only = these.iter().filter(move |version| those.binary_search(version).is_err());
            only.map(move |version| (event, Some(version.clone())))
        };
        let mut events: Vec<_> = only_in(&self.blocked, &before.blocked, Event::VersionBlocked)
            .chain(only_in(&before.blocked, &self.blocked, Event::VersionUnblocked))
            .collect();
        if self.offered != before.offered {
            events.push((Event::Updated, offered));
        }
        if self.newest != before.newest && self.newest != self.offered {
            events.push((Event::NotOffered, newest));
        }
        events
    }
}
