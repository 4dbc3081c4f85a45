//! A document's blocks as HTML. An agent reads all of a guide, so a person is shown all of it:
//! link targets, stray table cells and unknown blocks too. Nothing is loaded from elsewhere.

mod code;
mod inline;
mod table;

use std::{
    borrow::Cow,
    collections::HashSet,
    fmt::{self, Write},
};

use icu_properties::{CodePointMapData, props::BidiClass};

use super::text::{clip, write_marked};
use crate::seed::{Attributes, Block, Value, markdown::is_rule};

/// Attributes that only lay a block out. Any other, or one of these holding a sentence, is shown.
const LAYOUT: [&str; 14] = [
    "alignment",
    "childrenType",
    "columnCount",
    "columnId",
    "isHeader",
    "language",
    "level",
    "listLevel",
    "size",
    "start",
    "style",
    "textAlignment",
    "view",
    "width",
];

/// An address as its own text, and as a link if it may be followed.
pub(super) fn address(link: &str) -> Result<String, fmt::Error> {
    let mut html = String::new();
    inline::write_anchor(&mut html, link, |out| write_marked(out, &clip(link, 100)))?;
    Ok(html)
}

/// One for each page, since it holds the page's allowance for colouring code.
#[derive(Default)]
pub(super) struct Renderer {
    out: String,
    highlighter: code::Highlighter,
    /// The ids given to headings, if they get any.
    anchors: Option<HashSet<String>>,
}

impl Renderer {
    /// For a guide, whose links may lead to its headings.
    pub(super) fn with_anchors() -> Self {
        Self { anchors: Some(HashSet::new()), ..Self::default() }
    }

    /// `blocks` under an `<h2>`. `children_type` is their parent's attribute.
    pub(super) fn blocks(
        &mut self,
        blocks: &[Block],
        children_type: Option<&str>,
    ) -> Result<String, fmt::Error> {
        self.list(blocks, children_type, 1, 3)?;
        Ok(std::mem::take(&mut self.out))
    }

    /// A template file with its front matter coloured, for the inside of a `<pre>`.
    pub(super) fn file(&mut self, source: &str) -> Result<String, fmt::Error> {
        let (keys, body) = source.split_at(source.find("\n---\n").map_or(0, |at| at + 5));
        self.highlighter.write(&mut self.out, keys, "yaml")?;
        write_marked(&mut self.out, body)?;
        Ok(std::mem::take(&mut self.out))
    }

    /// For the inside of a `<pre>`.
    pub(super) fn typescript(&mut self, source: &str) -> Result<String, fmt::Error> {
        self.highlighter.write(&mut self.out, source, "ts")?;
        Ok(std::mem::take(&mut self.out))
    }

