use std::borrow::Cow;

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
    catalogue::{Change, Credential, Difference, Risk},
    lint::RuleId,
    seed::DocId,
    template::install_url,
    web::{
        AppState,
        updates::{Advice, UpdateStatus, check},
    },
};

const MAX_INSTALLS: usize = 10_000;

#[derive(Deserialize, ToSchema)]
struct Installs<'a> {
    /// One that is not well formed gets its own status, and fails no other.
    #[serde(borrow)]
    #[schema(value_type = Vec<Install>, max_items = 10_000)]
    installs: Vec<&'a RawValue>,
}

#[derive(Default, Deserialize, ToSchema)]
struct Install<'a> {
    #[serde(borrow)]
    #[schema(value_type = DocId)]
    id: Option<Text<'a>>,
    #[serde(borrow)]
    #[schema(value_type = crate::seed::Version)]
    version: Option<Text<'a>>,
}

/// Borrowed from the request unless it has escapes.
#[derive(Deserialize, Serialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

#[derive(Serialize, ToSchema)]
struct UpdateResults<'a> {
    #[serde(flatten)]
    freshness: FreshnessInfo,
    results: Vec<UpdateResult<'a>>,
}

#[derive(Serialize, ToSchema)]
struct UpdateResult<'a> {
    /// As it was sent, like `version`.
    #[schema(value_type = Option<String>)]
    id: Option<Text<'a>>,
    #[schema(value_type = Option<String>)]
    version: Option<Text<'a>>,
    status: UpdateStatus,
    #[serde(skip_serializing_if = "Option::is_none")]
    moved_to: Option<&'a DocId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    update: Option<Update>,
    /// The rules that a known pin breaks.
    #[serde(skip_serializing_if = "Option::is_none")]
    pin_errors: Option<Vec<RuleId>>,
    /// For a known pin: the author's message if it, or the offered version, is deprecated.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<String>)]
    deprecated: Option<Option<String>>,
    /// The operator's reason for a block, or why the answer is not final.
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    /// Why a version newer than all that are known could not be verified.
    #[serde(skip_serializing_if = "Option::is_none")]
    unverified: Option<&'a str>,
}

#[derive(Serialize, ToSchema)]
struct Update {
    version: String,
    install_url: String,
    risk: Risk,
    credential: Credential,
    changes: Vec<Change>,
}

impl<'a> UpdateResult<'a> {
    fn new((Install { id, version }, advice): (Install<'a>, Advice<'a>)) -> Self {
        let Advice { status, update, pin_errors, deprecated, reason, .. } = advice;
        let moved_to = advice.moved_to.map(|entry| &entry.id);
        let update = update.zip(id.as_ref()).map(|((release, difference), Text(id))| {
            let (version, Difference { risk, credential, changes, .. }) =
                (release.version.to_string(), difference);
            // An id has one text form, and writing a key out again costs more than all the rest.
            let install_url = match moved_to {
                Some(target) => install_url(target, &version),
                None => install_url(id, &version),
            };
            Update { version, install_url, risk, credential, changes }
        });
        let deprecated = pin_errors.is_some().then_some(deprecated);
        let unverified = advice.moved_to.or(advice.entry).and_then(|entry| entry.unverified());
        Self { id, version, status, moved_to, update, pin_errors, deprecated, reason, unverified }
    }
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
