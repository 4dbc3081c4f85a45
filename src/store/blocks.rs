//! What the operator has taken down.

use std::{collections::HashMap, fmt};

use sqlx::AnyConnection;

use super::{
    Result, Store, StoreError,
    settle::{Edit, Touched},
    sql::{execute, params, parse, select},
};
use crate::{
    catalogue::Release,
    seed::{CommentId, DocId, DocUrl, Principal, Timestamp, Version},
};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum BlockTarget {
    Template(DocId),
    Version(DocId, Version),
    Space(Principal),
    /// Every release that rests on the key, and its reviews.
    Signer(Principal),
    Review(CommentId),
}

#[derive(Clone, Debug)]
pub struct Block {
    pub target: BlockTarget,
    pub reason: String,
    pub time: Timestamp,
}

impl BlockTarget {
    fn columns(&self) -> (&'static str, String) {
        match self {
            Self::Template(id) => ("template", id.to_string()),
            Self::Version(id, version) => ("version", id.pinned(version)),
            Self::Space(space) => ("space", space.to_string()),
            Self::Signer(signer) => ("signer", signer.to_string()),
            Self::Review(review) => ("review", review.to_string()),
        }
    }

    fn from_columns(kind: &str, target: &str) -> Result<Self> {
        Ok(match (kind, target.parse()) {
            ("version", Ok(DocUrl { id, version: Some(version) })) => Self::Version(id, version),
            ("template", _) => Self::Template(parse(target)?),
            ("space", _) => Self::Space(parse(target)?),
            ("signer", _) => Self::Signer(parse(target)?),
            ("review", _) => Self::Review(parse(target)?),
            _ => return Err(StoreError::Record(format!("a block of the kind {kind}"))),
        })
    }

    /// The documents that it may bear on.
    async fn documents(&self, db: &mut AnyConnection) -> Result<Vec<(String,)>> {
        match self {
            Self::Template(id) => {
                select(db, "SELECT id FROM documents WHERE id = $1", params![id]).await
            }
            Self::Version(id, version) => {
                let sql = "SELECT id FROM documents WHERE id = $1 \
                    UNION SELECT document FROM holdings WHERE cid = $2 AND document LIKE $3";
                select(db, sql, params![id, version.heads()[0], format!("hm://{}%", id.space)])
                    .await
            }
            Self::Space(space) => {
                let sql = "SELECT id FROM documents WHERE id LIKE $1";
                select(db, sql, params![format!("hm://{space}%")]).await
            }
            Self::Signer(key) => {
                let sql = "SELECT id FROM documents WHERE id LIKE $1 OR derived LIKE $1 \
                    UNION SELECT document FROM reviews WHERE signer = $2";
                select(db, sql, params![format!("%{key}%"), key.to_string()]).await
            }
            Self::Review(review) => {
                let sql = "SELECT DISTINCT document FROM reviews WHERE id = $1";
                select(db, sql, params![review.to_string()]).await
            }
        }
    }
}

impl fmt::Display for BlockTarget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (kind, target) = self.columns();
        write!(f, "{kind} {target}")
    }
}

impl Store {
    /// Gives the number of stored documents that it bears on. It holds for later ones too.
    pub async fn block(&self, target: &BlockTarget, reason: &str) -> Result<usize> {
        let mut edit = Edit::begin(&self.pool).await?;
        let (kind, name) = target.columns();
        let sql = "INSERT INTO blocks VALUES ($1, $2, $3, $4) \
            ON CONFLICT (kind, target) DO UPDATE SET reason = excluded.reason";
        execute(&mut edit.tx, sql, params![kind, name, reason, edit.now]).await?;
        self.settle_after(target, edit).await
    }

    /// Gives whether it was blocked.
    pub async fn unblock(&self, target: &BlockTarget) -> Result<bool> {
        let mut edit = Edit::begin(&self.pool).await?;
        let (kind, name) = target.columns();
        let sql = "DELETE FROM blocks WHERE kind = $1 AND target = $2";
        let was_blocked = execute(&mut edit.tx, sql, params![kind, name]).await? > 0;
        self.settle_after(target, edit).await.map(|_| was_blocked)
    }

