//! A Ref: a signed claim about what a path holds.

use super::{BlobError, Fields};
use crate::seed::{Cid, DocId, Principal, Timestamp};

#[derive(Debug)]
pub struct Ref {
    pub id: DocId,
    pub genesis: Cid,
    pub heads: Vec<Cid>,
    pub generation: i64,
    pub redirect: Option<Redirect>,
    pub private: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Redirect {
    pub target: DocId,
    /// The target's content is shown at the old address too.
    pub republish: bool,
}

impl Ref {
    /// Seed's order among a path's Refs, in which the later is greater. A tie between geneses is
    /// broken by their text.
    pub fn order(reference: &super::Signed<Self>) -> (i64, String, Timestamp, Cid) {
        (reference.generation, reference.genesis.to_string(), reference.ts(), reference.cid())
    }

    pub fn is_tombstone(&self) -> bool {
        self.heads.is_empty() && !self.redirect.as_ref().is_some_and(|to| to.republish)
    }

    pub(super) fn read(mut fields: Fields, signer: Principal) -> Result<Self, BlobError> {
        let id = fields.address(signer)?;
        let redirect = fields.optional("redirect", Fields::map)?.map(|mut redirect| {
            let target = redirect.address(id.space)?;
            let republish = redirect.or_default("republish", Fields::boolean)?;
            redirect.finish().map(|()| Redirect { target, republish })
        });
        let read = Self {
            redirect: redirect.transpose()?,
            id,
            genesis: fields.required("genesisBlob", Fields::link)?,
            heads: fields.required("heads", Fields::heads)?,
            generation: fields.or_default("generation", Fields::integer)?,
            private: fields.is_private()?,
        };
        // Only a hint, which nothing checks.
        fields.optional("capability", Fields::link)?;
        fields.finish()?;
        if read.id.path.is_home() && (read.heads.is_empty() || read.redirect.is_some()) {
            return Err(BlobError::Invalid("a home document cannot be deleted or redirected"));
        }
        if read.private && !read.id.path.parent().is_some_and(|parent| parent.is_home()) {
            return Err(BlobError::Invalid("a private document's path has one segment"));
        }
        Ok(read)
    }
}
