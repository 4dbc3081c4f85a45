//! What a handler returns. The frame around it is added later, by a middleware.

use askama::Template;
use axum::{
    Extension,
    http::StatusCode,
    response::{IntoResponse, Response},
};

use super::text::clip;
use crate::search::Topic;

#[derive(Clone)]
pub(super) struct Page {
    pub(super) status: StatusCode,
    pub(super) title: String,
    /// Without one, the site's.
    pub(super) description: Option<String>,
    /// Search engines are asked to skip a page without one.
    pub(super) canonical: Option<String>,
    pub(super) feed: Option<String>,
    pub(super) has_search: bool,
    /// What it shows, if it may be cached.
    pub(super) topics: Option<Vec<Topic>>,
    pub(super) body: String,
}

impl Page {
    pub(super) fn new(title: &str, body: &impl Template) -> askama::Result<Self> {
        Ok(Self {
            status: StatusCode::OK,
            title: clip(title, 100),
            description: None,
            canonical: None,
            feed: None,
            has_search: false,
            topics: None,
            body: body.render()?,
        })
    }

    pub(super) fn described(self, description: &str) -> Self {
        Self { description: Some(clip(description, 200)), ..self }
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

    /// For a page that depends on nothing but its URL and these topics.
    pub(super) fn cacheable(self, topics: Vec<Topic>) -> Self {
        Self { topics: Some(topics), ..self }
    }
}

impl IntoResponse for Page {
    fn into_response(self) -> Response {
        Extension(self).into_response()
    }
}
