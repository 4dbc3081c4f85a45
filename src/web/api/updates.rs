use axum::{
    body::Bytes,
    extract::{State, rejection::BytesRejection},
    http::{StatusCode, header},
    response::IntoResponse,
};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::{Problem, json_reply, problem::Problems, status::FreshnessInfo};
use crate::{
    catalogue::{Install, UpdateReply, UpdateRequest, UpdateResult},
    web::{
        AppState,
        updates::{check, check_tools},
    },
};

/// An [`UpdateRequest`] whose entries are read one by one, so that a bad one fails no other.
#[derive(Deserialize)]
struct Installs<'a> {
    #[serde(borrow)]
    installs: Vec<&'a RawValue>,
}

/// For each install, whether an update is available and whether its credential survives
///
/// Requests are neither stored nor logged.
#[utoipa::path(
    post,
    path = "/api/v1/updates",
    request_body = UpdateRequest,
    responses((status = 200, description = "Results, in request order", body = UpdateReply), Problems)
)]
pub(super) async fn updates(
    State(state): State<AppState>,
    body: Result<Bytes, BytesRejection>,
) -> Result<impl IntoResponse, Problem> {
    let body = body?;
    let Installs { installs } = serde_json::from_slice(&body).map_err(|error| {
        Problem::bad_request(format!(r#"expected {{"installs": [{{"id", "version"}}]}}: {error}"#))
    })?;
    if installs.len() > UpdateRequest::MAX_INSTALLS {
        return Err(Problem::new(
            StatusCode::PAYLOAD_TOO_LARGE,
            "a request has at most 10,000 installs",
        ));
    }
    let installs: Vec<Install> = installs
        .into_iter()
        .map(|raw| serde_json::from_str(raw.get()).unwrap_or_default())
        .collect();
    let parse = |Install { id, version, .. }: &Install| {
        Some((id.as_ref()?.parse().ok()?, version.as_ref()?.parse().ok()?))
    };
    let FreshnessInfo { as_of, stale } = state.crawler.freshness().into();
    let pins: Vec<_> = installs.iter().map(parse).collect();
    let view = state.view_of(pins.iter().flatten().map(|(id, _)| id)).await?;
    let mut advice = check(&state, &view, &pins).await?;
    let digests: Vec<_> = installs.iter().map(|install| install.tools.as_deref()).collect();
    check_tools(&state, &mut advice, &digests).await?;
    let results = installs.into_iter().zip(advice).map(UpdateResult::new).collect();
    let reply = json_reply(&UpdateReply { as_of, stale, results }, body.len() * 5)?;
    Ok(([(header::CACHE_CONTROL, "no-store")], reply))
}
