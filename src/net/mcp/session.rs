//! Requests to one MCP server, in either era of the protocol. None of them calls a tool.

use reqwest::{Method, RequestBuilder, Response, header, header::HeaderValue};
use serde_json::{Value, json};
use url::Url;

use crate::net::guard::Guarded;

pub(super) const MODERN: &str = "2026-07-28";
const LEGACY: &str = "2025-11-25";
const SESSION: &str = "mcp-session-id";
const VERSION: &str = "mcp-protocol-version";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Era {
    /// Each request stands alone.
    Modern,
    /// A handshake opens a session.
    Legacy,
}

pub(super) struct Session<'a> {
    client: &'a Guarded,
    url: &'a Url,
    era: Era,
    id: Option<HeaderValue>,
    /// As the handshake settled it.
    version: Option<HeaderValue>,
    requests: u32,
}

impl<'a> Session<'a> {
    pub(super) fn new(client: &'a Guarded, url: &'a Url, era: Era) -> Self {
        let version = (era == Era::Modern).then_some(HeaderValue::from_static(MODERN));
        Self { client, url, era, id: None, version, requests: 0 }
    }

    /// Asks the server what it is. Like every request, it gives `None` if nothing answers.
    pub(super) async fn open(&mut self) -> Option<Response> {
        let hello =
            json!({ "protocolVersion": LEGACY, "capabilities": {}, "clientInfo": client_info() });
        let response = match self.era {
            Era::Modern => self.ask("server/discover", json!({})).await?,
            Era::Legacy => self.ask("initialize", hello).await?,
        };
        self.id = response.headers().get(SESSION).cloned();
        Some(response)
    }

    /// Completes a handshake.
    pub(super) async fn confirm(&mut self, version: &str) -> Option<Response> {
        self.version = version.parse().ok();
        let body = json!({ "jsonrpc": "2.0", "method": "notifications/initialized" });
        self.request(Method::POST)?.json(&body).send().await.ok()
    }

    pub(super) async fn list_tools(&mut self, cursor: Option<String>) -> Option<Response> {
        self.ask("tools/list", cursor.map_or(json!({}), |cursor| json!({ "cursor": cursor }))).await
    }

    /// A courtesy, which the server may refuse.
    pub(super) async fn close(self) {
        if let Some(request) = self.request(Method::DELETE).filter(|_| self.id.is_some()) {
            drop(request.send().await);
        }
    }

    async fn ask(&mut self, method: &str, mut params: Value) -> Option<Response> {
        let mut request = self.request(Method::POST)?;
        if self.era == Era::Modern {
            request = request.header("mcp-method", method);
            params["_meta"] = json!({
                "io.modelcontextprotocol/protocolVersion": MODERN,
                "io.modelcontextprotocol/clientCapabilities": {},
                "io.modelcontextprotocol/clientInfo": client_info(),
            });
        }
        self.requests += 1;
        let body =
            json!({ "jsonrpc": "2.0", "id": self.requests, "method": method, "params": params });
        request.json(&body).send().await.ok()
    }

    fn request(&self, method: Method) -> Option<RequestBuilder> {
        let mut request = self.client.request(method, self.url.clone())?;
        for (name, value) in [(SESSION, &self.id), (VERSION, &self.version)] {
            if let Some(value) = value {
                request = request.header(name, value);
            }
        }
        Some(request.header(header::ACCEPT, "application/json, text/event-stream"))
    }
}

fn client_info() -> Value {
    json!({ "name": "seedrack", "version": env!("CARGO_PKG_VERSION") })
}
