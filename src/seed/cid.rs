//! Content ids, narrowed to the two forms that Seed writes.

use std::{fmt, str::FromStr};

use cid::multihash::Multihash;
use sha2::{Digest, Sha256};

use super::text_form::text_form;

const DAG_CBOR: u64 = 0x71;

/// Declared in the order of the binary CID's prefix, so that [`Cid`] sorts as its bytes do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum HashKind {
    Sha256,
    Blake2b256,
}

impl HashKind {
    fn code(self) -> u64 {
        match self {
            Self::Sha256 => 0x12,
            Self::Blake2b256 => 0xb220,
        }
    }
}

/// A version 1 dag-cbor CID with a full SHA-256 or BLAKE2b-256 digest. Sorts in binary order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cid {
    hash: HashKind,
    digest: [u8; 32],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum CidError {
    #[error("not a CID")]
    Malformed,
    #[error("not a dag-cbor CID with a SHA-256 or BLAKE2b-256 digest")]
    Unsupported,
}

impl Cid {
    pub fn of(hash: HashKind, bytes: &[u8]) -> Self {
        let mut digest = [0; 32];
        match hash {
            HashKind::Sha256 => digest.copy_from_slice(&Sha256::digest(bytes)),
            HashKind::Blake2b256 => {
                let hashed = blake2b_simd::Params::new().hash_length(32).hash(bytes);
                digest.copy_from_slice(hashed.as_bytes());
            }
        }
        Self { hash, digest }
    }

    pub fn names(&self, bytes: &[u8]) -> bool {
        Self::of(self.hash, bytes) == *self
    }

    /// The last characters of the text form, since the first ones are the same for all.
    pub fn short(&self) -> String {
        let mut text = self.to_string();
        text.split_off(text.len() - 8)
    }

    pub fn to_bytes(self) -> Vec<u8> {
        cid::Cid::from(self).to_bytes()
    }
}

impl From<Cid> for cid::Cid {
    fn from(id: Cid) -> Self {
        let hash = Multihash::wrap(id.hash.code(), &id.digest).expect("32 bytes fit a multihash");
        Self::new_v1(DAG_CBOR, hash)
    }
}

impl TryFrom<cid::Cid> for Cid {
    type Error = CidError;

    fn try_from(id: cid::Cid) -> Result<Self, CidError> {
        let hash = [HashKind::Sha256, HashKind::Blake2b256]
            .into_iter()
            .find(|hash| hash.code() == id.hash().code() && id.codec() == DAG_CBOR);
        match (hash, id.hash().digest().try_into()) {
            (Some(hash), Ok(digest)) => Ok(Self { hash, digest }),
            _ => Err(CidError::Unsupported),
        }
    }
}

impl TryFrom<&[u8]> for Cid {
    type Error = CidError;

    fn try_from(bytes: &[u8]) -> Result<Self, CidError> {
        let id = cid::Cid::try_from(bytes).map_err(|_| CidError::Malformed)?;
        if id.encoded_len() != bytes.len() {
            return Err(CidError::Malformed);
        }
        id.try_into()
    }
}

impl FromStr for Cid {
    type Err = CidError;

    fn from_str(text: &str) -> Result<Self, CidError> {
        // Other bases decode in quadratic time, and Seed writes none of them.
        let base32 = text.strip_prefix('b').ok_or(CidError::Malformed)?;
        let bytes = cid::multibase::Base::Base32Lower.decode(base32);
        Self::try_from(bytes.map_err(|_| CidError::Malformed)?.as_slice())
    }
}

impl fmt::Display for Cid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        cid::Cid::from(*self).fmt(f)
    }
}

text_form!(Cid, "bafyreidqfygj7cddvkbpuabek3aooyfejkv2dw7grtmbi6xhaupdhasrti");
