use axum::{extract::State, http::header, response::IntoResponse};

use super::{
    Params, Problem,
    lookup::{self, VersionQuery},
    problem::Problems,
};
use crate::{seed::proof::bundle, web::AppState};

/// A CARv1 file with the Refs, Capabilities and Changes that prove a version
#[utoipa::path(
    get,
    path = "/api/v1/proof",
    params(VersionQuery),
    responses(
        (status = 200, description = "The bundle", content_type = "application/vnd.ipld.car"),
        Problems
    )
)]
pub(super) async fn proof(
    State(state): State<AppState>,
    Params(VersionQuery { id, version }): Params<VersionQuery>,
) -> Result<impl IntoResponse, Problem> {
    let entry = lookup::entry(&state, &id).await?;
    let found = lookup::find(&state, &entry, entry.asked(version.as_ref())?).await?;
    let visible = found.access(&entry)?;
    let (blobs, version) = (state.store.proof_blobs(visible).await?, visible.pin().version.clone());
    let name = version.heads()[0].short();
    let file = bundle(&id, &version, &blobs);
    let headers = [
        (header::CONTENT_TYPE, "application/vnd.ipld.car".to_owned()),
        (header::CONTENT_DISPOSITION, format!("attachment; filename=\"proof-{name}.car\"")),
    ];
    Ok((headers, file.map_err(|error| Problem::internal(&error))?))
}
