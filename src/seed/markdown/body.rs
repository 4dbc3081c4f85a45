//! Reads CommonMark into Seed's tree, where a heading holds its section and a list belongs to
//! the block before it.

use std::{collections::HashSet, iter::Peekable, ops::Range};

use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, OffsetIter, Options, Parser, Tag};

use super::{
    SourceMap, SyntaxError,
    inline::{Inline, is_inline},
    marker::{Marker, Subject},
    source_map::BlockSource,
};
use crate::seed::{Block, Document};

const CHILDREN_TYPE: &str = "childrenType";

/// A block that still knows where it came from. Its children are here, not yet in `block`.
#[derive(Default)]
pub(super) struct Node {
    pub block: Block,
    pub source: BlockSource,
    children: Vec<Node>,
    level: Option<HeadingLevel>,
    ends_section: bool,
}

impl Node {
    pub(super) fn new(kind: &str, range: Range<usize>) -> Self {
        let block = Block { kind: kind.into(), ..Block::default() };
        Self { block, source: BlockSource { range, pieces: Vec::new() }, ..Self::default() }
    }

    pub(super) fn push_text(&mut self, text: &str, at: usize) {
        self.source.pieces.push((self.block.text.len(), at));
        self.block.text.push_str(text);
    }

    /// Moves a list that this block holds into a container, so that other children can follow.
    fn adopt(&mut self, child: Node) {
        if let Some(style) = self.block.attributes.remove(CHILDREN_TYPE) {
            let holder = match self.children.is_empty() {
                true => &mut *self,
                false => {
                    let children = std::mem::take(&mut self.children);
                    self.children.push_mut(Self {
                        children,
                        ..Self::new("Paragraph", self.source.range.clone())
                    })
                }
            };
            holder.block.attributes.insert(CHILDREN_TYPE.into(), style);
        }
        self.children.push(child);
    }

    fn relocate(&mut self, outer: &BlockSource) {
        self.source.range = outer.span(self.source.range.clone());
        self.source.pieces.iter_mut().for_each(|(_, at)| *at = outer.offset(*at));
        self.children.iter_mut().for_each(|child| child.relocate(outer));
    }
}

pub(super) fn read(
    text: &str,
    range: Range<usize>,
    map: &mut SourceMap,
) -> Result<Vec<Block>, SyntaxError> {
    let outer = BlockSource { pieces: vec![(0, range.start)], range: range.clone() };
    let mut nodes = read_within(&text[range], &outer, 0)?;
    Ids::default().assign(&mut nodes);
    into_blocks(nodes, 1, map)
}

/// Reads `text`, which lies in an outer text as `outer` says.
fn read_within(text: &str, outer: &BlockSource, depth: usize) -> Result<Vec<Node>, SyntaxError> {
    let events = Parser::new_ext(text, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH);
    let mut reader = Reader { text, events: events.into_offset_iter().peekable() };
    let mut nodes = reader.blocks(depth).map_err(|error| too_deep(outer.span(error.range)))?;
    nodes.iter_mut().for_each(|node| node.relocate(outer));
    Ok(nodes)
}

fn too_deep(range: Range<usize>) -> SyntaxError {
    let message = format!("the guide is nested more than {} levels deep", Document::MAX_DEPTH);
    SyntaxError::new(range.start..range.start, message, "flatten these lists or quotes")
}

struct Reader<'a> {
    text: &'a str,
    events: Peekable<OffsetIter<'a>>,
}

