//! From a document's verified blobs to all that is shown of it. No I/O happens here, so a rebuild
//! needs no gateway.

mod releases;
mod reviews;

pub(super) use releases::judge;

use crate::{
    lint,
    net::gateway::Claim,
    seed::{Blob, BlobSet, DocId, Document, PathState, Replayer, Resolution, Timestamp},
    store::{Content, Derived, Held, Profile, StoreError},
    template::{Template, is_https_url, is_template},
};

pub(super) struct Derivation {
    pub(super) content: Content,
    /// Whether a version is dated in the future, and may verify later.
    pub(super) is_too_early: bool,
}

/// `held.blobs` include `fresh`.
pub(super) async fn derive(
    id: DocId,
    held: Held,
    fresh: Vec<Blob>,
) -> Result<Derivation, StoreError> {
    // Most documents take less time than handing them to a thread, which a large one gets.
    const SMALL: usize = 64 << 10;
    let is_small = held.blobs.iter().map(|blob| blob.weight()).sum::<usize>() <= SMALL;
    let work = move || derive_at(&id, held, fresh, Timestamp::now());
    if is_small {
        return work();
    }
    let task = tokio::task::spawn_blocking(work);
    // The caller's task is the one that stands for this document.
    task.await.unwrap_or_else(|error| match error.try_into_panic() {
        Ok(panic) => std::panic::resume_unwind(panic),
        Err(cancelled) => Err(StoreError::Database(cancelled.to_string())),
    })
}

fn derive_at(
    id: &DocId,
    held: Held,
    fresh: Vec<Blob>,
    now: Timestamp,
) -> Result<Derivation, StoreError> {
    let resolution = Resolution::of(id, &held.blobs);
    let seen = |cid| held.seen.get(&cid).copied().unwrap_or(now);
    // A clock that has fallen behind must not make what was verified before look too early.
    let horizon = held.seen.values().copied().fold(now, Timestamp::max);
    let newest = newest_document(&resolution, &held.blobs, horizon);

    let is_rebuilt = held.derived.is_none();
    let is_wanted = held.was_template || newest.as_ref().is_none_or(is_template);
    let history = match is_wanted {
        true => releases::derive(id, &resolution, &held, seen, horizon)?,
        false => releases::History::default(),
    };
    // A new Capability can make a reviewer the publisher.
    let bears_on_reviews = |blob: &Blob| matches!(blob, Blob::Comment(_) | Blob::Capability(_));
    let reviews = (is_rebuilt || fresh.iter().any(bears_on_reviews))
        .then(|| reviews::derive(id, &held.blobs, &resolution.writers, seen));
    let had_reviews = held.derived.as_ref().is_some_and(|old| old.has_reviews);
    let derived = Derived {
        releases: history.releases,
        gone: match resolution.state {
            PathState::NotFound | PathState::Document => None,
            PathState::Deleted => Some(Claim::Deleted),
            PathState::Redirect(redirect) => Some(Claim::Redirect(Some(redirect.target))),
            PathState::Private => Some(Claim::Private),
        },
        unverified: history.unverified,
        refused_refs: resolution.unauthorized.len(),
        has_reviews: reviews.as_ref().map_or(had_reviews, |reviews| !reviews.is_empty()),
        profile: newest.map(|newest| profile(id, newest)).unwrap_or_default(),
    };
    let (stamp, details) = (held.stamp, history.details);
    let content = Content { stamp, blobs: fresh, seen: now, derived, details, is_rebuilt, reviews };
    Ok(Derivation { content, is_too_early: history.is_too_early })
}

/// Of the newest release that replays.
pub(super) fn newest_document(
    resolution: &Resolution,
    blobs: &BlobSet,
    now: Timestamp,
) -> Option<Document> {
    let mut replayer = Replayer::new(blobs, now);
    let mut newest_first = resolution.releases.iter().rev();
    Some(newest_first.find_map(|release| replayer.replay(&release.version).ok())?.document)
}

fn profile(id: &DocId, newest: Document) -> Profile {
    const MAX_BYTES: usize = 2_048;
    let short = |text: Option<&str>| {
        text.map(str::trim).filter(|text| (1..MAX_BYTES).contains(&text.len())).map(str::to_owned)
    };
    let mut profile = Profile {
        schema: short(crate::template::schema_of(&newest)),
        children_schema: short(crate::template::child_schema_of(&newest)),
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
