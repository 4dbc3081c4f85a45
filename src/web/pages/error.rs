//! The page for a request that cannot be answered, with somewhere to go next.

use askama::Template;
use axum::{
    extract::State,
    http::{StatusCode, Uri},
    response::{IntoResponse, Response},
};
use percent_encoding::percent_decode_str;

use super::{
    card::{Card, Cards},
    page::Page,
    text::Prose,
};
use crate::{
    search::{Search, SearchError, View},
    seed::DocId,
    store::StoreError,
    web::state::Starting,
    web::{AppState, api::Problem, links},
};

pub(super) struct ErrorPage(Box<Content>);

#[derive(Template)]
#[template(path = "error.html")]
struct Content {
    status: StatusCode,
    title: &'static str,
    text: String,
    links: Vec<(String, String)>,
    to_submit: Option<String>,
    suggestions: Vec<Card>,
}

impl ErrorPage {
    pub(super) fn new(status: StatusCode, title: &'static str, text: impl Into<String>) -> Self {
        let (text, links, suggestions) = (text.into(), Vec::new(), Vec::new());
        Self(Box::new(Content { status, title, text, links, to_submit: None, suggestions }))
    }

    pub(super) fn not_found(title: &'static str, text: impl Into<String>) -> Self {
        Self::new(StatusCode::NOT_FOUND, title, text)
    }

    pub(super) fn no_page() -> Self {
        Self::not_found("There is no such page", "The link may be mistyped, or cut short.")
    }

    pub(super) fn no_template(view: &View, id: &DocId) -> Self {
        let text = "This marketplace has verified no template at this address. It may be new, private or an ordinary document.";
        let mut page =
            Self::not_found("No connector is known here", text).suggesting(view, id.path.as_str());
        page.0.to_submit = Some(id.to_string());
        match view.catalogue.shown_in(id.space).next().is_some() {
            true => page.linking(links::publisher(id.space), "This publisher’s connectors"),
            false => page,
        }
    }

    pub(super) fn linking(mut self, href: impl Into<String>, label: impl Into<String>) -> Self {
        self.0.links.push((href.into(), label.into()));
        self
    }

    /// Adds what a search for the last segment of `path` finds.
    fn suggesting(mut self, view: &View, path: &str) -> Self {
        let text = path.rsplit('/').find(|segment| !segment.is_empty());
        let found =
            text.map(|text| view.search.search(&Search { text, limit: 3, ..Search::default() }));
        if let Some(Ok(results)) = found {
            self.0.suggestions = view.entries(&results.hits).filter_map(Card::plain).collect();
        }
        self
    }

    fn internal(error: &dyn std::error::Error) -> Self {
        tracing::error!("A page failed: {error}");
        let text = "The cause is in the server’s log. Try again in a moment.";
        Self::new(StatusCode::SERVICE_UNAVAILABLE, "This page could not be made", text)
    }
}

macro_rules! internal_errors {
    ($($error:ty),+) => {
        $(impl From<$error> for ErrorPage {
            fn from(error: $error) -> Self {
                Self::internal(&error)
            }
        })+
    };
}

impl From<Problem> for ErrorPage {
    fn from(Problem { code, detail, .. }: Problem) -> Self {
        Self::new(
            code,
            "The server is busy",
            format!("It was refused, because {detail}. Go back, and try again."),
        )
    }
}

impl From<Starting> for ErrorPage {
    fn from(why: Starting) -> Self {
        let text = format!("It is not ready, because {why}. Try again in a moment.");
        Self::new(StatusCode::SERVICE_UNAVAILABLE, "The server is starting", text)
    }
}

internal_errors!(StoreError, SearchError, askama::Error, std::fmt::Error);

impl IntoResponse for ErrorPage {
    fn into_response(self) -> Response {
        match Page::new(self.0.title, &*self.0) {
            Ok(mut page) => {
                page.status = self.0.status;
                page.into_response()
            }
            Err(_) => self.0.status.into_response(),
        }
    }
}

pub(super) async fn not_found(State(state): State<AppState>, uri: Uri) -> ErrorPage {
    ErrorPage::no_page()
        .suggesting(&state.view(), &percent_decode_str(uri.path()).decode_utf8_lossy())
}
