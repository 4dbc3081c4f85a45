//! A block's text with its styles and links.

use std::{
    fmt::{self, Write},
    ops::Range,
};

use askama::filters::{Escaper, Html};
use percent_encoding::percent_decode_str;
use url::Url;

use super::{write_attributes, write_marked};
use crate::{
    seed::{Annotation, DocUrl},
    text::{is_invisible, punycode_urls},
};

/// Colours, sizes and fonts are left out, since they could hide text.
const STYLES: [(&str, &str); 6] = [
    ("Bold", "strong"),
    ("Italic", "em"),
    ("Underline", "u"),
    ("Strike", "s"),
    ("Range", "mark"),
    ("Code", "code"),
];

/// Each range repeats its link's address, so their number is bounded.
const RANGES_PER_LINK: usize = 16;

/// A heading's id, as GitHub makes it, behind a prefix that keeps it from the page's own.
pub(super) fn anchor(heading: &str) -> String {
    let kept =
        heading.trim().chars().take(200).filter(|&c| c.is_alphanumeric() || " -_".contains(c));
    let slug: String = kept.filter(|&c| !is_invisible(c)).flat_map(char::to_lowercase).collect();
    format!("guide-{}", slug.replace(' ', "-"))
}

/// The address that a browser would go to, if it is one that may be followed.
fn href(link: &str) -> Option<String> {
    if let Some(heading) = link.strip_prefix('#') {
        return Some(format!("#{}", anchor(&percent_decode_str(heading).decode_utf8_lossy())));
    }
    let url = Url::parse(link).ok()?;
    match url.scheme() {
        "http" | "https" | "mailto" => Some(url.into()),
        "hm" => link.parse::<DocUrl>().is_ok().then(|| url.into()),
        _ => None,
    }
}

pub(super) fn write_anchor(
    out: &mut String,
    link: &str,
    content: impl FnOnce(&mut String) -> fmt::Result,
) -> fmt::Result {
    let Some(href) = href(link) else {
        return content(out);
    };
    out.push_str(r#"<a rel="nofollow ugc noreferrer" href=""#);
    Html.write_escaped_str(&mut *out, &href)?;
    out.push_str(r#"">"#);
    content(out)?;
    out.write_str("</a>")
}

/// An address as its own text.
pub(super) fn write_address(out: &mut String, link: &str) -> fmt::Result {
    write_anchor(out, link, |out| write_marked(out, &punycode_urls(link)))
}

/// Writes consecutive stretches of a text, each in the styles that cover it.
struct Styled<'a> {
    text: &'a str,
    written: usize,
    /// Where a style starts (+1) or ends (-1), the last first.
    edges: Vec<(usize, usize, i32)>,
    depths: [i32; STYLES.len()],
}

impl Styled<'_> {
    fn write_to(&mut self, out: &mut String, end: usize) -> fmt::Result {
        while self.written < end {
            while let Some((_, style, step)) = self.edges.pop_if(|edge| edge.0 <= self.written) {
                self.depths[style] += step;
            }
            let next = self.edges.last().map_or(end, |edge| edge.0.min(end));
            let tags = STYLES.iter().zip(self.depths).filter(|(_, depth)| *depth > 0);
            let tags = tags.map(|((_, tag), _)| tag);
            tags.clone().try_for_each(|tag| write!(out, "<{tag}>"))?;
            // A mention stands on one object replacement character.
            write_marked(out, &self.text[self.written..next].replace('\u{fffc}', "@"))?;
            tags.rev().try_for_each(|tag| write!(out, "</{tag}>"))?;
            self.written = next;
        }
        Ok(())
    }
}

pub(super) fn write(out: &mut String, text: &str, annotations: &[Annotation]) -> fmt::Result {
    if annotations.is_empty() {
        return write_marked(out, text);
    }
    let offsets: Vec<usize> = text.char_indices().map(|(at, _)| at).collect();
    let byte =
        |point: i32| *offsets.get(usize::try_from(point).unwrap_or(0)).unwrap_or(&text.len());
    let mut edges = Vec::new();
    let mut links: Vec<(Range<usize>, &str)> = Vec::new();
    for annotation in annotations {
        let ranges = annotation.starts.iter().zip(&annotation.ends);
        let ranges = ranges.map(|(&start, &end)| byte(start)..byte(end)).filter(|r| !r.is_empty());
        if let Some(style) = STYLES.iter().position(|(kind, _)| *kind == annotation.kind) {
            edges.extend(ranges.clone().flat_map(|r| [(r.start, style, 1), (r.end, style, -1)]));
        }
        if !annotation.link.is_empty() {
            let nowhere = ranges.clone().next().is_none().then_some(text.len()..text.len());
            let ranges = ranges.take(RANGES_PER_LINK).chain(nowhere);
            links.extend(ranges.map(|range| (range, annotation.link.as_str())));
        }
    }
    edges.sort_unstable_by(|a, b| b.cmp(a));
    links.sort_by_key(|(range, _)| range.start);

    let mut styled = Styled { text, written: 0, edges, depths: [0; STYLES.len()] };
    for (range, link) in links {
        styled.write_to(out, range.start)?;
        let label = text.get(styled.written..range.end).unwrap_or_default();
        if !label.is_empty() {
            write_anchor(out, link, |out| styled.write_to(out, range.end))?;
        }
        let target = punycode_urls(link);
        if label != target {
            out.push_str(r#" <span class="target">("#);
            write_marked(out, &target)?;
            out.push_str(")</span>");
        }
    }
    styled.write_to(out, text.len())?;
    annotations.iter().try_for_each(|annotation| {
        write_attributes(out, &annotation.attributes, |key, value| {
            key == "value" && value.as_text().is_some_and(|value| value.len() <= 24)
        })
    })
}
