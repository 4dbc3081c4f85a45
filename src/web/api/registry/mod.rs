//! The MCP Registry's read API, so that today's MCP clients can browse the `mcp` templates.

mod item;
mod name;

use std::{cmp::Reverse, collections::BinaryHeap};

use axum::{
    Json, Router,
    extract::{Path, State, rejection::PathRejection},
    http::StatusCode,
    response::{IntoResponse, Response},
    routing::{any, get},
};
use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::{Params, Problem};
use crate::{
    catalogue::{Catalogue, Entry},
    seed::{DocId, DocUrl, Timestamp, Version},
    web::AppState,
};
use item::ServerVersion;

const DEFAULT_LIMIT: usize = 30;
const MAX_LIMIT: usize = 100;

pub(super) fn router() -> Router<AppState> {
    Router::new()
        .route("/v0.1/servers", get(list))
        .route("/v0.1/servers/{name}/versions", get(versions))
        .route("/v0.1/servers/{name}/versions/{version}", get(one))
        .route("/v0.1/{*unknown}", any(async || RegistryError(Problem::not_found("no such route"))))
        .method_not_allowed_fallback(async || {
            RegistryError(Problem::new(
                StatusCode::METHOD_NOT_ALLOWED,
                "this registry is read-only",
            ))
        })
}

/// A problem, in the Registry's shape.
struct RegistryError(Problem);

impl<E: Into<Problem>> From<E> for RegistryError {
    fn from(error: E) -> Self {
        Self(error.into())
    }
}

impl IntoResponse for RegistryError {
    fn into_response(self) -> Response {
        (self.0.code, Json(serde_json::json!({ "error": self.0.detail }))).into_response()
    }
}

#[derive(Deserialize)]
struct Filter {
    cursor: Option<String>,
    limit: Option<usize>,
    search: Option<String>,
    updated_since: Option<String>,
    version: Option<String>,
    include_deleted: Option<bool>,
}

#[derive(Serialize)]
struct List {
    servers: Vec<Box<RawValue>>,
    metadata: ListMetadata,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ListMetadata {
    count: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_cursor: Option<String>,
}

impl List {
    fn new(servers: Vec<Box<RawValue>>, next_cursor: Option<String>) -> Json<Self> {
        Json(Self { metadata: ListMetadata { count: servers.len(), next_cursor }, servers })
    }
}

/// The Registry reads an empty value as none.
fn given(value: &Option<String>) -> Option<&str> {
    value.as_deref().filter(|text| !text.is_empty())
}

impl Filter {
    fn has_deleted(&self) -> bool {
        self.include_deleted.unwrap_or(given(&self.updated_since).is_some())
    }

    fn limit_or(&self, default: usize) -> usize {
        self.limit.unwrap_or(default).clamp(1, MAX_LIMIT)
    }

    fn matcher(&self) -> Result<impl Fn(&ServerVersion<'_>) -> bool, Problem> {
        let parse = |time: &str| {
            // An unencoded `+` arrives as a space.
            let time = chrono::DateTime::parse_from_rfc3339(&time.replace(' ', "+"));
            time.map(|time| Timestamp(time.timestamp_millis()))
                .map_err(|_| Problem::bad_request("updated_since is no RFC 3339 time"))
        };
        let since = given(&self.updated_since).map(parse).transpose()?;
        if since.is_some() && self.include_deleted == Some(false) {
            return Err(Problem::bad_request("updated_since always includes deleted servers"));
        }
        let has_deleted = self.has_deleted();
        let version = given(&self.version).map(|text| (text, text.parse::<Version>().ok()));
        Ok(move |item: &ServerVersion<'_>| {
            (has_deleted || !item.is_deleted())
                && since.is_none_or(|since| item.updated() >= since)
                && version.as_ref().is_none_or(|(text, exact)| match exact {
                    Some(exact) => item.version == exact,
                    None if *text == "latest" => item.is_latest(),
                    None => name::of_version(item.version) == *text,
                })
        })
    }
}

