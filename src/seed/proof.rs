//! Proof bundles: the fewest blobs that show a version to be published at an address.
//!
//! A bundle is a CARv1 file. Its roots are the version's heads and the Refs that cover them.

use std::sync::Arc;

use bytes::Bytes;

use super::{
    Blob, BlobError, BlobSet, Capability, Cid, DocId, Principal, RefFault, ReplayError, Replayed,
    Replayer, Resolution, Signed, Timestamp, Version,
    car::{self, CarError},
};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ProofError {
    #[error("this is no proof bundle: {0}")]
    Car(#[from] CarError),
    #[error("blob {0} is invalid: {1}")]
    Blob(Cid, BlobError),
    #[error("blob {0} is missing: the bundle names it as a Ref or head of the version")]
    MissingRoot(Cid),
    #[error("the bundle's roots are not one version's heads and one address's Refs")]
    Roots,
    #[error("no Capability in the bundle lets {signer} write {id}")]
    Unauthorized { signer: Principal, id: DocId },
    #[error("Ref {0} cannot be used: {1}")]
    Ref(Cid, RefFault),
    #[error("no authorised Ref covers version {0}")]
    NotCovered(Version),
    #[error("the version does not replay: {0}")]
    Replay(#[from] ReplayError),
}

/// A version that authorised Refs cover, replayed.
pub struct Proven {
    pub id: DocId,
    pub replayed: Replayed,
    /// Who signed the Refs, each with the Capabilities that let them.
    pub signers: Vec<(Principal, Vec<Arc<Signed<Capability>>>)>,
}

impl Proven {
    /// Checks one version of a document against all that is known of it.
    pub fn of(
        id: &DocId,
        version: &Version,
        blobs: &BlobSet,
        now: Timestamp,
    ) -> Result<Self, ProofError> {
        let resolution = Resolution::of(id, blobs);
        let release = covering(&resolution, version, blobs)?;
        let signers = release.refs.iter().map(|reference| {
            let chain = resolution.writers.chain(reference.signer()).unwrap_or_default();
            (reference.signer(), chain.to_vec())
        });
        let mut signers: Vec<_> = signers.collect();
        signers.sort_by_key(|(signer, _)| *signer);
        signers.dedup_by_key(|(signer, _)| *signer);
        Ok(Self { id: id.clone(), replayed: Replayer::new(blobs, now).replay(version)?, signers })
    }

    /// Checks a bundle. Every blob in it must be valid, and every Ref authorised and whole.
    pub fn from_bundle(file: &Bytes, now: Timestamp) -> Result<Self, ProofError> {
        let car = car::read(file)?;
        let verify =
            |(cid, bytes)| Blob::verify(cid, bytes).map_err(|error| ProofError::Blob(cid, error));
        let blobs: BlobSet = car.blocks.into_iter().map(verify).collect::<Result<_, _>>()?;
        let (mut ids, mut heads) = (Vec::new(), Vec::new());
        for root in car.roots {
            match blobs.get(&root).ok_or(ProofError::MissingRoot(root))? {
                Blob::Ref(reference) => ids.push(&reference.id),
                Blob::Change(_) => heads.push(root),
                _ => return Err(ProofError::Roots),
            }
        }
        ids.dedup();
        let (&[id], Ok(version)) = (&ids[..], Version::new(heads)) else {
            return Err(ProofError::Roots);
        };
        let resolution = Resolution::of(id, &blobs);
        if let Some(refused) = resolution.unauthorized.first() {
            return Err(ProofError::Unauthorized { signer: refused.signer(), id: id.clone() });
        }
        if let Some((reference, fault)) = resolution.faulty.first() {
            return Err(ProofError::Ref(reference.cid(), *fault));
        }
        Self::of(id, &version, &blobs, now)
    }
}

/// Writes the bundle for one version of a document.
pub fn bundle(id: &DocId, version: &Version, blobs: &BlobSet) -> Result<Vec<u8>, ProofError> {
    let resolution = Resolution::of(id, blobs);
    let refs = &covering(&resolution, version, blobs)?.refs;
    let ref_cids = || refs.iter().map(|reference| reference.cid());
    let chains = refs.iter().filter_map(|reference| resolution.writers.chain(reference.signer()));
    let mut grants: Vec<Cid> = chains.flatten().map(|grant| grant.cid()).collect();
    grants.sort_unstable();
    grants.dedup();
    let changes = blobs.ancestry(refs.iter().flat_map(|reference| reference.heads.iter().copied()));
    let roots: Vec<Cid> = ref_cids().chain(version.heads().iter().copied()).collect();
    Ok(car::write(
        &roots,
        ref_cids().chain(grants).chain(changes).filter_map(|cid| blobs.get(&cid)),
    ))
}

/// The release itself if `version` is one, else the first that contains it.
fn covering<'a>(
    resolution: &'a Resolution,
    version: &Version,
    blobs: &BlobSet,
) -> Result<&'a super::Published, ProofError> {
    let releases = &resolution.releases;
    let place = releases.iter().position(|release| release.version == *version);
    let place = place.or_else(|| resolution.first_containing(version, blobs));
    place.map(|place| &releases[place]).ok_or_else(|| ProofError::NotCovered(version.clone()))
}
