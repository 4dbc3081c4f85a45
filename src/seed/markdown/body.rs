//! Reads CommonMark into blocks.

use std::{cell::Cell, iter::Peekable, ops::Range};

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag};

use super::{
    SourceMap, SyntaxError,
    inline::{Inline, is_inline},
    marker::{Marker, Subject},
    source_map::BlockSource,
    tree::{Ids, Node, START, attach, into_blocks, into_sections, too_deep},
};
use crate::seed::{Block, Document, Value};

/// A block is about three of the parser's events. No more would fit in one signed change.
const MAX_EVENTS: usize = 300_000;
/// A list or a quote takes the memory of four blocks.
const EVENTS_PER_HOLDER: usize = 12;
/// The parser builds its whole tree first, with up to two nodes for each punctuation mark or line.
const MAX_MARKS: usize = 500_000;
/// Text that is parsed again, as an indented block is, costs a mark for so many bytes.
const BYTES_PER_MARK: usize = 16;

/// What the rest of a guide may still have.
struct Budget {
    events: Cell<usize>,
    marks: Cell<usize>,
}

pub(super) fn read(
    text: &str,
    range: Range<usize>,
    map: &mut SourceMap,
) -> Result<Vec<Block>, SyntaxError> {
    let outer = BlockSource { pieces: vec![(0, range.start)], range: range.clone() };
    let budget = Budget { events: MAX_EVENTS.into(), marks: MAX_MARKS.into() };
    let mut nodes = read_within(&text[range], &outer, 0, &budget)?;
    Ids::default().assign(&mut nodes);
    into_blocks(nodes, 1, map)
}

/// Reads `text`, which lies in an outer text as `outer` says.
fn read_within(
    text: &str,
    outer: &BlockSource,
    depth: usize,
    budget: &Budget,
) -> Result<Vec<Node>, SyntaxError> {
    let marks = text.bytes().filter(|byte| byte.is_ascii_punctuation() || *byte == b'\n').count();
    let Some(left) = budget.marks.get().checked_sub(marks.max(text.len() / BYTES_PER_MARK)) else {
        let message = "the guide has more than 500,000 punctuation marks and lines";
        return Err(SyntaxError::new(outer.span(0..0), message, "shorten it"));
    };
    budget.marks.set(left);
    let parser = Parser::new_ext(text, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH);
    let mut reached = 0;
    let mut events = parser.into_offset_iter().take_while(|(event, range)| {
        reached = range.start;
        let holds_blocks = matches!(event, Event::Start(Tag::List(_) | Tag::BlockQuote(_)));
        let cost = if holds_blocks { EVENTS_PER_HOLDER } else { 1 };
        budget.events.replace(budget.events.get().saturating_sub(cost)) > 0
    });
    let mut nodes =
        Reader { text, events: (&mut events as Events).peekable(), budget }.blocks(depth);
    if budget.events.get() == 0 {
        let message = "the guide has too many blocks, cells and styles";
        nodes =
            Err(SyntaxError::new(reached..reached, message, "keep it under about 100,000 of them"));
    }
    let mut nodes =
        nodes.map_err(|error| SyntaxError { range: outer.span(error.range), ..error })?;
    nodes.iter_mut().for_each(|node| node.relocate(outer));
    Ok(nodes)
}

type Events<'a, 'text> = &'a mut dyn Iterator<Item = (Event<'text>, Range<usize>)>;

struct Reader<'a, 'text> {
    text: &'text str,
    events: Peekable<Events<'a, 'text>>,
    budget: &'a Budget,
}

