//! What a set of Refs says that a path holds, and the releases that led there.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    sync::Arc,
};

use super::{BlobSet, Cid, DocId, Principal, Redirect, Ref, Signed, Version, Writers};

type SignedRef = Arc<Signed<Ref>>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PathState {
    NotFound,
    Document,
    Deleted,
    Redirect(Redirect),
    Private,
}

/// A version that authorised Refs put at the path.
#[derive(Clone, Debug)]
pub struct Published {
    pub version: Version,
    /// The Ref that made it the path's version.
    pub by: SignedRef,
    /// The Refs that name its heads: several if it merges concurrent ones.
    pub refs: Vec<SignedRef>,
    /// The keys that had signed no earlier release.
    pub new_signers: Vec<Principal>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum RefFault {
    #[error("Change {0} is missing")]
    Missing(Cid),
    #[error("its Changes belong to another document")]
    Genesis,
    #[error("it merges more than 64 concurrent heads")]
    TooManyHeads,
}

pub struct Resolution {
    pub state: PathState,
    /// Oldest first. While the state is `Document`, the last is the path's version.
    pub releases: Vec<Published>,
    /// Refs whose signer may not write here. They have no effect.
    pub unauthorized: Vec<SignedRef>,
    /// Authorised Refs that could not be used.
    pub faulty: Vec<(SignedRef, RefFault)>,
    pub writers: Writers,
}

impl Resolution {
    pub fn of(id: &DocId, blobs: &BlobSet) -> Self {
        let writers = Writers::of(id, blobs);
        let mut refs: Vec<SignedRef> = blobs.refs().filter(|r| r.id == *id).cloned().collect();
        refs.sort_by_cached_key(|reference| Ref::order(reference));

        let (mut usable, mut unauthorized, mut faulty) = (Vec::new(), Vec::new(), Vec::new());
        let mut geneses = HashMap::new();
        for reference in refs {
            if writers.chain(reference.signer()).is_none() {
                unauthorized.push(reference);
            } else if let Err(fault) = check_history(&reference, blobs, &mut geneses) {
                faulty.push((reference, fault));
            } else {
                usable.push(reference);
            }
        }

        let mut releases = Vec::new();
        let mut state = PathState::NotFound;
        for group in usable.chunk_by(|a, b| (a.generation, a.genesis) == (b.generation, b.genesis))
        {
            add_releases(group, blobs, &mut releases, &mut faulty);
            state = state_of(group);
        }
        let releases = keep_later_places(releases);
        Self { state, releases, unauthorized, faulty, writers }
    }

    /// The latest authorised Ref that could not be used, if it is later than `release`.
    pub fn fault_after(&self, release: Option<&Published>) -> Option<&(SignedRef, RefFault)> {
        let release = release.map(|release| Ref::order(&release.by));
        self.faulty.iter().rfind(|(reference, _)| Some(Ref::order(reference)) > release)
    }

