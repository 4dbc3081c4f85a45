//! What the in-memory gateway holds, and how it reads each path.

use std::{
    collections::{BTreeMap, HashMap},
    sync::OnceLock,
};

use crate::seed::{
    Attributes, Blob, BlobSet, Cid, DocId, PathState, Principal, Replayer, Resolution, Timestamp,
    Version,
};

#[derive(Default)]
pub(super) struct Node {
    pub(super) blobs: BlobSet,
    /// Refs and comments, in order of arrival.
    pub(super) feed: Vec<Cid>,
    pub(super) paths: BTreeMap<DocId, Path>,
    pub(super) grants: HashMap<Principal, Vec<Cid>>,
}

#[derive(Default)]
pub(super) struct Path {
    pub(super) feed: Vec<Cid>,
    /// Set to say something other than its Refs do.
    pub(super) claim: Option<PathState>,
    reading: OnceLock<Reading>,
}

pub(super) struct Reading {
    pub(super) state: PathState,
    pub(super) version: Option<Version>,
    pub(super) metadata: Attributes,
    pub(super) changes: Vec<Cid>,
}

impl Node {
    pub(super) fn add(&mut self, blob: Blob) {
        let cid = blob.cid();
        if self.blobs.get(&cid).is_some() {
            return;
        }
        let path = match &blob {
            Blob::Ref(reference) => Some(&reference.id),
            Blob::Comment(comment) => Some(&comment.target),
            Blob::Capability(grant) => {
                self.grants.entry(grant.signer()).or_default().push(cid);
                self.paths.values_mut().for_each(|path| drop(path.reading.take()));
                None
            }
            Blob::Change(_) | Blob::Profile(_) => None,
        };
        if let Some(id) = path {
            let path = self.paths.entry(id.clone()).or_default();
            path.feed.push(cid);
            path.reading.take();
            self.feed.push(cid);
        }
        self.blobs.insert(blob);
    }

    pub(super) fn read(&self, id: &DocId) -> Option<(&PathState, &Reading)> {
        let path = self.paths.get(id)?;
        let reading = path.reading.get_or_init(|| self.resolve(id, path));
        Some((path.claim.as_ref().unwrap_or(&reading.state), reading))
    }

    fn resolve(&self, id: &DocId, path: &Path) -> Reading {
        let get = |cid: &Cid| self.blobs.get(cid).cloned();
        let mut blobs: BlobSet = path.feed.iter().filter_map(get).collect();
        let heads: Vec<Cid> = blobs.refs().flat_map(|reference| reference.heads.clone()).collect();
        blobs.extend(self.blobs.ancestry(heads).filter_map(|cid| get(&cid)));
        let signed_by = |key| self.grants.get(&key).into_iter().flatten().filter_map(get);
        blobs.extend(signed_by(id.space));
        let delegates: Vec<Principal> = blobs.capabilities().map(|grant| grant.delegate).collect();
        blobs.extend(delegates.into_iter().flat_map(signed_by));

        let mut resolution = Resolution::of(id, &blobs);
        let version = resolution.releases.pop().map(|newest| newest.version);
        let replayed = version
            .as_ref()
            .and_then(|version| Replayer::new(&blobs, Timestamp::now()).replay(version).ok());
        let heads = version.iter().flat_map(|version| version.heads().iter().copied());
        Reading {
            state: resolution.state,
            metadata: replayed.map(|replayed| replayed.document.metadata).unwrap_or_default(),
            changes: blobs.ancestry(heads).collect(),
            version,
        }
    }
}
