//! What each install is told, and the form in which it is asked for and sent.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{
    Catalogue, Change, Credential, Difference, Entry, ListingFault, Lookup, Pin, Probe,
    ProbeOutcome, Release, Risk, Status, ToolChange, ToolDifference, ToolsDigest,
};
use crate::{
    lint::RuleId,
    seed::{DocId, Version},
    template::install_url,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
#[derive(strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum UpdateStatus {
    Current,
    UpdateAvailable,
    Invalid,
    Moved,
    Withdrawn,
    Blocked,
    UnknownTemplate,
    UnknownVersion,
    InvalidRequest,
}

/// What one install is told.
pub struct Advice<'a> {
    pub status: UpdateStatus,
    /// The template at the pinned address.
    pub entry: Option<&'a Arc<Entry>>,
    pub moved_to: Option<&'a Arc<Entry>>,
    /// The release on offer, which is `moved_to`'s after a move, and what it changes.
    pub update: Option<(&'a Release, Difference)>,
    /// The rules that the pin breaks. `None` if the pin is not known.
    pub pin_errors: Option<Vec<RuleId>>,
    /// The author's message, if the offered version or the pin is deprecated.
    pub deprecated: Option<String>,
    /// The author's reason, if the pin is yanked.
    pub yanked: Option<&'a str>,
    /// The operator's reason for a block, or why the answer is not final.
    pub reason: Option<String>,
    /// The last probe of the URL that the pin names, while that is the one on offer.
    pub probe: Option<&'a Probe>,
    pub tools: ToolsCheck,
}

impl<'a> Advice<'a> {
    /// The template where it is now.
    pub fn home(&self) -> Option<&'a Arc<Entry>> {
        self.moved_to.or(self.entry)
    }

    /// The operator's reason, if the pinned version is blocked and its template is not.
    pub fn pin_block(&self) -> Option<&str> {
        let is_of_pin = self.pin_errors.is_some() && self.home()?.state.withheld().is_none();
        self.reason.as_deref().filter(|_| is_of_pin)
    }

    pub fn bare(status: UpdateStatus) -> Self {
        let (entry, moved_to, update, pin_errors, deprecated, reason) = Default::default();
        let (probe, tools, yanked) = Default::default();
        Self {
            status,
            entry,
            moved_to,
            update,
            pin_errors,
            deprecated,
            yanked,
            reason,
            probe,
            tools,
        }
    }

    /// What is blocked is not crawled, so a template may be blocked and not stored.
    pub fn of_unstored(block_reason: Option<&str>) -> Self {
        let status = block_reason.map_or(UpdateStatus::UnknownTemplate, |_| UpdateStatus::Blocked);
        Self { reason: block_reason.map(str::to_owned), ..Self::bare(status) }
    }

    /// What an install of a known template is told.
    pub fn of(catalogue: &'a Catalogue, entry: &'a Arc<Entry>, lookup: &Lookup) -> Self {
        let mut advice =
            Advice { entry: Some(entry), ..Advice::bare(UpdateStatus::UnknownVersion) };
        let pin = match lookup {
            Lookup::Found(found) => Some(found.pin(entry)),
            Lookup::Unknown | Lookup::Deferred => None,
        };
        let home = catalogue.destination(entry);
        advice.moved_to = home.filter(|home| home.id != entry.id);
        advice.pin_errors = pin.map(|pin| pin.verdict.errors.to_vec());
        advice.status = match (home, pin) {
            (None, _) => UpdateStatus::Withdrawn,
            (Some(home), _) if home.state.status == Status::Withdrawn => UpdateStatus::Withdrawn,
            (Some(home), _) if home.state.status == Status::Blocked => {
                advice.reason = home.state.withheld().map(|why| why.reason().to_owned());
                UpdateStatus::Blocked
            }
            (Some(home), Some(pin)) => compare(entry, &pin, home, &mut advice),
            (Some(_), None) => {
                let deferred = matches!(lookup, Lookup::Deferred);
                advice.reason = deferred.then(|| "not checked yet; ask again".to_owned());
                UpdateStatus::UnknownVersion
            }
        };
        advice
    }
}

