//! What surrounds every page. A handler returns a [`Page`], and one middleware frames and caches it.

use std::sync::Arc;

use askama::Template;
use axum::{
    extract::{Request, State},
    http::{
        Method, StatusCode,
        header::{CACHE_CONTROL, RETRY_AFTER},
    },
    middleware::Next,
    response::{AppendHeaders, Html, IntoResponse, Response},
};

use super::{assets::STAMP, cache::PageCache, error::ErrorPage, page::Page};
use crate::{
    budget::Busy,
    web::{AppState, etag, gzip, links, work},
};

const DESCRIPTION: &str = "Connectors for Seed's agents. See who signed each one, where your data \
    goes and what it will ask for.";
const TOOLS: [(&str, &str); 4] =
    [("/updates", "Updates"), ("/lint", "Lint"), ("/rules", "Rules"), ("/submit", "Publish")];

#[derive(Template)]
#[template(path = "layout.html")]
struct Layout<'a> {
    page: &'a Page,
    path: &'a str,
    frame: &'a Frame,
    stamp: &'a str,
}

impl Layout<'_> {
    fn logo(&self) -> String {
        match self.frame.state.site.logo {
            Some(_) => "/site/logo".to_owned(),
            None => format!("/static/logo.svg?{}", self.stamp),
        }
    }
}

pub(super) struct Frame {
    state: AppState,
    cache: PageCache,
}

impl Frame {
    pub(super) fn new(state: AppState) -> Self {
        Self { state, cache: PageCache::new() }
    }
}

pub(super) async fn around(
    State(frame): State<Arc<Frame>>,
    request: Request,
    next: Next,
) -> Response {
    let uri = request.uri().clone();
    let key = uri.path_and_query().map_or("/", |key| key.as_str());
    let tags = etag::cached_by(request.headers());
    let is_read = matches!(*request.method(), Method::GET | Method::HEAD);
    let may_compress = gzip::is_accepted(request.headers());
    // Read before the handler runs, so that no page is filed under a newer view than its own.
    let view = frame.state.view();
    if is_read && let Some(cached) = frame.cache.get(key, &view) {
        return cached.respond(tags, may_compress);
    }

    let answer = work::answer(&frame.state, request, next).await;
    let mut response = answer.unwrap_or_else(|refusal| ErrorPage::from(refusal).into_response());
    let Some(page) = response.extensions_mut().remove::<Page>() else { return response };
    match (Layout { page: &page, path: uri.path(), frame: &frame, stamp: &STAMP }).render() {
        Ok(html)
            if is_read
                && view.catalogue.is_whole()
                && let Some(topics) = page.topics =>
        {
            frame.cache.insert(key, view.serial, topics, html).respond(tags, may_compress)
        }
        Ok(html) => {
            // With `no-store`, going back to what a form gave would ask to send it again.
            let caching = if is_read { "no-cache" } else { "private, no-cache" };
            let is_busy = page.status == StatusCode::SERVICE_UNAVAILABLE;
            let retry =
                AppendHeaders(is_busy.then_some((RETRY_AFTER, Busy::RETRY_AFTER.as_secs())));
            (page.status, retry, [(CACHE_CONTROL, caching)], Html(html)).into_response()
        }
        Err(_) => StatusCode::INTERNAL_SERVER_ERROR.into_response(),
    }
}
