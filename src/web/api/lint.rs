use axum::{Json, body::Bytes, extract::rejection::BytesRejection};
use serde::Deserialize;
use utoipa::IntoParams;

use super::{Params, Problem, problem::Problems};
use crate::lint::{Report, check_bytes};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct File {
    /// The file's name. `.md` or `.yaml` says which form it has; otherwise its content does.
    path: Option<String>,
}

/// Lints a template file, which is neither stored nor logged
#[utoipa::path(
    post,
    path = "/api/v1/lint",
    params(File),
    request_body(content = String, content_type = "text/plain"),
    responses((status = 200, description = "The report, with or without errors", body = Report), Problems)
)]
pub(super) async fn lint(
    Params(File { path }): Params<File>,
    body: Result<Bytes, BytesRejection>,
) -> Result<Json<Report>, Problem> {
    let (path, body) = (path.unwrap_or_else(|| "-".to_owned()), body?);
    if body.is_empty() {
        return Err(Problem::bad_request(
            "the request's body is empty; send the template file as the body",
        ));
    }
    Ok(Json(Report::new(vec![check_bytes(&path, &body)])))
}
