//! Signed blobs. [`Blob::verify`] is the only way to make one, so holding one is proof that its
//! CID, encoding, signature and fields were checked.

mod block;
mod capability;
mod change;
mod comment;
mod fields;
mod profile;
mod reference;

use std::{ops::Deref, sync::Arc};

use bytes::Bytes;
use ipld_core::ipld::Ipld;

pub use capability::{Capability, Role};
pub use change::Change;
pub(super) use change::{Op, Write};
pub use comment::{Comment, CommentId};
use fields::Fields;
pub(super) use fields::is_empty;
pub use reference::{Redirect, Ref};

use super::{Cid, Principal, Timestamp};

/// Seed's own limit.
pub const MAX_BLOB_BYTES: usize = 2 * 1024 * 1024;

const BYTES_PER_ITEM: usize = 32;

const TYPE_NAMES: [&str; 6] = ["Change", "Ref", "Capability", "Comment", "Profile", "Contact"];

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BlobError {
    #[error("it is larger than 2 MiB")]
    TooLarge,
    #[error("its bytes do not hash to its CID")]
    WrongCid,
    #[error("it is not a canonical DAG-CBOR map")]
    Encoding,
    #[error("its signature does not verify")]
    Signature,
    #[error("its field `{name}` {fault}")]
    Field { name: &'static str, fault: &'static str },
    /// Its signature is sound, so the signer may be the document's own.
    #[error("it has more than 64 heads")]
    TooManyHeads { signer: Principal, ts: Timestamp },
    #[error("it has a field that Seed does not know")]
    UnknownField,
    #[error("{0}")]
    Invalid(&'static str),
}

/// A verified blob of one type.
#[derive(Debug)]
pub struct Signed<T> {
    envelope: Envelope,
    body: T,
}

/// What every verified blob has.
#[derive(Debug)]
pub struct Envelope {
    cid: Cid,
    signer: Principal,
    ts: Timestamp,
    bytes: Bytes,
    weight: usize,
}

impl Envelope {
    pub fn cid(&self) -> Cid {
        self.cid
    }

    pub fn signer(&self) -> Principal {
        self.signer
    }

    pub fn bytes(&self) -> &Bytes {
        &self.bytes
    }

    /// Roughly its size in memory, which for many tiny items is far more than its bytes.
    pub fn weight(&self) -> usize {
        self.weight
    }

    fn around<T>(self, body: T) -> Arc<Signed<T>> {
        Arc::new(Signed { envelope: self, body })
    }
}

impl<T> Signed<T> {
    pub fn cid(&self) -> Cid {
        self.envelope.cid
    }

    pub fn signer(&self) -> Principal {
        self.envelope.signer
    }

    pub fn ts(&self) -> Timestamp {
        self.envelope.ts
    }
}

impl<T> Deref for Signed<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.body
    }
}

#[derive(Clone, Debug)]
pub enum Blob {
    Change(Arc<Signed<Change>>),
    Ref(Arc<Signed<Ref>>),
    Capability(Arc<Signed<Capability>>),
    Comment(Arc<Signed<Comment>>),
    /// Checked, and otherwise unused: no gateway says which Profile is an account's newest.
    Profile(Arc<Signed<()>>),
}

