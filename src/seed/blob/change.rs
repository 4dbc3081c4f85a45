//! A Change: one step in a document's history.

use ipld_core::ipld::Ipld;

use super::{BlobError, Fields, block::ValueReader};
use crate::seed::{Block, Cid, Value};

const MAX_KEY_SEGMENTS: usize = 32;

#[derive(Debug)]
pub struct Change {
    /// `None` in a genesis.
    pub genesis: Option<Cid>,
    pub deps: Vec<Cid>,
    pub depth: i64,
    pub(in crate::seed) ops: Vec<Op>,
}

#[derive(Debug)]
pub(in crate::seed) enum Op {
    /// The legacy `SetKey` too, which takes the same op id as a list of one.
    SetAttributes {
        writes: Vec<Write>,
        on_block: bool,
    },
    ReplaceBlock {
        block: Block,
        holds_link: bool,
    },
    MoveBlocks {
        blocks: Vec<String>,
        parent: String,
        anchor: Vec<u64>,
    },
    DeleteBlocks {
        blocks: Vec<String>,
    },
}

#[derive(Debug)]
pub(in crate::seed) struct Write {
    pub(in crate::seed) key: Vec<String>,
    pub(in crate::seed) value: Value,
    pub(in crate::seed) holds_link: bool,
}

impl Change {
    pub(super) fn read(mut fields: Fields) -> Result<Self, BlobError> {
        let genesis = fields.optional("genesis", Fields::link)?;
        let deps = fields.or_default("deps", Fields::heads)?;
        let depth = fields.or_default("depth", Fields::integer)?;
        let is_genesis = genesis.is_none() && deps.is_empty() && depth == 0;
        let follows = genesis.is_some() && !deps.is_empty() && depth > 0;
        if !is_genesis && !follows {
            return Err(BlobError::Invalid("a Change has all or none of genesis, deps and depth"));
        }
        let ops = fields.optional("body", Fields::map)?.map(read_body).transpose()?;
        fields.finish()?;
        Ok(Self { genesis, deps, depth, ops: ops.unwrap_or_default() })
    }
}

fn read_body(mut body: Fields) -> Result<Vec<Op>, BlobError> {
    let ops = body.or_default("ops", Fields::maps)?;
    let count = body.optional("opCount", Fields::integer)?;
    if ops.is_empty() && count.is_none() {
        return Err(BlobError::Field { name: "body", fault: "is present but empty" });
    }
    body.finish()?;
    ops.into_iter().map(Op::read).collect()
}

impl Op {
    fn read(mut fields: Fields) -> Result<Self, BlobError> {
        let op = match fields.required("type", Fields::text)?.as_str() {
            "SetAttributes" => {
                let writes =
                    fields.or_default("attrs", Fields::maps)?.into_iter().map(|mut attr| {
                        let write = Write::read(attr.or_default("key", Fields::texts)?, &mut attr)?;
                        attr.finish().map(|()| write)
                    });
                Self::SetAttributes {
                    writes: writes.collect::<Result<_, _>>()?,
                    on_block: !fields.or_default("block", Fields::text)?.is_empty(),
                }
            }
            "SetKey" => {
                let key = vec![fields.or_default("key", Fields::text)?];
                Self::SetAttributes {
                    writes: vec![Write::read(key, &mut fields)?],
                    on_block: false,
                }
            }
            "ReplaceBlock" => {
                fields.drop_nulls(&["block"]);
                let mut reader = ValueReader::default();
                let block = fields.optional("block", Fields::map)?;
                let block =
                    block.map(|block| reader.block(block.allowing_empties())).transpose()?;
                Self::ReplaceBlock { block: block.unwrap_or_default(), holds_link: reader.met_link }
            }
            "MoveBlocks" => Self::MoveBlocks {
                blocks: fields.or_default("blocks", Fields::texts)?,
                parent: fields.or_default("parent", Fields::text)?,
                anchor: fields.or_default("ref", |value| {
                    Fields::list(value, |item| {
                        Fields::integer(item)?.try_into().map_err(|_| "holds a negative number")
                    })
                })?,
            },
            "DeleteBlocks" => {
                Self::DeleteBlocks { blocks: fields.or_default("blocks", Fields::texts)? }
            }
            _ => return Err(BlobError::Invalid("an op has an unknown type")),
        };
        fields.finish().map(|()| op)
    }
}

impl Write {
    fn read(key: Vec<String>, fields: &mut Fields) -> Result<Self, BlobError> {
        if key.len() > MAX_KEY_SEGMENTS {
            return Err(BlobError::Invalid("an attribute nests more than 32 levels deep"));
        }
        let mut reader = ValueReader::default();
        let value = reader.value(fields.take("value").unwrap_or(Ipld::Null))?;
        Ok(Self { key, value, holds_link: reader.met_link })
    }
}
