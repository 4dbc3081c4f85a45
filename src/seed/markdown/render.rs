//! Writes a document as Markdown with front matter.

use std::collections::HashMap;

use serde_yaml::{Mapping, Value as Yaml};

use super::{
    marker::is_id,
    render_inline::{destination, fence, inline, is_mention},
    tree::START,
};
use crate::seed::{Attributes, Block, Document, Value};

/// The order in which people write keys. Others follow, sorted.
const KEY_ORDER: [&str; 19] = [
    "name",
    "summary",
    "description",
    "category",
    "tags",
    "homepage",
    "repository",
    "license",
    "icon",
    "mirroredFrom",
    "executor",
    "service",
    "url",
    "auth",
    "secrets",
    "params",
    "default",
    "choices",
    "mode",
];

/// Past this many columns, rows list only the cells they have: an empty grid can be huge.
const MAX_GRID_COLUMNS: usize = 32;

pub fn render(document: &Document) -> String {
    front_matter(&document.metadata) + &render_blocks(&document.content)
}

pub fn render_blocks(blocks: &[Block]) -> String {
    let mut writer = Writer { out: String::new() };
    writer.siblings(blocks, "", 1);
    writer.out
}

/// Seed has no block for a horizontal rule, so it is a paragraph that holds one as typed.
pub fn is_rule(block: &Block) -> bool {
    let is_made_of = |mark| {
        block.text.starts_with(mark)
            && block.text.trim_matches([mark, ' ']).is_empty()
            && block.text.matches(mark).count() >= 3
    };
    block.kind == "Paragraph"
        && block.link.is_empty()
        && block.annotations.is_empty()
        && ['-', '*', '_'].into_iter().any(is_made_of)
}

fn front_matter(metadata: &Attributes) -> String {
    format!("---\n{}---\n", render_attributes(metadata))
}

/// As YAML.
pub fn render_attributes(metadata: &Attributes) -> String {
    serde_yaml::to_string(&map_to_yaml(metadata)).unwrap_or_default()
}

fn map_to_yaml(map: &Attributes) -> Yaml {
    let items: Option<Vec<Yaml>> =
        (0..map.len()).map(|index| map.get(&index.to_string()).map(to_yaml)).collect();
    if let Some(items) = items.filter(|items| !items.is_empty()) {
        return Yaml::Sequence(items);
    }
    let mut entries: Vec<_> = map.iter().collect();
    entries.sort_by_key(|(key, _)| {
        KEY_ORDER.iter().position(|known| known == key).unwrap_or(usize::MAX)
    });
    entries
        .into_iter()
        .map(|(key, value)| (key.as_str().into(), to_yaml(value)))
        .collect::<Mapping>()
        .into()
}

fn to_yaml(value: &Value) -> Yaml {
    match value {
        Value::Map(map) => map_to_yaml(map),
        other => serde_yaml::to_value(other).unwrap_or_default(),
    }
}

struct Writer {
    out: String,
}

impl Writer {
    fn line(&mut self, prefix: &str, text: &str) {
        self.out.push_str(if text.is_empty() { prefix.trim_end() } else { prefix });
        self.out.push_str(text);
        self.out.push('\n');
    }

    fn siblings(&mut self, blocks: &[Block], indent: &str, level: usize) {
        for (index, block) in blocks.iter().enumerate() {
            if index > 0 {
                self.line(indent, "");
            }
            self.block(block, indent, indent, level);
        }
    }

    /// `lead` starts the first line, and `indent` the others.
    fn block(&mut self, block: &Block, lead: &str, indent: &str, level: usize) {
        // After a list's `- `, a rule would swallow the mark.
        let lines = match is_rule(block) && lead == indent && self.marker(block).is_empty() {
            true => block.text.clone(),
            false => self.own_lines(block, level),
        };
        let is_bare_holder = lines.is_empty() && lead == indent;
        if !is_bare_holder {
            for (index, line) in lines.split('\n').enumerate() {
                self.line(if index == 0 { lead } else { indent }, line);
            }
        }
        let children: Vec<&Block> = block
            .children
            .iter()
            .filter(|child| {
                block.kind != "Table" || !matches!(child.kind.as_str(), "TableRow" | "TableColumn")
            })
            .collect();
        let level = level + usize::from(block.kind == "Heading");
        for (index, child) in children.into_iter().enumerate() {
            let (mark, continued) = match block.attribute("childrenType") {
                Some("Unordered") => ("- ".to_owned(), "  ".to_owned()),
                Some("Ordered") => {
                    let number = format!("{}. ", block.list_start() + index);
                    let spaces = " ".repeat(number.len());
                    (number, spaces)
                }
                Some("Blockquote") => ("> ".to_owned(), "> ".to_owned()),
                _ => Default::default(),
            };
            let (child_lead, child_indent) =
                (format!("{indent}{mark}"), format!("{indent}{continued}"));
            if index > 0 && mark == continued {
                self.line(&child_indent, "");
            } else if index == 0 && !is_bare_holder && (lead == indent || mark == continued) {
                self.line(indent, "");
            }
            self.block(child, &child_lead, &child_indent, level);
        }
    }

