//! Seed's document CRDT: verified Changes in, attributes and blocks out.

mod ambiguity;
mod attributes;
mod tree;

use std::{
    collections::{BTreeMap, BTreeSet, HashSet},
    time::Duration,
};

use attributes::AttributeState;
use tree::Tree;

use super::{
    BlobSet, Block, Change, Cid, Document, Principal, Signed, Timestamp, Version, blob::Op,
};

const CLOCK_TOLERANCE: Duration = Duration::from_secs(40);
const MAX_OP_INDEX: u64 = i32::MAX as u64;

/// The steps that one [`Replayer`] may take over all its versions. A thousand releases of a
/// megabyte take about half of it.
const WORK_LIMIT: u64 = 300_000_000;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ReplayError {
    #[error("Change {0} is missing")]
    Missing(Cid),
    #[error("its Changes do not share one genesis")]
    Genesis,
    #[error("a Change is dated in the future")]
    Future,
    #[error("a Change is not later and deeper than those it depends on")]
    Order,
    #[error("an op is invalid: {0}")]
    Op(&'static str),
    #[error("a move refers to a position that does not exist")]
    Anchor,
    #[error("two moves share an op id")]
    DuplicateOp,
    #[error("an attribute holds a CID link, which Seed cannot show")]
    LinkValue,
    #[error("two Changes with one timestamp conflict, so Seed nodes can disagree on the result")]
    Ambiguous,
    #[error("its blocks nest more than {} levels deep", Document::MAX_DEPTH)]
    TooDeep,
    #[error("its history takes too many steps to replay")]
    TooMuchWork,
}

/// Compared in field order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct OpId {
    ts: u64,
    index: u64,
    actor: u64,
}

/// Counts work, so that a hostile history is refused by the same measure on every machine.
struct Budget(u64);

impl Budget {
    fn spend(&mut self, steps: usize) -> Result<(), ReplayError> {
        self.0 = self.0.checked_sub(steps as u64).ok_or(ReplayError::TooMuchWork)?;
        Ok(())
    }

    /// Whoever asked for a version goes on to read all of it, so size counts too.
    fn spend_on_bytes(&mut self, bytes: usize) -> Result<(), ReplayError> {
        self.spend(bytes / 16)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Replayed {
    /// Without any head that another one depends on.
    pub version: Version,
    pub genesis: Cid,
    /// The date of its last Change.
    pub edited: Timestamp,
    /// The Changes' signers, who need no authority and endorse nothing.
    pub authors: BTreeSet<Principal>,
    pub document: Document,
}

/// Replays versions of one document. A version that extends the one before costs only its new
/// Changes, so a whole linear history takes linear time.
pub struct Replayer<'a> {
    blobs: &'a BlobSet,
    now: Timestamp,
    budget: Budget,
    state: State<'a>,
}

#[derive(Default)]
struct State<'a> {
    applied: HashSet<Cid>,
    heads: BTreeSet<Cid>,
    genesis: Option<Cid>,
    last_ts: Option<Timestamp>,
    authors: BTreeSet<Principal>,
    attributes: AttributeState<'a>,
    tree: Tree<'a>,
}

impl<'a> Replayer<'a> {
    pub fn new(blobs: &'a BlobSet, now: Timestamp) -> Self {
        Self { blobs, now, budget: Budget(WORK_LIMIT), state: State::default() }
    }

    pub fn replay(&mut self, version: &Version) -> Result<Replayed, ReplayError> {
        if let Err(error) = self.advance(version) {
            self.state = State::default();
            return Err(error);
        }
        let (state, heads) = (&self.state, self.state.heads.iter());
        Ok(Replayed {
            version: Version::new(state.heads.iter().copied()).map_err(|_| ReplayError::Genesis)?,
            genesis: state.genesis.ok_or(ReplayError::Genesis)?,
            edited: heads
                .filter_map(|head| Some(self.blobs.change(head)?.ts()))
                .max()
                .unwrap_or_default(),
            authors: state.authors.clone(),
            document: Document {
                metadata: state.attributes.finish(&mut self.budget)?,
                content: state.tree.content(&mut self.budget)?,
            },
        })
    }

    /// The last version's blocks that have content but no position, such as a site's menu.
    pub fn detached(&mut self) -> Result<BTreeMap<String, Block>, ReplayError> {
        self.state.tree.detached(&mut self.budget)
    }

    fn advance(&mut self, version: &Version) -> Result<(), ReplayError> {
        let changes = match self.extension(version)? {
            Some(changes) => changes,
            None => {
                self.state = State::default();
                self.extension(version)?.unwrap_or_default()
            }
        };
        for simultaneous in changes.chunk_by(|a, b| a.ts() == b.ts()) {
            ambiguity::check(simultaneous)?;
            for change in simultaneous {
                self.admit(change)?;
                self.apply(change)?;
            }
            self.state.tree.settle(&mut self.budget)?;
        }
        Ok(())
    }

