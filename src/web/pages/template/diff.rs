//! What changed between two versions: in plain words, then line by line.

use askama::Template;

use super::{
    lines::{Lines, rows},
    request::{Tab, TemplateRequest},
    versions::Picker,
};
use crate::{
    catalogue::{Difference, Pin, Risk, diff},
    web::links,
    web::pages::{
        error::ErrorPage,
        page::Page,
        pager::{Pager, Paging},
        parts::Changes,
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
    lines: Option<Lines<'a>>,
    picker: Picker<'a>,
    pager: Pager,
}

impl Comparison<'_> {
    fn name(pin: &Pin) -> String {
        match pin.is_release() {
            true => format!("release {}", pin.place + 1),
            false => format!("version {}", pin.version.short()),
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

pub(super) async fn show(request: &TemplateRequest<'_>) -> Result<Page, ErrorPage> {
    let entry = request.entry;
    let later = request.asked("to").await?;
    let to = later.pin(entry);
    let earlier = match request.named("from").await? {
        Some(found) => found,
        None => request.release(&entry.releases()[to.place.saturating_sub(1)].version).await?,
    };
    let from = earlier.pin(entry);

    let visible = entry.access_for_review(to).map_err(|hidden| request.refusal(hidden))?;
    let after = request.state.store.detail(visible).await?;
    let text = match entry.access_for_review(from) {
        Err(_) => None,
        Ok(from) => Some(diff(&request.state.store.detail(from).await?.document, &after.document)),
    };
    let rows = rows(
        text.iter()
            .flat_map(|it| [("Keys", &it.attributes), ("Code", &it.code), ("Guide", &it.guide)]),
    );
    let paging = Paging::of(request.fields, LINES_PER_PAGE);
    let comparison = Comparison {
        from,
        to,
        difference: entry.difference(from, visible),
        lines: text.is_some().then(|| Lines(paging.slice(&rows))),
        picker: Picker { entry, from: from.version, to: to.version },
        pager: paging.pager(
            rows.len(),
            &links::tab(&entry.id, "diff"),
            &request.fields.only(["from", "to"]),
        ),
    };
    request.page(Tab::Versions, "Changes to ", Some((&to, &after.template)), &comparison)
}