    /// Oldest first.
    pub async fn blocks(&self) -> Result<Vec<Block>> {
        read_blocks(&mut *self.db().await?).await
    }

    /// The operator's reason, if nothing at this address may be listed.
    pub async fn block_reason(&self, id: &DocId) -> Result<Option<String>> {
        Ok(Blocks::read(&mut *self.db().await?).await?.of_template(id))
    }

    async fn settle_after(&self, target: &BlockTarget, mut edit: Edit) -> Result<usize> {
        let documents = target.documents(&mut edit.tx).await?;
        let mut touched = Touched::default();
        for (id,) in &documents {
            touched.changed(parse(id)?, None);
        }
        edit.finish(touched).await?;
        self.written.notify_one();
        Ok(documents.len())
    }
}

async fn read_blocks(db: &mut AnyConnection) -> Result<Vec<Block>> {
    let rows =
        select(db, "SELECT kind, target, reason, time FROM blocks ORDER BY time", []).await?;
    let read = |(kind, target, reason, time): (String, String, String, i64)| {
        let target = BlockTarget::from_columns(&kind, &target)?;
        Ok(Block { target, reason, time: Timestamp(time) })
    };
    rows.into_iter().map(read).collect()
}

/// The reasons of the blocks that bear on standings.
#[derive(Default)]
pub(super) struct Blocks {
    templates: HashMap<DocId, String>,
    versions: HashMap<DocId, Vec<(Version, String)>>,
    spaces: HashMap<Principal, String>,
    signers: HashMap<Principal, String>,
}

impl Blocks {
    pub(super) async fn read(db: &mut AnyConnection) -> Result<Self> {
        let mut blocks = Self::default();
        for Block { target, reason, .. } in read_blocks(db).await? {
            match target {
                BlockTarget::Template(id) => drop(blocks.templates.insert(id, reason)),
                BlockTarget::Space(space) => drop(blocks.spaces.insert(space, reason)),
                BlockTarget::Signer(key) => drop(blocks.signers.insert(key, reason)),
                BlockTarget::Version(id, version) => {
                    blocks.versions.entry(id).or_default().push((version, reason));
                }
                BlockTarget::Review(_) => {}
            }
        }
        Ok(blocks)
    }

    /// Extends each block of a version to those of `documents` that hold it in the same space, so
    /// that it follows a move. A stranger's copy in another space takes no original down.
    pub(super) async fn spread(
        mut self,
        db: &mut AnyConnection,
        documents: &[&DocId],
    ) -> Result<Self> {
        for (at, blocked) in self.versions.clone() {
            for &id in documents {
                if id.space != at.space || *id == at {
                    continue;
                }
                for block in &blocked {
                    let sql = "SELECT seen FROM holdings WHERE document = $1 AND cid = $2";
                    let held: Vec<(i64,)> =
                        select(db, sql, params![id, block.0.heads()[0]]).await?;
                    if !held.is_empty() {
                        self.versions.entry(id.clone()).or_default().push(block.clone());
                    }
                }
            }
        }
        Ok(self)
    }

    /// Everything in a space rests on its owner's key.
    pub(super) fn of_template(&self, id: &DocId) -> Option<String> {
        let of_owner = || self.spaces.get(&id.space).or(self.signers.get(&id.space));
        self.templates.get(id).or_else(of_owner).cloned()
    }

    pub(super) fn of_versions(&self, id: &DocId, releases: &[Release]) -> Vec<(Version, String)> {
        let mut blocked = self.versions.get(id).cloned().unwrap_or_default();
        blocked.extend(releases.iter().filter_map(|release| {
            let reason = release.keys().find_map(|key| self.signers.get(&key))?;
            Some((release.version.clone(), reason.clone()))
        }));
        blocked.sort_by(|a, b| a.0.cmp(&b.0));
        blocked.dedup_by(|a, b| a.0 == b.0);
        blocked
    }
}
