//! Attribute values.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub type Attributes = BTreeMap<String, Value>;

/// What a document, block or annotation attribute can hold. Bytes read as base64 text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Value {
    Text(String),
    Map(Attributes),
    Bool(bool),
    Integer(i64),
    Float(f64),
    /// Seed's clients write a list as a map with the keys `"0"`, `"1"`, …; other writers may not.
    List(Vec<Value>),
    Null,
}

impl Value {
    /// Roughly the bytes that it takes in memory.
    pub(super) fn size(&self) -> usize {
        size_of::<Self>()
            + match self {
                Self::Text(text) => text.len(),
                Self::Map(map) => size_of_attributes(map),
                Self::List(items) => items.iter().map(Self::size).sum(),
                _ => 0,
            }
    }

    pub fn as_text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }

    pub fn as_map(&self) -> Option<&Attributes> {
        match self {
            Self::Map(map) => Some(map),
            _ => None,
        }
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

pub(super) fn size_of_attributes(attributes: &Attributes) -> usize {
    attributes.iter().map(|(key, value)| key.len() + value.size()).sum()
}
