use axum::{Json, extract::State, http::StatusCode};
use serde::Serialize;
use utoipa::ToSchema;

use super::{
    Params, Problem,
    problem::Problems,
    subject::{self, Subject},
};
use crate::{
    crawl::Found,
    seed::{DocId, Version},
    store::Status,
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
    let refuse = |why: String| Problem::new(StatusCode::CONFLICT, why);
    let entry = subject::entry(&state, &id)?;
    let found = match (entry.standing.offered, &version, &entry.standing.moved_to) {
        (Some(_), Some(version), _) => subject::find(&state, &entry, version).await?,
        (Some(offered), None, _) => Found::Release(offered),
        (None, _, Some(target)) => {
            return Err(refuse(format!("this template has moved to {target}")));
        }
        (None, ..) if entry.standing.status == Status::Invalid => {
            return Err(refuse("this template has no version that is free of errors".to_owned()));
        }
        (None, ..) => {
            return Err(refuse(format!("this template is {}", entry.standing.status.as_str())));
        }
    };
    let pin = found.pin(&entry);
    if let Some(reason) = entry.block_of(&pin) {
        return Err(refuse(format!("this version is blocked: {reason}")));
    }
    if !pin.verdict.errors.is_empty() {
        let rules: Vec<_> = pin.verdict.errors.iter().map(|rule| rule.as_str()).collect();
        return Err(refuse(format!("this version has errors: {}", rules.join(", "))));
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
