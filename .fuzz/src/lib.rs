//! A fuzzer cannot forge a signature, so the targets sign what it makes.

use std::{collections::BTreeMap, sync::LazyLock};

use ed25519_dalek::{Signer, SigningKey};
use ipld_core::ipld::Ipld;
use seedrack::seed::{Blob, Cid, HashKind, Principal};

static KEYS: LazyLock<[SigningKey; 2]> =
    LazyLock::new(|| [1, 2].map(|byte| SigningKey::from_bytes(&[byte; 32])));

pub fn verify(bytes: Vec<u8>) -> Option<Blob> {
    Blob::verify(Cid::of(HashKind::Sha256, &bytes), bytes.into()).ok()
}

pub fn sign(mut fields: BTreeMap<String, Ipld>, by_second_key: bool) -> Option<Blob> {
    let key = &KEYS[usize::from(by_second_key)];
    let signer = Principal::Ed25519(key.verifying_key().to_bytes());
    fields.insert("signer".into(), Ipld::Bytes(signer.to_bytes()));
    fields.insert("sig".into(), Ipld::Bytes(vec![0; 64]));
    let signature = key.sign(&serde_ipld_dagcbor::to_vec(&fields).ok()?);
    fields.insert("sig".into(), Ipld::Bytes(signature.to_bytes().into()));
    verify(serde_ipld_dagcbor::to_vec(&fields).ok()?)
}
