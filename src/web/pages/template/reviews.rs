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
    total: usize,
    /// Without replies.
    pub(super) count: usize,
    is_first_page: bool,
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
        Ok(Self {
            request,
            total: reviews.total,
            count: reviews.total.saturating_sub(reviews.replies),
            is_first_page: offset == 0,
            items: items.collect::<Result<_, _>>()?,
        })
    }

    /// What stands in for the review that an item's thread began with, if that is not above it.
    fn gap_before(&self, place: usize) -> Option<&'static str> {
        let Review { id, thread, .. } = &self.items[place].0;
        match self.items[..place].last() {
            _ if id == thread => None,
            Some((above, _)) if above.thread == *thread => None,
            None if !self.is_first_page => Some("Replies to a review that is not on this page."),
            _ => Some("A review that was deleted or taken down."),
        }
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
