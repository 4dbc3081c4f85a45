//! A line diff, in named parts.

use std::ops::Range;

use askama::Template;

use crate::{
    catalogue::{DiffLine, Hunk, LineChange},
    text::punycode_urls,
    web::pages::text::highlighted,
};

#[derive(Template)]
#[template(path = "template/lines.html")]
pub(super) struct Lines<'a>(pub(super) &'a [DiffRow<'a>]);

pub(super) struct DiffRow<'a> {
    part: &'a str,
    starts_hunk: bool,
    line: &'a DiffLine,
    /// The line that it replaces, or that replaces it.
    counterpart: Option<&'a str>,
}

impl<'a> Lines<'a> {
    fn parts(&self) -> impl Iterator<Item = &'a [DiffRow<'a>]> {
        self.0.chunk_by(|a, b| a.part == b.part)
    }

    /// A line's class, sign and element.
    fn look(change: LineChange) -> (&'static str, &'static str, &'static str) {
        match change {
            LineChange::Same => ("", "", "span"),
            LineChange::Removed => (" error", "−", "del"),
            LineChange::Added => (" good", "+", "ins"),
        }
    }
}

pub(super) fn rows<'a>(
    parts: impl IntoIterator<Item = (&'a str, &'a Vec<Hunk>)>,
) -> Vec<DiffRow<'a>> {
    let mut rows = Vec::new();
    for (part, hunks) in parts {
        for hunk in hunks {
            let start = rows.len();
            let runs: Vec<_> = hunk.lines.chunk_by(|a, b| a.change == b.change).collect();
            for (at, run) in runs.iter().enumerate() {
                let other = match run[0].change {
                    LineChange::Same => None,
                    LineChange::Removed => runs.get(at + 1),
                    LineChange::Added => runs[..at].last(),
                };
                let other = other.filter(|other| {
                    other[0].change != LineChange::Same && other.len() == run.len()
                });
                for (place, line) in run.iter().enumerate() {
                    let counterpart = other.map(|other| other[place].text.as_str());
                    rows.push(DiffRow {
                        part,
                        starts_hunk: rows.len() == start,
                        line,
                        counterpart,
                    });
                }
            }
        }
    }
    rows
}

/// The words of `text` from its first to its last difference from `other`.
fn changed_words(text: &str, other: &str) -> Range<usize> {
    let shared = |pairs: &mut dyn Iterator<Item = (char, char)>| -> usize {
        pairs.take_while(|(a, b)| a == b).map(|(c, _)| c.len_utf8()).sum()
    };
    let start = shared(&mut text.chars().zip(other.chars()));
    let tail = shared(&mut text[start..].chars().rev().zip(other[start..].chars().rev()));
    let in_word = |c: char| c.is_ascii_alphanumeric();
    let (before, after) = (&text[..start], &text[text.len() - tail..]);
    before.trim_end_matches(in_word).len()..text.len() - after.trim_start_matches(in_word).len()
}

impl DiffRow<'_> {
    fn html(&self) -> String {
        let text = punycode_urls(&self.line.text);
        let changed = self.counterpart.map(|other| changed_words(&text, &punycode_urls(other)));
        highlighted(&text, changed.as_slice())
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn whole_changed_words_are_marked() {
        for (text, other, marked) in [
            ("url: https://beta.example/x", "url: https://best.example/x", "beta"),
            ("a a", "a a a", "a"),
            ("日本語の案内", "日本人の案内", "語"),
            ("", "new", ""),
        ] {
            assert_eq!(&text[super::changed_words(text, other)], marked);
        }
    }
}
