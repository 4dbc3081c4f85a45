//! The JSON API. `/openapi.json` is generated from these handlers.

mod changes;
mod diff;
mod install;
mod lint;
mod lookup;
mod mcp;
mod problem;
mod proof;
mod registry;
mod resolve;
mod search;
mod status;
mod submissions;
mod template;
mod tools;
mod updates;
mod versions;

use axum::{
    Json, Router,
    extract::DefaultBodyLimit,
    http::{HeaderValue, StatusCode, header::CONTENT_TYPE},
    response::{IntoResponse, Response},
    routing::{any, get},
};
use serde::Serialize;
use utoipa::OpenApi;
use utoipa_axum::{router::OpenApiRouter, routes};

pub(super) use lookup::{TemplateQuery, entry};
pub(super) use problem::{Params, Problem};

use super::AppState;

/// Room for 10,000 installs with long paths.
const MAX_BODY_BYTES: usize = 8 << 20;

#[derive(OpenApi)]
#[openapi(info(description = "Verified Connector templates from the Seed Hypermedia network. \
        `id` is `hm://<space>/<path>`. Errors are RFC 9457 problem documents."))]
struct Description;

/// For the busiest routes: `Json` grows its buffer from nothing, and is slower to write to.
fn json_reply(value: &impl Serialize, likely_bytes: usize) -> Result<Response, Problem> {
    let mut json = Vec::with_capacity(likely_bytes);
    serde_json::to_writer(&mut json, value).map_err(|error| Problem::internal(&error))?;
    Ok(([(CONTENT_TYPE, HeaderValue::from_static("application/json"))], json).into_response())
}

pub(super) fn router(state: &AppState) -> Router<AppState> {
    let site = &state.site;
    let (router, description) = OpenApiRouter::with_openapi(Description::openapi())
        .routes(routes!(search::search))
        .routes(routes!(template::template))
        .routes(routes!(versions::versions))
        .routes(routes!(diff::diff))
        .routes(routes!(tools::tools))
        .routes(routes!(install::install))
        .routes(routes!(resolve::resolve))
        .routes(routes!(proof::proof))
        .routes(routes!(updates::updates))
        .routes(routes!(changes::changes))
        .routes(routes!(status::status))
        .routes(routes!(lint::lint))
        .routes(routes!(submissions::submit))
        .split_for_parts();
    // A form sends each of its fields, filled or not, which utoipa has no way to say.
    let mut description = serde_json::json!(description);
    description["info"]["title"] = site.name().into();
    let search = &mut description["paths"]["/api/v1/templates"]["get"]["parameters"];
    for parameter in search.as_array_mut().into_iter().flatten() {
        parameter["allowEmptyValue"] = true.into();
    }
    let wrong_method =
        async || Problem::new(StatusCode::METHOD_NOT_ALLOWED, "see the Allow header");
    router
        .route("/openapi.json", get(Json(description)))
        .route("/schema/template.json", get(Json(crate::lint::json_schema())))
        .route(
            "/api/{*unknown}",
            any(async || Problem::not_found("no such route; see /openapi.json")),
        )
        .method_not_allowed_fallback(wrong_method)
        .route_service("/mcp", mcp::service(state.clone()))
        .merge(registry::router())
        .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
}
