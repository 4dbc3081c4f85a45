//! Markdown with YAML front matter, to and from a [`Document`].

mod body;
mod front_matter;
mod inline;
mod marker;
mod render;
mod render_inline;
mod source_map;
mod tree;
mod yaml;
mod yaml_error;

use std::{borrow::Cow, ops::Range};

pub use render::{is_rule, render, render_attributes, render_blocks};
pub use source_map::{Edit, Misread, MisreadCause, SourceMap};

use super::{Attributes, Document, Value};

/// How a file holds a document.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Markdown,
    /// The front matter alone.
    Yaml,
}

impl Form {
    /// What a file's extension says, if anything.
    pub fn of(file_name: &str) -> Option<Self> {
        match file_name.rsplit_once('.')?.1.to_ascii_lowercase().as_str() {
            "yaml" | "yml" => Some(Self::Yaml),
            "md" | "markdown" => Some(Self::Markdown),
            _ => None,
        }
    }
}

/// Why a file is no document. The message may quote the file.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct SyntaxError {
    pub message: String,
    pub help: String,
    pub range: Range<usize>,
    pub fix: Option<Edit>,
}

impl SyntaxError {
    pub fn new(range: Range<usize>, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { message: message.into(), help: help.into(), range, fix: None }
    }
}

#[derive(Debug)]
pub struct Parsed {
    /// What publishing signs. Seed stores no null and no empty map.
    pub document: Document,
    /// The attributes as written: a key with no value is still here, for a linter to point at.
    pub written: Attributes,
    pub map: SourceMap,
}

impl Parsed {
    pub fn into_document(self) -> Document {
        self.document
    }
}

fn prune(attributes: &mut Attributes) {
    attributes.retain(|_, value| match value {
        Value::Map(map) => {
            prune(map);
            !map.is_empty()
        }
        value => *value != Value::Null,
    });
}

pub fn parse(text: &str, form: Form) -> Result<Parsed, SyntaxError> {
    let text = &*without_lone_returns(text);
    let (yaml, body) = front_matter::split(text, form)?;
    let closing = yaml.end..text[..body.start].trim_end().len().max(yaml.end);
    let mut map = SourceMap { closing, ..SourceMap::default() };
    let written = yaml::read(text, yaml, &mut map)?;
    let mut metadata = written.clone();
    prune(&mut metadata);
    let content = body::read(text, body, &mut map)?;
    Ok(Parsed { document: Document { metadata, content }, written, map })
}

/// The text between a Markdown file's `---` lines, whether or not it is valid YAML.
pub fn front_matter(text: &str) -> Option<&str> {
    let (yaml, _) = front_matter::split(text, Form::Markdown).ok()?;
    Some(&text[yaml])
}

/// Whether a comment is one that Seed's export puts on a block, and says nothing else.
pub fn is_marker(comment: &str) -> bool {
    !comment.contains(" attrs:") && marker::Marker::parse(comment).is_some()
}

/// Makes a lone carriage return a line feed, which moves no offset.
pub fn without_lone_returns(text: &str) -> Cow<'_, str> {
    if text.match_indices('\r').all(|(at, _)| text[at..].starts_with("\r\n")) {
        return text.into();
    }
    let lines: Vec<String> = text.split("\r\n").map(|line| line.replace('\r', "\n")).collect();
    lines.join("\r\n").into()
}