impl Reader<'_, '_> {
    /// Reads to the end of the current container.
    fn blocks(&mut self, depth: usize) -> Result<Vec<Node>, SyntaxError> {
        let mut nodes = Vec::new();
        loop {
            // A tight list's items have text with no paragraph around it.
            self.paragraphs(&mut nodes);
            let Some((event, range)) = self.events.next() else { break };
            match event {
                Event::End(_) => break,
                _ if depth > Document::MAX_DEPTH => return Err(too_deep(range)),
                Event::Start(Tag::Paragraph) => {
                    let count = nodes.len();
                    self.paragraphs(&mut nodes);
                    self.events.next();
                    if let Some(math) = self.math(range) {
                        nodes.splice(count.., [math]);
                    }
                }
                Event::Start(Tag::Heading { level, .. }) => {
                    nodes.push(Node {
                        level: Some(level),
                        ..self.inline("Heading", range.start).finish()
                    });
                }
                Event::Start(Tag::List(first)) => {
                    let items = self.items(depth)?;
                    let style = if first.is_some() { "Ordered" } else { "Unordered" };
                    let holder = attach(&mut nodes, items, style, range);
                    if let Some(first) = first.filter(|first| *first != 1) {
                        holder
                            .attributes
                            .entry(START.into())
                            .or_insert(Value::Integer(first as i64));
                    }
                }
                Event::Start(Tag::BlockQuote(_)) => {
                    attach(&mut nodes, self.blocks(depth + 1)?, "Blockquote", range);
                }
                Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) => {
                    let mut code = self.verbatim("Code", range);
                    let (language, marker) = Marker::trailing(&info);
                    if !language.is_empty() {
                        code.block.attributes.insert("language".into(), language.into());
                    }
                    marker.into_iter().for_each(|marker| marker.apply(&mut code.block));
                    nodes.push(code);
                }
                Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)) => {
                    let code = self.verbatim("Code", range);
                    // Seed's export indents a paragraph's children, which is not meant as code.
                    let first_line = code.block.text.lines().next().unwrap_or_default();
                    match Marker::trailing(first_line).1 {
                        Some(_) => nodes.extend(read_within(
                            &code.block.text,
                            &code.source,
                            depth + 1,
                            self.budget,
                        )?),
                        None => nodes.push(code),
                    }
                }
                Event::Start(Tag::HtmlBlock) => nodes.push(self.html(range)),
                Event::Start(Tag::Table(_)) => {
                    let marked = nodes.pop_if(|node| {
                        node.block.text.is_empty()
                            && node.block.kind == "Paragraph"
                            && node.children.is_empty()
                            && !node.ends_section
                    });
                    let mut table = self.table(range);
                    table.block =
                        Block { kind: table.block.kind, ..marked.unwrap_or_default().block };
                    nodes.push(table);
                }
                _ => {
                    // Seed has no block for a horizontal rule.
                    let mut rule = Node::new("Paragraph", range.clone());
                    rule.push_text(self.text[range.clone()].trim(), range.start);
                    nodes.push(rule);
                }
            }
        }
        Ok(into_sections(self.nest_by_indent(nodes)))
    }

    /// Seed's export indents a block's children, which CommonMark reads as its siblings.
    fn nest_by_indent(&self, nodes: Vec<Node>) -> Vec<Node> {
        let column = |node: &Node| {
            let (before, rest) = self.text.split_at_checked(node.source.range.start)?;
            let own =
                before.rsplit('\n').next()?.len() + rest.len() - rest.trim_start_matches(' ').len();
            (!node.block.id.is_empty()).then_some(own)
        };
        let is_section = |node: &Node| node.level.is_some() || node.ends_section;
        let mut nested: Vec<Node> = Vec::new();
        for node in nodes {
            let own = column(&node).filter(|_| !is_section(&node));
            let holds = |other: &Node| {
                !is_section(other) && column(other).is_some_and(|above| Some(above) < own)
            };
            let Some(mut parent) = nested.last_mut().filter(|last| holds(last)) else {
                nested.push(node);
                continue;
            };
            for _ in 0..Document::MAX_DEPTH {
                if parent.children.last().is_some_and(holds) {
                    let last = parent.children.len() - 1;
                    parent = &mut parent.children[last];
                }
            }
            parent.adopt(node);
        }
        nested
    }

    fn paragraphs(&mut self, nodes: &mut Vec<Node>) {
        let mut current: Option<Inline> = None;
        while let Some((event, range)) = self.events.next_if(|(event, _)| is_inline(event)) {
            match current.take_if(|inline| event == Event::SoftBreak && inline.is_marked()) {
                Some(marked) => nodes.push(marked.finish()),
                None => current
                    .get_or_insert_with(|| Inline::new("Paragraph", range.start))
                    .push(event, range, self.text),
            }
        }
        nodes.extend(current.map(Inline::finish));
    }

    fn inline(&mut self, kind: &str, start: usize) -> Inline {
        let mut inline = Inline::new(kind, start);
        for (event, range) in self.events.by_ref().take_while(|(event, _)| is_inline(event)) {
            inline.push(event, range, self.text);
        }
        inline
    }

    fn math(&self, range: Range<usize>) -> Option<Node> {
        let (opening, rest) = self.text[range.clone()].strip_prefix("$$")?.split_once('\n')?;
        let (leftover, marker) = Marker::trailing(opening.trim());
        let tex = rest.trim_end().strip_suffix("$$").filter(|_| leftover.is_empty())?;
        let mut node = Node::new("Math", range.clone());
        node.push_text(&tex.trim_end().replace('\r', ""), range.end - rest.len());
        marker.into_iter().for_each(|marker| marker.apply(&mut node.block));
        Some(node)
    }

    fn items(&mut self, depth: usize) -> Result<Vec<Node>, SyntaxError> {
        let mut items = Vec::new();
        while let Some((Event::Start(Tag::Item), range)) = self.events.next() {
            let mut blocks = self.blocks(depth + 1)?.into_iter();
            let mut item = blocks.next().unwrap_or_else(|| Node::new("Paragraph", range));
            blocks.for_each(|block| item.adopt(block));
            items.push(item);
        }
        Ok(items)
    }

    fn verbatim(&mut self, kind: &str, range: Range<usize>) -> Node {
        let mut node = Node::new(kind, range);
        while let Some((Event::Text(text) | Event::Html(text), range)) = self.events.next() {
            node.push_text(&text, range.start);
        }
        if node.block.text.ends_with('\n') {
            node.block.text.pop();
        }
        node
    }

    fn html(&mut self, range: Range<usize>) -> Node {
        let mut node = self.verbatim("Paragraph", range);
        let html = std::mem::take(&mut node.block.text);
        let (text, marker) = Marker::trailing(&html);
        node.block.text = text.into();
        if let Some(marker) = marker {
            node.ends_section = marker.subject == Subject::End && text.is_empty();
            marker.apply(&mut node.block);
        }
        node
    }

    /// Cells get their `columnId` once the columns have ids.
    fn table(&mut self, range: Range<usize>) -> Node {
        let mut table = Node::new("Table", range);
        while let Some((Event::Start(tag), range)) = self.events.next() {
            let mut row = Node::new("TableRow", range);
            while let Some((Event::Start(Tag::TableCell), range)) = self.events.next() {
                let (mut cell, mut column) = self.inline("Paragraph", range.start).finish_cell();
                if !cell.block.id.is_empty() {
                    row.block.id = std::mem::take(&mut cell.block.id);
                }
                if tag == Tag::TableHead {
                    column.block.kind = "TableColumn".into();
                    column.source.range = range;
                    table.children.push(column);
                }
                row.children.push(cell);
            }
            if tag == Tag::TableHead {
                if row.children.iter().all(|cell| cell.block.text.is_empty()) {
                    continue;
                }
                row.block.attributes.insert("isHeader".into(), Value::Bool(true));
            }
            table.children.push(row);
        }
        table
    }
}
