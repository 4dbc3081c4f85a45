use axum::{Json, extract::State, http::StatusCode};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::{Params, Problem, lookup, problem::Problems};
use crate::{
    catalogue::{
        Allowance, ListingFault, Risk, Tool, ToolChange, ToolsCheck, ToolsDigest, ToolsStatus,
    },
    seed::DocId,
    store::ToolStep,
    web::AppState,
};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct ToolsQuery {
    /// `hm://<space>/<path>`
    id: DocId,
    /// A digest to compare the tools with.
    from: Option<String>,
}

#[derive(Clone, Copy, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum ToolsState {
    Observed,
    NeedsSignIn,
    NotObserved,
}

/// Seedrack's own word, and no part of what is signed.
#[derive(Serialize, ToSchema)]
pub(super) struct ToolsReply {
    state: ToolsState,
    digest: Option<ToolsDigest>,
    /// When these tools were last listed.
    #[schema(format = DateTime)]
    observed: Option<String>,
    /// Why the last probe listed none.
    reason: Option<String>,
    instructions: Option<String>,
    tools: Vec<Tool>,
    /// The latest first.
    history: Vec<HistoryItem>,
    /// With `from`: the risk of what changed since, which is null if nothing did.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Risk>)]
    risk: Option<Option<Risk>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    changes: Option<Vec<ToolChange>>,
}

#[derive(Serialize, ToSchema)]
struct HistoryItem {
    digest: ToolsDigest,
    #[schema(format = DateTime)]
    first_seen: String,
    /// Null for the first list that was observed.
    risk: Option<Risk>,
    /// Since the list before it.
    changes: Vec<ToolChange>,
    /// Set if the reply had no room for all of them.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    abridged: bool,
}

/// The tools that a template's endpoint was last seen to list, and how they have changed
#[utoipa::path(
    get,
    path = "/api/v1/tools",
    params(ToolsQuery),
    responses((status = 200, description = "What was observed", body = ToolsReply), Problems)
)]
pub(super) async fn tools(
    State(state): State<AppState>,
    Params(ToolsQuery { id, from }): Params<ToolsQuery>,
) -> Result<Json<ToolsReply>, Problem> {
    let entry = lookup::entry(&state, &id).await?;
    if entry.template.is_none() {
        return Err(Problem::new(StatusCode::GONE, "this template is blocked or private"));
    }
    let probe = entry.probe.as_ref();
    let (mut list, mut steps) = (None, Vec::new());
    let mut since = ToolsCheck::new(probe, from.as_deref());
    if let Some((probe, tools)) = probe.and_then(|probe| Some((probe, probe.tools.as_ref()?))) {
        list = state.store.tool_list(&probe.url, tools.digest).await?;
        steps = state.store.tool_history(&probe.url).await?;
        // The store may be ahead of the view.
        steps.retain(|step| step.first_seen <= tools.since);
        if let (ToolsStatus::Changed, Some(from)) = (since.status, &from) {
            let difference = state.tools.comparisons(&state.store).since(probe, from).await?;
            since.explain(std::sync::Arc::unwrap_or_clone(difference));
        }
    }
    let mut allowance = Allowance::default();
    let item = |ToolStep { digest, first_seen, difference }| {
        let difference = difference.map(|difference| allowance.fit_tools(&difference));
        HistoryItem {
            digest,
            first_seen: first_seen.to_string(),
            risk: difference.as_ref().map(|it| it.risk),
            abridged: difference.as_ref().is_some_and(|it| it.abridged),
            changes: difference.map(|it| it.changes).unwrap_or_default(),
        }
    };
    let fault = probe.and_then(|probe| probe.fault);
    let state = match (&list, fault) {
        (Some(_), _) => ToolsState::Observed,
        (None, Some(ListingFault::NeedsSignIn)) => ToolsState::NeedsSignIn,
        (None, _) => ToolsState::NotObserved,
    };
    let (instructions, tools) = list.map(|list| (list.instructions, list.tools)).unzip();
    Ok(Json(ToolsReply {
        state,
        digest: since.digest,
        observed: probe.and_then(|probe| Some(probe.tools.as_ref()?.observed.to_string())),
        reason: fault.map(|fault| fault.to_string()),
        instructions,
        tools: tools.unwrap_or_default(),
        history: steps.into_iter().map(item).collect(),
        risk: from.is_some().then_some(since.risk),
        changes: from.map(|_| since.changes),
    }))
}
