use axum::{
    Json,
    extract::State,
    response::{IntoResponse, Response},
};
use serde::Serialize;
use utoipa::ToSchema;

use super::{
    Params, Problem,
    lookup::{self, NamesakeInfo, ProbeInfo, PublisherInfo, VersionQuery},
    problem::Problems,
};
use crate::{
    catalogue::{Found, Status, Withdrawal},
    lint::Finding,
    seed::{DocId, Document, Principal, Version},
    template::Template,
    web::AppState,
};

/// `template` and `document` are null for a private or blocked template, and a blocked version.
#[derive(Serialize, ToSchema)]
struct TemplateReply<'a> {
    id: &'a DocId,
    status: Status,
    version: Option<&'a Version>,
    offered_version: Option<&'a Version>,
    /// Who signed the Ref that published this version.
    signer: Option<Principal>,
    publisher: PublisherInfo<'a>,
    /// By Seedrack's clock.
    #[schema(format = DateTime)]
    first_seen: String,
    withdrawal: Option<&'a Withdrawal>,
    moved_to: Option<&'a DocId>,
    /// The operator's, if the template or this version is blocked.
    block_reason: Option<&'a str>,
    /// Why a newer version could not be verified.
    unverified: Option<&'a str>,
    probe: Option<ProbeInfo>,
    #[serde(flatten)]
    namesakes: NamesakeInfo<'a>,
    template: Option<&'a Template>,
    findings: &'a [Finding],
    /// The replayed `{metadata, content}`, with secrets masked.
    #[schema(value_type = Option<Object>)]
    document: Option<&'a Document>,
}

/// One version of a template: the one asked for, else the newest that is not blocked
#[utoipa::path(
    get,
    path = "/api/v1/template",
    params(VersionQuery),
    responses((status = 200, description = "The template", body = TemplateReply), Problems)
)]
pub(super) async fn template(
    State(state): State<AppState>,
    Params(VersionQuery { id, version }): Params<VersionQuery>,
) -> Result<Response, Problem> {
    let entry = lookup::entry(&state, &id).await?;
    let found = match &version {
        Some(version) if entry.asked(Some(version)).is_ok() => {
            Some(lookup::find(&state, &entry, version).await?)
        }
        Some(_) => None,
        None => entry.newest_visible().map(|newest| Found::Release(newest.pin().place)),
    };
    let pin = found.as_ref().map(|found| found.pin(&entry));
    let withheld = entry.state.withheld().or_else(|| entry.withheld(pin?));
    let detail = match pin.map(|pin| entry.access(pin)) {
        Some(Ok(visible)) => Some(state.store.detail(visible).await?),
        _ => None,
    };
    let detail = detail.as_deref();
    let view = state.view();
    let reply = TemplateReply {
        namesakes: view.search.hit(&id)?.map(|hit| hit.standing).unwrap_or_default().into(),
        id: &id,
        status: entry.state.status,
        version: pin.map(|pin| pin.version),
        offered_version: entry.offered().map(|release| &release.version),
        signer: pin.map(|pin| entry.releases()[pin.place].signer),
        publisher: (&*entry.publisher).into(),
        first_seen: entry.first_seen.to_string(),
        withdrawal: entry.state.withdrawal.as_ref(),
        moved_to: entry.state.moved_to.as_ref(),
        block_reason: withheld.map(|why| why.reason()),
        unverified: entry.unverified(),
        probe: entry.probe.as_ref().map(Into::into),
        template: detail.map(|detail| &detail.template),
        findings: detail.map_or(&[], |detail| &detail.findings),
        document: detail.map(|detail| &detail.document),
    };
    Ok(Json(reply).into_response())
}
