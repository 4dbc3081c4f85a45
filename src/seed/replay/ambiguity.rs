//! Seed applies Changes with equal timestamps in arrival order. Where that order shows in the
//! result, one version has two readings, and neither is verified.

use std::collections::{BTreeMap, HashMap};

use super::{Op, OpId, ReplayError, anchor_of, numbered_ops};
use crate::seed::{Change, Principal, Signed};

/// Which of the Changes touch something: one, or several.
#[derive(Clone, Copy, PartialEq)]
enum Touched {
    By(usize),
    ByMany,
}

impl Touched {
    fn add(&mut self, change: usize) {
        if *self != Self::By(change) {
            *self = Self::ByMany;
        }
    }
}

pub(super) fn check(simultaneous: &[&Signed<Change>]) -> Result<(), ReplayError> {
    if simultaneous.len() < 2 {
        return Ok(());
    }
    let mut replaced: HashMap<&str, usize> = HashMap::new();
    let mut written_by_signer: HashMap<(Principal, &[String]), usize> = HashMap::new();
    let mut written: BTreeMap<&[String], Touched> = BTreeMap::new();
    let mut moves: HashMap<OpId, usize> = HashMap::new();
    let mut anchors = Vec::new();
    let mut conflict = false;
    for (place, change) in simultaneous.iter().enumerate() {
        let by_another = |earlier: Option<usize>| earlier.is_some_and(|other| other != place);
        for (op, ids) in numbered_ops(change) {
            match op {
                Op::ReplaceBlock { block, .. } => {
                    conflict |= by_another(replaced.insert(&block.id, place));
                }
                Op::SetAttributes { writes, .. } => {
                    for write in writes {
                        let key = (change.signer(), &write.key[..]);
                        conflict |= by_another(written_by_signer.insert(key, place));
                        written.entry(&write.key).or_insert(Touched::By(place)).add(place);
                    }
                }
                Op::MoveBlocks { anchor, .. } => {
                    anchors.extend(anchor_of(anchor, change)?.map(|anchor| (anchor, place)));
                    moves.extend(ids.map(|id| (id, place)));
                }
                Op::DeleteBlocks { .. } => moves.extend(ids.map(|id| (id, place))),
            }
        }
    }
    conflict |= anchors.iter().any(|(id, place)| moves.get(id).is_some_and(|other| other != place));
    conflict |= written.iter().any(|(key, touched)| {
        let mut prefixes = (0..key.len()).filter_map(|length| written.get(&key[..length]));
        prefixes.any(|other| *other == Touched::ByMany || other != touched)
    });
    if conflict { Err(ReplayError::Ambiguous) } else { Ok(()) }
}
