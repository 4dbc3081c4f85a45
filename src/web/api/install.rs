use std::sync::Arc;

use axum::{Json, extract::State, http::StatusCode};
use serde::Serialize;
use utoipa::ToSchema;

use super::{
    Params, Problem,
    lookup::{self, VersionQuery},
    problem::Problems,
};
use crate::{
    catalogue::{Entry, Found, NotInstallable, ToolsDigest},
    seed::{DocId, Version},
    template::{Manifest, Template},
    web::{AppState, links},
};

#[derive(Serialize, ToSchema)]
pub(super) struct InstallReply {
    #[serde(flatten)]
    manifest: Manifest,
    proof_url: String,
    /// Of the tools last observed at its endpoint, which are not signed. Send it in update checks.
    tools_digest: Option<ToolsDigest>,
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
    let (entry, found) = installable(&state, &id, version.as_ref()).await?;
    let visible = found.access(&entry)?;
    let (pin, detail) = (visible.pin(), state.store.detail(visible).await?);
    let template = Template {
        deprecated: entry.deprecation(&pin).map(str::to_owned),
        ..detail.template.clone()
    };
    Ok(Json(InstallReply {
        tools_digest: entry.probe_of(&pin).and_then(|probe| probe.digest()),
        proof_url: format!("{}{}", state.public_url, links::api("proof", &id, pin.version)),
        manifest: Manifest::new(
            id,
            pin.version.clone(),
            pin.verdict.genesis,
            template,
            &detail.document,
        ),
    }))
}

/// The version that is asked for, else the offered one, unless it may not be installed.
pub(super) async fn installable(
    state: &AppState,
    id: &DocId,
    version: Option<&Version>,
) -> Result<(Arc<Entry>, Found), Problem> {
    let entry = lookup::entry(state, id).await?;
    let found = lookup::find(state, &entry, entry.asked(version).map_err(refuse)?).await?;
    found.access(&entry).map_err(refuse)?.installable().map_err(refuse)?;
    Ok((entry, found))
}

fn refuse(reason: impl Into<NotInstallable>) -> Problem {
    Problem::new(StatusCode::CONFLICT, reason.into())
}
