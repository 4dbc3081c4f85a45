//! The part of a Seed gateway's HTTP API that Seedrack uses. Unlike a real gateway it also serves
//! Refs that lack authority, so that their refusal can be seen.

use std::{collections::HashMap, io, sync::Arc};

use axum::{
    Json, Router,
    body::Bytes,
    extract::{DefaultBodyLimit, Path, Query, State},
    http::StatusCode,
    routing::{get, post},
    serve::ListenerExt,
};
use ipld_core::ipld::Ipld;
use parking_lot::RwLock;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::{net::TcpListener, task::JoinSet};

use super::node::Node;
use crate::{
    net::gateway::GatewayUrl,
    seed::{Blob, Cid, DocId, PathState},
};

const NO_PAGES: &str =
    "This is the demo's gateway, which has no pages. A real one shows the document here.";

type Shared = State<Arc<RwLock<Node>>>;
type Reply = Result<Json<Value>, StatusCode>;

#[derive(Clone, Default)]
pub struct MockGateway(Arc<RwLock<Node>>);

/// A server on loopback, which takes no new connection once this is dropped.
pub struct Running {
    pub url: GatewayUrl,
    _task: JoinSet<io::Result<()>>,
}

impl Running {
    pub async fn start(router: Router) -> io::Result<Self> {
        let listener = TcpListener::bind("127.0.0.1:0").await?;
        let url = format!("http://{}", listener.local_addr()?).parse().map_err(io::Error::other)?;
        let listener = listener.tap_io(|socket| drop(socket.set_nodelay(true)));
        let mut task = JoinSet::new();
        task.spawn(axum::serve(listener, router).into_future());
        Ok(Self { url, _task: task })
    }
}

impl MockGateway {
    pub fn publish(&self, blobs: impl IntoIterator<Item = Blob>) {
        let mut node = self.0.write();
        blobs.into_iter().for_each(|blob| node.add(blob));
    }

    /// Makes it say that a path holds something other than its Refs do, or with `None` stop saying so.
    pub fn claim(&self, id: &DocId, claim: Option<PathState>) {
        self.0.write().paths.entry(id.clone()).or_default().claim = claim;
    }

    pub async fn start(&self) -> io::Result<Running> {
        Running::start(self.router()).await
    }

    pub fn router(&self) -> Router {
        Router::new()
            .route("/hm/{*path}", get(NO_PAGES))
            .route("/ipfs/{cid}", get(blob))
            .route("/api/QueryDocuments", post(documents))
            .route("/api/ListEvents", get(events))
            .route("/api/Resource", get(resource))
            .route("/api/ListCapabilities", get(capabilities))
            .route("/api/ListRefs", get(refs))
            .route("/api/ListChanges", get(changes))
            .route("/api/PublishBlobs", post(publish).layer(DefaultBodyLimit::max(4 << 20)))
            .with_state(Arc::clone(&self.0))
    }
}

