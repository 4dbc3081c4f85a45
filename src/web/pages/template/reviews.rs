//! The comments on a template.

use askama::Template;

use super::subject::{Subject, Tab};
use crate::{
    store::Review,
    web::pages::{
        fields::Fields,
        frame::Page,
        guide::Renderer,
        links,
        parts::{Pager, Paging, When},
        problem::Problem,
        wording::counted,
    },
};

const PAGE_SIZE: usize = 30;

#[derive(Template)]
#[template(path = "template/threads.html")]
pub(super) struct Threads<'a> {
    subject: &'a Subject<'a>,
    pub(super) total: usize,
    /// Each with its body as HTML.
    items: Vec<(Review, String)>,
}

impl<'a> Threads<'a> {
    pub(super) async fn read(
        subject: &'a Subject<'a>,
        offset: usize,
        limit: usize,
    ) -> Result<Self, Problem> {
        let reviews = subject.state.store.reviews(subject.entry, offset, limit).await?;
        let mut renderer = Renderer::default();
        let items = reviews
            .items
            .into_iter()
            .map(|review| renderer.blocks(&review.body, None).map(|html| (review, html)));
        Ok(Self { subject, total: reviews.total, items: items.collect::<Result<_, _>>()? })
    }

    pub(super) fn has_more(&self) -> bool {
        self.items.len() < self.total
    }
}

#[derive(Template)]
#[template(
    ext = "html",
    source = r#"<div class="stack narrow">{{ threads|safe }}{{ pager|safe }}</div>"#
)]
struct Listing<'a> {
    threads: Threads<'a>,
    pager: Pager,
}

pub(super) async fn show(subject: &Subject<'_>) -> Result<Page, Problem> {
    let paging = Paging::of(subject.fields, PAGE_SIZE);
    let threads = Threads::read(subject, paging.offset(), paging.size).await?;
    let pager =
        paging.pager(threads.total, &links::tab(&subject.entry.id, "reviews"), &Fields::default());
    subject.page(Tab::Reviews, "Reviews of ", None, &Listing { threads, pager })
}
