//! Seed's tree of blocks, where a heading holds its section and a list belongs to the block
//! before it.

use std::{collections::HashSet, ops::Range};

use pulldown_cmark::HeadingLevel;

use super::{SourceMap, SyntaxError, source_map::BlockSource};
use crate::seed::{Block, Document};

const CHILDREN_TYPE: &str = "childrenType";
/// The number of an ordered list's first item.
pub(super) const START: &str = "start";

/// A block that still knows where it came from. Its children are here, not yet in `block`.
#[derive(Default)]
pub(super) struct Node {
    pub block: Block,
    pub source: BlockSource,
    pub children: Vec<Node>,
    pub level: Option<HeadingLevel>,
    pub ends_section: bool,
}

impl Node {
    pub(super) fn new(kind: &str, range: Range<usize>) -> Self {
        let block = Block { kind: kind.into(), ..Block::default() };
        Self { block, source: BlockSource { range, pieces: Vec::new() }, ..Self::default() }
    }

    pub(super) fn push_text(&mut self, text: &str, at: usize) {
        self.source.pieces.push((self.block.text.len(), at));
        self.block.text.push_str(text);
    }

    /// Moves a list that this block holds into a container, so that other children can follow.
    pub(super) fn adopt(&mut self, child: Node) {
        if self.block.attributes.contains_key(CHILDREN_TYPE) && !self.children.is_empty() {
            let mut holder = Self::new("Paragraph", self.source.range.clone());
            holder.take_list(self);
            self.children.push(holder);
        }
        self.children.push(child);
    }

    fn take_list(&mut self, holder: &mut Node) {
        self.children = std::mem::take(&mut holder.children);
        for key in [CHILDREN_TYPE, START] {
            self.block.attributes.extend(holder.block.attributes.remove_entry(key));
        }
    }

    pub(super) fn relocate(&mut self, outer: &BlockSource) {
        self.source.range = outer.span(self.source.range.clone());
        self.source.pieces.iter_mut().for_each(|(_, at)| *at = outer.offset(*at));
        self.children.iter_mut().for_each(|child| child.relocate(outer));
    }
}

/// Gives the block that now holds the items.
pub(super) fn attach<'a>(
    nodes: &'a mut Vec<Node>,
    items: Vec<Node>,
    style: &str,
    range: Range<usize>,
) -> &'a mut Block {
    let before = nodes.pop_if(|node| {
        node.block.kind == "Paragraph" && node.children.is_empty() && !node.ends_section
    });
    let mut holder = before.unwrap_or_else(|| Node::new("Paragraph", range));
    holder.block.attributes.insert(CHILDREN_TYPE.into(), style.into());
    holder.children = items;
    holder.children.shrink_to_fit();
    &mut nodes.push_mut(holder).block
}

/// Puts what follows a heading under it.
pub(super) fn into_sections(nodes: Vec<Node>) -> Vec<Node> {
    fn close(open: &mut Vec<Node>, keep: usize) {
        while open.len() > keep
            && let Some(mut heading) = open.pop()
            && let Some(parent) = open.last_mut()
        {
            let is_bare_list = matches!(&heading.children[..], [Node { block, .. }]
                if block.id.is_empty() && block.text.is_empty() && block.attributes.contains_key(CHILDREN_TYPE));
            if let Some(mut list) = heading.children.pop_if(|_| is_bare_list) {
                heading.take_list(&mut list);
            }
            heading.children.shrink_to_fit();
            parent.children.push(heading);
        }
    }
    let mut open = vec![Node::default()];
    for node in nodes {
        let closes = |heading: &Node| match node.level {
            Some(_) => heading.level >= node.level,
            None => node.ends_section && heading.block.id == node.block.id,
        };
        if let Some(keep) = open.iter().position(closes) {
            close(&mut open, keep);
        }
        match open.last_mut() {
            Some(parent) if node.level.is_none() => {
                parent.children.extend((!node.ends_section).then_some(node))
            }
            _ => open.push(node),
        }
    }
    close(&mut open, 1);
    open.pop().unwrap_or_default().children
}

#[derive(Default)]
pub(super) struct Ids {
    taken: HashSet<String>,
    count: usize,
}

impl Ids {
    /// Keeps a marker's id unless a copied line has repeated it.
    pub(super) fn assign(&mut self, nodes: &mut [Node]) {
        for node in nodes {
            while node.block.id.is_empty() || !self.taken.insert(node.block.id.clone()) {
                self.count += 1;
                node.block.id = format!("b{}", self.count);
            }
            self.assign(&mut node.children);
            if node.block.kind == "Table" {
                let count = node
                    .children
                    .iter()
                    .take_while(|child| child.block.kind == "TableColumn")
                    .count();
                let (columns, rows) = node.children.split_at_mut(count);
                for (cell, column) in
                    rows.iter_mut().flat_map(|row| row.children.iter_mut().zip(&*columns))
                {
                    cell.block
                        .attributes
                        .insert("columnId".into(), column.block.id.as_str().into());
                }
            }
        }
    }
}

pub(super) fn into_blocks(
    nodes: Vec<Node>,
    depth: usize,
    map: &mut SourceMap,
) -> Result<Vec<Block>, SyntaxError> {
    let finish = |Node { mut block, source, children, .. }| {
        if depth > Document::MAX_DEPTH {
            return Err(too_deep(source.range));
        }
        block.children = into_blocks(children, depth + 1, map)?;
        if block.kind == "Heading" && !block.children.is_empty() {
            // seed-cli spells this default out, and the same file should sign the same blocks.
            block.attributes.entry(CHILDREN_TYPE.into()).or_insert_with(|| "Group".into());
        }
        map.blocks.insert(block.id.clone(), source);
        Ok(block)
    };
    nodes.into_iter().map(finish).collect()
}

pub(super) fn too_deep(range: Range<usize>) -> SyntaxError {
    let message = format!("the guide is nested more than {} levels deep", Document::MAX_DEPTH);
    SyntaxError::new(range.start..range.start, message, "flatten these lists or quotes")
}
