//! Secret keys, and the blobs that they sign apart from a document's own.

use std::{collections::BTreeMap, fmt};

use ed25519_dalek::Signer;
use hmac::{Hmac, KeyInit, Mac};
use ipld_core::ipld::Ipld;
use sha2::Sha512;

use super::{
    Attributes, Blob, BlobError, Block, Cid, Comment, CommentId, DocId, DocPath, HashKind,
    Principal, Role, Signed, Timestamp, Value, Version,
};

/// Seed's account key is at m/44'/104109'/0'.
const ACCOUNT_PATH: [u32; 3] = [44, 104_109, 0];
const HARDENED: u32 = 1 << 31;

/// An Ed25519 secret key. It is wiped on drop, and prints only its public half.
#[derive(Clone)]
pub struct SigningKey(ed25519_dalek::SigningKey);

/// Says what is wrong with a mnemonic without repeating any of it.
#[derive(Debug, thiserror::Error)]
#[error("not a BIP-39 mnemonic: {0}")]
pub struct MnemonicError(#[from] bip39::Error);

/// What a Comment blob does.
pub enum Remark<'a> {
    New,
    Reply(&'a Signed<Comment>),
    /// Replaces an earlier one; with no blocks, deletes it.
    Edit(CommentId),
}

impl SigningKey {
    pub fn from_secret(secret: &[u8; 32]) -> Self {
        Self(ed25519_dalek::SigningKey::from_bytes(secret))
    }

    /// BIP-39 with an empty passphrase, then SLIP-10, as Seed's own clients derive it.
    pub fn from_mnemonic(words: &str) -> Result<Self, MnemonicError> {
        let seed = bip39::Mnemonic::parse(words)?.to_seed("");
        let (mut secret, mut chain) = slip10_step(b"ed25519 seed", &[&seed]);
        for index in ACCOUNT_PATH {
            (secret, chain) =
                slip10_step(&chain, &[&[0], &secret, &(index | HARDENED).to_be_bytes()]);
        }
        Ok(Self::from_secret(&secret))
    }

    pub fn principal(&self) -> Principal {
        Principal::Ed25519(self.0.verifying_key().to_bytes())
    }

    pub fn grant(
        &self,
        delegate: Principal,
        role: Role,
        scope: &DocPath,
        ts: Timestamp,
    ) -> Result<Blob, BlobError> {
        let fields = Record::default()
            .with("delegate", delegate.to_bytes())
            .with("role", role.into_str())
            .with("path", scope.as_str());
        self.sign("Capability", ts, fields)
    }

    /// What Seed's apps call this key's account. `avatar` is an `ipfs://` link, or empty.
    pub fn profile(&self, name: &str, avatar: &str, ts: Timestamp) -> Result<Blob, BlobError> {
        self.sign("Profile", ts, Record::default().with("name", name).with("avatar", avatar))
    }

    pub fn comment(
        &self,
        target: &DocId,
        version: &Version,
        remark: Remark<'_>,
        body: &[Block],
        ts: Timestamp,
    ) -> Result<Blob, BlobError> {
        fn nested(block: &Block) -> Ipld {
            Record::block(block).with_list("children", block.children.iter().map(nested)).into()
        }
        let fields = Record::address(target, self.principal())
            .with("version", links(version.heads()))
            .always("body", body.iter().map(nested).collect::<Vec<_>>());
        let fields = match remark {
            Remark::New => fields,
            Remark::Edit(id) => fields.with("id", id.tsid()),
            Remark::Reply(parent) => fields
                .with("threadRoot", link(parent.thread_root.unwrap_or(parent.cid())))
                .with("replyParent", link(parent.cid())),
        };
        self.sign("Comment", ts, fields)
    }

    /// The result passes through the verifier, so nothing invalid can be signed and sent.
    pub(super) fn sign(
        &self,
        kind: &str,
        ts: Timestamp,
        fields: Record,
    ) -> Result<Blob, BlobError> {
        let encode = |fields: &Record| {
            serde_ipld_dagcbor::to_vec(&fields.0).map_err(|_| BlobError::Encoding)
        };
        let unsigned = fields
            .with("type", kind)
            .always("ts", ts.0)
            .with("signer", self.principal().to_bytes())
            .with("sig", vec![0u8; 64]);
        let signature = self.0.sign(&encode(&unsigned)?);
        let bytes = encode(&unsigned.with("sig", signature.to_bytes().to_vec()))?;
        Blob::verify(Cid::of(HashKind::Sha256, &bytes), bytes.into())
    }
}

impl fmt::Debug for SigningKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "SigningKey({})", self.principal())
    }
}

