//! A template's body: a guide and, for the `code` executor, its tools.

use serde::{Deserialize, Serialize};

use super::limits::{MAX_NAME_CHARS, MAX_TEXT_CHARS, cut};
use crate::seed::{Block, Document};

/// One TypeScript block of a `code` template.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[deny(missing_docs)]
pub struct CodeTool {
    /// Its default function's name, else the heading above it, else `tool`. Two may be the same.
    pub name: String,
    /// The last paragraph between that heading, or the tool before, and this one.
    pub description: String,
    /// A module whose default export is the tool.
    pub code: String,
}

pub fn code_tools(document: &Document) -> Vec<CodeTool> {
    let (mut heading, mut paragraph, mut tools) = ("tool", "", Vec::new());
    for block in document.blocks().filter(|block| !block.text.is_empty()) {
        match &*block.kind {
            "Heading" => (heading, paragraph) = (&block.text, ""),
            "Paragraph" => paragraph = &block.text,
            _ if is_tool(document, block) => tools.push(CodeTool {
                name: cut(function_name(&block.text).unwrap_or(heading), MAX_NAME_CHARS),
                description: cut(std::mem::take(&mut paragraph), MAX_TEXT_CHARS),
                code: block.text.clone(),
            }),
            _ => {}
        }
    }
    tools
}

fn function_name(code: &str) -> Option<&str> {
    let export = code.lines().find_map(|line| line.strip_prefix("export default "))?;
    let name = export.trim_start_matches("async ").strip_prefix("function ")?;
    name.split(['(', '<', ' ']).next().filter(|name| !name.is_empty())
}

/// Every block's text, a line each.
pub fn guide_text(document: &Document) -> String {
    let texts = document.blocks().map(|block| block.text.as_str()).filter(|text| !text.is_empty());
    texts.collect::<Vec<_>>().join("\n")
}

/// The TypeScript blocks of a `code` template. Under another executor they are only examples.
pub fn tools(document: &Document) -> impl Iterator<Item = &Block> {
    document.blocks().filter(|block| is_tool(document, block))
}

pub(crate) fn is_tool(document: &Document, block: &Block) -> bool {
    is_code_in(block, &["ts", "typescript"]) && document.text("executor") == Some("code")
}

/// Whether this is a code block in one of the languages. `""` stands for none given.
pub(crate) fn is_code_in(block: &Block, languages: &[&str]) -> bool {
    let language = || {
        block
            .attribute("language")
            .and_then(|info| info.split_whitespace().next())
            .unwrap_or_default()
    };
    block.kind == "Code" && languages.iter().any(|known| known.eq_ignore_ascii_case(language()))
}

pub(super) fn first_sentence(document: &Document) -> Option<&str> {
    let mut paragraphs =
        document.blocks().filter(|block| block.kind == "Paragraph").map(|block| block.text.trim());
    let text = paragraphs.find(|text| !text.is_empty() && !text.starts_with("<!--"))?;
    let ends_sentence = |&(at, mark): &(usize, &str)| {
        let rest = &text[at + mark.len()..];
        // A lower-case word after a full stop follows an abbreviation.
        !mark.is_ascii()
            || (rest.starts_with(char::is_whitespace)
                && !rest.trim_start().starts_with(char::is_lowercase))
    };
    let end = text.match_indices(['.', '!', '?', '。', '！', '？']).find(ends_sentence);
    Some(end.map_or(text, |(at, mark)| &text[..at + mark.len()]))
}
