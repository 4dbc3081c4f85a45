//! A Comment: one version of a remark on a document.

use std::{fmt, str::FromStr};

use sha2::{Digest, Sha256};

use super::{BlobError, Envelope, Fields, block::ValueReader};
use crate::seed::{
    Block, Cid, DocId, Document, Principal, Timestamp, Version, text_form::text_form,
};

const MAX_TSID_TEXT: usize = 16;

#[derive(Debug)]
pub struct Comment {
    pub id: CommentId,
    pub target: DocId,
    /// The commenter's word: nothing checks it against the document.
    pub version: Option<Version>,
    /// Empty in a deletion.
    pub body: Vec<Block>,
    pub thread_root: Option<Cid>,
    pub reply_parent: Option<Cid>,
    pub private: bool,
}

/// `<signer>/<TSID>`. The signer is part of it, so that nobody can replace another's comment.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CommentId {
    pub signer: Principal,
    tsid: [u8; 10],
}

impl CommentId {
    /// When the first version claims to have been written.
    pub fn created(&self) -> Timestamp {
        let mut millis = [0; 8];
        millis[2..].copy_from_slice(&self.tsid[..6]);
        Timestamp(i64::from_be_bytes(millis))
    }

    pub(in crate::seed) fn tsid(&self) -> String {
        format!("z{}", bs58::encode(self.tsid).into_string())
    }
}

impl Comment {
    pub(super) fn read(fields: Fields, envelope: &Envelope) -> Result<Self, BlobError> {
        let mut fields = fields.allowing_empties();
        fields.drop_nulls(&["space", "threadRoot", "replyParent"]);
        let tsid = match fields.or_default("id", Fields::text)?.as_str() {
            "" => first_tsid(envelope),
            text => parse_tsid(text).ok_or(BlobError::Field { name: "id", fault: "is no TSID" })?,
        };
        let thread_root = fields.optional("threadRoot", Fields::link)?;
        let reply_parent = fields.optional("replyParent", Fields::link)?;
        if reply_parent.is_some() && thread_root.is_none() {
            return Err(BlobError::Invalid("a reply names its thread's root"));
        }
        let read = Self {
            id: CommentId { signer: envelope.signer, tsid },
            target: fields.address(envelope.signer)?,
            version: Version::new(fields.or_default("version", Fields::heads)?).ok(),
            body: read_blocks(fields.or_default("body", Fields::maps)?, 1)?,
            thread_root,
            reply_parent: reply_parent.or(thread_root),
            private: fields.is_private()?,
        };
        fields.finish().map(|()| read)
    }
}

fn read_blocks(blocks: Vec<Fields>, depth: usize) -> Result<Vec<Block>, BlobError> {
    if depth > Document::MAX_DEPTH && !blocks.is_empty() {
        return Err(BlobError::Invalid("its blocks nest more than 48 levels deep"));
    }
    let read = |mut fields: Fields| {
        let children = read_blocks(fields.or_default("children", Fields::maps)?, depth + 1)?;
        Ok(Block { children, ..ValueReader::default().block(fields)? })
    };
    blocks.into_iter().map(read).collect()
}

fn first_tsid(envelope: &Envelope) -> [u8; 10] {
    let mut tsid = [0; 10];
    tsid[..6].copy_from_slice(&envelope.ts.0.to_be_bytes()[2..]);
    tsid[6..].copy_from_slice(&Sha256::digest(&envelope.bytes)[..4]);
    tsid
}

fn parse_tsid(text: &str) -> Option<[u8; 10]> {
    let base58 = text.strip_prefix('z').filter(|_| text.len() <= MAX_TSID_TEXT)?;
    bs58::decode(base58).into_vec().ok()?.try_into().ok()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected a comment id, <signer>/<TSID>")]
pub struct CommentIdError;

impl FromStr for CommentId {
    type Err = CommentIdError;

    fn from_str(text: &str) -> Result<Self, CommentIdError> {
        let (signer, tsid) = text.split_once('/').ok_or(CommentIdError)?;
        Ok(Self {
            signer: signer.parse().map_err(|_| CommentIdError)?,
            tsid: parse_tsid(tsid).ok_or(CommentIdError)?,
        })
    }
}

impl fmt::Display for CommentId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.signer, self.tsid())
    }
}

text_form!(CommentId, "z6MkqqiSjqcT9NasDUXiymyB8kpgz6h3CNQaghGAoXsaYJ2f/z6LFGB6acYLx6b");
