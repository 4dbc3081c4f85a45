//! A document's block tree. Every move leaves a slot in its parent's list, and a block sits in
//! the newest of its slots that makes no cycle.

use std::{
    collections::{BTreeMap, HashMap},
    ops::Range,
};

use super::{Budget, OpId, ReplayError};
use crate::seed::{Block, Document};

const ROOT: &str = "";
const TRASH: &str = "◊";
const STEPS_PER_SLOT: usize = 8;

/// Indexes into `Tree::nodes` and `Tree::slots`.
type NodeIndex = usize;
type SlotIndex = usize;

#[derive(Default)]
struct Node<'a> {
    id: &'a str,
    content: Option<&'a Block>,
    holds_link: bool,
    position: Option<SlotIndex>,
    first_slot: Option<SlotIndex>,
    child_count: usize,
}

struct Slot {
    id: OpId,
    block: NodeIndex,
    parent: NodeIndex,
    next: Option<SlotIndex>,
}

#[derive(Default)]
pub(super) struct Tree<'a> {
    nodes: Vec<Node<'a>>,
    node_by_id: HashMap<&'a str, NodeIndex>,
    slots: Vec<Slot>,
    /// By timestamp and actor. One Change's slots lie together, in the order of their ids.
    runs: BTreeMap<(u64, u64), Vec<Range<SlotIndex>>>,
    /// Slots from here on have not been considered as positions yet.
    settled: usize,
}

impl<'a> Tree<'a> {
    pub(super) fn replace(
        &mut self,
        block: &'a Block,
        holds_link: bool,
    ) -> Result<(), ReplayError> {
        if block.id.is_empty() {
            return Err(ReplayError::Op("a block has no id"));
        }
        let node = self.node(&block.id);
        self.nodes[node].content = Some(block);
        self.nodes[node].holds_link = holds_link;
        Ok(())
    }

