//! Small files that documents link to, such as icons.

use std::fmt;

use bytes::Bytes;
use sha2::{Digest, Sha256};

use super::{Gateway, GatewayError};

/// Seed keeps a file up to this size as one block, which its CID is the hash of.
const MAX_FILE_BYTES: usize = 256 << 10;
const RAW: u64 = 0x55;
const SHA_256: u64 = 0x12;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct FileId(cid::Cid);

impl FileId {
    /// `None` unless it is an `ipfs://` link to a file of one block.
    pub fn of_link(link: &str) -> Option<Self> {
        let cid: cid::Cid = link.strip_prefix("ipfs://")?.parse().ok()?;
        (cid.codec() == RAW && cid.hash().code() == SHA_256).then_some(Self(cid))
    }
}

impl fmt::Display for FileId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl Gateway {
    /// Only the bytes that `id` names.
    pub async fn file(&self, id: FileId) -> Result<Bytes, GatewayError> {
        let bytes = self.content(&id, MAX_FILE_BYTES).await?;
        (Sha256::digest(&bytes)[..] == *id.0.hash().digest())
            .then_some(bytes)
            .ok_or(GatewayError::Malformed)
    }
}
