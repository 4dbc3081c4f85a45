//! What is derived from one document's blobs.

use serde::{Deserialize, Serialize};

use super::{Claim, Domain, Release};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Derived {
    /// Oldest first. Empty for a document that is kept only for its profile.
    pub releases: Vec<Release>,
    /// What verified Refs say, if they say that the document is gone.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gone: Option<Claim>,
    /// Why a version newer than the last release could not be verified.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unverified: Option<String>,
    /// Refs whose signers may not write here.
    pub refused_refs: usize,
    pub has_reviews: bool,
    /// Roughly what its blobs take in memory, comments aside.
    pub history_bytes: usize,
    pub profile: Profile,
}

impl Derived {
    /// Whether any release reaches the domain, or one below it.
    pub fn reaches(&self, domain: &Domain) -> bool {
        self.releases.iter().any(|release| release.verdict.digests.terms.hosts.reach(domain))
    }

    /// Whether `other` is now a template with the same genesis as this one's newest release.
    pub(super) fn continues_in(&self, other: &Self) -> bool {
        let newest = self.releases.last().zip(other.releases.last());
        newest.is_some_and(|(own, other)| {
            other.verdict.is_template && other.verdict.genesis == own.verdict.genesis
        })
    }
}

/// The newest version's attributes that bear on other documents.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Profile {
    /// Of a home document, like `site_url`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub site_url: Option<url::Url>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub schema: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub children_schema: Option<String>,
}
