//! Replays and lints each version that is new, and says who vouched for each release.

use std::{collections::HashMap, sync::LazyLock};

use rayon::{ThreadPool, ThreadPoolBuilder, prelude::*};

use super::Holdings;
use crate::{
    catalogue::{Detail, Digests, Grant, PackedDetails, Release, Verdict},
    lint::{self, Severity},
    seed::{
        Cid, Principal, Published, ReplayError, Replayed, Replayer, Resolution, Timestamp, Version,
        Writers,
    },
    template::is_template,
};

/// A small Change can make a large release. Verdicts stay in memory, and details until the commit.
const MAX_VERDICT_BYTES: usize = 32 << 20;
const MAX_DETAIL_BYTES: usize = 512 << 20;
/// Replayed versions wait for the linter in groups, so that a long history is never all in memory,
/// and long histories take turns.
const MAX_GROUP: usize = 64;
const MAX_GROUP_BYTES: usize = 16 << 20;
/// A smaller group stays on its own thread, where it waits behind no other document's.
const BYTES_WORTH_SHARING: usize = 1 << 20;

/// Apart from the global pool, which the catalogue and its index need in order to keep up.
static LINTERS: LazyLock<Option<ThreadPool>> =
    LazyLock::new(|| ThreadPoolBuilder::new().build().ok());

type Replay<'a> = (&'a Version, Result<Replayed, ReplayError>);

#[derive(Default)]
pub(super) struct History {
    pub(super) releases: Vec<Release>,
    pub(super) details: PackedDetails,
    /// Why the last release was left out, if it was.
    pub(super) last_error: Option<ReplayError>,
    pub(super) is_too_early: bool,
}

pub(in crate::catalogue) fn judge(replayed: Replayed) -> (Verdict, Detail) {
    let Replayed { genesis, edited, authors, document, .. } = replayed;
    let checked = lint::check(&document);
    let errors = checked.findings.iter().filter(|finding| finding.severity == Severity::Error);
    let mut errors: Vec<_> = errors.map(|finding| finding.rule).collect();
    let error_count = errors.len() as u32;
    errors.sort_unstable();
    errors.dedup();
    let errors = errors.into();
    let digests = Digests::of(&document, &checked);
    let lint::Checked { findings, shown, template } = checked;
    let (is_template, executor) = (is_template(&document), template.executor);
    let verdict = Verdict { genesis, edited, is_template, executor, error_count, errors, digests };
    (verdict, Detail { template, findings, authors, document: shown })
}

pub(super) fn derive<'a>(
    resolution: &'a Resolution,
    held: &Holdings,
    seen: impl Fn(Cid) -> Timestamp,
    now: Timestamp,
) -> History {
    let earlier = held.derived.iter().flat_map(|derived| &derived.releases);
    let mut verdicts: HashMap<&Version, Result<Verdict, ReplayError>> =
        earlier.map(|release| (&release.version, Ok(release.verdict.clone()))).collect();
    let versions = resolution.releases.iter().map(|release| &release.version);
    let unjudged: Vec<&Version> =
        versions.filter(|version| !verdicts.contains_key(version)).collect();

    let mut history = History::default();
    let mut replayer = Replayer::new(&held.blobs, now);
    let size = |verdict: &Result<Verdict, _>| {
        verdict.iter().flat_map(serde_json::to_vec).map(|json| json.len()).sum::<usize>()
    };
    let (mut verdict_bytes, mut detail_bytes) = (verdicts.values().map(size).sum::<usize>(), 0);
    let has_room = |verdicts, details| verdicts <= MAX_VERDICT_BYTES && details <= MAX_DETAIL_BYTES;
    let judge_and_pack = |(version, replayed): Replay<'a>| {
        // One that was judged at another address is replayed too, since this one must hold its Changes.
        let judged = replayed.map(|replayed| match held.judged.get(version) {
            Some(verdict) => (verdict.clone(), PackedDetails::default()),
            None => {
                let (verdict, detail) = judge(replayed);
                let details = PackedDetails::of(version, &verdict, &detail);
                (verdict, details)
            }
        });
        (version, judged)
    };
    let mut unjudged = unjudged.into_iter();
    while unjudged.len() > 0 && has_room(verdict_bytes, detail_bytes) {
        let (group, bytes) = replay_group(&mut replayer, &mut unjudged);
        let is_worth_sharing = group.len() > 1 && bytes > BYTES_WORTH_SHARING;
        let judged: Vec<_> = if is_worth_sharing && let Some(linters) = &*LINTERS {
            linters.install(|| group.into_par_iter().with_max_len(1).map(judge_and_pack).collect())
        } else {
            group.into_iter().map(judge_and_pack).collect()
        };
        for (version, judged) in judged {
            let fits = has_room(verdict_bytes, detail_bytes);
            let judged = if fits { judged } else { Err(ReplayError::TooMuchWork) };
            let verdict = judged.map(|(verdict, details)| {
                detail_bytes += history.details.extend(details);
                verdict
            });
            verdict_bytes += size(&verdict);
            verdicts.insert(version, verdict);
        }
    }
    verdicts.extend(unjudged.map(|version| (version, Err(ReplayError::TooMuchWork))));

    // Whoever signed a version that does not replay has still signed.
    let mut new_signers = Vec::new();
    for published in &resolution.releases {
        new_signers.extend(&published.new_signers);
        match verdicts.remove(&published.version) {
            Some(Ok(verdict)) => {
                let (signers, seen) = (std::mem::take(&mut new_signers), seen(published.by.cid()));
                history.releases.push(release(
                    published,
                    &resolution.writers,
                    signers,
                    seen,
                    verdict,
                ));
                history.last_error = None;
            }
            Some(Err(error)) => {
                history.is_too_early |= error == ReplayError::Future;
                history.last_error = Some(error);
            }
            None => {}
        }
    }
    history
}

/// The next few versions, and roughly the bytes that they take.
fn replay_group<'a>(
    replayer: &mut Replayer,
    versions: &mut impl Iterator<Item = &'a Version>,
) -> (Vec<Replay<'a>>, usize) {
    let size = |it: &Replayed| it.document.size() + it.authors.len() * size_of::<Principal>();
    let (mut group, mut bytes) = (Vec::new(), 0);
    while group.len() < MAX_GROUP
        && bytes < MAX_GROUP_BYTES
        && let Some(version) = versions.next()
    {
        let replayed = replayer.replay(version);
        bytes += replayed.as_ref().map_or(0, size);
        group.push((version, replayed));
    }
    (group, bytes)
}

fn release(
    published: &Published,
    writers: &Writers,
    new_signers: Vec<Principal>,
    seen: Timestamp,
    verdict: Verdict,
) -> Release {
    let Published { version, by, refs, .. } = published;
    let signer = by.signer();
    let mut co_signers: Vec<_> =
        refs.iter().map(|r| r.signer()).filter(|key| *key != signer).collect();
    co_signers.sort_unstable();
    co_signers.dedup();
    let mut grants = Vec::new();
    let chains = [&signer].into_iter().chain(&co_signers).filter_map(|key| writers.chain(*key));
    for grant in chains.flatten().filter_map(|capability| Grant::of(capability)) {
        if !grants.contains(&grant) {
            grants.push(grant);
        }
    }
    let (version, reference, time) = (version.clone(), by.cid(), by.ts());
    let (co_signers, new_signers, grants) = (co_signers.into(), new_signers.into(), grants.into());
    Release { version, reference, signer, co_signers, new_signers, grants, time, seen, verdict }
}
