//! RFC 9457 problem documents, and the extractors that give them.

use std::{error::Error, fmt::Display, time::Duration};

use axum::{
    Json,
    extract::{
        FromRequestParts, Query,
        rejection::{BytesRejection, QueryRejection},
    },
    http::{HeaderName, StatusCode, header, request::Parts},
    response::{AppendHeaders, IntoResponse, Response},
};
use serde::{Serialize, de::DeserializeOwned};
use utoipa::ToSchema;

use crate::{
    budget::Busy, search::SearchError, store::StoreError, web::client::OverQuota,
    web::state::Starting,
};

#[derive(Debug, Serialize, ToSchema)]
pub(in crate::web) struct Problem {
    r#type: &'static str,
    title: &'static str,
    status: u16,
    pub(in crate::web) detail: String,
    #[serde(skip)]
    pub(in crate::web) code: StatusCode,
    #[serde(skip)]
    retry_after: Option<Duration>,
}

impl Problem {
    pub(in crate::web) fn new(code: StatusCode, detail: impl Display) -> Self {
        let (title, status) = (code.canonical_reason().unwrap_or_default(), code.as_u16());
        Self {
            r#type: "about:blank",
            title,
            status,
            detail: detail.to_string(),
            code,
            retry_after: None,
        }
    }

    pub(in crate::web) fn bad_request(detail: impl Display) -> Self {
        Self::new(StatusCode::BAD_REQUEST, detail)
    }

    pub(in crate::web) fn not_found(detail: impl Display) -> Self {
        Self::new(StatusCode::NOT_FOUND, detail)
    }

    pub(in crate::web) fn too_many(detail: impl Display, wait: Duration) -> Self {
        Self { retry_after: Some(wait), ..Self::new(StatusCode::TOO_MANY_REQUESTS, detail) }
    }

    /// For a browser, when a request is refused before it reaches a page.
    pub(in crate::web) fn as_text(&self) -> Response {
        let text = format!("Refused: {}. Go back, and try again in a moment.", self.detail);
        (self.code, self.retry_header(), text).into_response()
    }

    fn retry_header(&self) -> AppendHeaders<Option<(HeaderName, u64)>> {
        AppendHeaders(self.retry_after.map(|wait| (header::RETRY_AFTER, wait.as_secs() + 1)))
    }

    /// The cause goes to the log, since it can name the server's files or database.
    pub(in crate::web) fn internal(error: &dyn Error) -> Self {
        tracing::error!("A request failed: {error}");
        Self::new(StatusCode::SERVICE_UNAVAILABLE, "the cause is in the server's log; try again")
    }
}

macro_rules! problems {
    ($($source:ty => $make:expr),+ $(,)?) => {
        $(impl From<$source> for Problem {
            fn from(error: $source) -> Self {
                $make(&error)
            }
        })+
    };
}

problems! {
    StoreError => Self::internal,
    SearchError => Self::internal,
    tokio::task::JoinError => Self::internal,
    OverQuota => |limit| Self::too_many(limit, Busy::RETRY_AFTER),
    Busy => |limit| Self { retry_after: Some(Busy::RETRY_AFTER), ..Self::new(StatusCode::SERVICE_UNAVAILABLE, limit) },
    Starting => |why| Self { retry_after: Some(Busy::RETRY_AFTER), ..Self::new(StatusCode::SERVICE_UNAVAILABLE, why) },
    QueryRejection => |rejection: &QueryRejection| {
        Self::bad_request(rejection.source().unwrap_or(rejection))
    },
    BytesRejection => |rejection: &BytesRejection| match rejection.status() {
        code @ StatusCode::PAYLOAD_TOO_LARGE => Self::new(code, "a request's body has at most 8 MiB"),
        code => Self::new(code, rejection.body_text()),
    },
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let kind = [(header::CONTENT_TYPE, "application/problem+json")];
        (self.code, kind, self.retry_header(), Json(self)).into_response()
    }
}

/// A query string, refused with a problem document.
pub(in crate::web) struct Params<T>(pub(in crate::web) T);

impl<T: DeserializeOwned, S: Sync> FromRequestParts<S> for Params<T> {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Problem> {
        Ok(Self(Query::try_from_uri(&parts.uri)?.0))
    }
}

/// What any route may answer, for the OpenAPI document.
#[derive(utoipa::IntoResponses)]
#[expect(dead_code, reason = "only its description is used")]
pub(super) enum Problems {
    /// The request cannot be answered, and `detail` says why.
    #[response(status = "4XX", content_type = "application/problem+json")]
    Refused(Problem),
    /// The database or a gateway does not answer.
    #[response(status = "5XX", content_type = "application/problem+json")]
    Unavailable(Problem),
}