    pub(super) fn insert(
        &mut self,
        parent: &'a str,
        anchor: Option<OpId>,
        blocks: impl Iterator<Item = (OpId, &'a String)>,
        budget: &mut Budget,
    ) -> Result<(), ReplayError> {
        let parent = self.node(parent);
        let anchor = anchor.map(|id| {
            let slot = self.find(id, budget)?;
            slot.filter(|slot| self.slots[*slot].parent == parent).ok_or(ReplayError::Anchor)
        });
        let mut after = anchor.transpose()?;
        for (id, block) in blocks {
            after = Some(self.add_slot(id, block, parent, after, budget)?);
        }
        Ok(())
    }

    pub(super) fn delete(
        &mut self,
        mut blocks: impl Iterator<Item = (OpId, &'a String)>,
        budget: &mut Budget,
    ) -> Result<(), ReplayError> {
        let trash = self.node(TRASH);
        blocks.try_for_each(|(id, block)| self.add_slot(id, block, trash, None, budget).map(drop))
    }

    /// Chooses positions from the new slots. Call it after all Changes of one timestamp: every
    /// later slot has a greater id, so the choice equals one made at the end.
    pub(super) fn settle(&mut self, budget: &mut Budget) -> Result<(), ReplayError> {
        let mut fresh: Vec<SlotIndex> = (self.settled..self.slots.len()).collect();
        fresh.sort_unstable_by_key(|slot| self.slots[*slot].id);
        self.settled = self.slots.len();
        for slot in fresh {
            let Slot { block, parent, .. } = self.slots[slot];
            if !self.is_at_or_above(block, parent, budget)? {
                if let Some(old) = self.nodes[block].position.replace(slot) {
                    self.nodes[self.slots[old].parent].child_count -= 1;
                }
                self.nodes[parent].child_count += 1;
            }
        }
        Ok(())
    }

    pub(super) fn content(&self, budget: &mut Budget) -> Result<Vec<Block>, ReplayError> {
        self.node_by_id.get(ROOT).map_or(Ok(Vec::new()), |root| self.children(*root, 1, budget))
    }

    pub(super) fn detached(
        &self,
        budget: &mut Budget,
    ) -> Result<BTreeMap<String, Block>, ReplayError> {
        let nodes = self.nodes.iter().enumerate();
        nodes
            .filter(|(_, node)| node.content.is_some() && node.position.is_none())
            .map(|(index, node)| Ok((node.id.to_owned(), self.block(index, 1, budget)?)))
            .collect()
    }

    fn node(&mut self, id: &'a str) -> NodeIndex {
        *self.node_by_id.entry(id).or_insert_with(|| {
            self.nodes.push(Node { id, ..Node::default() });
            self.nodes.len() - 1
        })
    }

    fn find(&self, id: OpId, budget: &mut Budget) -> Result<Option<SlotIndex>, ReplayError> {
        let runs = self.runs.get(&(id.ts, id.actor)).map_or(&[][..], Vec::as_slice);
        budget.spend(runs.len())?;
        Ok(runs.iter().find_map(|run| {
            let slots = &self.slots[run.start..run.end.min(self.slots.len())];
            Some(run.start + slots.binary_search_by_key(&id, |slot| slot.id).ok()?)
        }))
    }

    fn add_slot(
        &mut self,
        id: OpId,
        block: &'a str,
        parent: NodeIndex,
        mut after: Option<SlotIndex>,
        budget: &mut Budget,
    ) -> Result<SlotIndex, ReplayError> {
        if block == ROOT || block == TRASH {
            return Err(ReplayError::Op("it moves the root or the trash"));
        }
        let slot = self.slots.len();
        // A slot is kept for good, so its memory counts too.
        budget.spend(STEPS_PER_SLOT)?;
        let runs = self.runs.entry((id.ts, id.actor)).or_default();
        match runs.last_mut().filter(|run| run.end == slot && self.slots[slot - 1].id < id) {
            Some(run) => run.end += 1,
            None => runs.push(slot..slot + 1),
        }
        // Only two Changes of one signer and one timestamp can share an id.
        if runs.len() > 1 && self.find(id, budget)?.is_some() {
            return Err(ReplayError::DuplicateOp);
        }
        let mut next = after.map_or(self.nodes[parent].first_slot, |slot| self.slots[slot].next);
        while let Some(greater) = next.filter(|next| self.slots[*next].id > id) {
            budget.spend(1)?;
            (after, next) = (Some(greater), self.slots[greater].next);
        }
        let block = self.node(block);
        self.slots.push(Slot { id, block, parent, next });
        match after {
            Some(previous) => self.slots[previous].next = Some(slot),
            None => self.nodes[parent].first_slot = Some(slot),
        }
        Ok(slot)
    }

    fn is_at_or_above(
        &self,
        block: NodeIndex,
        mut node: NodeIndex,
        budget: &mut Budget,
    ) -> Result<bool, ReplayError> {
        while node != block {
            budget.spend(1)?;
            match self.nodes[node].position {
                Some(slot) => node = self.slots[slot].parent,
                None => return Ok(false),
            }
        }
        Ok(true)
    }

    fn children(
        &self,
        parent: NodeIndex,
        depth: usize,
        budget: &mut Budget,
    ) -> Result<Vec<Block>, ReplayError> {
        let Node { first_slot: mut next, child_count, .. } = self.nodes[parent];
        let mut children = Vec::with_capacity(child_count);
        // Clients put the newest slots first, so counting spares the walk over old ones.
        while let Some(slot) = next.filter(|_| children.len() < child_count) {
            budget.spend(1)?;
            let block = self.slots[slot].block;
            if self.nodes[block].position == Some(slot) {
                children.push(self.block(block, depth, budget)?);
            }
            next = self.slots[slot].next;
        }
        Ok(children)
    }

    fn block(
        &self,
        index: NodeIndex,
        depth: usize,
        budget: &mut Budget,
    ) -> Result<Block, ReplayError> {
        let node = &self.nodes[index];
        if depth > Document::MAX_DEPTH {
            return Err(ReplayError::TooDeep);
        }
        if node.holds_link {
            return Err(ReplayError::LinkValue);
        }
        budget.spend_on_bytes(node.content.map_or(node.id.len(), Block::size))?;
        let content = node.content.cloned();
        let content =
            content.unwrap_or_else(|| Block { id: node.id.to_owned(), ..Block::default() });
        Ok(Block { children: self.children(index, depth + 1, budget)?, ..content })
    }
}