    fn own_lines(&self, block: &Block, level: usize) -> String {
        let marker = self.marker(block);
        let text = || inline(&block.text, &block.annotations);
        match block.kind.as_str() {
            "Code" => {
                let fence = fence(&block.text, 3);
                let language =
                    block.attribute("language").unwrap_or_default().replace(['`', '\n', '\r'], " ");
                format!("{fence}{language}{marker}\n{}\n{fence}", block.text)
            }
            "Math" => format!("$${marker}\n{}\n$$", block.text),
            "Table" => format!("{marker}\n{}", table(block)).trim().to_owned(),
            "Heading" => format!("{} {}{marker}", "#".repeat(level.min(6)), text()),
            "Image" => format!("{}{marker}", image(block)),
            "Embed" if block.text.is_empty() && is_mention(&block.link) => {
                format!("<{}>{marker}", block.link)
            }
            _ if !block.link.is_empty() => {
                format!("[{}]({}){marker}", text(), destination(&block.link))
            }
            _ => format!("{}{marker}", text()).trim_start().to_owned(),
        }
    }

    fn marker(&self, block: &Block) -> String {
        let is_markdown = matches!(
            block.kind.as_str(),
            "" | "Paragraph" | "Heading" | "Code" | "Math" | "Table" | "Image"
        );
        let mut attributes = block.attributes.clone();
        attributes
            .retain(|key, _| !matches!(key.as_str(), "childrenType" | "language" | "columnId"));
        if block.attribute("childrenType") == Some("Ordered") && block.list_start() != 1 {
            attributes.remove(START);
        }
        if is_markdown && attributes.is_empty() {
            return String::new();
        }
        let mut marker = format!(" <!-- id:{}", if is_id(&block.id) { &block.id } else { "_" });
        if !is_markdown && is_id(&block.kind) {
            marker += &format!(" type:{}", block.kind);
        }
        if !attributes.is_empty() {
            let json = serde_json::to_string(&attributes).unwrap_or_default();
            marker += &format!(
                " attrs:{}",
                json.replace('<', "\\u003c").replace('>', "\\u003e").replace('`', "\\u0060")
            );
        }
        marker + " -->"
    }
}

/// A link over the whole caption goes around the image.
fn image(block: &Block) -> String {
    let length = block.text.chars().count() as i32;
    let mut styles = block.annotations.clone();
    let whole = styles
        .iter()
        .position(|mark| mark.kind == "Link" && mark.starts == [0] && mark.ends == [length]);
    let link = whole.map(|at| styles.remove(at).link);
    let image = format!("![{}]({})", inline(&block.text, &styles), destination(&block.link));
    link.map_or(image.clone(), |link| format!("[{image}]({})", destination(&link)))
}

fn table(table: &Block) -> String {
    let of_kind = |kind| table.children.iter().filter(move |child| child.kind == kind);
    let columns: HashMap<&str, usize> =
        of_kind("TableColumn").map(|column| column.id.as_str()).zip(0..).collect();
    let width = of_kind("TableColumn").count();
    let row_line = |row: &Block| {
        let mut cells = vec![String::new(); if width <= MAX_GRID_COLUMNS { width } else { 0 }];
        for cell in &row.children {
            let text = inline(&cell.text, &cell.annotations).replace('|', "\\|");
            let column = cell.attribute("columnId").and_then(|id| columns.get(id));
            match column.and_then(|&index| cells.get_mut(index)).filter(|slot| slot.is_empty()) {
                Some(slot) => *slot = text,
                None => cells.push(text),
            }
        }
        format!("| {} |\n", cells.join(" | "))
    };
    let mut rows = of_kind("TableRow").peekable();
    let header = rows.next_if(|row| row.attributes.get("isHeader") == Some(&Value::Bool(true)));
    let mut out = header.map_or_else(|| "| ".repeat(width) + "|\n", row_line);
    out += &("| --- ".repeat(width) + "|\n");
    out.extend(rows.map(row_line));
    out
}
