//! A template's status, from its releases, what gateways claim and what the operator blocks.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Derived, blocks::Blocks};
use crate::{
    catalogue::{self, Release},
    net::gateway::Claim,
    seed::{DocId, Version},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Listed,
    /// No version can be offered.
    Invalid,
    Withdrawn,
    Moved,
    Blocked,
}

impl Status {
    pub const ALL: [Self; 5] =
        [Self::Listed, Self::Invalid, Self::Withdrawn, Self::Moved, Self::Blocked];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Listed => "listed",
            Self::Invalid => "invalid",
            Self::Withdrawn => "withdrawn",
            Self::Moved => "moved",
            Self::Blocked => "blocked",
        }
    }
}

/// The graver, the later.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    NoLongerATemplate,
    Redirected,
    Deleted,
    Private,
}

impl std::fmt::Display for Cause {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::NoLongerATemplate => "its newest release is no template",
            Self::Redirected => "it now points to another address",
            Self::Deleted => "it was deleted",
            Self::Private => "it is now private",
        })
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Withdrawal {
    pub cause: Cause,
    /// The gateway whose word it is. None if verified blobs say so.
    pub gateway: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Standing {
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
    pub block_reason: Option<String>,
    /// Why a newer version may be missing, if the blobs cannot show that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub obstacle: Option<String>,
    /// Blocked versions with their reasons, sorted.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) blocked_versions: Vec<(Version, String)>,
}

/// What a gateway said, or verified Refs if there is no gateway.
pub(super) struct Said {
    pub(super) gateway: Option<String>,
    pub(super) claim: Claim,
}

impl Standing {
    /// `destination` is where its redirects end, if that is the same document.
    pub(super) fn of(
        id: &DocId,
        derived: &Derived,
        said: &[Said],
        blocks: &Blocks,
        destination: Option<&DocId>,
    ) -> Self {
        let mut standing = Self {
            status: Status::Invalid,
            offered: None,
            withdrawal: withdrawal(derived, said),
            moved_to: None,
            obstacle: None,
            block_reason: blocks.of_template(id),
            blocked_versions: blocks.of_versions(id, &derived.releases),
        };
        let reason = |release: &Release| standing.version_block(&release.version);
        let offered = catalogue::offered(&derived.releases, |release| reason(release).is_some());
        let but_for_blocks = catalogue::offered(&derived.releases, |_| false)
            .filter(|_| offered.is_none())
            .and_then(|place| reason(&derived.releases[place]).map(str::to_owned));
        standing.block_reason = standing.block_reason.or(but_for_blocks);

        if standing.block_reason.is_some() {
            standing.status = Status::Blocked;
        } else if standing.withdrawal.is_some() {
            standing.moved_to = destination.cloned();
            standing.status =
                if standing.moved_to.is_some() { Status::Moved } else { Status::Withdrawn };
        } else if offered.is_some() {
            (standing.status, standing.offered) = (Status::Listed, offered);
        }
        standing
    }

    /// The operator's reason, if this one version is blocked.
    pub fn version_block(&self, version: &Version) -> Option<&str> {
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
    pub(super) fn shown(&self, releases: &[Release]) -> Option<usize> {
        let showable = |release: &Release| {
            release.verdict.is_template && self.version_block(&release.version).is_none()
        };
        self.offered
            .or_else(|| releases.iter().rposition(showable))
            .filter(|_| !self.is_concealed())
    }
}

fn cause_of(claim: &Claim) -> Option<Cause> {
    match claim {
        Claim::Deleted => Some(Cause::Deleted),
        Claim::Redirect(_) => Some(Cause::Redirected),
        Claim::Private => Some(Cause::Private),
        Claim::Document | Claim::Unknown => None,
    }
}

fn withdrawal(derived: &Derived, said: &[Said]) -> Option<Withdrawal> {
    let claims =
        said.iter().filter_map(|said| Some((cause_of(&said.claim)?, said.gateway.clone())));
    let ceased = derived.releases.last().is_some_and(|newest| !newest.verdict.is_template);
    let causes = claims.chain(ceased.then_some((Cause::NoLongerATemplate, None)));
    let (cause, gateway) = causes.max_by_key(|(cause, by)| (*cause, by.is_none(), by.clone()))?;
    Some(Withdrawal { cause, gateway })
}

/// Where the document is said to have gone, if all who say that it is gone agree.
pub(super) fn redirect_target(said: &[Said]) -> Option<&DocId> {
    let mut gone = said.iter().map(|said| &said.claim).filter(|claim| claim.is_gone());
    let first = gone.next()?;
    match first {
        Claim::Redirect(target) if gone.all(|claim| claim == first) => target.as_ref(),
        _ => None,
    }
}