    fn list(
        &mut self,
        blocks: &[Block],
        style: Option<&str>,
        start: usize,
        level: usize,
    ) -> fmt::Result {
        let numbered =
            if start == 1 { "<ol>".into() } else { Cow::from(format!(r#"<ol start="{start}">"#)) };
        let (outer, item) = match style {
            _ if blocks.is_empty() => return Ok(()),
            Some("Ordered") => ([&*numbered, "</ol>"], ["<li>", "</li>"]),
            Some("Unordered") => (["<ul>", "</ul>"], ["<li>", "</li>"]),
            Some("Blockquote") => (["<blockquote>", "</blockquote>"], ["", ""]),
            Some("Grid") => ([r#"<div class="grid">"#, "</div>"], ["<div>", "</div>"]),
            _ => (["", ""], ["", ""]),
        };
        // `dir="auto"` would skip the items, which have a direction of their own.
        match outer[0].strip_suffix('>').filter(|_| is_right_to_left(&blocks[0].text)) {
            Some(start) => write!(self.out, r#"{start} dir="rtl">"#)?,
            None => self.out.push_str(outer[0]),
        }
        for block in blocks {
            self.out.push_str(item[0]);
            self.block(block, level)?;
            self.out.push_str(item[1]);
        }
        self.out.push_str(outer[1]);
        Ok(())
    }

    fn block(&mut self, block: &Block, level: usize) -> fmt::Result {
        self.content(block, level)?;
        match block.kind.as_str() {
            "Table" => self.table(block, level),
            kind => {
                let level = level + usize::from(kind == "Heading");
                self.list(
                    &block.children,
                    block.attribute("childrenType"),
                    block.list_start(),
                    level,
                )
            }
        }
    }

    /// Everything but the children.
    fn content(&mut self, block: &Block, level: usize) -> fmt::Result {
        let tag = match block.kind.as_str() {
            "Code" => return self.code(block, block.attribute("language").unwrap_or_default()),
            "Math" => return self.code(block, "TeX"),
            "Heading" => ["h3", "h4", "h5", "h6"][level.clamp(3, 6) - 3],
            "" | "Paragraph" | "Group" | "Slot" | "Table" | "TableRow" | "TableColumn" => "p",
            _ => return self.attachment(block),
        };
        if is_rule(block) {
            self.out.push_str("<hr>");
        } else if !block.text.is_empty() || !block.annotations.is_empty() {
            let anchors = self.anchors.as_mut().filter(|_| block.kind == "Heading");
            match anchors.map(|taken| (inline::anchor(&block.text), taken)) {
                Some((id, taken)) if !taken.contains(&id) => {
                    write!(self.out, r#"<{tag} id="{id}" dir="auto">"#)?;
                    taken.insert(id);
                }
                _ => write!(self.out, r#"<{tag} dir="auto">"#)?,
            }
            inline::write(&mut self.out, &block.text, &block.annotations)?;
            write!(self.out, "</{tag}>")?;
        }
        self.remainder(block)
    }

    fn code(&mut self, block: &Block, language: &str) -> fmt::Result {
        self.out.push_str(r#"<figure class="code">"#);
        if !language.is_empty() {
            self.out.push_str("<figcaption>");
            write_marked(&mut self.out, language)?;
            self.out.push_str("</figcaption>");
        }
        self.out.push_str(r#"<pre tabindex="0"><code>"#);
        self.highlighter.write(&mut self.out, &block.text, language)?;
        self.out.push_str("</code></pre></figure>");
        inline::write(&mut self.out, "", &block.annotations)?;
        self.remainder(block)
    }

    /// Images, files, embeds, queries and unknown types are named, never fetched.
    fn attachment(&mut self, block: &Block) -> fmt::Result {
        self.out.push_str(r#"<div class="attachment"><span class="chip">"#);
        write_marked(&mut self.out, &block.kind)?;
        self.out.push_str("</span> ");
        inline::write(&mut self.out, &block.text, &block.annotations)?;
        self.remainder(block)?;
        if matches!(block.kind.as_str(), "Embed" | "Query") {
            self.out.push_str(
                "<small>What this pulls in is not covered by the signatures here.</small>",
            );
        }
        self.out.write_str("</div>")
    }

    /// The block's link, and its attributes that say something.
    fn remainder(&mut self, block: &Block) -> fmt::Result {
        if !block.link.is_empty() {
            self.out.push_str(r#"<p class="target">"#);
            inline::write_address(&mut self.out, &block.link)?;
            self.out.push_str("</p>");
        }
        let is_caption = |key: &str| key == "language" && block.kind == "Code";
        write_attributes(&mut self.out, &block.attributes, |key, value| {
            let is_word = match value {
                Value::Text(text) => text.len() <= 24 && !text.contains(' '),
                Value::Map(_) | Value::List(_) => false,
                _ => true,
            };
            (is_word && LAYOUT.contains(&key)) || (is_caption(key) && value.as_text().is_some())
        })
    }
}

/// By its first letter that has a direction.
fn is_right_to_left(text: &str) -> bool {
    let mut classes = text.chars().map(|c| CodePointMapData::<BidiClass>::new().get(c));
    let leftward = [BidiClass::RightToLeft, BidiClass::ArabicLetter];
    classes
        .find(|class| *class == BidiClass::LeftToRight || leftward.contains(class))
        .is_some_and(|it| leftward.contains(&it))
}

fn write_attributes(
    out: &mut String,
    attributes: &Attributes,
    skip: impl Fn(&str, &Value) -> bool,
) -> fmt::Result {
    for (key, value) in attributes.iter().filter(|(key, value)| !skip(key, value)) {
        let value = match value {
            Value::Null => continue,
            Value::Text(text) if text.is_empty() => continue,
            Value::Text(text) => text.clone(),
            other => serde_json::to_string(other).map_err(|_| fmt::Error)?,
        };
        out.push_str(r#"<span class="target attribute">"#);
        write_marked(out, &format!("{key}: {value}"))?;
        out.push_str("</span>");
    }
    Ok(())
}

#[cfg(test)]
mod tests;