async fn blob(State(node): Shared, Path(cid): Path<Cid>) -> Result<Bytes, StatusCode> {
    node.read().blobs.get(&cid).map(|blob| blob.bytes().clone()).ok_or(StatusCode::NOT_FOUND)
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Page {
    page_size: usize,
    page_token: Option<String>,
    filter_event_type: Option<String>,
    filter_resource: Option<String>,
}

impl Page {
    fn offset(&self) -> Option<usize> {
        self.page_token.as_ref()?.parse().ok()
    }
}

/// Lists templates, homes and typed parents, whatever the filter.
async fn documents(State(node): Shared, body: Bytes) -> Reply {
    let page: Page = serde_ipld_dagcbor::from_slice(&body).map_err(|_| StatusCode::BAD_REQUEST)?;
    let (node, offset) = (node.read(), page.offset().unwrap_or(0));
    let rows = node.paths.iter().skip(offset).take(page.page_size).filter_map(|(id, path)| {
        let (state, reading) = node.read(id)?;
        let is_typed = crate::template::CHILD_SCHEMA_KEYS
            .iter()
            .chain(&["executor"])
            .any(|key| reading.metadata.contains_key(*key));
        let comments =
            path.feed.iter().filter(|cid| matches!(node.blobs.get(cid), Some(Blob::Comment(_))));
        (*state == PathState::Document && (is_typed || id.path.is_home())).then(|| {
            json!({
                "account": id.space,
                "path": id.path,
                "version": reading.version,
                "metadata": reading.metadata,
                "generationInfo": { "generation": path.feed.len() },
                "activitySummary": { "commentCount": comments.count() },
            })
        })
    });
    let next = Some(offset + page.page_size).filter(|next| *next < node.paths.len());
    Ok(Json(
        json!({ "documents": rows.collect::<Value>(), "nextPageToken": next.map(|next| next.to_string()) }),
    ))
}

async fn events(State(node): Shared, Query(page): Query<Page>) -> Reply {
    let node = node.read();
    let feed: &[Cid] = match page.filter_resource.as_deref() {
        None => &node.feed,
        Some(pattern) if pattern.contains('*') => &node.feed,
        Some(id) => {
            id.parse().ok().and_then(|id| node.paths.get(&id)).map_or(&[], |path| &path.feed)
        }
    };
    let wants = |kind| page.filter_event_type.as_ref().is_none_or(|kinds| kinds.contains(kind));
    let event = |cid: &Cid| match node.blobs.get(cid)? {
        Blob::Ref(reference) if wants("Ref") && !reference.heads.is_empty() => Some(json!({
            "id": cid,
            "type": "doc-update",
            "docId": { "id": reference.id },
            "document": { "metadata": node.read(&reference.id)?.1.metadata },
        })),
        Blob::Comment(comment) if wants("comment/target") => Some(
            json!({ "id": cid, "type": "citation", "target": { "id": { "id": comment.target } } }),
        ),
        _ => None,
    };
    let end = page.offset().unwrap_or(usize::MAX).min(feed.len());
    let start = end.saturating_sub(page.page_size);
    let events: Value = feed[start..end].iter().rev().filter_map(event).collect();
    let next = if start > 0 { start.to_string() } else { String::new() };
    Ok(Json(json!({ "json": { "events": events, "nextPageToken": next } })))
}

async fn resource(State(node): Shared, Query(query): Query<HashMap<String, DocId>>) -> Reply {
    let node = node.read();
    let resource = match query.get("id").and_then(|id| node.read(id)).map(|(state, _)| state) {
        None | Some(PathState::NotFound) => json!({ "type": "not-found" }),
        Some(PathState::Document) => json!({ "type": "document" }),
        Some(PathState::Deleted) => json!({ "type": "tombstone" }),
        Some(PathState::Private) => {
            json!({ "type": "error", "message": "[permission_denied] private" })
        }
        Some(PathState::Redirect(to)) => {
            json!({ "type": "redirect", "redirectTarget": { "id": to.target } })
        }
    };
    Ok(Json(json!({ "json": resource })))
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Target {
    target_id: DocId,
}

async fn capabilities(State(node): Shared, Query(Target { target_id }): Query<Target>) -> Reply {
    let node = node.read();
    let grants = node.grants.get(&target_id.space).into_iter().flatten();
    let grants = grants.filter_map(|cid| match node.blobs.get(cid)? {
        Blob::Capability(grant) => Some(json!({ "id": cid, "delegate": grant.delegate })),
        _ => None,
    });
    Ok(Json(json!({ "json": { "capabilities": grants.collect::<Value>() } })))
}

async fn refs(State(node): Shared, Query(Target { target_id }): Query<Target>) -> Reply {
    let node = node.read();
    let feed = node.paths.get(&target_id).into_iter().flat_map(|path| path.feed.iter().rev());
    let refs = feed.filter_map(|cid| node.blobs.get(cid)?.reference()).filter(|it| !it.private);
    let refs: Value = refs.map(|reference| json!({ "id": reference.cid() })).collect();
    Ok(Json(json!({ "json": { "refs": refs } })))
}

async fn changes(State(node): Shared, Query(Target { target_id }): Query<Target>) -> Reply {
    let node = node.read();
    let (_, reading) = node.read(&target_id).ok_or(StatusCode::NOT_FOUND)?;
    let changes: Value = reading.changes.iter().map(|cid| json!({ "id": cid })).collect();
    Ok(Json(json!({ "json": { "changes": changes } })))
}

async fn publish(State(node): Shared, body: Bytes) -> Reply {
    #[derive(Deserialize)]
    struct Upload {
        blobs: Vec<Uploaded>,
    }
    #[derive(Deserialize)]
    struct Uploaded {
        cid: String,
        data: Ipld,
    }
    let upload: Upload =
        serde_ipld_dagcbor::from_slice(&body).map_err(|_| StatusCode::BAD_REQUEST)?;
    let mut cids = Vec::new();
    for Uploaded { cid, data } in upload.blobs {
        // A file, which no page here shows.
        let Ok(cid) = cid.parse::<Cid>() else { continue };
        let bytes = Vec::<u8>::try_from(data).map_err(|_| StatusCode::BAD_REQUEST)?;
        node.write().add(Blob::verify(cid, bytes.into()).map_err(|_| StatusCode::BAD_REQUEST)?);
        cids.push(cid);
    }
    Ok(Json(json!({ "json": { "cids": cids } })))
}
