//! A document's attributes: key paths, where the last writer wins.

use std::{collections::BTreeMap, ops::Bound};

use super::{Budget, OpId, ReplayError};
use crate::seed::{Attributes, Value, blob::Write};

/// No stored path is a prefix of another.
#[derive(Default)]
pub(super) struct AttributeState<'a>(BTreeMap<&'a [String], (OpId, &'a Write)>);

impl<'a> AttributeState<'a> {
    pub(super) fn write(
        &mut self,
        id: OpId,
        write: &'a Write,
        budget: &mut Budget,
    ) -> Result<(), ReplayError> {
        let path = &write.key[..];
        let shorter = (0..path.len()).filter_map(|length| self.0.get_key_value(&path[..length]));
        let from_here = self.0.range::<[String], _>((Bound::Included(path), Bound::Unbounded));
        let same_or_longer = from_here.take_while(|(stored, _)| stored.starts_with(path));
        let related: Vec<(&'a [String], OpId)> =
            shorter.chain(same_or_longer).map(|(stored, (id, _))| (*stored, *id)).collect();
        budget.spend(related.len() + path.len())?;
        let loses = related.iter().any(|(stored, stored_id)| {
            *stored_id > id || (*stored_id == id && stored.len() >= path.len())
        });
        if !loses {
            for (stored, _) in related {
                self.0.remove(stored);
            }
            self.0.insert(path, (id, write));
        }
        Ok(())
    }

    pub(super) fn finish(&self, budget: &mut Budget) -> Result<Attributes, ReplayError> {
        budget.spend(4 * self.0.len())?;
        let mut root = Attributes::new();
        for (_, write) in self.0.values() {
            if write.holds_link && !write.key.is_empty() {
                return Err(ReplayError::LinkValue);
            }
            budget.spend_on_bytes(
                write.key.iter().map(String::len).sum::<usize>() + write.value.size(),
            )?;
            if write.value != Value::Null {
                place(&mut root, &write.key, &write.value);
            }
        }
        Ok(root)
    }
}

fn place(map: &mut Attributes, path: &[String], value: &Value) {
    match path {
        [] => {}
        [leaf] => drop(map.insert(leaf.clone(), value.clone())),
        [first, rest @ ..] => {
            let child = map.entry(first.clone()).or_insert_with(|| Value::Map(Attributes::new()));
            if let Value::Map(child) = child {
                place(child, rest, value);
            }
        }
    }
}