/// `home` is where the template is now: `entry` itself, unless it moved.
fn compare<'a>(
    entry: &Entry,
    pin: &Pin<'_>,
    home: &'a Entry,
    advice: &mut Advice<'a>,
) -> UpdateStatus {
    let block = entry.block_reason(*pin);
    advice.reason = block.map(str::to_owned);
    let own_message = pin.verdict.digests.deprecated().filter(|_| block.is_none());
    let offered_message = home.offered().and_then(|release| release.verdict.digests.deprecated());
    advice.deprecated = offered_message.or(own_message).map(str::to_owned);

    advice.yanked = home.yank_reason(pin.version);

    let is_sound = block.is_none() && pin.verdict.errors.is_empty();
    let unusable = if block.is_some() { UpdateStatus::Blocked } else { UpdateStatus::Invalid };
    let Some((visible, release)) = home.offer().zip(home.offered()) else { return unusable };
    let offer = visible.pin();
    advice.probe = home.probe_of(pin);
    if home.id != entry.id {
        // A roll-back at the new address is an update. A move to an older version is not.
        let is_downgrade = match home.find(pin.version) {
            Some(there) => there.rank() > offer.rank(),
            None => offer.verdict.edited < pin.verdict.edited,
        };
        let difference = pin.difference_after_move(entry.releases(), &offer, home.releases());
        advice.update = (!is_downgrade).then(|| (release, entry.conceal(*pin, difference)));
        UpdateStatus::Moved
    } else if pin.rank() < offer.rank() {
        let difference = entry.difference(*pin, visible);
        if is_sound && difference.changes.is_empty() {
            return UpdateStatus::Current;
        }
        advice.update = Some((release, difference));
        UpdateStatus::UpdateAvailable
    } else if is_sound && pin.verdict.genesis == offer.verdict.genesis {
        // Also a sound version between the offered release and a later one that has errors.
        UpdateStatus::Current
    } else {
        unusable
    }
}

#[derive(Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct UpdateRequest {
    /// One that is not well formed gets its own status, and fails no other.
    #[cfg_attr(feature = "server", schema(max_items = 10_000))]
    pub installs: Vec<Install>,
}

