//! What changed between two versions: in plain words, then line by line.

use std::ops::Range;

use askama::Template;

use super::{
    request::{Tab, TemplateRequest},
    versions::Picker,
};
use crate::{
    catalogue::{DiffLine, Difference, LineChange, Pin, Risk, TextDiff, diff},
    text::punycode_urls,
    web::links,
    web::pages::{
        error::ErrorPage,
        page::Page,
        pager::{Pager, Paging},
        parts::Changes,
        text::highlighted,
    },
};

const LINES_PER_PAGE: usize = 1500;

#[derive(Template)]
#[template(path = "template/diff.html")]
struct Comparison<'a> {
    from: Pin<'a>,
    to: Pin<'a>,
    difference: Difference,
    /// `None` if the earlier version is blocked.
    parts: Option<Vec<&'a [DiffRow<'a>]>>,
    picker: Picker<'a>,
    pager: Pager,
}

struct DiffRow<'a> {
    part: &'static str,
    starts_hunk: bool,
    line: &'a DiffLine,
    /// The line that it replaces, or that replaces it.
    counterpart: Option<&'a str>,
}

impl Comparison<'_> {
    fn name(pin: &Pin) -> String {
        match pin.is_release() {
            true => format!("release {}", pin.place + 1),
            false => format!("version {}", pin.version.short()),
        }
    }

    /// A line's class, sign and element.
    fn look(change: LineChange) -> (&'static str, &'static str, &'static str) {
        match change {
            LineChange::Same => ("", "", "span"),
            LineChange::Removed => (" error", "−", "del"),
            LineChange::Added => (" good", "+", "ins"),
        }
    }

    fn verdict(&self) -> &'static str {
        match self.difference.risk {
            _ if self.from.version == self.to.version => "These are the same version.",
            _ if self.from.rank() > self.to.rank() => "This goes back to an earlier version.",
            _ if self.difference.changes.is_empty() => "Nothing changes for an installer.",
            Risk::Reauthorize => "It connects in a new way.",
            Risk::Review => "Review this before you update.",
            Risk::Routine => "A routine update.",
        }
    }
}

fn rows(diff: &TextDiff) -> Vec<DiffRow<'_>> {
    let mut rows = Vec::new();
    for (part, hunks) in [("Keys", &diff.attributes), ("Code", &diff.code), ("Guide", &diff.guide)]
    {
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

pub(super) async fn show(request: &TemplateRequest<'_>) -> Result<Page, ErrorPage> {
    let entry = request.entry;
    let later = request.asked("to").await?;
    let to = later.pin(entry);
    let earlier = match request.named("from").await? {
        Some(found) => found,
        None => request.release(&entry.releases()[to.place.saturating_sub(1)].version).await?,
    };
    let from = earlier.pin(entry);

    let visible = request.access(&later)?;
    let after = request.state.store.detail(visible).await?;
    let text = match entry.access(from) {
        Err(_) => None,
        Ok(from) => Some(diff(&request.state.store.detail(from).await?.document, &after.document)),
    };
    let rows = text.as_ref().map(rows).unwrap_or_default();
    let paging = Paging::of(request.fields, LINES_PER_PAGE);
    let shown = &rows[paging.offset().min(rows.len())..];
    let shown = &shown[..paging.size.min(shown.len())];
    let comparison = Comparison {
        from,
        to,
        difference: entry.difference(from, visible),
        parts: text.is_some().then(|| shown.chunk_by(|a, b| a.part == b.part).collect()),
        picker: Picker { entry, from: from.version, to: to.version },
        pager: paging.pager(
            rows.len(),
            &links::tab(&entry.id, "diff"),
            &request.fields.only(["from", "to"]),
        ),
    };
    request.page(Tab::Versions, "Changes to ", Some((&to, &after.template)), &comparison)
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
