use axum::{Json, extract::State, http::StatusCode};
use serde::Serialize;
use utoipa::ToSchema;

use super::{
    Params, Problem,
    problem::Problems,
    subject::{self, Subject},
};
use crate::{
    seed::{DocId, Version},
    store::{Bar, Status},
    template::{Auth, Executor, Mode, Param, Role, Service, Template},
    web::AppState,
};

const MAX_PREFIX_CHARS: usize = 32;

#[derive(Serialize, ToSchema)]
pub(super) struct Manifest {
    id: DocId,
    version: Version,
    install_url: String,
    name: String,
    executor: Option<Executor>,
    service: Option<Service>,
    auth: Option<Auth>,
    roles: Vec<Role>,
    params: Vec<Param>,
    mode: Mode,
    /// Bind the credential to this, once its params are filled in. Null if there is no credential,
    /// or if it is a DSN that names its own host.
    credential_origin: Option<String>,
    /// A stem for the names of its tools. It comes from the path, so no update changes it.
    tool_prefix: String,
    deprecated: Option<String>,
    proof_url: String,
}

/// What an agents server needs to install a version: the one asked for, else the offered one
#[utoipa::path(
    get,
    path = "/api/v1/install",
    params(Subject),
    responses(
        (status = 200, description = "The manifest", body = Manifest),
        (status = 409, description = "This version may not be installed", body = Problem,
            content_type = "application/problem+json"),
        Problems
    )
)]
pub(super) async fn install(
    State(state): State<AppState>,
    Params(Subject { id, version }): Params<Subject>,
) -> Result<Json<Manifest>, Problem> {
    let refuse = |bar| Problem::new(StatusCode::CONFLICT, bar);
    let entry = subject::entry(&state, &id)?;
    let version = version.as_ref().or(entry.shown().map(|release| &release.version));
    let Some(version) = version.filter(|_| !entry.standing.is_concealed()) else {
        let is_withdrawn = entry.standing.status == Status::Withdrawn;
        return Err(refuse(if is_withdrawn { Bar::Withdrawn } else { Bar::Blocked }));
    };
    let found = subject::find(&state, &entry, version).await?;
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
    let Template { name, executor, service, auth, roles, params, mode, deprecated, .. } = template;
    let version = pin.version.clone();
    let query = url::form_urlencoded::Serializer::new(String::new())
        .extend_pairs([("id", id.to_string()), ("version", version.to_string())])
        .finish();
    Ok(Json(Manifest {
        install_url: id.pinned(&version),
        credential_origin: service
            .as_ref()
            .filter(|_| !roles.is_empty())
            .map(|service| service.origin.clone()),
        tool_prefix: tool_prefix(&id),
        proof_url: format!("{}/api/v1/proof?{query}", state.public_url),
        id,
        version,
        name,
        executor,
        service,
        auth,
        roles,
        params,
        mode,
        deprecated,
    }))
}

/// Within what model providers allow in a tool's name.
fn tool_prefix(id: &DocId) -> String {
    let segment = id.path.as_str().rsplit('/').next().unwrap_or_default();
    let words = segment.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let mut prefix = words.collect::<Vec<_>>().join("_").to_ascii_lowercase();
    if !prefix.starts_with(|c: char| c.is_ascii_alphabetic()) {
        prefix.insert_str(0, "connector_");
    }
    prefix.truncate(MAX_PREFIX_CHARS);
    prefix.trim_end_matches('_').to_owned()
}
