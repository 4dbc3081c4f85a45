//! Unsigned content that a document links to as `ipfs://<cid>`, such as an icon.

use cid::multihash::Multihash;
use sha2::{Digest, Sha256};

const RAW: u64 = 0x55;
const SHA_256: u64 = 0x12;

/// One raw block.
#[derive(Clone, Debug)]
pub struct File {
    pub cid: cid::Cid,
    pub bytes: Vec<u8>,
}

impl File {
    /// Seed splits a larger file into a tree of blocks.
    pub const MAX_BYTES: usize = 256 << 10;

    pub fn new(bytes: Vec<u8>) -> Option<Self> {
        let hash = Multihash::wrap(SHA_256, &Sha256::digest(&bytes)).ok()?;
        (bytes.len() <= Self::MAX_BYTES).then(|| Self { cid: cid::Cid::new_v1(RAW, hash), bytes })
    }

    pub fn url(&self) -> String {
        format!("ipfs://{}", self.cid)
    }
}
