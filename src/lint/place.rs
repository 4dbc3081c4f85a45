//! Places in a document, and every piece of text that it holds.

use std::ops::Range;

use crate::seed::{Attributes, Document, Value};

pub(super) const SERVICE_URL: &[&str] = &["service", "url"];

pub(super) const MAX_ATTRIBUTES: usize = 10_000;

pub(super) type Path<'a> = Vec<&'a str>;

/// A range narrows a place to those bytes of its text.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Place<'a> {
    /// A key and all below it. The key may be absent.
    Key(Path<'a>),
    Value(Path<'a>, Option<Range<usize>>),
    Text(&'a str, Option<Range<usize>>),
    /// A block's link, attributes or anything else of it that is not its text.
    Block(&'a str),
    /// Where a guide belongs.
    Body,
}

impl<'a> Place<'a> {
    pub(super) fn value(path: &[&'a str]) -> Self {
        Self::Value(path.to_vec(), None)
    }

    pub(super) fn part(&self, range: Range<usize>) -> Self {
        match self {
            Self::Value(path, _) => Self::Value(path.clone(), Some(range)),
            Self::Text(id, _) => Self::Text(id, Some(range)),
            whole => whole.clone(),
        }
    }

    pub(super) fn path(&self) -> Option<&[&'a str]> {
        match self {
            Self::Key(path) | Self::Value(path, _) => Some(path),
            _ => None,
        }
    }

    pub(super) fn key(&self) -> Option<String> {
        self.path().map(dotted)
    }

    pub(super) fn block(&self) -> Option<&'a str> {
        match self {
            Self::Text(id, _) | Self::Block(id) => Some(id),
            _ => None,
        }
    }

    pub(super) fn overlaps(&self, other: &Place) -> bool {
        let meet = |a: &Option<Range<usize>>, b: &Option<Range<usize>>| {
            a.as_ref().zip(b.as_ref()).is_none_or(|(a, b)| a.start < b.end && b.start < a.end)
        };
        let holds = |outer: &Place, inner: &Place| matches!((outer, inner.path()), (Place::Key(key), Some(path)) if path.starts_with(key));
        match (self, other) {
            (Self::Value(a, part), Place::Value(b, other)) => a == b && meet(part, other),
            (Self::Text(a, part), Place::Text(b, other)) => a == b && meet(part, other),
            _ => self == other || holds(self, other) || holds(other, self),
        }
    }
}

pub(super) fn dotted(path: &[&str]) -> String {
    path.join(".").trim_end_matches('.').to_owned()
}

pub(super) struct Attribute<'a> {
    pub path: Path<'a>,
    pub value: &'a Value,
}

impl<'a> Attribute<'a> {
    pub(super) fn name(&self) -> &'a str {
        self.path.last().copied().unwrap_or_default()
    }
}

/// Every attribute at any depth, each before those below it, up to one past the limit.
pub(super) fn attributes(map: &Attributes) -> Vec<Attribute<'_>> {
    let mut all = Vec::new();
    each_attribute(map, &mut |path, value| {
        all.extend((all.len() <= MAX_ATTRIBUTES).then(|| Attribute { path: path.to_vec(), value }))
    });
    all
}

fn each_attribute<'a>(map: &'a Attributes, visit: &mut impl FnMut(&[&'a str], &'a Value)) {
    fn walk<'a>(
        path: &mut Path<'a>,
        key: &'a str,
        value: &'a Value,
        visit: &mut impl FnMut(&[&'a str], &'a Value),
    ) {
        path.push(key);
        visit(path, value);
        match value {
            Value::Map(map) => map.iter().for_each(|(key, item)| walk(path, key, item, visit)),
            Value::List(items) => items.iter().for_each(|item| walk(path, "", item, visit)),
            _ => {}
        }
        path.pop();
    }
    let mut path = Vec::new();
    map.iter().for_each(|(key, value)| walk(&mut path, key, value, visit));
}

/// Calls `visit` with all the text that a document holds, seen by readers or not.
pub(super) fn each_text<'a>(document: &'a Document, mut visit: impl FnMut(&Place<'a>, &'a str)) {
    each_attribute(&document.metadata, &mut |path, value| {
        visit(&Place::Key(path.to_vec()), path[path.len() - 1]);
        if let Some(text) = value.as_text() {
            visit(&Place::value(path), text);
        }
    });
    for block in document.blocks() {
        visit(&Place::Text(&block.id, None), &block.text);
        let marks = block.annotations.iter().map(|mark| (&mark.kind, &mark.link, &mark.attributes));
        let place = Place::Block(&block.id);
        visit(&place, &block.id);
        for (kind, link, map) in marks.chain([(&block.kind, &block.link, &block.attributes)]) {
            visit(&place, kind);
            visit(&place, link);
            each_attribute(map, &mut |path, value| {
                visit(&place, path[path.len() - 1]);
                visit(&place, value.as_text().unwrap_or_default());
            });
        }
    }
}

pub(super) fn lookup<'a>(map: &'a Attributes, path: &[&str]) -> Option<&'a Value> {
    let (first, rest) = path.split_first()?;
    rest.iter().try_fold(map.get(*first)?, |value, key| value.as_map()?.get(*key))
}
