//! What surrounds every page. A handler returns a [`Page`], and one middleware frames and caches it.

use askama::Template;
use axum::{
    extract::{Request, State},
    http::{
        StatusCode,
        header::{CACHE_CONTROL, RETRY_AFTER},
    },
    middleware::Next,
    response::{AppendHeaders, Html, IntoResponse, Response},
};

use super::{assets::STAMP, cache, error::ErrorPage, page::Page};
use crate::{
    budget::Busy,
    web::{AppState, links, work},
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
    state: &'a AppState,
    stamp: &'a str,
}

impl Layout<'_> {
    fn logo(&self) -> String {
        match self.state.site.logo {
            Some(_) => "/site/logo".to_owned(),
            None => format!("/static/logo.svg?{}", self.stamp),
        }
    }
}

pub(super) async fn around(
    State(state): State<AppState>,
    request: Request,
    next: Next,
) -> Response {
    let (uri, headers) = (request.uri().clone(), request.headers().clone());
    let key = cache::key_of(&request).map(str::to_owned);
    // Read before the handler runs, so that no page is filed under a newer view than its own.
    let view = state.view();

    let answer = work::answer(&state, request, |request| next.run(request)).await;
    let mut response = answer.unwrap_or_else(|refusal| ErrorPage::from(refusal).into_response());
    let Some(page) = response.extensions_mut().remove::<Page>() else { return response };
    match (Layout { page: &page, path: uri.path(), state: &state, stamp: &STAMP }).render() {
        Ok(html)
            if let Some(key) = key.clone()
                && view.catalogue.is_whole()
                && let Some(topics) = page.topics =>
        {
            state.pages.insert(key, view.serial, topics, html).respond(&headers)
        }
        Ok(html) => {
            // With `no-store`, going back to what a form gave would ask to send it again.
            let caching = if key.is_some() { "no-cache" } else { "private, no-cache" };
            let is_busy = page.status == StatusCode::SERVICE_UNAVAILABLE;
            let retry =
                AppendHeaders(is_busy.then_some((RETRY_AFTER, Busy::RETRY_AFTER.as_secs())));
            (page.status, retry, [(CACHE_CONTROL, caching)], Html(html)).into_response()
        }
        Err(_) => StatusCode::INTERNAL_SERVER_ERROR.into_response(),
    }
}
