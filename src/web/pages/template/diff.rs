//! What changed between two versions: in plain words, then line by line.

use askama::Template;

use super::{
    subject::{Subject, Tab},
    versions::Picker,
};
use crate::{
    update::{Credential, DiffLine, Difference, LineChange, Pin, Risk, TextDiff, diff},
    web::pages::{
        frame::Page,
        links,
        parts::{Changes, Pager, Paging},
        problem::Problem,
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
    parts: Option<Vec<&'a [Row<'a>]>>,
    picker: Picker<'a>,
    pager: Pager,
}

struct Row<'a> {
    part: &'static str,
    starts_hunk: bool,
    line: &'a DiffLine,
}

impl Comparison<'_> {
    fn name(pin: &Pin) -> String {
        match pin.is_release {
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
            Risk::Reauthorize => "You will have to sign in again.",
            Risk::Review => "Review this before you update.",
            Risk::Routine => "A routine update.",
        }
    }
}

fn rows(diff: &TextDiff) -> Vec<Row<'_>> {
    let parts = [("Keys", &diff.attributes), ("Code", &diff.code), ("Guide", &diff.guide)];
    let hunks =
        parts.into_iter().flat_map(|(part, hunks)| hunks.iter().map(move |hunk| (part, hunk)));
    let rows = hunks.flat_map(|(part, hunk)| {
        hunk.lines.iter().enumerate().map(move |(at, line)| Row {
            part,
            starts_hunk: at == 0,
            line,
        })
    });
    rows.collect()
}

pub(super) async fn show(subject: &Subject<'_>) -> Result<Page, Problem> {
    let entry = subject.entry;
    let later = subject.asked("to").await?;
    let to = later.pin(entry);
    let earlier = match subject.named("from").await? {
        Some(found) => found,
        None => subject.release(&entry.releases()[to.place.saturating_sub(1)].version).await?,
    };
    let from = earlier.pin(entry);

    let after = subject.detail(&later).await?;
    let text = match entry.block_of(&from) {
        Some(_) => None,
        None => {
            let before = subject.detail(&earlier).await?;
            Some(
                tokio::task::spawn_blocking(move || diff(&before.document, &after.document))
                    .await?,
            )
        }
    };
    let rows = text.as_ref().map(rows).unwrap_or_default();
    let paging = Paging::of(subject.fields, LINES_PER_PAGE);
    let shown = &rows[paging.offset().min(rows.len())..];
    let shown = &shown[..paging.size.min(shown.len())];
    let comparison = Comparison {
        from,
        to,
        difference: entry.difference(&from, &to),
        parts: text.is_some().then(|| shown.chunk_by(|a, b| a.part == b.part).collect()),
        picker: Picker { entry, from: from.version, to: to.version },
        pager: paging.pager(
            rows.len(),
            &links::tab(&entry.id, "diff"),
            &subject.fields.only(["from", "to"]),
        ),
    };
    subject.page(Tab::Versions, "Changes to ", None, &comparison)
}
