//! An MCP server whose tools can be replaced. It lists them, and runs none.

use std::sync::Arc;

use axum::{Json, Router, extract::State, routing::post};
use parking_lot::Mutex;
use serde_json::{Value, json};

const PAGE_SIZE: usize = 25;

#[derive(Clone, Default)]
pub struct MockService(Arc<Mutex<Vec<Value>>>);

impl MockService {
    pub fn list(&self, tools: impl IntoIterator<Item = Value>) {
        *self.0.lock() = tools.into_iter().collect();
    }

    /// It answers at `/mcp`.
    pub fn router(&self) -> Router {
        Router::new().route("/mcp", post(answer)).with_state(self.clone())
    }
}

async fn answer(State(service): State<MockService>, Json(request): Json<Value>) -> Json<Value> {
    let (key, value) = match request["method"].as_str() {
        Some("server/discover") => (
            "result",
            json!({ "supportedVersions": ["2026-07-28"], "capabilities": { "tools": {} } }),
        ),
        Some("tools/list") => {
            let cursor = request["params"]["cursor"].as_str().and_then(|text| text.parse().ok());
            let (tools, number) = (service.0.lock(), cursor.unwrap_or(0));
            let mut pages = tools.chunks(PAGE_SIZE).skip(number);
            let (page, next) = (pages.next().unwrap_or_default(), pages.next());
            (
                "result",
                json!({ "tools": page, "nextCursor": next.map(|_| (number + 1).to_string()) }),
            )
        }
        _ => ("error", json!({ "code": -32601, "message": "This server only lists its tools" })),
    };
    Json(json!({ "jsonrpc": "2.0", "id": request["id"], key: value }))
}
