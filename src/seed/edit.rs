//! The ops that turn one document into another.

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};

use ipld_core::ipld::Ipld;

use super::{Attributes, Block, Document, Value, markdown, signing::Record};

/// The attribute by which a table cell names its column's block.
const COLUMN_ID: &str = "columnId";
const BLOCK_ID_LENGTH: usize = 8;

/// Gives the ops, and the document that they lead to: `wanted`, under the block ids of `current`
/// wherever a block is unchanged. There are no ops if only ids differ.
pub(super) fn plan(current: &Document, wanted: &Document) -> (Vec<Record>, Document) {
    let mut target = wanted.clone();
    adopt_ids(current, &mut target.content);

    let mut ops = Vec::new();
    let (before, after) = (leaves(&current.metadata), leaves(&target.metadata));
    if before != after {
        // Every leaf is written again, since one write discards a whole map value above it.
        let removed =
            before.keys().filter(|key| !after.contains_key(*key)).map(|key| (key, &Value::Null));
        let writes =
            removed.chain(after.iter().map(|(key, value)| (key, *value))).map(|(key, value)| {
                Record::default()
                    .with_list("key", key.iter().map(String::as_str))
                    .always("value", value)
            });
        ops.push(op("SetAttributes").with_list("attrs", writes));
    }

    let mut old: HashMap<&str, &Block> =
        current.blocks().map(|block| (&*block.id, block)).collect();
    let mut moves = Vec::from_iter(move_op("", &current.content, &target.content));
    for block in target.blocks() {
        let previous = old.remove(&*block.id);
        if previous.is_none_or(|previous| content_key(previous) != content_key(block)) {
            ops.push(op("ReplaceBlock").with("block", Record::block(block)));
        }
        let siblings = previous.map_or(&[][..], |previous| &previous.children);
        moves.extend(move_op(&block.id, siblings, &block.children));
    }
    ops.extend(moves);
    if !old.is_empty() {
        let gone = current.blocks().map(|block| &*block.id).filter(|id| old.contains_key(id));
        ops.push(op("DeleteBlocks").with_list("blocks", gone));
    }
    (ops, target)
}

/// Whether `wanted` is `current` as Markdown can say it. Markdown has several spellings for one
/// style and none for some, so an untouched source need not parse to the very same blocks.
pub(super) fn is_source_of(wanted: &Document, current: &Document) -> bool {
    wanted.metadata == current.metadata
        && markdown::parse(&markdown::render(current), markdown::Form::Markdown)
            .is_ok_and(|source| plan(&source.document, wanted).0.is_empty())
}

fn op(kind: &str) -> Record {
    Record::default().with("type", kind)
}

/// All of a parent's children, with no `ref`, as Seed's SDK writes it.
fn move_op(parent: &str, before: &[Block], after: &[Block]) -> Option<Record> {
    let ids =
        |blocks: &[Block]| blocks.iter().map(|block| Ipld::from(&*block.id)).collect::<Vec<_>>();
    let changed = !after.is_empty() && ids(before) != ids(after);
    changed.then(|| op("MoveBlocks").with("parent", parent).with("blocks", ids(after)))
}

/// Seed's clients write one entry for each leaf, and a list as a map from positions.
fn leaves(attributes: &Attributes) -> BTreeMap<Vec<String>, &Value> {
    let mut pending: Vec<_> =
        attributes.iter().map(|(key, value)| (vec![key.clone()], value)).collect();
    let mut leaves = BTreeMap::new();
    while let Some((path, value)) = pending.pop() {
        let below = |key: String| [&path[..], &[key]].concat();
        match value {
            Value::Null => {}
            Value::Map(map) => {
                pending.extend(map.iter().map(|(key, item)| (below(key.clone()), item)))
            }
            Value::List(items) => {
                pending
                    .extend(items.iter().enumerate().map(|(i, item)| (below(i.to_string()), item)));
            }
            _ => drop(leaves.insert(path, value)),
        }
    }
    leaves
}

/// Equal for blocks that differ only in their id and children.
fn content_key(block: &Block) -> String {
    format!("{:?}", (&block.kind, &block.text, &block.link, &block.attributes, &block.annotations))
}

/// Links and comments point at block ids, so a block keeps its id where it can. Any other gets a
/// random one: an id from elsewhere could revive a deleted block's children.
fn adopt_ids(current: &Document, wanted: &mut [Block]) {
    let mut unclaimed: HashSet<&str> = current.blocks().map(|block| &*block.id).collect();
    let mut by_content: HashMap<String, VecDeque<&str>> = HashMap::new();
    for block in current.blocks() {
        by_content.entry(content_key(block)).or_default().push_back(&block.id);
    }
    let mut columns: HashMap<String, String> = HashMap::new();
    // Reading order puts a table's columns before its cells.
    let mut pending: Vec<&mut Block> = wanted.iter_mut().rev().collect();
    while let Some(block) = pending.pop() {
        if let Some(column) = block.attribute(COLUMN_ID).and_then(|id| columns.get(id)) {
            block.attributes.insert(COLUMN_ID.to_owned(), column.as_str().into());
        }
        let id = unclaimed.take(&*block.id).or_else(|| {
            let twins = by_content.get_mut(&content_key(block))?;
            std::iter::from_fn(|| twins.pop_front()).find(|id| unclaimed.remove(id))
        });
        let fresh =
            || std::iter::repeat_with(fastrand::alphanumeric).take(BLOCK_ID_LENGTH).collect();
        let given = std::mem::replace(&mut block.id, id.map_or_else(fresh, str::to_owned));
        if block.kind == "TableColumn" {
            columns.insert(given, block.id.clone());
        }
        pending.extend(block.children.iter_mut().rev());
    }
}
