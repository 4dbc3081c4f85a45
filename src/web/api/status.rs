use axum::{Json, extract::State};
use serde::Serialize;
use utoipa::ToSchema;

use crate::{crawl::Freshness, search::ModelState, web::AppState};

#[derive(Serialize, ToSchema)]
pub(super) struct FreshnessInfo {
    /// Each release that the gateways had announced by then is known. Null before the first sweep.
    #[schema(format = DateTime)]
    pub(super) as_of: Option<String>,
    /// Whether crawling is failing or has stopped, so that a newer release may be missing.
    pub(super) stale: bool,
}

impl From<Freshness> for FreshnessInfo {
    fn from(Freshness { as_of, is_stale }: Freshness) -> Self {
        Self { as_of: as_of.map(|time| time.to_string()), stale: is_stale }
    }
}

#[derive(Serialize, ToSchema)]
pub(super) struct StatusReply {
    #[serde(flatten)]
    freshness: FreshnessInfo,
    search: SearchInfo,
}

#[derive(Serialize, ToSchema)]
struct SearchInfo {
    /// Search goes by words alone unless it is `ready`.
    model: ModelState,
    /// Listed templates that wait to be embedded.
    pending: usize,
}

/// How up to date the catalogue and its search are
#[utoipa::path(
    get,
    path = "/api/v1/status",
    responses((status = 200, description = "The catalogue's state", body = StatusReply))
)]
pub(super) async fn status(State(state): State<AppState>) -> Json<StatusReply> {
    let search =
        SearchInfo { model: state.meaning.state(), pending: state.meaning.pending(&state.view()) };
    Json(StatusReply { freshness: state.crawler.freshness().into(), search })
}