impl Blob {
    pub fn verify(cid: Cid, bytes: Bytes) -> Result<Self, BlobError> {
        if bytes.len() > MAX_BLOB_BYTES {
            return Err(BlobError::TooLarge);
        }
        if !cid.names(&bytes) {
            return Err(BlobError::WrongCid);
        }
        let (mut fields, signer) = open(&bytes)?;
        let weight = 2 * bytes.len() + BYTES_PER_ITEM * fields.item_count();
        let kind = fields.required("type", Fields::text)?;
        let ts = Timestamp(fields.required("ts", Fields::integer)?);
        if ts.0 < 0 {
            return Err(BlobError::Invalid("its timestamp is negative"));
        }
        if holds_another_type_marker(&bytes, &kind) {
            return Err(BlobError::Invalid("Seed could read it as a blob of another type"));
        }
        let envelope = Envelope { cid, signer, ts, bytes, weight };
        Ok(match kind.as_str() {
            "Change" => Self::Change(envelope.around(Change::read(fields)?)),
            "Ref" => match Ref::read(fields, signer) {
                Err(BlobError::Field { fault: fields::TOO_MANY_LINKS, .. }) => {
                    return Err(BlobError::TooManyHeads { signer, ts });
                }
                reference => Self::Ref(envelope.around(reference?)),
            },
            "Capability" => Self::Capability(envelope.around(Capability::read(fields)?)),
            "Comment" => {
                let comment = Comment::read(fields, &envelope)?;
                Self::Comment(envelope.around(comment))
            }
            "Profile" => {
                profile::check(fields)?;
                Self::Profile(envelope.around(()))
            }
            _ => return Err(BlobError::Invalid("its type plays no part in documents")),
        })
    }

    pub fn reference(&self) -> Option<&Arc<Signed<Ref>>> {
        match self {
            Self::Ref(reference) => Some(reference),
            _ => None,
        }
    }

    pub fn type_name(&self) -> &'static str {
        match self {
            Self::Change(_) => "Change",
            Self::Ref(_) => "Ref",
            Self::Capability(_) => "Capability",
            Self::Comment(_) => "Comment",
            Self::Profile(_) => "Profile",
        }
    }
}

impl Deref for Blob {
    type Target = Envelope;

    fn deref(&self) -> &Envelope {
        match self {
            Self::Change(blob) => &blob.envelope,
            Self::Ref(blob) => &blob.envelope,
            Self::Capability(blob) => &blob.envelope,
            Self::Comment(blob) => &blob.envelope,
            Self::Profile(blob) => &blob.envelope,
        }
    }
}

/// Decodes a blob and checks its signature. Gives its other fields, and its signer.
fn open(bytes: &[u8]) -> Result<(Fields, Principal), BlobError> {
    let Ok(Ipld::Map(mut map)) = serde_ipld_dagcbor::from_slice(bytes) else {
        return Err(BlobError::Encoding);
    };
    let Some(Ipld::Bytes(sig)) = map.get_mut("sig") else {
        return Err(BlobError::Signature);
    };
    let signature = <[u8; 64]>::try_from(&sig[..]).map_err(|_| BlobError::Signature)?;
    sig.fill(0);
    let message = serde_ipld_dagcbor::to_vec(&map).map_err(|_| BlobError::Encoding)?;
    // The message is canonical by construction. If the blob differs from it in more than the
    // signature, it was re-encoded, and anyone could mint new CIDs for it.
    let differing = message.iter().zip(bytes).filter(|(a, b)| a != b).count();
    let non_zero = signature.iter().filter(|byte| **byte != 0).count();
    if message.len() != bytes.len() || differing != non_zero {
        return Err(BlobError::Encoding);
    }
    map.remove("sig");
    let mut fields = Fields::new(map);
    let signer = fields.required("signer", Fields::principal)?;
    if !signer.signed(&message, &signature) {
        return Err(BlobError::Signature);
    }
    Ok((fields, signer))
}

/// Seed's daemon finds a blob's type by searching its bytes for `type` and a type's name.
fn holds_another_type_marker(bytes: &[u8], own: &str) -> bool {
    const TYPE_KEY: &[u8] = b"\x64type";
    const SHORT_TEXT: usize = 0x60;
    memchr::memmem::find_iter(bytes, TYPE_KEY).any(|at| {
        let Some((header, text)) = bytes[at + TYPE_KEY.len()..].split_first() else {
            return false;
        };
        TYPE_NAMES.iter().any(|name| {
            *name != own
                && usize::from(*header) == SHORT_TEXT + name.len()
                && text.starts_with(name.as_bytes())
        })
    })
}
