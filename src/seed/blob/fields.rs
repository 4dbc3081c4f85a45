//! Takes typed fields out of a decoded map, so that what is left over is unknown.

use std::collections::BTreeMap;

use ipld_core::ipld::Ipld;

use super::BlobError;
use crate::seed::{Cid, DocId, DocPath, Principal};

/// Converts a field's value, or says what is wrong with it.
pub(super) type Read<T> = fn(Ipld) -> Result<T, &'static str>;

pub(super) struct Fields {
    map: BTreeMap<String, Ipld>,
    empties_allowed: bool,
}

impl Fields {
    /// The daemon encodes these maps again without their empty fields before it checks the
    /// signature, so a blob that spells one out is invalid there.
    pub(super) fn new(map: BTreeMap<String, Ipld>) -> Self {
        Self { map, empties_allowed: false }
    }

    /// For the maps that the daemon keeps as they are: comments, ops and blocks.
    pub(super) fn allowing_empties(self) -> Self {
        Self { empties_allowed: true, ..self }
    }

    /// Of every depth.
    pub(super) fn item_count(&self) -> usize {
        fn count(value: &Ipld) -> usize {
            1 + match value {
                Ipld::List(items) => items.iter().map(count).sum(),
                Ipld::Map(map) => map.values().map(count).sum(),
                _ => 0,
            }
        }
        self.map.values().map(count).sum()
    }

    pub(super) fn take(&mut self, name: &str) -> Option<Ipld> {
        self.map.remove(name)
    }

    pub(super) fn required<T>(
        &mut self,
        name: &'static str,
        read: Read<T>,
    ) -> Result<T, BlobError> {
        let value = self.take(name).ok_or("is missing");
        value.and_then(read).map_err(|fault| BlobError::Field { name, fault })
    }

    pub(super) fn optional<T>(
        &mut self,
        name: &'static str,
        read: Read<T>,
    ) -> Result<Option<T>, BlobError> {
        let result = match self.take(name) {
            None => Ok(None),
            Some(value) if !self.empties_allowed && is_empty(&value) => Err("is present but empty"),
            Some(value) => read(value).map(Some),
        };
        result.map_err(|fault| BlobError::Field { name, fault })
    }

    pub(super) fn or_default<T: Default>(
        &mut self,
        name: &'static str,
        read: Read<T>,
    ) -> Result<T, BlobError> {
        Ok(self.optional(name, read)?.unwrap_or_default())
    }

    /// Makes null read as absent for these fields.
    pub(super) fn drop_nulls(&mut self, names: &[&str]) {
        self.map.retain(|name, value| *value != Ipld::Null || !names.contains(&name.as_str()));
    }

    /// The document that `space` and `path` name.
    pub(super) fn address(&mut self, default_space: Principal) -> Result<DocId, BlobError> {
        Ok(DocId {
            space: self.optional("space", Self::principal)?.unwrap_or(default_space),
            path: self.or_default("path", Self::path)?,
        })
    }

    pub(super) fn is_private(&mut self) -> Result<bool, BlobError> {
        self.or_default("visibility", |value| match Self::text(value)?.as_str() {
            "" => Ok(false),
            "Private" => Ok(true),
            _ => Err("is neither absent nor `Private`"),
        })
    }

    pub(super) fn finish(self) -> Result<(), BlobError> {
        if self.map.is_empty() { Ok(()) } else { Err(BlobError::UnknownField) }
    }

    pub(super) fn into_rest(self) -> BTreeMap<String, Ipld> {
        self.map
    }

    pub(super) fn text(value: Ipld) -> Result<String, &'static str> {
        value.try_into().map_err(|_| "is not text")
    }

    pub(super) fn integer(value: Ipld) -> Result<i64, &'static str> {
        value.try_into().map_err(|_| "is not a 64-bit integer")
    }

    pub(super) fn boolean(value: Ipld) -> Result<bool, &'static str> {
        value.try_into().map_err(|_| "is not a boolean")
    }

    pub(super) fn map(value: Ipld) -> Result<Self, &'static str> {
        value.try_into().map(Self::new).map_err(|_| "is not a map")
    }

    pub(super) fn principal(value: Ipld) -> Result<Principal, &'static str> {
        match value {
            Ipld::Bytes(bytes) => Principal::try_from(&bytes[..]).ok(),
            _ => None,
        }
        .ok_or("is not an Ed25519 or P-256 key")
    }

    pub(super) fn link(value: Ipld) -> Result<Cid, &'static str> {
        match value {
            Ipld::Link(cid) => cid.try_into().ok(),
            _ => None,
        }
        .ok_or("is not a SHA-256 or BLAKE2b-256 link")
    }

    pub(super) fn path(value: Ipld) -> Result<DocPath, &'static str> {
        Self::text(value)?.parse().map_err(|_| "is not a plain document path")
    }

    /// Null reads as an empty list.
    pub(super) fn list<T>(value: Ipld, read: Read<T>) -> Result<Vec<T>, &'static str> {
        match value {
            Ipld::Null => Ok(Vec::new()),
            Ipld::List(items) => items.into_iter().map(read).collect(),
            _ => Err("is not a list"),
        }
    }

    pub(super) fn maps(value: Ipld) -> Result<Vec<Self>, &'static str> {
        Self::list(value, |item| Self::map(item).map(Self::allowing_empties))
    }

    pub(super) fn texts(value: Ipld) -> Result<Vec<String>, &'static str> {
        Self::list(value, Self::text)
    }

    pub(super) fn heads(value: Ipld) -> Result<Vec<Cid>, &'static str> {
        let heads = Self::list(value, Self::link)?;
        if heads.len() > crate::seed::version::MAX_HEADS {
            return Err(TOO_MANY_LINKS);
        }
        Ok(heads)
    }
}

pub(super) const TOO_MANY_LINKS: &str = "has more than 64 links";

pub(in crate::seed) fn is_empty(value: &Ipld) -> bool {
    match value {
        Ipld::Null | Ipld::Bool(false) | Ipld::Integer(0) => true,
        Ipld::String(text) => text.is_empty(),
        Ipld::List(items) => items.is_empty(),
        _ => false,
    }
}
