//! Who may write a path.

use std::{collections::HashMap, sync::Arc};

use super::{BlobSet, Capability, DocId, Principal, Role, Signed};

/// The keys that may write one path, each with the Capabilities that say so.
pub struct Writers(HashMap<Principal, Vec<Arc<Signed<Capability>>>>);

impl Writers {
    pub fn of(id: &DocId, blobs: &BlobSet) -> Self {
        // In CID order, so that the same blobs always give the same chain.
        let mut grants: Vec<_> =
            blobs.capabilities().filter(|grant| grant.role.is_some()).collect();
        grants.sort_unstable_by_key(|grant| grant.cid());

        let mut chains = HashMap::from([(id.space, Vec::new())]);
        for grant in &grants {
            if grant.signer() == id.space && grant.scope.covers(&id.path) {
                chains.entry(grant.delegate).or_insert_with(|| vec![Arc::clone(grant)]);
            }
        }
        for grant in grants.iter().filter(|grant| grant.role == Some(Role::Agent)) {
            if let Some([direct]) = chains.get(&grant.signer()).map(Vec::as_slice) {
                let chain = vec![Arc::clone(direct), Arc::clone(grant)];
                chains.entry(grant.delegate).or_insert(chain);
            }
        }
        Self(chains)
    }

    /// The Capabilities from the space down to `key`: none for the owner, and at most two.
    /// `None` if the key may not write.
    pub fn chain(&self, key: Principal) -> Option<&[Arc<Signed<Capability>>]> {
        self.0.get(&key).map(Vec::as_slice)
    }

    /// The keys that the owner named itself. Only their agents can write too.
    pub fn direct(&self) -> impl Iterator<Item = Principal> {
        self.0.iter().filter(|(_, chain)| chain.len() == 1).map(|(key, _)| *key)
    }
}