impl UpdateRequest {
    pub const MAX_INSTALLS: usize = 10_000;
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct Install {
    #[cfg_attr(feature = "server", schema(value_type = DocId))]
    pub id: Option<String>,
    #[cfg_attr(feature = "server", schema(value_type = Version))]
    pub version: Option<String>,
    /// The `tools_digest` that was installed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tools: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct UpdateReply {
    /// Each release that the gateways had announced by then is known. Null before the first sweep.
    #[cfg_attr(feature = "server", schema(format = DateTime))]
    pub as_of: Option<String>,
    /// Whether crawling is failing or has stopped, so that a newer release may be missing.
    #[serde(default)]
    pub stale: bool,
    /// In request order.
    pub results: Vec<UpdateResult>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct UpdateResult {
    /// As it was sent, like `version`.
    pub id: Option<String>,
    pub version: Option<String>,
    pub status: UpdateStatus,
    /// The offered version's, unless the pin is current and its tools have not changed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// The author's reason, if the pinned version is yanked.
    #[serde(default)]
    pub yanked: Option<String>,
    /// The template that the offered version says to use instead.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replaced_by: Option<DocId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub moved_to: Option<DocId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub update: Option<Update>,
    /// The rules that a known pin breaks.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pin_errors: Option<Vec<RuleId>>,
    /// For a known pin: the author's message if it, or the offered version, is deprecated.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "server", schema(value_type = Option<String>))]
    pub deprecated: Option<Option<String>>,
    /// The operator's reason for a block, or why the answer is not final.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// Why a version newer than all that are known could not be verified.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unverified: Option<String>,
    /// The outcome of the last probe of the pin's URL. Like `tools`, it is observed and not signed.
    #[serde(default)]
    pub endpoint: Option<ProbeOutcome>,
    #[serde(default)]
    pub tools: ToolsCheck,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum ToolsStatus {
    Same,
    Changed,
    /// No digest was sent, or no tools were observed.
    #[default]
    Unknown,
}

/// How the tools that were last observed compare with the installed ones.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct ToolsCheck {
    pub status: ToolsStatus,
    /// Of the tools that were last observed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub digest: Option<ToolsDigest>,
    /// Set if they changed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub risk: Option<Risk>,
    /// Empty too if the installed list is not in the endpoint's history.
    #[serde(default)]
    pub changes: Vec<ToolChange>,
    /// Set if the reply had no room for all the changes.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub abridged: bool,
    /// Why the last probe listed no tools, so that `status` may be out of date.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

impl ToolsCheck {
    /// Tools that differ count as needing review, until [`Self::explain`] says more.
    pub fn new(probe: Option<&Probe>, installed: Option<&str>) -> Self {
        let (digest, installed) =
            (probe.and_then(Probe::digest), installed.filter(|it| !it.is_empty()));
        let status = match digest.zip(installed) {
            Some((digest, installed)) if installed.parse() == Ok(digest) => ToolsStatus::Same,
            Some(_) => ToolsStatus::Changed,
            None => ToolsStatus::Unknown,
        };
        let risk = (status == ToolsStatus::Changed).then_some(Risk::Review);
        let reason = installed
            .and(probe)
            .and_then(|probe| probe.fault.as_ref().map(ListingFault::to_string));
        Self { status, digest, risk, reason, ..Self::default() }
    }

    pub fn explain(&mut self, ToolDifference { risk, changes, abridged }: ToolDifference) {
        (self.risk, self.changes, self.abridged) = (Some(risk), changes, abridged);
    }

    /// `None` unless they changed.
    pub fn difference(&self) -> Option<ToolDifference> {
        Some(ToolDifference {
            risk: self.risk?,
            changes: self.changes.clone(),
            abridged: self.abridged,
        })
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct Update {
    pub version: String,
    pub install_url: String,
    pub risk: Risk,
    pub credential: Credential,
    /// The author's word on what the offered release changed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub notes: Option<String>,
    pub changes: Vec<Change>,
    /// Set if the reply had no room for more than one change of each kind, with nothing quoted.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub abridged: bool,
}

impl UpdateResult {
    pub fn new((Install { id, version, .. }, advice): (Install, Advice<'_>)) -> Self {
        let home = advice.home();
        let Advice { status, update, pin_errors, deprecated, reason, tools, .. } = advice;
        let endpoint = advice.probe.map(|probe| probe.outcome);
        let moved_to = advice.moved_to.map(|entry| entry.id.clone());
        let offer = home.and_then(|entry| Some(&entry.offered()?.verdict.digests));
        let has_news = status != UpdateStatus::Current || tools.status == ToolsStatus::Changed;
        let update = update.zip(id.as_ref()).map(|((release, difference), id)| {
            let (version, Difference { risk, credential, changes, abridged, .. }) =
                (release.version.to_string(), difference);
            // An id has one text form, and writing a key out again costs more than all the rest.
            let install_url = match &moved_to {
                Some(target) => install_url(target, &version),
                None => install_url(id, &version),
            };
            let notes = release.verdict.digests.notes.as_deref().map(str::to_owned);
            Update { version, install_url, notes, risk, credential, changes, abridged }
        });
        let deprecated = pin_errors.is_some().then_some(deprecated);
        let unverified = home.and_then(|entry| entry.unverified());
        let unverified = unverified.map(str::to_owned);
        Self {
            name: offer.filter(|_| has_news).and_then(|it| it.name()).map(str::to_owned),
            yanked: advice.yanked.map(str::to_owned),
            replaced_by: offer.and_then(|it| it.replaced_by()).cloned(),
            id,
            version,
            status,
            moved_to,
            update,
            pin_errors,
            deprecated,
            reason,
            unverified,
            endpoint,
            tools,
        }
    }
}
