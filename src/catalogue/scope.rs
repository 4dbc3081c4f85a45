//! The part of the network that a marketplace covers.

use std::collections::BTreeSet;

use super::Takedowns;
use crate::seed::{DocId, DocUrl, Principal};

#[derive(Clone, Debug, Default)]
pub struct Scope {
    /// Empty for every space.
    pub spaces: BTreeSet<Principal>,
    /// Empty for every type.
    pub types: BTreeSet<String>,
    /// The spaces that the operator vouches for.
    pub trusted: BTreeSet<Principal>,
    /// Whether only approved versions are offered.
    pub is_curated: bool,
}

impl Scope {
    pub fn has_space(&self, space: Principal) -> bool {
        self.spaces.is_empty() || self.spaces.contains(&space)
    }

    /// Whether an address may be crawled: its space is covered, and it is not blocked.
    pub fn is_open(&self, id: &DocId, takedowns: &Takedowns) -> bool {
        self.has_space(id.space) && takedowns.of_template(id).is_none()
    }

    /// The document whose `childrenSchema` bears on this one, if types matter here.
    pub fn parent_of(&self, id: &DocId) -> Option<DocId> {
        let path = id.path.parent().filter(|_| !self.types.is_empty())?;
        Some(DocId { space: id.space, path })
    }

    /// A document after those that bear on it: its home for the publisher's name, and its parent
    /// for its type.
    pub fn with_context(&self, id: &DocId) -> impl Iterator<Item = DocId> + use<> {
        let parent = self.parent_of(id).filter(|parent| !parent.path.is_home());
        let home = (!id.path.is_home()).then(|| DocId::home(id.space));
        home.into_iter().chain(parent).chain([id.clone()])
    }

    /// `schema` is the document's own, or else its parent's `childrenSchema`. A type that is
    /// given without a version covers all its versions.
    pub fn has_type(&self, schema: Option<&str>) -> bool {
        let same = |wanted: &str, schema: &str| match (wanted.parse(), schema.parse()) {
            (Ok(DocUrl { id, version }), Ok::<DocUrl, _>(found)) => {
                id == found.id && (version.is_none() || version == found.version)
            }
            _ => wanted == schema,
        };
        self.types.is_empty()
            || schema.is_some_and(|schema| self.types.iter().any(|wanted| same(wanted, schema)))
    }
}
