//! Reads the blocks and attribute values inside Changes and Comments.

use base64::{Engine, prelude::BASE64_STANDARD};
use ipld_core::ipld::Ipld;

use super::{BlobError, Fields};
use crate::seed::{Annotation, Attributes, Block, Value};

/// With the longest key and the deepest block tree, this stays within what JSON readers accept.
const MAX_VALUE_DEPTH: usize = 16;
const MAX_CID_TEXT: usize = 256;

/// Reads values, and notes whether any held a CID link: Seed stores those but cannot show them.
#[derive(Default)]
pub(super) struct ValueReader {
    pub(super) met_link: bool,
}

impl ValueReader {
    pub(super) fn value(&mut self, value: Ipld) -> Result<Value, BlobError> {
        self.nested(value, 0)
    }

    fn nested(&mut self, value: Ipld, depth: usize) -> Result<Value, BlobError> {
        if depth > MAX_VALUE_DEPTH {
            return Err(BlobError::Invalid("a value nests more than 16 levels deep"));
        }
        Ok(match value {
            Ipld::Null => Value::Null,
            Ipld::Bool(flag) => Value::Bool(flag),
            Ipld::Integer(number) => Value::Integer(
                number.try_into().map_err(|_| BlobError::Invalid("an integer exceeds 64 bits"))?,
            ),
            Ipld::Float(number) => Value::Float(number),
            Ipld::String(text) => Value::Text(text),
            Ipld::Bytes(bytes) => Value::Text(BASE64_STANDARD.encode(bytes)),
            Ipld::List(items) => {
                let items = items.into_iter().map(|item| self.nested(item, depth + 1));
                Value::List(items.collect::<Result<_, _>>()?)
            }
            Ipld::Map(map) => Value::Map(self.entries(map, depth + 1)?),
            Ipld::Link(_) => {
                self.met_link = true;
                Value::Null
            }
        })
    }

    fn entries(
        &mut self,
        map: impl IntoIterator<Item = (String, Ipld)>,
        depth: usize,
    ) -> Result<Attributes, BlobError> {
        let read = |(key, value)| Ok((key, self.nested(value, depth)?));
        map.into_iter().map(read).collect()
    }

    /// A block without its children.
    pub(super) fn block(&mut self, mut fields: Fields) -> Result<Block, BlobError> {
        fields.drop_nulls(&["id", "iD", "type", "text", "link", "annotations", "attributes"]);
        let id = fields.or_default("id", Fields::text)?;
        let legacy_id = fields.or_default("iD", Fields::text)?;
        let annotations = fields.or_default("annotations", Fields::maps)?;
        let annotations = annotations.into_iter().map(|fields| self.annotation(fields));
        Ok(Block {
            id: if id.is_empty() { legacy_id } else { id },
            kind: fields.or_default("type", Fields::text)?,
            text: fields.or_default("text", Fields::text)?,
            link: fields.or_default("link", link)?,
            annotations: annotations.collect::<Result<_, _>>()?,
            attributes: self.attributes(fields)?,
            children: Vec::new(),
        })
    }

    fn annotation(&mut self, mut fields: Fields) -> Result<Annotation, BlobError> {
        fn offsets(value: Ipld) -> Result<Vec<i32>, &'static str> {
            Fields::list(value, |item| item.try_into().map_err(|_| "holds no 32-bit integers"))
        }
        fields.drop_nulls(&["type", "link", "attributes"]);
        Ok(Annotation {
            kind: fields.or_default("type", Fields::text)?,
            link: fields.or_default("link", link)?,
            starts: fields.or_default("starts", offsets)?,
            ends: fields.or_default("ends", offsets)?,
            attributes: self.attributes(fields)?,
        })
    }

    /// The legacy `attributes` map if it holds anything, else the keys that are left.
    fn attributes(&mut self, mut fields: Fields) -> Result<Attributes, BlobError> {
        let legacy = fields.optional("attributes", Fields::map)?.map(Fields::into_rest);
        let legacy = legacy.filter(|map| !map.is_empty());
        self.entries(legacy.unwrap_or_else(|| fields.into_rest()), 0)
    }
}

/// Any text, apart from the Seed links that the daemon fails to index.
fn link(value: Ipld) -> Result<String, &'static str> {
    let link = Fields::text(value)?;
    let is_cid = |text: &str| text.len() <= MAX_CID_TEXT && text.parse::<cid::Cid>().is_ok();
    let names_cid = |rest: &str| rest.split(['/', '?', '#']).next().is_some_and(is_cid);
    let valid = if let Some(rest) = link.strip_prefix("ipfs://").or(link.strip_prefix("hm://c/")) {
        names_cid(rest)
    } else if link.starts_with("hm://") {
        let location = link.split('#').next().unwrap_or_default();
        let query = location.split_once('?').map_or("", |(_, query)| query);
        let version = url::form_urlencoded::parse(query.as_bytes()).find(|(key, _)| key == "v");
        version.is_none_or(|(_, heads)| heads.is_empty() || heads.split('.').all(is_cid))
    } else {
        true
    };
    if valid { Ok(link) } else { Err("names a malformed CID") }
}
