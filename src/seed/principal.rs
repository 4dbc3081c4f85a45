//! Public keys, which name accounts and their spaces.

use std::{fmt, str::FromStr, sync::LazyLock};

use ed25519_dalek::{SignatureError, VerifyingKey};
use p256::ecdsa::signature::Verifier;
use quick_cache::sync::Cache;
use sha2::{Digest, Sha256};

use super::text_form::text_form;

const ED25519_PREFIX: [u8; 2] = [0xed, 0x01];
const P256_PREFIX: [u8; 2] = [0x80, 0x24];
const MAX_TEXT_LEN: usize = 49;

/// A public key of a known type and length. That it lies on its curve is checked with each
/// signature, because most principals are only compared.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Principal {
    Ed25519([u8; 32]),
    P256([u8; 33]),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("not a Seed account id (an Ed25519 `z6Mk…` or P-256 `zDn…` key)")]
pub struct PrincipalError;

impl Principal {
    pub fn to_bytes(self) -> Vec<u8> {
        match self {
            Self::Ed25519(key) => [&ED25519_PREFIX[..], &key].concat(),
            Self::P256(key) => [&P256_PREFIX[..], &key].concat(),
        }
    }

    /// For display beside a name. It does not parse back.
    pub fn short(&self) -> String {
        let text = self.to_string();
        format!("{}…{}", &text[..8], &text[text.len() - 8..])
    }

    /// The signer's part of an op id.
    pub fn actor(&self) -> u64 {
        let mut actor = [0; 8];
        actor[..7].copy_from_slice(&Sha256::digest(self.to_bytes())[..7]);
        u64::from_le_bytes(actor)
    }

    pub fn signed(&self, message: &[u8], signature: &[u8; 64]) -> bool {
        match self {
            Self::Ed25519(key) => decompressed(key).is_ok_and(|key| {
                key.verify_strict(message, &ed25519_dalek::Signature::from_bytes(signature)).is_ok()
            }),
            Self::P256(key) => p256::ecdsa::VerifyingKey::from_sec1_bytes(key)
                .and_then(|key| {
                    // Browsers leave `s` as it falls, so high-S signatures are valid.
                    let signature = p256::ecdsa::Signature::from_slice(signature)?.normalize_s();
                    key.verify(message, &signature)
                })
                .is_ok(),
        }
    }
}

/// A signer's blobs come together, and finding its point takes a tenth of a check.
fn decompressed(key: &[u8; 32]) -> Result<VerifyingKey, SignatureError> {
    static RECENT: LazyLock<Cache<[u8; 32], VerifyingKey>> = LazyLock::new(|| Cache::new(1_024));
    RECENT.get_or_insert_with(key, || VerifyingKey::from_bytes(key))
}

impl TryFrom<&[u8]> for Principal {
    type Error = PrincipalError;

    fn try_from(bytes: &[u8]) -> Result<Self, PrincipalError> {
        match bytes.split_first_chunk() {
            Some((&ED25519_PREFIX, key)) => key.try_into().map(Self::Ed25519).ok(),
            Some((&P256_PREFIX, key @ [2 | 3, ..])) => key.try_into().map(Self::P256).ok(),
            _ => None,
        }
        .ok_or(PrincipalError)
    }
}

impl FromStr for Principal {
    type Err = PrincipalError;

    fn from_str(text: &str) -> Result<Self, PrincipalError> {
        let base58 = text.strip_prefix('z').filter(|_| text.len() <= MAX_TEXT_LEN);
        let mut bytes = [0; 36];
        let length = bs58::decode(base58.ok_or(PrincipalError)?)
            .onto(&mut bytes)
            .map_err(|_| PrincipalError)?;
        Self::try_from(&bytes[..length])
    }
}

impl fmt::Display for Principal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "z{}", bs58::encode(self.to_bytes()).into_string())
    }
}

text_form!(Principal, "z6MkqqiSjqcT9NasDUXiymyB8kpgz6h3CNQaghGAoXsaYJ2f");
