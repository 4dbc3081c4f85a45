//! Each version's full content, stored once however many addresses publish it. Versions share the
//! parts that they have in common, so a long history of a long guide takes the room of its edits.

use std::collections::{BTreeSet, HashMap};

use fastcdc::v2020::FastCDC;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::Verdict;
use crate::{
    lint::Finding,
    seed::{Document, Principal, Version},
    template::Template,
};

const MIN_PART: usize = 8 << 10;
const AVERAGE_PART: usize = 16 << 10;
const MAX_PART: usize = 64 << 10;

pub type PartHash = [u8; 32];

/// One version as it may be shown: with its secrets masked.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Detail {
    #[serde(skip)]
    pub template: Template,
    pub findings: Vec<Finding>,
    /// The Changes' signers, who endorse nothing.
    pub authors: BTreeSet<Principal>,
    pub document: Document,
}

/// A [`Detail`] as JSON: its template, and the rest as `head` and then the parts that `tail` names.
pub struct PackedDetail {
    pub key: Vec<u8>,
    pub verdict: String,
    pub template: String,
    pub head: Vec<u8>,
    pub tail: Vec<u8>,
}

#[derive(Default)]
pub struct PackedDetails {
    pub releases: Vec<PackedDetail>,
    pub parts: HashMap<PartHash, Vec<u8>>,
}

impl PackedDetail {
    pub fn part_hashes(&self) -> &[PartHash] {
        self.tail.as_chunks().0
    }

    pub fn unpack(&self, parts: &HashMap<Vec<u8>, Vec<u8>>) -> serde_json::Result<Detail> {
        let mut json = self.head.clone();
        json.extend(self.part_hashes().iter().filter_map(|hash| parts.get(&hash[..])).flatten());
        Ok(Detail {
            template: serde_json::from_str(&self.template)?,
            ..serde_json::from_slice(&json)?
        })
    }
}

impl PackedDetails {
    pub(super) fn of(version: &Version, verdict: &Verdict, detail: &Detail) -> Self {
        let json = serde_json::to_vec(detail).unwrap_or_default();
        let chunks = FastCDC::new(&json, MIN_PART, AVERAGE_PART, MAX_PART);
        let mut chunks = chunks.map(|chunk| json[chunk.offset..][..chunk.length].to_vec());
        let head = chunks.next().unwrap_or_default();
        let parts: Vec<_> =
            chunks.map(|chunk| (PartHash::from(Sha256::digest(&chunk)), chunk)).collect();
        let tail = parts.iter().flat_map(|(hash, _)| *hash).collect();
        let template = serde_json::to_string(&detail.template).unwrap_or_default();
        let verdict = serde_json::to_string(verdict).unwrap_or_default();
        let release = PackedDetail { key: version_key(version), verdict, template, head, tail };
        Self { releases: vec![release], parts: parts.into_iter().collect() }
    }

    /// Gives the bytes that it grew by.
    pub(super) fn extend(&mut self, mut other: Self) -> usize {
        other.parts.retain(|hash, _| !self.parts.contains_key(hash));
        let own = other.releases.iter().map(|it| it.template.len() + it.head.len() + it.tail.len());
        let bytes = own.chain(other.parts.values().map(Vec::len)).sum();
        self.releases.extend(other.releases);
        self.parts.extend(other.parts);
        bytes
    }
}

pub fn version_key(version: &Version) -> Vec<u8> {
    let heads: Vec<u8> = version.heads().iter().flat_map(|head| head.to_bytes()).collect();
    Sha256::digest(heads).to_vec()
}
