//! The comments in which Seed's exported Markdown keeps what Markdown cannot say:
//! `<!-- id:abc type:Embed attrs:{"view":"Card"} -->`.

use crate::seed::{Attributes, Block};

const MAX_ATTRIBUTE_DEPTH: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Subject {
    Block,
    Column,
    /// The end of the named heading's section.
    End,
}

pub(super) struct Marker<'a> {
    pub subject: Subject,
    pub id: &'a str,
    pub kind: Option<&'a str>,
    attributes: Attributes,
}

pub(super) fn is_id(text: &str) -> bool {
    (1..=64).contains(&text.len())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
}

impl<'a> Marker<'a> {
    pub(super) fn parse(comment: &'a str) -> Option<Self> {
        let inner = comment.trim().strip_prefix("<!--")?.strip_suffix("-->")?;
        let (words, attributes) = match inner.split_once(" attrs:") {
            Some((words, json)) => (words, attributes(json)?),
            None => (inner, Attributes::new()),
        };
        let mut words = words.split_whitespace();
        let (subject, id) = match words.next()?.split_once(':')? {
            ("id", id) => (Subject::Block, id),
            ("col", id) => (Subject::Column, id),
            ("end", id) => (Subject::End, id),
            _ => return None,
        };
        let kind = match words.next() {
            Some(word) => Some(word.strip_prefix("type:").filter(|kind| is_id(kind))?),
            None => None,
        };
        (is_id(id) && words.next().is_none()).then_some(Self { subject, id, kind, attributes })
    }

    /// Splits a marker off the end of a line.
    pub(super) fn trailing(line: &'a str) -> (&'a str, Option<Self>) {
        let found = line.rfind("<!--").and_then(|at| Some((at, Self::parse(&line[at..])?)));
        found.map_or((line, None), |(at, marker)| (line[..at].trim_end(), Some(marker)))
    }

    pub(super) fn apply(self, block: &mut Block) {
        block.id = self.id.to_owned();
        block.attributes.extend(self.attributes);
        if let Some(kind) = self.kind {
            block.kind = kind.to_owned();
        }
    }
}

fn attributes(json: &str) -> Option<Attributes> {
    fn depth(value: &serde_json::Value) -> usize {
        let below = match value {
            serde_json::Value::Array(items) => items.iter().map(depth).max(),
            serde_json::Value::Object(map) => map.values().map(depth).max(),
            _ => None,
        };
        below.map_or(0, |depth| depth + 1)
    }
    let value =
        serde_json::from_str(json).ok().filter(|value| depth(value) <= MAX_ATTRIBUTE_DEPTH)?;
    serde_json::from_value(value).ok()
}
