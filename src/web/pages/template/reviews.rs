//! The comments on a template.

use askama::Template;

use super::request::{Tab, TemplateRequest};
use crate::{
    catalogue::Review,
    web::links,
    web::pages::{
        error::ErrorPage,
        fields::Fields,
        guide::Renderer,
        page::Page,
        pager::{Pager, Paging},
        parts::When,
        wording::counted,
    },
};

const PAGE_SIZE: usize = 30;

#[derive(Template)]
#[template(path = "template/threads.html")]
pub(super) struct Threads<'a> {
    request: &'a TemplateRequest<'a>,
    pub(super) total: usize,
    /// Each with its body as HTML.
    items: Vec<(Review, String)>,
}

impl<'a> Threads<'a> {
    pub(super) async fn read(
        request: &'a TemplateRequest<'a>,
        offset: usize,
        limit: usize,
    ) -> Result<Self, ErrorPage> {
        let reviews = request.state.store.reviews(request.entry, offset, limit).await?;
        let mut renderer = Renderer::default();
        let items = reviews
            .items
            .into_iter()
            .map(|review| renderer.blocks(&review.body, None).map(|html| (review, html)));
        Ok(Self { request, total: reviews.total, items: items.collect::<Result<_, _>>()? })
    }

    fn report_link(&self, review: &Review) -> Option<String> {
        let entry = self.request.entry;
        let pin = entry.id.pinned(&entry.shown()?.version);
        self.request.state.site.report_link(&format!("{pin} review {}", review.id))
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
struct ReviewsTab<'a> {
    threads: Threads<'a>,
    pager: Pager,
}

pub(super) async fn show(request: &TemplateRequest<'_>) -> Result<Page, ErrorPage> {
    let paging = Paging::of(request.fields, PAGE_SIZE);
    let threads = Threads::read(request, paging.offset(), paging.size).await?;
    let pager =
        paging.pager(threads.total, &links::tab(&request.entry.id, "reviews"), &Fields::default());
    request.page(Tab::Reviews, "Reviews of ", None, &ReviewsTab { threads, pager })
}
