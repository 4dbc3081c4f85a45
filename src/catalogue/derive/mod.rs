//! From a document's verified blobs to all that is shown of it. No I/O happens here, so a rebuild
//! needs no gateway.

mod releases;
mod reviews;

use std::collections::HashMap;

pub(super) use releases::judge;
pub use reviews::Review;

use super::{Claim, Derived, Newest, PackedDetails, Profile, Unverified, Verdict};
use crate::{
    lint,
    seed::{Blob, BlobSet, Cid, DocId, Document, Resolution, Timestamp, Version},
    template::{Template, child_schema_of, is_https_url, is_template, schema_of},
};

/// What is held of one document.
#[derive(Default)]
pub struct Holdings {
    pub blobs: BlobSet,
    /// When each blob was first stored.
    pub seen: HashMap<Cid, Timestamp>,
    /// Blobs that can never verify, and so are not fetched again, each with the reason.
    pub invalid: HashMap<Cid, String>,
    /// `None` if it is new, or another build derived it.
    pub derived: Option<Derived>,
    pub was_template: bool,
    /// Versions whose verdicts and details are stored already, perhaps for another address.
    pub judged: HashMap<Version, Verdict>,
}

pub struct Derivation {
    pub derived: Derived,
    /// Of the releases that were not derived before.
    pub details: PackedDetails,
    /// In reading order. `None` if they are as before.
    pub reviews: Option<Vec<Review>>,
    /// Whether a version is dated in the future, and may verify later.
    pub is_too_early: bool,
}

impl Derivation {
    /// `held.blobs` include `fresh`.
    pub fn of(id: &DocId, held: &Holdings, fresh: &[Blob], now: Timestamp) -> Self {
        let resolution = Resolution::of(id, &held.blobs);
        let seen = |cid| held.seen.get(&cid).copied().unwrap_or(now);
        // A clock that has fallen behind must not make what was verified before look too early.
        let horizon = held.seen.values().copied().fold(now, Timestamp::max);
        let Newest { release, unverified } =
            Newest::of(&resolution, &held.blobs, &held.invalid, horizon);
        let newest = release.map(|release| release.document);

        let is_rebuilt = held.derived.is_none();
        let is_wanted = held.was_template || newest.as_ref().is_none_or(is_template);
        let history = match is_wanted {
            true => releases::derive(&resolution, held, seen, horizon),
            false => releases::History::default(),
        };
        let unverified =
            unverified.filter(|_| is_wanted).or(history.last_error.map(Unverified::Replay));
        let reviews = (is_rebuilt || fresh.iter().any(Review::depends_on))
            .then(|| reviews::derive(id, &held.blobs, &resolution.writers, seen));
        let had_reviews = held.derived.as_ref().is_some_and(|old| old.has_reviews);
        let signed = held.blobs.iter().filter(|blob| !matches!(blob, Blob::Comment(_)));
        let derived = Derived {
            history_bytes: signed.map(|blob| blob.weight()).sum(),
            releases: history.releases,
            gone: Some(Claim::from(&resolution.state)).filter(Claim::is_gone),
            unverified: unverified.map(|reason| reason.to_string()),
            refused_refs: resolution.unauthorized.len(),
            has_reviews: reviews.as_ref().map_or(had_reviews, |reviews| !reviews.is_empty()),
            profile: newest.map(|newest| profile(id, newest)).unwrap_or_default(),
        };
        Self { derived, details: history.details, reviews, is_too_early: history.is_too_early }
    }
}

fn profile(id: &DocId, newest: Document) -> Profile {
    const MAX_BYTES: usize = 2_048;
    let short = |text: Option<&str>| {
        text.map(str::trim).filter(|text| (1..MAX_BYTES).contains(&text.len())).map(str::to_owned)
    };
    let mut profile = Profile {
        schema: short(schema_of(&newest)),
        children_schema: short(child_schema_of(&newest)),
        ..Profile::default()
    };
    if id.path.is_home() {
        let mut home = Document { content: Vec::new(), ..newest };
        lint::mask(&mut home);
        profile.name = Some(Template::read(&home).name).filter(|name| !name.is_empty());
        let is_web = |url: &String| is_https_url(url) || url.starts_with("http://");
        profile.site_url =
            short(home.text("siteUrl")).filter(is_web).and_then(|url| url.parse().ok());
    }
    profile
}
