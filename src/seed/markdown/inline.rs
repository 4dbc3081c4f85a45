//! Collects inline Markdown into a block's text and annotations.

use std::ops::Range;

use pulldown_cmark::{Event, LinkType, Tag, TagEnd};

use super::{
    marker::{Marker, Subject},
    tree::Node,
};
use crate::seed::Annotation;

/// What a mention's annotation covers.
pub(super) const MENTION: &str = "\u{fffc}";

const SPAN_STYLES: [(&str, &str); 4] = [
    ("color", "TextColor"),
    ("background-color", "BackgroundColor"),
    ("font-size", "TextSize"),
    ("font-family", "TextFamily"),
];

pub(super) fn is_inline(event: &Event) -> bool {
    matches!(
        event,
        Event::Text(_)
            | Event::Code(_)
            | Event::InlineHtml(_)
            | Event::SoftBreak
            | Event::HardBreak
            | Event::Start(
                Tag::Emphasis
                    | Tag::Strong
                    | Tag::Strikethrough
                    | Tag::Link { .. }
                    | Tag::Image { .. }
            )
            | Event::End(
                TagEnd::Emphasis
                    | TagEnd::Strong
                    | TagEnd::Strikethrough
                    | TagEnd::Link
                    | TagEnd::Image
            )
    )
}

#[derive(Default)]
pub(super) struct Inline {
    node: Node,
    code_points: i32,
    open: Vec<Annotation>,
    /// HTML tags need not nest with Markdown's own styles.
    open_tags: Vec<(&'static str, Annotation)>,
    column: Node,
}

impl Inline {
    pub(super) fn new(kind: &str, start: usize) -> Self {
        Self { node: Node::new(kind, start..start), ..Self::default() }
    }

    /// A marker ends its block, even if the next line follows with no gap.
    pub(super) fn is_marked(&self) -> bool {
        !self.node.block.id.is_empty() && self.open.is_empty()
    }

    pub(super) fn push(&mut self, event: Event, range: Range<usize>, source: &str) {
        self.node.source.range.end = self.node.source.range.end.max(range.end);
        match event {
            Event::Text(_) if self.open.last().is_some_and(|open| open.kind == "Embed") => {
                self.text(MENTION, range.start)
            }
            Event::Text(text) => self.text(&text, range.start),
            Event::SoftBreak => self.text(" ", range.start),
            Event::HardBreak => self.text("\n", range.start),
            Event::Code(code) => {
                let annotation = self.starting("Code", "");
                self.text(&code, range.start + source[range].find(&*code).unwrap_or(1));
                self.close(annotation);
            }
            Event::InlineHtml(html) => self.html(&html, range.start),
            Event::Start(tag) => {
                let annotation = match &tag {
                    Tag::Link { link_type: LinkType::Autolink, dest_url, .. }
                        if dest_url.starts_with("hm://") =>
                    {
                        self.starting("Embed", dest_url)
                    }
                    Tag::Link { link_type: LinkType::Email, dest_url, .. } => {
                        self.starting("Link", &format!("mailto:{dest_url}"))
                    }
                    Tag::Link { dest_url, .. } => self.starting("Link", dest_url),
                    Tag::Image { dest_url, .. } => self.starting("Image", dest_url),
                    Tag::Strong => self.starting("Bold", ""),
                    Tag::Strikethrough => self.starting("Strike", ""),
                    _ => self.starting("Italic", ""),
                };
                self.open.push(annotation);
            }
            _ => {
                if let Some(annotation) = self.open.pop() {
                    // An annotation needs text to cover. Only an image on its own does without.
                    let is_alone =
                        annotation.kind == "Image" && self.code_points == 0 && self.open.is_empty();
                    if annotation.starts == [self.code_points] && !is_alone {
                        self.text(&annotation.link, range.start);
                    }
                    self.close(annotation);
                }
            }
        }
    }

    fn text(&mut self, text: &str, at: usize) {
        self.node.push_text(text, at);
        self.code_points += text.chars().count() as i32;
    }

    fn starting(&self, kind: &str, link: &str) -> Annotation {
        Annotation {
            kind: kind.into(),
            link: link.into(),
            starts: vec![self.code_points],
            ..Annotation::default()
        }
    }

    fn close(&mut self, mut annotation: Annotation) {
        annotation.ends.push(self.code_points);
        self.node.block.annotations.push(annotation);
    }

    /// Seed's own tags become annotations. Any other HTML stays as text, as `<org>` must.
    fn html(&mut self, html: &str, at: usize) {
        let closed = self.open_tags.pop_if(|(closing, _)| *closing == html);
        match (html, closed, Marker::parse(html), self.styled_span(html)) {
            ("<br>" | "<br/>" | "<br />", ..) => self.text("\n", at),
            ("<u>", ..) => self.open_tags.push(("</u>", self.starting("Underline", ""))),
            ("<mark>", ..) => self.open_tags.push(("</mark>", self.starting("Range", ""))),
            (_, Some((_, annotation)), ..) => self.close(annotation),
            (_, _, Some(marker), _) if marker.subject == Subject::Column => {
                marker.apply(&mut self.column.block)
            }
            (_, _, Some(marker), _) => marker.apply(&mut self.node.block),
            (.., Some(annotation)) => self.open_tags.push(("</span>", annotation)),
            _ => self.text(html, at),
        }
    }

    fn styled_span(&self, html: &str) -> Option<Annotation> {
        let (property, value) =
            html.strip_prefix("<span style=\"")?.strip_suffix("\">")?.split_once(':')?;
        let (_, kind) = SPAN_STYLES.iter().find(|(known, _)| *known == property)?;
        Some(Annotation {
            attributes: [("value".into(), value.into())].into(),
            ..self.starting(kind, "")
        })
    }

    pub(super) fn finish(self) -> Node {
        self.finish_cell().0
    }

    /// Also gives what a `col:` marker said of the cell's column.
    pub(super) fn finish_cell(mut self) -> (Node, Node) {
        let block = &mut self.node.block;
        block.text.truncate(block.text.trim_end_matches([' ', '\t']).len());
        let length = block.text.chars().count() as i32;
        for annotation in &mut block.annotations {
            annotation.ends[0] = annotation.ends[0].min(length);
        }
        let whole = block
            .annotations
            .iter()
            .position(|span| span.starts == [0] && span.ends == [length] && !span.link.is_empty());
        let holds_link = !matches!(block.kind.as_str(), "Paragraph" | "Heading");
        if let Some(at) = whole.filter(|&at| {
            holds_link || (block.kind == "Paragraph" && block.annotations[at].kind == "Image")
        }) {
            block.link = block.annotations.remove(at).link;
            if !holds_link {
                block.kind = "Image".into();
            } else if block.text == MENTION || block.text == block.link {
                block.text.clear();
            }
        }
        block.annotations.retain(|span| span.starts < span.ends);
        for image in block.annotations.iter_mut().filter(|span| span.kind == "Image") {
            image.kind = "Link".into();
        }
        block.annotations.sort_by_key(|span| (span.starts[0], -span.ends[0]));
        (self.node, self.column)
    }
}
