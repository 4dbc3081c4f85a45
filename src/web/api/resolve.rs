use std::collections::BTreeMap;

use axum::{
    Json,
    body::Bytes,
    extract::{State, rejection::BytesRejection},
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Problem, install::installable, problem::Problems};
use crate::{
    lint::{ParamError, Resolved},
    seed::{DocId, Version},
    web::{AppState, work::Kind},
};

/// Room for every param at its longest.
const MAX_BODY_BYTES: usize = 256 << 10;

#[derive(Deserialize, ToSchema)]
struct ResolveRequest {
    id: DocId,
    /// Without it, the offered version.
    version: Option<Version>,
    /// One that is left out takes its default. Never send a credential.
    #[serde(default)]
    params: BTreeMap<String, String>,
}

#[derive(Serialize, ToSchema)]
struct ResolveReply {
    id: DocId,
    version: Version,
    #[serde(flatten)]
    resolved: Resolved,
}

#[derive(Serialize, ToSchema)]
struct ParamsProblem {
    #[serde(flatten)]
    problem: Problem,
    errors: Vec<ParamError>,
}

/// A version's URL with its params filled in, that URL's origin, and the headers to send
///
/// Requests are neither stored nor logged.
#[utoipa::path(
    post,
    path = "/api/v1/resolve",
    request_body = ResolveRequest,
    responses(
        (status = 200, description = "Where requests go", body = ResolveReply),
        (status = 422, description = "What is wrong with each param", body = ParamsProblem,
            content_type = "application/problem+json"),
        Problems
    )
)]
pub(super) async fn resolve(
    State(state): State<AppState>,
    body: Result<Bytes, BytesRejection>,
) -> Result<Response, Problem> {
    let body = body?;
    if body.len() > MAX_BODY_BYTES {
        return Err(Problem::new(
            StatusCode::PAYLOAD_TOO_LARGE,
            "this request has at most 256 KiB",
        ));
    }
    let ResolveRequest { id, version, params } =
        serde_json::from_slice(&body).map_err(|error| {
            let expected = r#"expected {"id", "version", "params": {"name": "text"}}"#;
            Problem::bad_request(format!("{expected}: {error}"))
        })?;
    let (entry, found) = installable(&state, &id, version.as_ref()).await?;
    let (version, bytes) = (found.pin(&entry).version.clone(), entry.history_bytes());
    let store = state.store.clone();
    let fill = async move {
        Ok::<_, Problem>(store.detail(found.access(&entry)?).await?.template.resolve(&params))
    };
    let resolved = state.limits.budgets.of(Kind::Document).run(bytes, fill).await??;
    let unless_blocked = |resolved: Resolved| {
        let takedowns = state.crawler.takedowns();
        let Some(reason) = resolved.url.as_deref().and_then(|url| takedowns.of_url(url)) else {
            return Ok(resolved);
        };
        Err(vec![ParamError {
            param: None,
            detail: format!("this marketplace blocks that host: {reason}"),
        }])
    };
    Ok(match resolved.and_then(unless_blocked) {
        Ok(resolved) => {
            let reply = ResolveReply { id, version, resolved };
            ([(header::CACHE_CONTROL, "no-store")], Json(reply)).into_response()
        }
        Err(errors) => {
            let code = StatusCode::UNPROCESSABLE_ENTITY;
            let problem = Problem::new(code, errors.iter().join("; "));
            let kind = [(header::CONTENT_TYPE, "application/problem+json")];
            (code, kind, Json(ParamsProblem { problem, errors })).into_response()
        }
    })
}
