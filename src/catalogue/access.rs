//! Whether a version may be shown, and installed. Its content is reached only through the answer.

use std::sync::Arc;

use super::{Detail, Difference, Entry, Pin, Status, Withheld};
use crate::seed::Version;

/// A version that may be shown.
#[derive(Clone, Copy, Debug)]
pub struct Visible<'a> {
    entry: &'a Entry,
    pin: Pin<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Hidden<'a> {
    #[error("this template is {0}")]
    Template(Status),
    /// With the operator's reason.
    #[error("this version is blocked: {0}")]
    Version(&'a str),
    #[error("this version is not approved by this marketplace")]
    Unapproved,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NotInstallable {
    #[error("It has moved. Install it from its new address.")]
    Moved,
    #[error("It is withdrawn, and cannot be installed.")]
    Withdrawn,
    #[error("It is blocked, and cannot be installed.")]
    Blocked,
    #[error("It is not approved by this marketplace, and cannot be installed.")]
    Unapproved,
    #[error("This version has errors, and cannot be installed.")]
    Errors,
    #[error("Its publisher has yanked this version, so it cannot be newly installed.")]
    Yanked,
    #[error("No version is on offer.")]
    NothingOffered,
}

impl From<Hidden<'_>> for NotInstallable {
    fn from(hidden: Hidden<'_>) -> Self {
        match hidden {
            Hidden::Template(Status::Withdrawn) => Self::Withdrawn,
            Hidden::Template(Status::Moved) => Self::Moved,
            Hidden::Unapproved => Self::Unapproved,
            _ => Self::Blocked,
        }
    }
}

impl Entry {
    /// The version that a request means: the one that it names, or else [`Self::shown`].
    pub fn asked<'a>(&'a self, named: Option<&'a Version>) -> Result<&'a Version, Hidden<'a>> {
        let version = named.or(self.shown().map(|release| &release.version));
        version.filter(|_| !self.state.is_concealed()).ok_or(match self.state.withheld() {
            Some(Withheld::Unapproved) => Hidden::Unapproved,
            _ => Hidden::Template(self.state.status),
        })
    }

    /// A pin cannot be found in a concealed template, which has no releases.
    pub fn access<'a>(&'a self, pin: Pin<'a>) -> Result<Visible<'a>, Hidden<'a>> {
        let visible = self.access_for_review(pin)?;
        self.state.is_approved(pin.version).then_some(visible).ok_or(Hidden::Unapproved)
    }

    /// Also a version that waits for approval, which whoever approves must be able to compare.
    pub fn access_for_review<'a>(&'a self, pin: Pin<'a>) -> Result<Visible<'a>, Hidden<'a>> {
        // A version that is no release shares the fate of the one that published it.
        let of_release = || self.state.version_block(&self.releases().get(pin.place)?.version);
        match self.state.version_block(pin.version).or_else(of_release).or(pin.host_block) {
            Some(reason) => Err(Hidden::Version(reason)),
            None => Ok(Visible { entry: self, pin }),
        }
    }

    pub fn visible(&self, place: usize) -> Option<Visible<'_>> {
        self.access(self.pin(place)?).ok()
    }

    pub fn newest_visible(&self) -> Option<Visible<'_>> {
        (0..self.releases().len()).rev().find_map(|place| self.visible(place))
    }

    /// Why [`Self::access`] refuses a version, if it does.
    pub fn withheld<'a>(&'a self, pin: Pin<'a>) -> Option<Withheld<'a>> {
        match self.access(pin).err()? {
            Hidden::Version(reason) => Some(Withheld::Blocked(reason)),
            Hidden::Unapproved => Some(Withheld::Unapproved),
            Hidden::Template(_) => None,
        }
    }

    /// [`Self::withheld`] as replies give it.
    pub fn block_reason<'a>(&'a self, pin: Pin<'a>) -> Option<&'a str> {
        self.withheld(pin).map(Withheld::reason)
    }

    /// With nothing in it of a hidden `from`.
    pub fn difference(&self, from: Pin<'_>, to: Visible<'_>) -> Difference {
        self.conceal(from, from.difference(&to.pin, self.releases()))
    }

    pub(super) fn conceal(&self, from: Pin<'_>, mut difference: Difference) -> Difference {
        if self.access_for_review(from).is_err() {
            difference.changes.iter_mut().for_each(|change| change.before = None);
        }
        difference
    }

    /// The last release before `place` that could be installed.
    pub fn predecessor(&self, place: usize) -> Option<Pin<'_>> {
        let mut earlier = (0..place).rev().filter_map(|place| Some(self.visible(place)?.pin));
        earlier.find(|pin| pin.verdict.errors.is_empty())
    }

    /// What a release changed since its [`Self::predecessor`]. `None` if it has none, or is hidden.
    pub fn step(&self, place: usize) -> Option<Difference> {
        Some(self.difference(self.predecessor(place)?, self.visible(place)?))
    }

    pub fn offer(&self) -> Option<Visible<'_>> {
        self.visible(self.state.offered?)
    }
}

impl<'a> Visible<'a> {
    pub fn entry(&self) -> &'a Entry {
        self.entry
    }

    pub fn pin(&self) -> Pin<'a> {
        self.pin
    }

    /// The content of a version that is no release. The store has that of the others.
    pub fn replayed(&self) -> Option<Arc<Detail>> {
        self.pin.replayed.cloned()
    }

    pub fn installable(&self) -> Result<(), NotInstallable> {
        match self.entry.state.status {
            Status::Moved => Err(NotInstallable::Moved),
            Status::Withdrawn => Err(NotInstallable::Withdrawn),
            Status::Blocked => Err(NotInstallable::Blocked),
            _ if !self.entry.state.is_approved(self.pin.version) => Err(NotInstallable::Unapproved),
            _ if !self.pin.verdict.errors.is_empty() => Err(NotInstallable::Errors),
            Status::Invalid => Err(NotInstallable::NothingOffered),
            _ if self.entry.yank_reason(self.pin.version).is_some() => Err(NotInstallable::Yanked),
            Status::Listed => Ok(()),
        }
    }
}