fn slip10_step(key: &[u8], parts: &[&[u8]]) -> ([u8; 32], [u8; 32]) {
    let mut mac = Hmac::<Sha512>::new_from_slice(key).expect("HMAC takes a key of any length");
    parts.iter().for_each(|part| mac.update(part));
    let output = mac.finalize().into_bytes();
    (std::array::from_fn(|i| output[i]), std::array::from_fn(|i| output[32 + i]))
}

/// A map on its way into a blob.
#[derive(Default)]
pub(super) struct Record(BTreeMap<String, Ipld>);

impl Record {
    /// Leaves the field out if it is empty, or Seed's daemon would reject the signature.
    pub(super) fn with(self, name: &str, value: impl Into<Ipld>) -> Self {
        let value = value.into();
        if super::blob::is_empty(&value) { self } else { self.always(name, value) }
    }

    pub(super) fn with_list<T: Into<Ipld>>(
        self,
        name: &str,
        items: impl IntoIterator<Item = T>,
    ) -> Self {
        self.with(name, items.into_iter().map(Into::into).collect::<Vec<Ipld>>())
    }

    pub(super) fn always(mut self, name: &str, value: impl Into<Ipld>) -> Self {
        self.0.insert(name.to_owned(), value.into());
        self
    }

    pub(super) fn address(id: &DocId, default_space: Principal) -> Self {
        let space = (id.space != default_space).then(|| Ipld::Bytes(id.space.to_bytes()));
        Self::default().with("space", space.unwrap_or(Ipld::Null)).with("path", id.path.as_str())
    }

    /// A block without its children.
    pub(super) fn block(block: &Block) -> Self {
        let annotations = block.annotations.iter().map(|annotation| {
            Self::inline(&annotation.attributes)
                .with("type", annotation.kind.as_str())
                .with("link", annotation.link.as_str())
                .with_list("starts", annotation.starts.iter().copied())
                .with_list("ends", annotation.ends.iter().copied())
        });
        Self::inline(&block.attributes)
            .with("id", block.id.as_str())
            .with("type", block.kind.as_str())
            .with("text", block.text.as_str())
            .with("link", block.link.as_str())
            .with_list("annotations", annotations)
    }

    fn inline(attributes: &Attributes) -> Self {
        Self(attributes.iter().map(|(key, value)| (key.clone(), value.into())).collect())
    }
}

impl From<Record> for Ipld {
    fn from(record: Record) -> Self {
        Self::Map(record.0)
    }
}

impl From<&Value> for Ipld {
    fn from(value: &Value) -> Self {
        match value {
            Value::Text(text) => text.as_str().into(),
            Value::Map(map) => Record::inline(map).into(),
            Value::Bool(flag) => (*flag).into(),
            Value::Integer(number) => (*number).into(),
            Value::Float(number) => (*number).into(),
            Value::List(items) => Self::List(items.iter().map(Self::from).collect()),
            Value::Null => Self::Null,
        }
    }
}

pub(super) fn link(cid: Cid) -> Ipld {
    Ipld::Link(cid.into())
}

pub(super) fn links(cids: &[Cid]) -> Vec<Ipld> {
    cids.iter().copied().map(link).collect()
}
