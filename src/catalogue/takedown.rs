//! What the operator has taken down with `seedrack block`.

use std::collections::{HashMap, HashSet};

use super::{Domain, Release, Verdict};
use crate::seed::{Cid, CommentId, DocId, Principal, Timestamp, Version};

#[derive(Clone, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum TakedownTarget {
    Template(DocId),
    /// At that address, and at any other in the same space, so that it follows a move. A stranger's
    /// copy in another space takes no original down.
    Version(DocId, Version),
    Space(Principal),
    /// Every release that rests on the key, and its reviews.
    Signer(Principal),
    Review(CommentId),
    /// Every version that reaches the domain or one below it.
    Host(Domain),
}

impl TakedownTarget {
    /// Its kind, and the text that names it.
    pub fn words(&self) -> (&'static str, String) {
        let name = match self {
            Self::Template(id) => id.to_string(),
            Self::Version(id, version) => id.pinned(version),
            Self::Space(key) | Self::Signer(key) => key.to_string(),
            Self::Review(review) => review.to_string(),
            Self::Host(domain) => domain.to_string(),
        };
        (self.into(), name)
    }
}

impl std::fmt::Display for TakedownTarget {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (kind, name) = self.words();
        write!(f, "{kind} {name}")
    }
}

#[derive(Clone, Debug)]
pub struct Takedown {
    pub target: TakedownTarget,
    pub reason: String,
    pub time: Timestamp,
}

/// The reasons of the takedowns that bear on templates.
#[derive(Default)]
pub struct Takedowns {
    templates: HashMap<DocId, String>,
    versions: HashMap<Principal, Vec<(DocId, Version, String)>>,
    spaces: HashMap<Principal, String>,
    signers: HashMap<Principal, String>,
    hosts: Vec<(Domain, String)>,
}

impl FromIterator<Takedown> for Takedowns {
    fn from_iter<I: IntoIterator<Item = Takedown>>(takedowns: I) -> Self {
        let mut all = Self::default();
        for Takedown { target, reason, .. } in takedowns {
            match target {
                TakedownTarget::Template(id) => drop(all.templates.insert(id, reason)),
                TakedownTarget::Space(space) => drop(all.spaces.insert(space, reason)),
                TakedownTarget::Signer(key) => drop(all.signers.insert(key, reason)),
                TakedownTarget::Version(id, version) => {
                    all.versions.entry(id.space).or_default().push((id, version, reason));
                }
                TakedownTarget::Host(domain) => all.hosts.push((domain, reason)),
                TakedownTarget::Review(_) => {}
            }
        }
        all
    }
}

impl Takedowns {
    /// Everything in a space rests on its owner's key.
    pub fn of_template(&self, id: &DocId) -> Option<&str> {
        let of_owner = || self.spaces.get(&id.space).or(self.signers.get(&id.space));
        self.templates.get(id).or_else(of_owner).map(String::as_str)
    }

    /// The reason, if a filled URL's host is blocked.
    pub fn of_url(&self, url: &str) -> Option<&str> {
        let host = Domain::of_url(url)?;
        self.hosts.iter().find(|(domain, _)| domain.covers(&host)).map(|(_, reason)| &**reason)
    }

    pub(super) fn of_hosts(&self, verdict: &Verdict) -> Option<&String> {
        let hosts = &verdict.digests.terms.hosts;
        self.hosts.iter().find(|(domain, _)| hosts.reach(domain)).map(|(_, reason)| reason)
    }

    pub fn has_signer(&self, key: Principal) -> bool {
        self.signers.contains_key(&key)
    }

    /// Whether something that was kept from the crawler under `earlier` no longer is.
    pub fn lifts_any_of(&self, earlier: &Self) -> bool {
        earlier.templates.keys().any(|id| !self.templates.contains_key(id))
            || earlier.spaces.keys().any(|space| !self.spaces.contains_key(space))
            || earlier.signers.keys().any(|key| !self.has_signer(*key))
    }

    /// A head of each version that is taken down somewhere in the space.
    pub fn heads_in(&self, space: Principal) -> impl Iterator<Item = Cid> {
        self.versions.get(&space).into_iter().flatten().map(|(_, version, _)| version.heads()[0])
    }

    /// Sorted by version. `heads` are those of [`Self::heads_in`] that the document holds.
    pub(super) fn of_versions(
        &self,
        id: &DocId,
        releases: &[Release],
        heads: &HashSet<Cid>,
    ) -> Vec<(Version, String)> {
        let in_space = self.versions.get(&id.space).into_iter().flatten();
        let named =
            in_space.filter(|(at, version, _)| at == id || heads.contains(&version.heads()[0]));
        let others = releases.iter().filter_map(|release| {
            let of_signer = release.keys().find_map(|key| self.signers.get(&key));
            Some((&release.version, of_signer.or_else(|| self.of_hosts(&release.verdict))?))
        });
        let all = named.map(|(_, version, reason)| (version, reason)).chain(others);
        let mut blocked: Vec<_> =
            all.map(|(version, why)| (version.clone(), why.clone())).collect();
        blocked.sort_by(|a, b| a.0.cmp(&b.0));
        blocked.dedup_by(|a, b| a.0 == b.0);
        blocked
    }
}
