use axum::{Json, extract::State, http::StatusCode};
use serde::Serialize;
use utoipa::ToSchema;

use super::{
    Params, Problem,
    lookup::{self, VersionQuery},
    problem::Problems,
};
use crate::{
    catalogue::NotInstallable,
    template::{Manifest, Template},
    web::{AppState, links},
};

#[derive(Serialize, ToSchema)]
pub(super) struct InstallReply {
    #[serde(flatten)]
    manifest: Manifest,
    proof_url: String,
}

/// What an agents server needs to install a version: the one asked for, else the offered one
#[utoipa::path(
    get,
    path = "/api/v1/install",
    params(VersionQuery),
    responses(
        (status = 200, description = "The manifest", body = InstallReply),
        (status = 409, description = "This version may not be installed", body = Problem,
            content_type = "application/problem+json"),
        Problems
    )
)]
pub(super) async fn install(
    State(state): State<AppState>,
    Params(VersionQuery { id, version }): Params<VersionQuery>,
) -> Result<Json<InstallReply>, Problem> {
    let entry = lookup::entry(&state, &id).await?;
    let found =
        lookup::find(&state, &entry, entry.asked(version.as_ref()).map_err(refuse)?).await?;
    let visible = found.access(&entry).map_err(refuse)?;
    visible.installable().map_err(refuse)?;

    let pin = visible.pin();
    let template = match state.store.templates(&[visible]).await?.pop().flatten() {
        Some(template) if pin.is_release() => template,
        _ => state.store.detail(visible).await?.template.clone(),
    };
    let template = Template { deprecated: entry.deprecation(&pin).map(str::to_owned), ..template };
    Ok(Json(InstallReply {
        proof_url: format!("{}{}", state.public_url, links::api("proof", &id, pin.version)),
        manifest: Manifest::new(id, pin.version.clone(), pin.verdict.genesis, template),
    }))
}

fn refuse(reason: impl Into<NotInstallable>) -> Problem {
    Problem::new(StatusCode::CONFLICT, reason.into())
}
