//! What surrounds every page. A handler returns a [`Page`], and one middleware frames and caches it.

use std::sync::Arc;

use askama::Template;
use axum::{
    Extension,
    extract::{Request, State},
    http::{Method, StatusCode, header::CACHE_CONTROL},
    middleware::Next,
    response::{Html, IntoResponse, Response},
};

use super::{assets::STAMP, cache::PageCache, links, problem::Problem, text::clip};
use crate::web::{AppState, etag, middleware::in_time};

const TOOLS: [(&str, &str); 4] =
    [("/updates", "Updates"), ("/lint", "Lint"), ("/rules", "Rules"), ("/submit", "Publish")];

const DESCRIPTION: &str = "Connectors for Seed's agents. See who signed each one, where your data \
    goes and what it will ask for.";

#[derive(Clone)]
pub(super) struct Page {
    pub(super) status: StatusCode,
    title: String,
    description: String,
    /// Search engines are asked to skip a page without one.
    canonical: Option<String>,
    feed: Option<String>,
    has_search: bool,
    is_cacheable: bool,
    body: String,
}

impl Page {
    pub(super) fn new(title: &str, body: &impl Template) -> Result<Self, Problem> {
        Ok(Self {
            status: StatusCode::OK,
            title: clip(title, 100),
            description: DESCRIPTION.to_owned(),
            canonical: None,
            feed: None,
            has_search: false,
            is_cacheable: false,
            body: body.render()?,
        })
    }

    pub(super) fn described(self, description: &str) -> Self {
        Self { description: clip(description, 200), ..self }
    }

    pub(super) fn at(self, canonical: impl Into<String>) -> Self {
        Self { canonical: Some(canonical.into()), ..self }
    }

    pub(super) fn with_feed(self, path: impl Into<String>) -> Self {
        Self { feed: Some(path.into()), ..self }
    }

    pub(super) fn with_own_search(self) -> Self {
        Self { has_search: true, ..self }
    }

    /// For a page that depends on nothing but its URL and the catalogue.
    pub(super) fn cacheable(self) -> Self {
        Self { is_cacheable: true, ..self }
    }
}

impl IntoResponse for Page {
    fn into_response(self) -> Response {
        Extension(self).into_response()
    }
}

#[derive(Template)]
#[template(path = "layout.html")]
struct Layout<'a> {
    page: &'a Page,
    path: &'a str,
    site: &'a Site,
    stamp: &'a str,
}

pub(super) struct Site {
    state: AppState,
    cache: PageCache,
}

impl Site {
    pub(super) fn new(state: AppState) -> Self {
        Self { state, cache: PageCache::new() }
    }
}

pub(super) async fn around(
    State(site): State<Arc<Site>>,
    request: Request,
    next: Next,
) -> Response {
    let uri = request.uri().clone();
    let key = uri.path_and_query().map_or("/", |key| key.as_str());
    let tags = etag::cached_by(request.headers());
    let is_read = matches!(*request.method(), Method::GET | Method::HEAD);
    // Read before the handler runs, so that no page is filed under a newer view than its own.
    let serial = site.state.view().serial;
    if is_read && let Some(cached) = site.cache.get(key, serial) {
        return cached.respond(tags);
    }

    let mut response = in_time(request, next).await.unwrap_or_else(|| {
        let text = "The form was not sent and answered within a minute. Go back, and try again.";
        Problem::new(StatusCode::REQUEST_TIMEOUT, "That took too long", text).into_response()
    });
    let Some(page) = response.extensions_mut().remove::<Page>() else { return response };
    match (Layout { page: &page, path: uri.path(), site: &site, stamp: &STAMP }).render() {
        Ok(html) if is_read && page.is_cacheable => {
            site.cache.insert(key, serial, html).respond(tags)
        }
        Ok(html) => {
            let caching = if is_read { "no-cache" } else { "no-store" };
            (page.status, [(CACHE_CONTROL, caching)], Html(html)).into_response()
        }
        Err(_) => StatusCode::INTERNAL_SERVER_ERROR.into_response(),
    }
}