    /// The first release that contains every head of `pin`. `None` if the pin is not authorised.
    pub fn first_containing(&self, pin: &Version, blobs: &BlobSet) -> Option<usize> {
        // One bit for each of the pin's heads, of which there are at most 64.
        let bit = |cid| pin.heads().binary_search(&cid).map_or(0, |index| 1u64 << index);
        let all = pin.heads().iter().fold(0, |bits, head| bits | bit(*head));
        let mut memo = HashMap::new();
        self.releases.iter().position(|release| {
            let reached = release.version.heads().iter().map(|head| {
                blobs.fold_history(*head, &mut memo, |cid, _, deps| {
                    deps.iter().fold(bit(cid), |bits, dep| bits | dep)
                })
            });
            reached.fold(0, |bits, head| bits | head) == all
        })
    }
}

fn check_history(
    reference: &Ref,
    blobs: &BlobSet,
    geneses: &mut HashMap<Cid, Result<Cid, RefFault>>,
) -> Result<(), RefFault> {
    for head in &reference.heads {
        let genesis = blobs.fold_history(*head, geneses, |cid, change, deps| {
            let genesis = change.ok_or(RefFault::Missing(cid))?.genesis.unwrap_or(cid);
            for dep in deps {
                if (*dep)? != genesis {
                    return Err(RefFault::Genesis);
                }
            }
            Ok(genesis)
        });
        if genesis? != reference.genesis {
            return Err(RefFault::Genesis);
        }
    }
    Ok(())
}

/// Each Ref of a group publishes the union of the group's Refs so far.
fn add_releases(
    group: &[SignedRef],
    blobs: &BlobSet,
    releases: &mut Vec<Published>,
    faulty: &mut Vec<(SignedRef, RefFault)>,
) {
    let mut named_by: BTreeMap<Cid, &SignedRef> = BTreeMap::new();
    for reference in group.iter().filter(|reference| !reference.heads.is_empty()) {
        let mut merged = named_by.clone();
        merged.extend(reference.heads.iter().map(|head| (*head, reference)));
        drop_ancestors(&mut merged, blobs);
        let Ok(version) = Version::new(merged.keys().copied()) else {
            faulty.push((Arc::clone(reference), RefFault::TooManyHeads));
            continue;
        };
        named_by = merged;
        if reference.private || releases.last().is_some_and(|last| last.version == version) {
            continue;
        }
        let mut refs: Vec<SignedRef> = named_by.values().copied().cloned().collect();
        refs.sort_unstable_by_key(|reference| reference.cid());
        refs.dedup_by_key(|reference| reference.cid());
        releases.push(Published {
            version,
            by: Arc::clone(reference),
            refs,
            new_signers: Vec::new(),
        });
    }
}

fn drop_ancestors<T>(heads: &mut BTreeMap<Cid, T>, blobs: &BlobSet) {
    let changes = heads.keys().filter_map(|head| blobs.change(head));
    let deps: Vec<Cid> = changes.flat_map(|change| change.deps.iter().copied()).collect();
    for ancestor in blobs.ancestry(deps) {
        // Stopping here makes a linear history cost one step a release.
        if heads.len() == 1 {
            break;
        }
        heads.remove(&ancestor);
    }
}

/// A version that comes twice takes its later place. Whoever signed the earlier one still
/// counts as having signed from that point on.
fn keep_later_places(all: Vec<Published>) -> Vec<Published> {
    let last_place: HashMap<Version, usize> =
        all.iter().enumerate().map(|(place, release)| (release.version.clone(), place)).collect();
    let (mut signers, mut newcomers, mut kept) = (HashSet::new(), Vec::new(), Vec::new());
    for (place, release) in all.into_iter().enumerate() {
        let signed = release.refs.iter().chain([&release.by]).map(|reference| reference.signer());
        newcomers.extend(signed.filter(|signer| signers.insert(*signer)));
        if last_place[&release.version] == place {
            kept.push(Published { new_signers: std::mem::take(&mut newcomers), ..release });
        }
    }
    kept
}

fn state_of(group: &[SignedRef]) -> PathState {
    let newest = |tombstone: bool| {
        let refs = group.iter().filter(|reference| reference.is_tombstone() == tombstone);
        refs.map(|reference| reference.ts()).max().unwrap_or_default()
    };
    let deleted = newest(true) > newest(false);
    let redirects = group.iter().filter_map(|r| Some((r.ts(), &r.redirect.as_ref()?.target)));
    let redirect = redirects.max_by_key(|(ts, target)| {
        let url = target.to_string();
        (*ts, url.len(), url)
    });
    let visibility = group.iter().map(|reference| (reference.ts(), reference.private)).max();
    if let Some((_, target)) = redirect {
        PathState::Redirect(Redirect { target: target.clone(), republish: !deleted })
    } else if deleted || group.iter().all(|reference| reference.heads.is_empty()) {
        PathState::Deleted
    } else if visibility.is_some_and(|(_, private)| private) {
        PathState::Private
    } else {
        PathState::Document
    }
}
