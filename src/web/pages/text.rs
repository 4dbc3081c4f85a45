//! Other people's text as inert HTML. Every value in a page goes through [`Inert`].

use std::{
    fmt::{self, Write},
    ops::Range,
};

use askama::filters::{Escaper, Html};
use sha2::{Digest, Sha256};

use crate::text::{hidden_runs, tag_letter};

/// Names the characters of an invisible run, and spells out what its tag characters say.
fn describe(out: &mut impl Write, run: &str) -> fmt::Result {
    let chars: Vec<char> = run.chars().collect();
    for same in chars.chunk_by(|&a, &b| a == b || tag_letter(a).and(tag_letter(b)).is_some()) {
        let words: String = same.iter().copied().filter_map(tag_letter).collect();
        match (u32::from(same[0]), same.len()) {
            _ if !words.is_empty() => {
                Html.write_escaped_str(&mut *out, &format!("[hidden: {words}]"))?
            }
            (code, 1) => write!(out, "[U+{code:04X}]")?,
            (code, count) => write!(out, "[U+{code:04X} ×{count}]")?,
        }
    }
    Ok(())
}

fn write_inert(out: &mut impl Write, text: &str, [open, close]: [&str; 2]) -> fmt::Result {
    let mut written = 0;
    for run in hidden_runs(text) {
        Html.write_escaped_str(&mut *out, &text[written..run.start])?;
        written = run.end;
        out.write_str(open)?;
        describe(out, &text[run])?;
        out.write_str(close)?;
    }
    Html.write_escaped_str(out, &text[written..])
}

/// Escapes HTML, and writes invisible characters as plain marks such as `[U+202E]`.
#[derive(Clone, Copy, Default)]
pub(crate) struct Inert;

impl Escaper for Inert {
    fn write_escaped_str<W: Write>(&self, mut out: W, text: &str) -> fmt::Result {
        write_inert(&mut out, text, ["", ""])
    }
}

/// Like [`Inert`] for an element's content, where the marks can stand out.
pub(super) fn write_marked(out: &mut impl Write, text: &str) -> fmt::Result {
    write_inert(out, text, [r#"<span class="invisible">"#, "</span>"])
}

/// `text` as HTML, with `ranges` marked. They are in order and apart.
pub(super) fn highlighted(text: &str, ranges: &[Range<usize>]) -> String {
    let (mut html, mut written) = (String::new(), 0);
    let edges = ranges.iter().flat_map(|range| [(range.start, "<mark>"), (range.end, "</mark>")]);
    for (edge, tag) in edges.chain([(text.len(), "")]) {
        // Writing to a `String` cannot fail.
        let _ = write_marked(&mut html, &text[written..edge]);
        html.push_str(tag);
        written = edge;
    }
    html
}

/// At most `chars` characters of `text`, for lists and titles.
pub(super) fn clip(text: &str, chars: usize) -> String {
    match text.char_indices().nth(chars) {
        Some((end, _)) => format!("{}…", text[..end].trim_end()),
        None => text.to_owned(),
    }
}

/// Like [`clip`] for a host name, whose end says whose it is.
pub(super) fn clip_start(text: &str, chars: usize) -> String {
    match text.char_indices().rev().nth(chars) {
        Some((start, cut)) => format!("…{}", &text[start + cut.len_utf8()..]),
        None => text.to_owned(),
    }
}

/// A number that stands for some bytes, the same on every replica.
pub(super) fn digest(bytes: &[u8]) -> u32 {
    let hash = Sha256::digest(bytes);
    u32::from_be_bytes([hash[0], hash[1], hash[2], hash[3]])
}

/// Seedrack's own prose, in which backticks mark code.
pub(super) struct Prose<'a>(pub(super) &'a str);

impl fmt::Display for Prose<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (at, part) in self.0.split('`').enumerate() {
            let [open, close] = [["", ""], ["<code>", "</code>"]][at % 2];
            f.write_str(open)?;
            write_marked(f, part)?;
            f.write_str(close)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn inert(text: &str) -> String {
        let mut out = String::new();
        Inert.write_escaped_str(&mut out, text).unwrap();
        out
    }

    #[test]
    fn invisible_characters_become_marks() {
        assert_eq!(inert("a\u{202e}<b"), "a[U+202E]&#60;b");
        assert_eq!(inert("a\u{200b}\u{200b}\0"), "a[U+200B ×2][U+0000]");
        assert_eq!(inert("a\u{200d}b"), "a[U+200D]b");
        assert_eq!(inert("🏴\u{e003c}\u{e0068}\u{e0069}"), "🏴[hidden: &#60;hi]");
    }

    #[test]
    fn emoji_and_joined_scripts_stay_as_they_are() {
        let scotland = "🏴\u{e0067}\u{e0062}\u{e0073}\u{e0063}\u{e0074}\u{e007f}";
        for text in ["👩\u{200d}💻", "❤\u{fe0f}\u{200d}🔥", "می\u{200c}خواهم", scotland]
        {
            assert_eq!(inert(text), text);
        }
    }
}