    /// The Changes that lead from the current state to `version`, in the order to apply them.
    /// `None` if the version leaves out an applied Change, or puts one before it.
    fn extension(
        &mut self,
        version: &Version,
    ) -> Result<Option<Vec<&'a Signed<Change>>>, ReplayError> {
        const STEPS_PER_CHANGE: usize = 16;
        let mut seen = HashSet::new();
        let mut pending = version.heads().to_vec();
        let mut changes = Vec::new();
        while let Some(cid) = pending.pop() {
            if seen.insert(cid) && !self.state.applied.contains(&cid) {
                let change = self.blobs.change(&cid).ok_or(ReplayError::Missing(cid))?;
                self.budget.spend(STEPS_PER_CHANGE + change.deps.len())?;
                pending.extend(&change.deps);
                changes.push(change);
            }
        }
        changes.sort_unstable_by_key(|change| (change.ts(), change.cid()));
        let extends = self.state.heads.iter().all(|head| seen.contains(head))
            && changes.first().is_none_or(|first| Some(first.ts()) > self.state.last_ts);
        Ok(extends.then_some(changes))
    }

    fn admit(&mut self, change: &Signed<Change>) -> Result<(), ReplayError> {
        let state = &mut self.state;
        if change.ts() >= self.now.after(CLOCK_TOLERANCE) {
            return Err(ReplayError::Future);
        }
        for dep in &change.deps {
            let parent = self.blobs.change(dep).ok_or(ReplayError::Missing(*dep))?;
            if parent.ts() >= change.ts() || parent.depth >= change.depth {
                return Err(ReplayError::Order);
            }
            state.heads.remove(dep);
        }
        if change.genesis != state.genesis {
            return Err(ReplayError::Genesis);
        }
        state.genesis.get_or_insert(change.cid());
        state.applied.insert(change.cid());
        state.heads.insert(change.cid());
        state.authors.insert(change.signer());
        state.last_ts = Some(change.ts());
        Ok(())
    }

    fn apply(&mut self, change: &'a Signed<Change>) -> Result<(), ReplayError> {
        let State { attributes, tree, .. } = &mut self.state;
        for (op, ids) in numbered_ops(change) {
            self.budget.spend(4 * (1 + ids.len()))?;
            if ids.clone().next_back().is_some_and(|last| last.index > MAX_OP_INDEX) {
                return Err(ReplayError::Op("its index is too large"));
            }
            match op {
                Op::SetAttributes { on_block: true, .. } => {
                    return Err(ReplayError::Op("SetAttributes names a block"));
                }
                Op::SetAttributes { writes, .. } => {
                    for (id, write) in ids.zip(writes) {
                        attributes.write(id, write, &mut self.budget)?;
                    }
                }
                Op::ReplaceBlock { block, holds_link } => tree.replace(block, *holds_link)?,
                Op::MoveBlocks { blocks, .. } if blocks.is_empty() => {
                    return Err(ReplayError::Op("MoveBlocks has no blocks"));
                }
                Op::MoveBlocks { blocks, parent, anchor } => {
                    let anchor = anchor_of(anchor, change)?;
                    tree.insert(parent, anchor, ids.zip(blocks), &mut self.budget)?;
                }
                Op::DeleteBlocks { blocks } => tree.delete(ids.zip(blocks), &mut self.budget)?,
            }
        }
        Ok(())
    }
}

/// Each op with its items' ids. Seed adds each item's position to a running index, so the items
/// of one op take 0, 1, 3, 6, 10, …, and signed refs depend on exactly that.
fn numbered_ops(
    change: &Signed<Change>,
) -> impl Iterator<Item = (&Op, impl DoubleEndedIterator<Item = OpId> + ExactSizeIterator + Clone)>
{
    let base = change_id(change);
    let offset = |item: usize| item as u64 * (item as u64 + 1) / 2;
    let mut next = 0;
    change.ops.iter().map(move |op| {
        let items = match op {
            Op::SetAttributes { writes, .. } => writes.len(),
            Op::ReplaceBlock { .. } => 1,
            Op::MoveBlocks { blocks, .. } | Op::DeleteBlocks { blocks } => blocks.len(),
        };
        let first = next;
        next += offset(items.saturating_sub(1)) + 1;
        (op, (0..items).map(move |item| OpId { index: first + offset(item), ..base }))
    })
}

fn change_id(change: &Signed<Change>) -> OpId {
    OpId { ts: change.ts().0.unsigned_abs(), index: 0, actor: change.signer().actor() }
}

/// The slot that a move goes after; `None` for the start of the list.
fn anchor_of(numbers: &[u64], change: &Signed<Change>) -> Result<Option<OpId>, ReplayError> {
    match *numbers {
        [] | [0, 0, 0] => Ok(None),
        [index] => Ok(Some(OpId { index, ..change_id(change) })),
        [ts, index, actor] => Ok(Some(OpId { ts, index, actor })),
        _ => Err(ReplayError::Anchor),
    }
}
