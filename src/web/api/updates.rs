use axum::{
    body::Bytes,
    extract::{State, rejection::BytesRejection},
    http::{StatusCode, header},
    response::IntoResponse,
};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use utoipa::ToSchema;

use super::{Problem, problem::Problems, status::FreshnessInfo};
use crate::{
    catalogue::{Install, UpdateResult},
    web::{AppState, updates::check},
};

const MAX_INSTALLS: usize = 10_000;

#[derive(Deserialize, ToSchema)]
struct Installs<'a> {
    /// One that is not well formed gets its own status, and fails no other.
    #[serde(borrow)]
    #[schema(value_type = Vec<Install>, max_items = 10_000)]
    installs: Vec<&'a RawValue>,
}

#[derive(Serialize, ToSchema)]
struct UpdateResults<'a> {
    #[serde(flatten)]
    freshness: FreshnessInfo,
    results: Vec<UpdateResult<'a>>,
}

/// For each install, whether an update is available and whether its credential survives
///
/// Requests are neither stored nor logged.
#[utoipa::path(
    post,
    path = "/api/v1/updates",
    request_body = Installs,
    responses((status = 200, description = "Results, in request order", body = UpdateResults), Problems)
)]
pub(super) async fn updates(
    State(state): State<AppState>,
    body: Result<Bytes, BytesRejection>,
) -> Result<impl IntoResponse, Problem> {
    let body = body?;
    let Installs { installs } = serde_json::from_slice(&body).map_err(|error| {
        Problem::bad_request(format!(r#"expected {{"installs": [{{"id", "version"}}]}}: {error}"#))
    })?;
    if installs.len() > MAX_INSTALLS {
        return Err(Problem::new(
            StatusCode::PAYLOAD_TOO_LARGE,
            "a request has at most 10,000 installs",
        ));
    }
    let installs: Vec<Install<'_>> = installs
        .into_iter()
        .map(|raw| serde_json::from_str(raw.get()).unwrap_or_default())
        .collect();
    let parse = |Install { id, version }: &Install<'_>| {
        Some((id.as_ref()?.0.parse().ok()?, version.as_ref()?.0.parse().ok()?))
    };
    let freshness = state.crawler.freshness().into();
    let (pins, view): (Vec<_>, _) = (installs.iter().map(parse).collect(), state.view());
    let advice = check(&state, &view, &pins).await?;
    let results = installs.into_iter().zip(advice).map(UpdateResult::new).collect();
    let mut json = Vec::with_capacity(body.len() * 4);
    serde_json::to_writer(&mut json, &UpdateResults { freshness, results })
        .map_err(|error| Problem::internal(&error))?;
    Ok(([(header::CONTENT_TYPE, "application/json"), (header::CACHE_CONTROL, "no-store")], json))
}
