//! A document's content: its attributes and its tree of blocks.

use serde::{Deserialize, Serialize};

use super::{Attributes, Value, value::size_of_attributes};

/// What replaying a version gives, and what a file becomes before it is signed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Document {
    pub metadata: Attributes,
    pub content: Vec<Block>,
}

impl Document {
    /// How deep blocks may nest, and attributes too. Code may recurse over either.
    pub const MAX_DEPTH: usize = 48;

    /// A top-level attribute, if it is text.
    pub fn text(&self, key: &str) -> Option<&str> {
        self.metadata.get(key).and_then(Value::as_text)
    }

    /// Roughly the bytes that it takes in memory.
    pub fn size(&self) -> usize {
        size_of_attributes(&self.metadata) + self.blocks().map(Block::size).sum::<usize>()
    }

    /// Every block in reading order: each one before its children.
    pub fn blocks(&self) -> impl Iterator<Item = &Block> {
        let mut pending: Vec<&Block> = self.content.iter().rev().collect();
        std::iter::from_fn(move || {
            let block = pending.pop()?;
            pending.extend(block.children.iter().rev());
            Some(block)
        })
    }
}

/// A block with its subtree. Seed checks no type name, so `kind` is open-ended text.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Block {
    pub id: String,
    #[serde(rename = "type", skip_serializing_if = "String::is_empty")]
    pub kind: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub text: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub link: String,
    #[serde(skip_serializing_if = "Attributes::is_empty")]
    pub attributes: Attributes,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub annotations: Vec<Annotation>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub children: Vec<Block>,
}

impl Block {
    /// Roughly the bytes that it takes in memory, without its children.
    pub(super) fn size(&self) -> usize {
        let annotations = self.annotations.iter().map(|mark| {
            let offsets = size_of::<i32>() * (mark.starts.len() + mark.ends.len());
            size_of::<Annotation>()
                + mark.kind.len()
                + mark.link.len()
                + offsets
                + size_of_attributes(&mark.attributes)
        });
        let texts = [&self.id, &self.kind, &self.text, &self.link].map(String::len);
        size_of::<Self>()
            + texts.into_iter().chain(annotations).sum::<usize>()
            + size_of_attributes(&self.attributes)
    }

    /// The number of the first item of the ordered list that this block holds.
    pub fn list_start(&self) -> usize {
        /// Markdown has no longer numbers.
        const MAX: usize = 999_000_000;
        let start = match self.attributes.get("start") {
            Some(Value::Integer(number)) => usize::try_from(*number).ok(),
            Some(Value::Text(digits)) => digits.parse().ok(),
            _ => None,
        };
        start.filter(|start| *start <= MAX).unwrap_or(1)
    }

    /// An attribute, if it is text.
    pub fn attribute(&self, key: &str) -> Option<&str> {
        self.attributes.get(key).and_then(Value::as_text)
    }
}

/// A style or link over the ranges `starts[i]..ends[i]`, in code points. Seed checks neither
/// their bounds nor that the two lists are equally long.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Annotation {
    #[serde(rename = "type", skip_serializing_if = "String::is_empty")]
    pub kind: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub link: String,
    #[serde(skip_serializing_if = "Attributes::is_empty")]
    pub attributes: Attributes,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub starts: Vec<i32>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ends: Vec<i32>,
}
