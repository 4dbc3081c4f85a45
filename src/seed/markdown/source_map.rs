//! Where in a file each attribute and block came from. All offsets are bytes.

use std::{
    collections::{BTreeMap, HashMap},
    ops::Range,
};

/// A replacement for part of a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub range: Range<usize>,
    pub text: String,
}

impl Edit {
    /// Replaces a YAML value with `text` in double quotes. JSON's escapes are YAML's too.
    pub fn quoting(range: Range<usize>, text: &str) -> Self {
        Self { range, text: serde_json::Value::from(text).to_string() }
    }
}

/// An unquoted value that YAML reads as something other than what was typed.
#[derive(Debug)]
pub struct Misread {
    pub path: Vec<String>,
    pub cause: MisreadCause,
    /// Puts what was typed in quotes, if it is on one line.
    pub fix: Option<Edit>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MisreadCause {
    /// A word that starts with `#` begins a comment.
    Comment,
    /// `007`, `1.10` and `True` are signed as `7`, `1.1` and `true`.
    Spelling,
}

#[derive(Debug)]
pub(super) struct EntrySource {
    pub key: Range<usize>,
    pub value: Range<usize>,
}

#[derive(Debug, Default)]
pub(super) struct BlockSource {
    pub range: Range<usize>,
    /// Where each piece of the block's text starts: in that text, and in the file.
    pub pieces: Vec<(usize, usize)>,
}

impl BlockSource {
    pub(super) fn offset(&self, in_text: usize) -> usize {
        let after = self.pieces.partition_point(|&(start, _)| start <= in_text);
        let piece = self.pieces[..after].last();
        let offset = piece.map_or(self.range.start, |(start, source)| source + in_text - start);
        offset.min(self.range.end)
    }

    pub(super) fn span(&self, in_text: Range<usize>) -> Range<usize> {
        let start = self.offset(in_text.start);
        start..(self.offset(in_text.end.saturating_sub(1)) + 1).min(self.range.end).max(start)
    }
}

#[derive(Debug, Default)]
pub struct SourceMap {
    pub(super) entries: BTreeMap<Vec<String>, EntrySource>,
    pub(super) blocks: HashMap<String, BlockSource>,
    pub misread: Vec<Misread>,
    /// The line that closes the front matter, or the end of a file of keys alone.
    pub closing: Range<usize>,
}

impl SourceMap {
    /// What an alias brings in has no place of its own, so it takes the alias's.
    fn entry(&self, path: &[&str]) -> Option<&EntrySource> {
        let path: Vec<String> = path.iter().map(|&key| key.to_owned()).collect();
        (1..=path.len()).rev().find_map(|length| self.entries.get(&path[..length]))
    }

    /// Whether the file spells this attribute out.
    pub fn has(&self, path: &[&str]) -> bool {
        self.entries.contains_key(&path.iter().map(|&key| key.to_owned()).collect::<Vec<_>>())
    }

    pub fn key(&self, path: &[&str]) -> Option<Range<usize>> {
        self.entry(path).map(|entry| entry.key.clone())
    }

    /// With its quotes. A key with no value stands for it.
    pub fn value(&self, path: &[&str]) -> Option<Range<usize>> {
        let entry = self.entry(path)?;
        Some(if entry.value.is_empty() { &entry.key } else { &entry.value }.clone())
    }

    /// A block, or a part of its text.
    pub fn block(&self, id: &str, part: Option<Range<usize>>) -> Option<Range<usize>> {
        let block = self.blocks.get(id)?;
        Some(part.map_or(block.range.clone(), |part| block.span(part)))
    }
}
