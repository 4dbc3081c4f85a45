//! The verified blobs that are known about a document.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use super::{Blob, Capability, Change, Cid, Comment, Ref, Signed};

#[derive(Clone, Debug, Default)]
pub struct BlobSet(HashMap<Cid, Blob>);

impl BlobSet {
    pub fn insert(&mut self, blob: Blob) {
        self.0.insert(blob.cid(), blob);
    }

    pub fn get(&self, cid: &Cid) -> Option<&Blob> {
        self.0.get(cid)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Blob> {
        self.0.values()
    }

    pub fn change(&self, cid: &Cid) -> Option<&Signed<Change>> {
        match self.0.get(cid)? {
            Blob::Change(change) => Some(change),
            _ => None,
        }
    }

    pub fn refs(&self) -> impl Iterator<Item = &Arc<Signed<Ref>>> {
        self.iter().filter_map(Blob::reference)
    }

    pub fn capabilities(&self) -> impl Iterator<Item = &Arc<Signed<Capability>>> {
        self.iter().filter_map(|blob| match blob {
            Blob::Capability(capability) => Some(capability),
            _ => None,
        })
    }

    pub fn comments(&self) -> impl Iterator<Item = &Arc<Signed<Comment>>> {
        self.iter().filter_map(|blob| match blob {
            Blob::Comment(comment) => Some(comment),
            _ => None,
        })
    }

    /// The heads and all they depend on, breadth first, once each. A CID that is no Change here
    /// is given too, and ends its branch.
    pub fn ancestry(&self, heads: impl IntoIterator<Item = Cid>) -> impl Iterator<Item = Cid> {
        let mut seen = HashSet::new();
        let mut queue: std::collections::VecDeque<Cid> =
            heads.into_iter().filter(|head| seen.insert(*head)).collect();
        std::iter::from_fn(move || {
            let cid = queue.pop_front()?;
            let deps = self.change(&cid).into_iter().flat_map(|change| &change.deps);
            queue.extend(deps.filter(|dep| seen.insert(**dep)));
            Some(cid)
        })
    }

    /// Folds over a Change's history, deps first, with no recursion. `memo` keeps each Change's
    /// result for later calls. `step` gets `None` for a Change that is missing.
    pub(super) fn fold_history<T: Copy>(
        &self,
        head: Cid,
        memo: &mut HashMap<Cid, T>,
        step: impl Fn(Cid, Option<&Change>, &[T]) -> T,
    ) -> T {
        let mut stack = vec![head];
        while let Some(&cid) = stack.last() {
            let change = self.change(&cid).map(|change| &**change);
            let deps = change.map_or(&[][..], |change| &change.deps);
            let pending = stack.len();
            stack.extend(deps.iter().filter(|dep| !memo.contains_key(dep)));
            if stack.len() == pending {
                let results: Vec<T> = deps.iter().map(|dep| memo[dep]).collect();
                memo.insert(cid, step(cid, change, &results));
                stack.pop();
            }
        }
        memo[&head]
    }
}

impl Extend<Blob> for BlobSet {
    fn extend<I: IntoIterator<Item = Blob>>(&mut self, blobs: I) {
        self.0.extend(blobs.into_iter().map(|blob| (blob.cid(), blob)));
    }
}

impl FromIterator<Blob> for BlobSet {
    fn from_iter<I: IntoIterator<Item = Blob>>(blobs: I) -> Self {
        let mut set = Self::default();
        set.extend(blobs);
        set
    }
}
