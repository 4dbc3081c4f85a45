use axum::{
    Json,
    body::Bytes,
    extract::{State, rejection::BytesRejection},
    http::StatusCode,
};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Problem, problem::Problems};
use crate::{
    catalogue::Status,
    crawl::SubmitError,
    seed::{DocId, DocUrl, Version},
    web::AppState,
};

#[derive(Deserialize, ToSchema)]
struct Submission {
    /// `hm://<space>/<path>`, or any host's `/hm/<space>/<path>`. That host is not contacted.
    url: DocUrl,
}

#[derive(Serialize, ToSchema)]
pub(super) struct Submitted {
    id: DocId,
    status: Status,
    /// The newest verified.
    version: Option<Version>,
    offered_version: Option<Version>,
    page: String,
}

/// Crawls a template now, from the configured gateways only
#[utoipa::path(
    post,
    path = "/api/v1/submissions",
    request_body = Submission,
    responses((status = 200, description = "The template is in the catalogue", body = Submitted), Problems)
)]
pub(super) async fn submit(
    State(state): State<AppState>,
    body: Result<Bytes, BytesRejection>,
) -> Result<Json<Submitted>, Problem> {
    let Submission { url } = serde_json::from_slice(&body?).map_err(Problem::bad_request)?;
    let entry = state.submit(&url).await?;
    Ok(Json(Submitted {
        status: entry.state.status,
        version: entry.releases().last().map(|newest| newest.version.clone()),
        offered_version: entry.offered().map(|offered| offered.version.clone()),
        page: format!("{}{}", state.public_url, url.id.web_path()),
        id: url.id,
    }))
}

impl From<SubmitError> for Problem {
    fn from(error: SubmitError) -> Self {
        let code = match &error {
            SubmitError::OutOfScope | SubmitError::Blocked(_) | SubmitError::SpaceIsFull => {
                StatusCode::FORBIDDEN
            }
            SubmitError::NotFound | SubmitError::Gone => StatusCode::NOT_FOUND,
            SubmitError::NotATemplate => StatusCode::UNPROCESSABLE_ENTITY,
            SubmitError::Unfetched(_) => StatusCode::BAD_GATEWAY,
            SubmitError::Store(_) => return Self::internal(&error),
        };
        Self::new(code, error)
    }
}
