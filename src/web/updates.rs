//! The update check, which the API, the page and the feed all give.

use std::sync::Arc;

use serde::Serialize;
use utoipa::ToSchema;

use super::AppState;
use crate::{
    catalogue::{Difference, Pin, Release},
    crawl::Lookup,
    lint::RuleId,
    search::View,
    seed::{DocId, Version},
    store::{Catalogue, Entry, Status, StoreError},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum UpdateStatus {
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
pub(super) struct Advice<'a> {
    pub(super) status: UpdateStatus,
    /// The template at the pinned address.
    pub(super) entry: Option<&'a Arc<Entry>>,
    pub(super) moved_to: Option<&'a Arc<Entry>>,
    /// The release on offer, which is `moved_to`'s after a move, and what it changes.
    pub(super) update: Option<(&'a Release, Difference)>,
    /// The rules that the pin breaks. `None` if the pin is not known.
    pub(super) pin_errors: Option<Vec<RuleId>>,
    /// The author's message, if the offered version or the pin is deprecated.
    pub(super) deprecated: Option<String>,
    /// The operator's reason for a block, or why the answer is not final.
    pub(super) reason: Option<String>,
}

impl Advice<'_> {
    /// The operator's reason, if the pinned version is blocked and its template is not.
    pub(super) fn pin_block(&self) -> Option<&str> {
        let home = self.moved_to.or(self.entry)?;
        let is_of_pin = self.pin_errors.is_some() && home.standing.block_reason.is_none();
        self.reason.as_deref().filter(|_| is_of_pin)
    }

    fn bare(status: UpdateStatus) -> Self {
        let (entry, moved_to, update, pin_errors, deprecated, reason) = Default::default();
        Self { status, entry, moved_to, update, pin_errors, deprecated, reason }
    }
}

/// In the order asked for. `None` stands for an install that is not well formed.
pub(super) async fn check<'a>(
    state: &AppState,
    view: &'a View,
    installs: &[Option<(DocId, Version)>],
) -> Result<Vec<Advice<'a>>, StoreError> {
    let find = |install: &'_ Option<(DocId, Version)>| view.catalogue.get(&install.as_ref()?.0);
    let entries: Vec<Option<&Arc<Entry>>> = installs.iter().map(find).collect();
    let known = installs
        .iter()
        .zip(&entries)
        .filter_map(|(install, entry)| Some(((*entry)?, &install.as_ref()?.1)));
    let mut lookups = state.pins.find_all(&known.collect::<Vec<_>>()).await?.into_iter();
    let advise = |(install, entry): (&Option<_>, Option<&'a Arc<Entry>>)| match entry {
        Some(entry) => advise(&view.catalogue, entry, lookups.next().unwrap_or(Lookup::Unknown)),
        None if install.is_some() => Advice::bare(UpdateStatus::UnknownTemplate),
        None => Advice::bare(UpdateStatus::InvalidRequest),
    };
    Ok(installs.iter().zip(entries).map(advise).collect())
}

fn advise<'a>(catalogue: &'a Catalogue, entry: &'a Arc<Entry>, lookup: Lookup) -> Advice<'a> {
    let mut advice = Advice { entry: Some(entry), ..Advice::bare(UpdateStatus::UnknownVersion) };
    let pin = match &lookup {
        Lookup::Found(found) => Some(found.pin(entry)),
        Lookup::Unknown | Lookup::Deferred => None,
    };
    let home = catalogue.destination(entry);
    advice.moved_to = home.filter(|home| home.id != entry.id);
    advice.pin_errors = pin.map(|pin| pin.verdict.errors.clone());
    advice.status = match (home, pin) {
        (None, _) => UpdateStatus::Withdrawn,
        (Some(home), _) if home.standing.status == Status::Withdrawn => UpdateStatus::Withdrawn,
        (Some(home), _) if home.standing.status == Status::Blocked => {
            advice.reason.clone_from(&home.standing.block_reason);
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

/// `home` is where the template is now: `entry` itself, unless it moved.
fn compare<'a>(
    entry: &Entry,
    pin: &Pin<'_>,
    home: &'a Entry,
    advice: &mut Advice<'a>,
) -> UpdateStatus {
    let block = entry.block_of(pin);
    advice.reason = block.map(str::to_owned);
    let own_message = pin.verdict.facts.deprecated().filter(|_| block.is_none());
    let offered_message = home.offered().and_then(|release| release.verdict.facts.deprecated());
    advice.deprecated = offered_message.or(own_message).map(str::to_owned);

    let is_sound = block.is_none() && pin.verdict.errors.is_empty();
    let unusable = if block.is_some() { UpdateStatus::Blocked } else { UpdateStatus::Invalid };
    let offer = home.standing.offered.and_then(|place| home.pin(place));
    let Some((offer, release)) = offer.zip(home.offered()) else { return unusable };
    if home.id != entry.id {
        // A roll-back at the new address is an update. A move to an older version is not.
        let is_downgrade = match home.find(pin.version) {
            Some(there) => there.rank() > offer.rank(),
            None => offer.verdict.edited < pin.verdict.edited,
        };
        let difference = pin.difference_after_move(entry.releases(), &offer, home.releases());
        advice.update = (!is_downgrade).then(|| (release, entry.conceal(pin, difference)));
        UpdateStatus::Moved
    } else if pin.rank() < offer.rank() {
        let difference = entry.difference(pin, &offer);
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
