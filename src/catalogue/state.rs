//! A template's state, from its releases, its departure and the operator's takedowns.

use serde::{Deserialize, Serialize};

use super::{Approved, Cause, Release, Withdrawal, offered};
use crate::seed::{DocId, Version};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[derive(strum::Display, strum::EnumCount, strum::IntoStaticStr, strum::VariantArray)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Status {
    Listed,
    /// No version can be offered.
    Invalid,
    Withdrawn,
    Moved,
    Blocked,
}

/// Why the marketplace keeps a template or a version back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Withheld<'a> {
    /// With the operator's reason.
    Blocked(&'a str),
    Unapproved,
}

impl<'a> Withheld<'a> {
    /// Replies tell of both as a block, with this as its reason.
    pub fn reason(self) -> &'a str {
        match self {
            Self::Blocked(reason) => reason,
            Self::Unapproved => "It is not approved by this marketplace",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TemplateState {
    pub status: Status,
    /// The offered release's place, while the template is listed.
    pub offered: Option<usize>,
    /// Also set for a move.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub withdrawal: Option<Withdrawal>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub moved_to: Option<DocId>,
    /// The operator's reason, while the whole template is blocked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) block_reason: Option<String>,
    /// Why a newer version may be missing, if the blobs cannot show that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub obstacle: Option<String>,
    /// Blocked versions with their reasons, sorted.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) blocked_versions: Vec<(Version, String)>,
    /// Set on a curated marketplace.
    #[serde(skip)]
    approved: Option<Box<Approved>>,
}

impl TemplateState {
    /// `withdrawal` is set if the document left its address, and `destination` if it is now elsewhere.
    pub(super) fn of(
        releases: &[Release],
        withdrawal: Option<Withdrawal>,
        destination: Option<&DocId>,
        block_reason: Option<&str>,
        blocked_versions: Vec<(Version, String)>,
    ) -> Self {
        let ceased = releases.last().filter(|newest| !newest.verdict.is_template);
        let ceased = ceased.map(|_| Withdrawal { cause: Cause::NoLongerATemplate, gateway: None });
        let (status, withdrawal) = (Status::Invalid, withdrawal.or(ceased));
        let (offered_place, moved_to, obstacle) = Default::default();
        let mut state = Self {
            status,
            offered: offered_place,
            withdrawal,
            moved_to,
            obstacle,
            block_reason: None,
            approved: None,
            blocked_versions,
        };
        let reason = |release: &Release| state.version_block(&release.version);
        let offer = offered(releases, |release| reason(release).is_some());
        // A template whose every sound version is blocked is blocked itself.
        let but_for_blocks = offered(releases, |_| false).filter(|_| offer.is_none());
        let of_versions = but_for_blocks.and_then(|place| reason(&releases[place]));
        state.block_reason = block_reason.or(of_versions).map(str::to_owned);

        if state.block_reason.is_some() {
            state.status = Status::Blocked;
        } else if state.withdrawal.is_some() {
            state.moved_to = destination.cloned();
            state.status = destination.map_or(Status::Withdrawn, |_| Status::Moved);
        } else if offer.is_some() {
            (state.status, state.offered) = (Status::Listed, offer);
        }
        state
    }

    /// The same template on a curated marketplace, where one with nothing approved counts as blocked.
    pub(super) fn curated(mut self, releases: &[Release], approved: Approved) -> Self {
        let has_none = approved.standing.is_empty();
        self.approved = Some(approved.into());
        if matches!(self.status, Status::Listed | Status::Invalid) && !releases.is_empty() {
            self.offered = offered(releases, |release| !self.admits(&release.version));
            self.status = match self.offered {
                Some(_) => Status::Listed,
                None if has_none => Status::Blocked,
                None => Status::Invalid,
            };
        }
        self
    }

    /// Set while its status is [`Status::Blocked`].
    pub fn withheld(&self) -> Option<Withheld<'_>> {
        let why = self.block_reason.as_deref().map_or(Withheld::Unapproved, Withheld::Blocked);
        (self.status == Status::Blocked).then_some(why)
    }

    /// True of every version, unless the marketplace is curated.
    pub(super) fn is_approved(&self, version: &Version) -> bool {
        self.approved.as_ref().is_none_or(|approved| approved.standing.contains(version))
    }

    /// Whether a client can have been offered the version here.
    pub fn was_approved(&self, version: &Version) -> bool {
        self.approved.as_ref().is_none_or(|approved| approved.ever(version))
    }

    fn admits(&self, version: &Version) -> bool {
        self.version_block(version).is_none() && self.is_approved(version)
    }

    /// The operator's reason, if this one version is blocked.
    pub(super) fn version_block(&self, version: &Version) -> Option<&str> {
        let place = self.blocked_versions.binary_search_by(|(blocked, _)| blocked.cmp(version));
        Some(&self.blocked_versions[place.ok()?].1)
    }

    /// Whether none of its content may be shown.
    pub fn is_concealed(&self) -> bool {
        self.status == Status::Blocked
            || self.withdrawal.as_ref().is_some_and(|gone| gone.cause == Cause::Private)
    }

    /// The place of the release that stands for the template: the offered one, else the newest
    /// that is a template and is not blocked.
    pub fn shown(&self, releases: &[Release]) -> Option<usize> {
        let showable =
            |release: &Release| release.verdict.is_template && self.admits(&release.version);
        self.offered
            .or_else(|| releases.iter().rposition(showable))
            .filter(|_| !self.is_concealed())
    }
}
