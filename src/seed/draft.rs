//! Writing a document: the Changes and Refs that create, update, move and delete it.

use super::{
    Blob, BlobError, BlobSet, Cid, DocId, Document, PathState, Replayer, Resolution, SigningKey,
    Timestamp, Version, edit,
    signing::{Record, link, links},
};

/// What is needed to sign a document's next step. Clone it to branch.
#[derive(Clone, Debug)]
pub struct Draft {
    id: DocId,
    tip: Option<Tip>,
    /// The highest generation that the path has had.
    generation: i64,
    /// Whether the next Ref replaces that generation, or merges into it.
    opens_generation: bool,
    /// No later step may be dated at or before this.
    last_ts: Timestamp,
}

#[derive(Clone, Debug)]
struct Tip {
    genesis: Cid,
    version: Version,
    depth: i64,
    document: Document,
}

/// Blobs to publish, in order.
#[derive(Clone, Debug)]
pub struct SignedVersion {
    pub version: Version,
    pub blobs: Vec<Blob>,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DraftError {
    #[error("Seed would not accept the signed blob: {0}")]
    Blob(#[from] BlobError),
    #[error("the path has reached the highest generation, which nobody can exceed")]
    LastGeneration,
    #[error("there is no document at this path")]
    NoDocument,
}

impl Draft {
    pub fn new(id: DocId) -> Self {
        Self { id, tip: None, generation: 0, opens_generation: true, last_ts: Timestamp(0) }
    }

    /// Continues from the path's newest version that replays. If the path's own is deleted,
    /// redirected or broken, the next step opens a generation above it.
    pub fn resume(id: DocId, blobs: &BlobSet, now: Timestamp) -> Self {
        let resolution = Resolution::of(&id, blobs);
        let authorised = || {
            blobs.refs().filter(|r| r.id == id && resolution.writers.chain(r.signer()).is_some())
        };
        let generation = authorised().map(|reference| reference.generation).max().unwrap_or(0);
        let mut replayer = Replayer::new(blobs, now);
        let mut newest_first = resolution.releases.iter().rev().enumerate();
        let found = newest_first.find_map(|(age, release)| {
            Some((age, release, replayer.replay(&release.version).ok()?))
        });
        let Some((age, release, replayed)) = found else {
            return Self { generation, ..Self::new(id) };
        };
        let heads = || replayed.version.heads().iter().filter_map(|head| blobs.change(head));
        let current = age == 0
            && release.by.generation == generation
            && resolution.state == PathState::Document;
        let rivals = authorised().filter(|r| current && r.generation == generation).map(|r| r.ts());
        let last_ts = heads().map(|head| head.ts()).chain(rivals).max().unwrap_or_default();
        let depth = heads().map(|head| head.depth).max().unwrap_or(0);
        let tip = Tip {
            genesis: replayed.genesis,
            version: replayed.version,
            depth,
            document: replayed.document,
        };
        Self { id, tip: Some(tip), generation, opens_generation: !current, last_ts }
    }

    pub fn id(&self) -> &DocId {
        &self.id
    }

    pub fn version(&self) -> Option<&Version> {
        self.tip.as_ref().map(|tip| &tip.version)
    }

    pub fn document(&self) -> Option<&Document> {
        self.tip.as_ref().map(|tip| &tip.document)
    }

    /// Makes the next Ref replace whatever the path holds, where it would otherwise merge with
    /// it. That is how a deletion or redirect is cleared, and how a roll-back is published.
    pub fn open_generation(&mut self) {
        self.opens_generation = true;
    }

    /// Signs what turns the document into `wanted`. `None` if it already is that.
    pub fn revise(
        &mut self,
        key: &SigningKey,
        wanted: &Document,
        now: Timestamp,
    ) -> Result<Option<SignedVersion>, DraftError> {
        let mut blobs = Vec::new();
        if self.tip.is_none() && self.id.path.is_home() {
            let sentinel = key.sign("Change", Timestamp(0), Record::default())?;
            self.follow(&sentinel, Document::default());
            blobs.push(sentinel);
        }
        let nothing = Document::default();
        let current = self.tip.as_ref().map_or(&nothing, |tip| &tip.document);
        let (ops, document) = edit::plan(current, wanted);
        let is_unchanged = ops.is_empty() || edit::is_source_of(wanted, current);
        if is_unchanged && !self.opens_generation {
            return Ok(None);
        }
        let ts = self.next_ts(now);
        if !ops.is_empty() {
            let body = Record::default().with("opCount", ops.len()).with_list("ops", ops);
            let mut fields = Record::default().with("body", body);
            if let Some(tip) = &self.tip {
                fields = fields
                    .with("genesis", link(tip.genesis))
                    .with("deps", links(tip.version.heads()))
                    .with("depth", tip.depth.saturating_add(1));
            }
            let change = key.sign("Change", ts, fields)?;
            self.follow(&change, document);
            blobs.push(change);
        }
        let version = self.version().ok_or(DraftError::NoDocument)?.clone();
        blobs.push(self.sign_ref(key, ts, version.heads(), None)?);
        Ok(Some(SignedVersion { version, blobs }))
    }

    /// Signs a tombstone.
    pub fn delete(&mut self, key: &SigningKey, now: Timestamp) -> Result<Blob, DraftError> {
        let ts = self.next_ts(now);
        let tombstone = self.sign_ref(key, ts, &[], None);
        self.open_generation();
        tombstone
    }

    /// Signs a Ref at the new address and a redirect at the old one, and continues at the new.
    pub fn move_to(
        &mut self,
        key: &SigningKey,
        target: DocId,
        now: Timestamp,
    ) -> Result<[Blob; 2], DraftError> {
        let version = self.version().ok_or(DraftError::NoDocument)?.clone();
        let redirect = self.redirect(key, &target, now)?;
        *self = self.continued_at(&Self { generation: self.generation, ..Self::new(target) });
        Ok([self.sign_ref(key, self.last_ts, version.heads(), None)?, redirect])
    }

    /// Signs the Ref that leads from here to `target`.
    pub fn redirect(
        &mut self,
        key: &SigningKey,
        target: &DocId,
        now: Timestamp,
    ) -> Result<Blob, DraftError> {
        let ts = self.next_ts(now);
        self.sign_ref(key, ts, &[], Some(Record::address(target, self.id.space)))
    }

    /// This document at another's address, where its next step replaces what is there.
    pub fn continued_at(&self, there: &Self) -> Self {
        let (id, generation) = (there.id.clone(), there.generation);
        Self { id, generation, opens_generation: true, ..self.clone() }
    }

    fn next_ts(&mut self, now: Timestamp) -> Timestamp {
        self.last_ts = now.max(Timestamp(self.last_ts.0.saturating_add(1)));
        self.last_ts
    }

    fn follow(&mut self, change: &Blob, document: Document) {
        let (genesis, depth) = match &self.tip {
            Some(tip) => (tip.genesis, tip.depth.saturating_add(1)),
            None => (change.cid(), 0),
        };
        self.tip = Some(Tip { genesis, version: change.cid().into(), depth, document });
    }

    fn sign_ref(
        &mut self,
        key: &SigningKey,
        ts: Timestamp,
        heads: &[Cid],
        redirect: Option<Record>,
    ) -> Result<Blob, DraftError> {
        let genesis = self.tip.as_ref().ok_or(DraftError::NoDocument)?.genesis;
        if std::mem::take(&mut self.opens_generation) {
            let above = self.generation.checked_add(1).ok_or(DraftError::LastGeneration)?;
            self.generation = above.max(ts.0);
        }
        let fields = Record::address(&self.id, key.principal())
            .with("genesisBlob", link(genesis))
            .always("heads", links(heads))
            .with("generation", self.generation)
            .with("redirect", redirect.map_or(ipld_core::ipld::Ipld::Null, Into::into));
        Ok(key.sign("Ref", ts, fields)?)
    }
}
