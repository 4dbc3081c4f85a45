use axum::{Json, extract::State, http::StatusCode};
use serde::Serialize;
use utoipa::ToSchema;

use super::{
    Params, Problem,
    lookup::{self, VersionQuery},
    problem::Problems,
};
use crate::{
    store::{Bar, Status},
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
    let refuse = |bar| Problem::new(StatusCode::CONFLICT, bar);
    let entry = lookup::entry(&state, &id)?;
    let version = version.as_ref().or(entry.shown().map(|release| &release.version));
    let Some(version) = version.filter(|_| !entry.standing.is_concealed()) else {
        let is_withdrawn = entry.standing.status == Status::Withdrawn;
        return Err(refuse(if is_withdrawn { Bar::Withdrawn } else { Bar::Blocked }));
    };
    let found = lookup::find(&state, &entry, version).await?;
    let pin = found.pin(&entry);
    if let Some(bar) = entry.bar_to_installing(&pin) {
        return Err(refuse(bar));
    }

    let template = match &entry.template {
        Some(offered) if entry.offered().is_some_and(|release| release.version == *pin.version) => {
            Template::clone(offered)
        }
        _ => state.detail(&entry, &found).await?.template.clone(),
    };
    let template = Template { deprecated: entry.deprecation(&pin).map(str::to_owned), ..template };
    Ok(Json(InstallReply {
        proof_url: format!("{}{}", state.public_url, links::api("proof", &id, pin.version)),
        manifest: Manifest::new(id, pin.version.clone(), pin.verdict.genesis, template),
    }))
}
