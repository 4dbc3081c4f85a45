use axum::{
    Json,
    extract::State,
    response::{IntoResponse, Response},
};
use serde::Serialize;
use utoipa::ToSchema;

use super::{Params, Problem, TemplateQuery, lookup, problem::Problems};
use crate::{
    catalogue::{Allowance, Change, Entry, Release, Risk},
    lint::RuleId,
    seed::{Cid, Principal, Version},
    web::AppState,
};

#[derive(Serialize, ToSchema)]
struct Versions<'a> {
    items: Vec<VersionItem<'a>>,
}

#[derive(Serialize, ToSchema)]
struct VersionItem<'a> {
    version: &'a Version,
    /// The signer's claim.
    #[schema(format = DateTime)]
    time: String,
    /// By Seedrack's clock.
    #[schema(format = DateTime)]
    first_seen: String,
    signer: Principal,
    r#ref: Cid,
    offered: bool,
    block_reason: Option<&'a str>,
    errors: usize,
    error_rules: &'a [RuleId],
    /// Against the last release before it that could be installed. Null if there is none, and for
    /// a blocked release.
    risk: Option<Risk>,
    changes: Vec<Change>,
    /// Set if the reply had no room for more than one change of each kind, with nothing quoted.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    abridged: bool,
}

impl<'a> VersionItem<'a> {
    fn new(
        entry: &'a Entry,
        place: usize,
        release: &'a Release,
        allowance: &mut Allowance,
    ) -> Self {
        let mut step = entry.step(place);
        step.iter_mut().for_each(|step| allowance.fit(step));
        Self {
            version: &release.version,
            time: release.time.to_string(),
            first_seen: release.seen.to_string(),
            signer: release.signer,
            r#ref: release.reference,
            offered: entry.state.offered == Some(place),
            block_reason: entry.pin(place).and_then(|pin| entry.block_reason(pin)),
            errors: release.verdict.error_count as usize,
            error_rules: &release.verdict.errors,
            risk: step.as_ref().map(|step| step.risk),
            abridged: step.as_ref().is_some_and(|step| step.abridged),
            changes: step.map(|step| step.changes).unwrap_or_default(),
        }
    }
}

/// A template's releases, newest first
#[utoipa::path(
    get,
    path = "/api/v1/versions",
    params(TemplateQuery),
    responses((status = 200, description = "The releases", body = Versions), Problems)
)]
pub(super) async fn versions(
    State(state): State<AppState>,
    Params(TemplateQuery { id }): Params<TemplateQuery>,
) -> Result<Response, Problem> {
    let entry = lookup::entry(&state, &id).await?;
    let releases = entry.releases().iter().enumerate().rev();
    let allowance = &mut Allowance::default();
    let items = releases
        .map(|(place, release)| VersionItem::new(&entry, place, release, allowance))
        .collect();
    Ok(Json(Versions { items }).into_response())
}
