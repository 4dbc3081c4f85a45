use axum::{Json, extract::State};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::{Params, Problem, lookup, problem::Problems};
use crate::{
    catalogue::{self, Difference, TextDiff},
    seed::{DocId, Version},
    web::AppState,
};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct DiffQuery {
    /// `hm://<space>/<path>`
    id: DocId,
    from: Version,
    /// By default the offered version.
    to: Option<Version>,
}

#[derive(Serialize, ToSchema)]
pub(super) struct DiffReply {
    id: DocId,
    from: Version,
    to: Version,
    /// The changes in plain words, the riskiest first.
    summary: String,
    #[serde(flatten)]
    difference: Difference,
    #[serde(flatten)]
    lines: TextDiff,
}

/// What changes between two versions, classified and line by line
#[utoipa::path(
    get,
    path = "/api/v1/diff",
    params(DiffQuery),
    responses((status = 200, description = "The difference", body = DiffReply), Problems)
)]
pub(super) async fn diff(
    State(state): State<AppState>,
    Params(DiffQuery { id, from, to }): Params<DiffQuery>,
) -> Result<Json<DiffReply>, Problem> {
    let entry = lookup::entry(&state, &id).await?;
    let from = lookup::find(&state, &entry, entry.asked(Some(&from))?).await?;
    let to = lookup::find(&state, &entry, entry.asked(to.as_ref())?).await?;
    let (from, to) = (from.access(&entry)?, to.access(&entry)?);
    let (before, after) = tokio::try_join!(state.store.detail(from), state.store.detail(to))?;
    let lines = catalogue::diff(&before.document, &after.document);
    let difference = entry.difference(from.pin(), to);
    let ([from, to], summary) =
        ([from, to].map(|it| it.pin().version.clone()), difference.to_string());
    Ok(Json(DiffReply { id, from, to, summary, difference, lines }))
}
