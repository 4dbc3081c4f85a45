//! The template, and the version of it, that a request names.

use std::sync::Arc;

use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::Problem;
use crate::{
    catalogue::{Entry, Found, Hidden, Probe, ProbeOutcome, Publisher},
    search::Standing,
    seed::{DocId, Principal, Version},
    web::AppState,
};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(in crate::web) struct TemplateQuery {
    /// `hm://<space>/<path>`
    pub(in crate::web) id: DocId,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct VersionQuery {
    /// `hm://<space>/<path>`
    pub(super) id: DocId,
    /// Any authorised version: its heads' CIDs, joined by dots.
    pub(super) version: Option<Version>,
}

pub(in crate::web) async fn entry(state: &AppState, id: &DocId) -> Result<Arc<Entry>, Problem> {
    let entry = state.view_of([id]).await?.catalogue.get(id).cloned();
    entry.ok_or_else(|| Problem::not_found("no template is verified at this address"))
}

pub(super) async fn find(
    state: &AppState,
    entry: &Arc<Entry>,
    version: &Version,
) -> Result<Found, Problem> {
    let found = state.pins.find(entry, version).await?;
    found.ok_or_else(|| {
        Problem::not_found(format!("version {version} is not verified at this address"))
    })
}

impl From<Hidden<'_>> for Problem {
    fn from(hidden: Hidden<'_>) -> Self {
        Self::new(StatusCode::GONE, hidden)
    }
}

#[derive(Serialize, ToSchema)]
pub(super) struct PublisherInfo<'a> {
    #[schema(value_type = Principal)]
    space: &'a str,
    /// From the space's verified home document. Anyone can choose any name, so show the key too.
    name: Option<&'a str>,
    verified_domain: Option<&'a str>,
}

impl<'a> From<&'a Publisher> for PublisherInfo<'a> {
    fn from(publisher: &'a Publisher) -> Self {
        let (name, verified_domain) = (publisher.name.as_deref(), publisher.verified_domain());
        Self { space: &publisher.key, name, verified_domain }
    }
}

#[derive(Serialize, ToSchema)]
pub(super) struct ProbeInfo {
    outcome: ProbeOutcome,
    #[schema(format = DateTime)]
    time: String,
}

impl From<&Probe> for ProbeInfo {
    fn from(probe: &Probe) -> Self {
        Self { outcome: probe.outcome, time: probe.time.to_string() }
    }
}

/// Its place among other publishers' templates that have its name or its URL.
#[derive(Serialize, ToSchema)]
pub(super) struct NamesakeInfo<'a> {
    /// Null if there are none.
    standing: Option<StandingWord>,
    /// Of a copy: the template that comes before it.
    copy_of: Option<&'a DocId>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum StandingWord {
    Original,
    Contested,
    Copy,
}

impl<'a> From<Standing<&'a DocId>> for NamesakeInfo<'a> {
    fn from(standing: Standing<&'a DocId>) -> Self {
        let (standing, copy_of) = match standing {
            Standing::Alone => (None, None),
            Standing::Original(..) => (Some(StandingWord::Original), None),
            Standing::Contested => (Some(StandingWord::Contested), None),
            Standing::Copy(_, original) => (Some(StandingWord::Copy), Some(original)),
        };
        Self { standing, copy_of }
    }
}