impl Reader<'_> {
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
                    attach(
                        &mut nodes,
                        items,
                        if first.is_some() { "Ordered" } else { "Unordered" },
                        range,
                    );
                }
                Event::Start(Tag::BlockQuote(_)) => {
                    attach(&mut nodes, self.blocks(depth + 1)?, "Blockquote", range)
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
                        Some(_) => {
                            nodes.extend(read_within(&code.block.text, &code.source, depth + 1)?)
                        }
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
        let mut nested: Vec<(Option<usize>, Node)> = Vec::new();
        for node in nodes {
            let own = column(&node);
            match nested.last_mut() {
                Some((above @ Some(_), parent))
                    if own > *above
                        && node.level.is_none()
                        && parent.level.is_none()
                        && !node.ends_section
                        && !parent.ends_section =>
                {
                    let mut parent = parent;
                    for _ in 0..Document::MAX_DEPTH {
                        if !parent
                            .children
                            .last()
                            .and_then(column)
                            .is_some_and(|last| Some(last) < own)
                        {
                            break;
                        }
                        let last = parent.children.len() - 1;
                        parent = &mut parent.children[last];
                    }
                    parent.adopt(node);
                }
                _ => nested.push((own, node)),
            }
        }
        nested.into_iter().map(|(_, node)| node).collect()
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
                row.block.attributes.insert("isHeader".into(), crate::seed::Value::Bool(true));
            }
            table.children.push(row);
        }
        table
    }
}

fn attach(nodes: &mut Vec<Node>, items: Vec<Node>, style: &str, range: Range<usize>) {
    let before = nodes.pop_if(|node| {
        node.block.kind == "Paragraph" && node.children.is_empty() && !node.ends_section
    });
    let mut holder = before.unwrap_or_else(|| Node::new("Paragraph", range));
    holder.block.attributes.insert(CHILDREN_TYPE.into(), style.into());
    holder.children = items;
    nodes.push(holder);
}

/// Puts what follows a heading under it.
fn into_sections(nodes: Vec<Node>) -> Vec<Node> {
    fn close(open: &mut Vec<Node>, keep: usize) {
        while open.len() > keep
            && let Some(mut heading) = open.pop()
            && let Some(parent) = open.last_mut()
        {
            if let [list] = &mut heading.children[..]
                && list.block.id.is_empty()
                && list.block.text.is_empty()
                && let Some(style) = list.block.attributes.remove(CHILDREN_TYPE)
            {
                heading.children = std::mem::take(&mut list.children);
                heading.block.attributes.insert(CHILDREN_TYPE.into(), style);
            }
            parent.children.push(heading);
        }
    }
    let mut open = vec![Node::default()];
    for node in nodes {
        let closes = |heading: &Node| match node.level {
            Some(_) => heading.level >= node.level,
            None => node.ends_section && heading.block.id == node.block.id,
        };
        if let Some(keep) = open.iter().position(closes) {
            close(&mut open, keep);
        }
        match open.last_mut() {
            Some(parent) if node.level.is_none() => {
                parent.children.extend((!node.ends_section).then_some(node))
            }
            _ => open.push(node),
        }
    }
    close(&mut open, 1);
    open.pop().unwrap_or_default().children
}

#[derive(Default)]
struct Ids {
    taken: HashSet<String>,
    count: usize,
}

impl Ids {
    /// Keeps a marker's id unless a copied line has repeated it.
    fn assign(&mut self, nodes: &mut [Node]) {
        for node in nodes {
            while node.block.id.is_empty() || !self.taken.insert(node.block.id.clone()) {
                self.count += 1;
                node.block.id = format!("b{}", self.count);
            }
            self.assign(&mut node.children);
            if node.block.kind == "Table" {
                let count = node
                    .children
                    .iter()
                    .take_while(|child| child.block.kind == "TableColumn")
                    .count();
                let (columns, rows) = node.children.split_at_mut(count);
                for (cell, column) in
                    rows.iter_mut().flat_map(|row| row.children.iter_mut().zip(&*columns))
                {
                    cell.block
                        .attributes
                        .insert("columnId".into(), column.block.id.as_str().into());
                }
            }
        }
    }
}

fn into_blocks(
    nodes: Vec<Node>,
    depth: usize,
    map: &mut SourceMap,
) -> Result<Vec<Block>, SyntaxError> {
    let finish = |Node { mut block, source, children, .. }| {
        if depth > Document::MAX_DEPTH {
            return Err(too_deep(source.range));
        }
        block.children = into_blocks(children, depth + 1, map)?;
        map.blocks.insert(block.id.clone(), source);
        Ok(block)
    };
    nodes.into_iter().map(finish).collect()
}
