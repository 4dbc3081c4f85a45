//! What surrounds every page. A handler returns a [`Page`], and one middleware frames and caches it.

use std::sync::Arc;

use askama::Template;
use axum::{
    extract::{Request, State},
    http::{Method, StatusCode, header::CACHE_CONTROL},
    middleware::Next,
    response::{Html, IntoResponse, Response},
};

use super::{assets::STAMP, cache::PageCache, error::ErrorPage, page::Page};
use crate::web::{AppState, etag, links, middleware::in_time};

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
    // Read before the handler runs, so that no page is filed under a newer view than its own.
    let serial = frame.state.view().serial;
    if is_read && let Some(cached) = frame.cache.get(key, serial) {
        return cached.respond(tags);
    }

    let mut response = in_time(request, next).await.unwrap_or_else(|| {
        let text = "The form was not sent and answered within a minute. Go back, and try again.";
        ErrorPage::new(StatusCode::REQUEST_TIMEOUT, "That took too long", text).into_response()
    });
    let Some(page) = response.extensions_mut().remove::<Page>() else { return response };
    match (Layout { page: &page, path: uri.path(), frame: &frame, stamp: &STAMP }).render() {
        Ok(html) if is_read && page.is_cacheable => {
            frame.cache.insert(key, serial, html).respond(tags)
        }
        Ok(html) => {
            let caching = if is_read { "no-cache" } else { "no-store" };
            (page.status, [(CACHE_CONTROL, caching)], Html(html)).into_response()
        }
        Err(_) => StatusCode::INTERNAL_SERVER_ERROR.into_response(),
    }
}