async fn list(
    State(state): State<AppState>,
    filter: Result<Params<Filter>, Problem>,
) -> Result<Json<List>, RegistryError> {
    let (Params(filter), view) = (filter?, &state.whole_view().map_err(Problem::from)?);
    let limit = filter.limit_or(DEFAULT_LIMIT);
    let after = given(&filter.cursor).map(read_cursor).transpose()?;
    let text = filter.search.as_deref().unwrap_or_default();
    let search = name::NameFilter::new(text)
        .map_err(|_| Problem::bad_request("the search text is too long"))?;
    let (matches, start) = (filter.matcher()?, after.as_ref().map(|after| &after.id));
    // The index has only what is on offer.
    let candidates = if filter.has_deleted() || !view.is_searchable() {
        None
    } else {
        view.search.containing(text)?
    };
    let entries: Box<dyn Iterator<Item = _> + Send> = match (candidates, start) {
        (Some(ids), _) => {
            let mut ids: BinaryHeap<_> =
                ids.into_iter().filter(|id| Some(*id) >= start).map(Reverse).collect();
            Box::new(
                std::iter::from_fn(move || ids.pop()).filter_map(|id| view.catalogue.get(id.0)),
            )
        }
        (None, Some(start)) => Box::new(view.catalogue.entries_from(start.clone())),
        (None, None) => Box::new(view.catalogue.entries()),
    };
    let is_new = |item: &ServerVersion<'_>| {
        after.as_ref().is_none_or(|after| {
            (&item.entry.id, Some(item.version)) > (&after.id, after.version.as_ref())
        })
    };
    let (mut items, mut next) = (Vec::new(), None);
    for (read, entry) in entries.enumerate() {
        if read == state.reach.registry_reads {
            next = Some(DocUrl { id: entry.id.clone(), version: None });
            break;
        }
        let all = search.finds(entry).then(|| ServerVersion::all_of(entry)).into_iter().flatten();
        // An order that no new release disturbs, so that a cursor skips nothing.
        items.extend(
            all.filter(is_new).filter(&matches).sorted_unstable_by_key(|item| item.version),
        );
        if items.len() > limit {
            break;
        }
    }
    let servers = item::replies(&state, &items[..limit.min(items.len())]).await?;
    if servers.len() < items.len() {
        let last = &items[servers.len() - 1];
        next = Some(DocUrl { id: last.entry.id.clone(), version: Some(last.version.clone()) });
    }
    Ok(List::new(servers, next.map(|next| BASE64_URL_SAFE_NO_PAD.encode(next.to_string()))))
}

fn read_cursor(cursor: &str) -> Result<DocUrl, Problem> {
    let text =
        BASE64_URL_SAFE_NO_PAD.decode(cursor).ok().and_then(|bytes| String::from_utf8(bytes).ok());
    let url = text.and_then(|text| {
        let (id, version) = text.split_once("?v=").unwrap_or((&text, ""));
        Some(DocUrl { id: id.parse::<DocId>().ok()?, version: version.parse().ok() })
    });
    url.ok_or_else(foreign_cursor)
}

fn foreign_cursor() -> Problem {
    Problem::bad_request("this cursor is not from this registry")
}

async fn versions(
    State(state): State<AppState>,
    name: Result<Path<String>, PathRejection>,
    filter: Result<Params<Filter>, Problem>,
) -> Result<Json<List>, RegistryError> {
    let (Path(name), view) =
        (name.map_err(Problem::bad_request)?, state.whole_view().map_err(Problem::from)?);
    let Params(filter) = filter?;
    let items = items_of(&view.catalogue, &name, &filter)?;
    let servers =
        item::replies(&state, &items[..filter.limit_or(MAX_LIMIT).min(items.len())]).await?;
    let next = items.get(servers.len()).map(|item| name::of_version(item.version));
    Ok(List::new(servers, next))
}

async fn one(
    State(state): State<AppState>,
    path: Result<Path<(String, String)>, PathRejection>,
    filter: Result<Params<Filter>, Problem>,
) -> Result<Json<Box<RawValue>>, RegistryError> {
    let (Path((name, version)), view) =
        (path.map_err(Problem::bad_request)?, state.whole_view().map_err(Problem::from)?);
    let items = items_of(
        &view.catalogue,
        &name,
        &Filter { version: Some(version), cursor: None, ..filter?.0 },
    )?;
    Ok(Json(item::replies(&state, &items).await?.pop().ok_or_else(no_server)?))
}

/// Newest first, from the version that the cursor names. There is none only after a cursor.
fn items_of<'a>(
    catalogue: &'a Catalogue,
    name: &str,
    filter: &Filter,
) -> Result<Vec<ServerVersion<'a>>, Problem> {
    let entry: &Entry = name::find(catalogue, name).ok_or_else(no_server)?;
    let (mut items, cursor) =
        (Vec::from_iter(ServerVersion::all_of(entry).rev()), given(&filter.cursor));
    if let Some(cursor) = cursor {
        let start = items.iter().position(|item| name::of_version(item.version) == cursor);
        items.drain(..start.ok_or_else(foreign_cursor)?);
    }
    items.retain(filter.matcher()?);
    if items.is_empty() && cursor.is_none() { Err(no_server()) } else { Ok(items) }
}

fn no_server() -> Problem {
    Problem::not_found("Server not found")
}
