//! A document's version: the set of its head Changes.

use std::{fmt, str::FromStr};

use super::{Cid, CidError, text_form::text_form};

/// More concurrent heads than any real document has between two merges.
pub(super) const MAX_HEADS: usize = 64;

/// One or more heads. Their order in the text it was parsed from makes no difference.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version(Box<[Cid]>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum VersionError {
    #[error("a version is one or more CIDs joined by dots, and a part of this one is {0}")]
    Head(#[from] CidError),
    #[error("a version has 1 to {MAX_HEADS} heads")]
    HeadCount,
}

impl Version {
    pub fn new(heads: impl IntoIterator<Item = Cid>) -> Result<Self, VersionError> {
        let mut heads: Vec<Cid> = heads.into_iter().collect();
        heads.sort_unstable();
        heads.dedup();
        if !(1..=MAX_HEADS).contains(&heads.len()) {
            return Err(VersionError::HeadCount);
        }
        Ok(Self(heads.into()))
    }

    /// In binary order, as a Change's `deps` are written.
    pub fn heads(&self) -> &[Cid] {
        &self.0
    }

    pub fn short(&self) -> String {
        let heads: Vec<String> = self.0.iter().map(Cid::short).collect();
        heads.join(".")
    }
}

impl From<Cid> for Version {
    fn from(head: Cid) -> Self {
        Self(Box::new([head]))
    }
}

impl FromStr for Version {
    type Err = VersionError;

    fn from_str(text: &str) -> Result<Self, VersionError> {
        let heads = text.split('.').take(MAX_HEADS + 1).map(str::parse);
        let heads: Vec<Cid> = heads.collect::<Result<_, _>>()?;
        if heads.len() > MAX_HEADS {
            return Err(VersionError::HeadCount);
        }
        Self::new(heads)
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let [head] = &*self.0 {
            return head.fmt(f);
        }
        // Seed sorts the text forms, and base32 digits do not sort as their values do.
        let mut heads: Vec<String> = self.0.iter().map(Cid::to_string).collect();
        heads.sort_unstable();
        f.write_str(&heads.join("."))
    }
}

text_form!(Version, "bafyreidqfygj7cddvkbpuabek3aooyfejkv2dw7grtmbi6xhaupdhasrti");
