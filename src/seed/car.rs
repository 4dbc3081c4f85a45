//! CARv1 framing: a header that names the roots, then blocks, each behind a varint length.

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use super::{Blob, Cid};

#[derive(Serialize, Deserialize)]
struct Header {
    roots: Vec<cid::Cid>,
    version: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum CarError {
    #[error("it does not start with a CARv1 header")]
    Header,
    #[error("it ends in the middle of a block")]
    Truncated,
    #[error("it names a block by a CID that is not one of Seed's")]
    Cid,
}

/// A file's content as it claims to be. Nothing in it is verified.
pub(super) struct Car {
    pub(super) roots: Vec<Cid>,
    pub(super) blocks: Vec<(Cid, Bytes)>,
}

pub(super) fn write<'a>(roots: &[Cid], blobs: impl IntoIterator<Item = &'a Blob>) -> Vec<u8> {
    let header = Header { roots: roots.iter().map(|root| (*root).into()).collect(), version: 1 };
    let header = serde_ipld_dagcbor::to_vec(&header).expect("links and an integer always encode");
    let mut file = Vec::new();
    let mut frame = |parts: [&[u8]; 2]| {
        let mut buffer = unsigned_varint::encode::usize_buffer();
        file.extend(unsigned_varint::encode::usize(parts[0].len() + parts[1].len(), &mut buffer));
        parts.iter().for_each(|part| file.extend(*part));
    };
    frame([&header, &[]]);
    for blob in blobs {
        frame([&blob.cid().to_bytes(), blob.bytes()]);
    }
    file
}

pub(super) fn read(file: &Bytes) -> Result<Car, CarError> {
    let (header, mut rest) = next_frame(file).ok_or(CarError::Header)?;
    let header = serde_ipld_dagcbor::from_slice::<Header>(header).ok();
    let header = header.filter(|header| header.version == 1).ok_or(CarError::Header)?;
    let roots = header.roots.into_iter().map(|root| root.try_into().map_err(|_| CarError::Cid));
    let mut car = Car { roots: roots.collect::<Result<_, _>>()?, blocks: Vec::new() };
    while !rest.is_empty() {
        let mut block;
        (block, rest) = next_frame(rest).ok_or(CarError::Truncated)?;
        let cid = cid::Cid::read_bytes(&mut block).ok().and_then(|cid| cid.try_into().ok());
        car.blocks.push((cid.ok_or(CarError::Cid)?, file.slice_ref(block)));
    }
    Ok(car)
}

fn next_frame(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let (length, rest) = unsigned_varint::decode::usize(bytes).ok()?;
    rest.split_at_checked(length)
}
