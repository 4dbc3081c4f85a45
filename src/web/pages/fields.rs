//! A query string or a posted form. Reading one never fails on its content: a page makes the best
//! of a mangled link.

use axum::{
    body::Bytes,
    extract::{FromRequest, Request},
    http::Uri,
};

use super::error::ErrorPage;
use crate::text::percent_encoded;

#[derive(Clone, Default)]
pub(super) struct Fields(Vec<(String, String)>);

impl Fields {
    pub(super) fn of(uri: &Uri) -> Self {
        Self::parse(uri.query().unwrap_or_default().as_bytes())
    }

    fn parse(bytes: &[u8]) -> Self {
        Self(url::form_urlencoded::parse(bytes).into_owned().collect())
    }

    /// `None` for an empty value too.
    pub(super) fn get(&self, name: &str) -> Option<&str> {
        self.0
            .iter()
            .find(|(key, value)| key == name && !value.is_empty())
            .map(|(_, value)| &**value)
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(name, value)| (&**name, &**value))
    }

    /// Only the named fields, once each and in that order.
    pub(super) fn only<'a>(&self, names: impl IntoIterator<Item = &'a str>) -> Self {
        let kept = names.into_iter().filter_map(|name| Some((name.into(), self.get(name)?.into())));
        Self(kept.collect())
    }

    /// A link to `path` with one field set, or removed if `value` is empty.
    pub(super) fn link(&self, path: &str, name: &str, value: &str) -> String {
        let fields = self.iter().filter(|(key, _)| *key != name).chain([(name, value)]);
        let fields = fields.filter(|(_, value)| !value.is_empty());
        let query: Vec<_> =
            fields.map(|(key, value)| format!("{key}={}", percent_encoded(value))).collect();
        if query.is_empty() { path.to_owned() } else { format!("{path}?{}", query.join("&")) }
    }
}

impl<S: Send + Sync> FromRequest<S> for Fields {
    type Rejection = ErrorPage;

    async fn from_request(request: Request, state: &S) -> Result<Self, ErrorPage> {
        let body = Bytes::from_request(request, state).await;
        let refuse = |error: axum::extract::rejection::BytesRejection| {
            ErrorPage::new(
                error.status(),
                "The form could not be read",
                "It was cut off, or is over its limit: 12 MiB for the linter, and 2 MiB elsewhere.",
            )
        };
        Ok(Self::parse(&body.map_err(refuse)?))
    }
}
