//! Finds out whether a URL is an MCP server, of any era of the protocol.

mod login;

use std::{future::ready, pin::pin};

use bytes::Bytes;
use futures_util::{TryStreamExt, stream};
use reqwest::{Method, RequestBuilder, Response, StatusCode, header};
use serde::{Deserialize, de::IgnoredAny};
use serde_json::{Value, json};
use sse_stream::{Sse, SseStream};
use url::Url;

use crate::catalogue::ProbeOutcome;
use crate::net::guard::{Guarded, MAX_REPLY_BYTES};

const MODERN: &str = "2026-07-28";
const LEGACY: &str = "2025-11-25";
const SESSION: &str = "mcp-session-id";
/// Mismatched headers, a missing capability or another version: only a modern server says these.
const MODERN_ERRORS: std::ops::RangeInclusive<i64> = -32022..=-32020;

#[derive(Deserialize)]
struct RpcReply {
    result: Option<Handshake>,
    error: Option<RpcError>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Handshake {
    supported_versions: Option<IgnoredAny>,
    protocol_version: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct RpcError {
    code: i64,
}

impl RpcReply {
    fn read(bytes: &[u8]) -> Option<Self> {
        serde_json::from_slice(bytes)
            .ok()
            .filter(|message: &Self| message.result.is_some() || message.error.is_some())
    }

    fn is_mcp(&self) -> bool {
        let names_versions = |result: &Handshake| {
            result.supported_versions.is_some() || result.protocol_version.is_some()
        };
        self.result.as_ref().is_some_and(names_versions)
            || self.error.as_ref().is_some_and(|error| MODERN_ERRORS.contains(&error.code))
    }
}

/// `None` if nothing answers.
pub(crate) async fn probe(client: &Guarded, url: Url) -> Option<ProbeOutcome> {
    let me = json!({ "name": "seedrack", "version": env!("CARGO_PKG_VERSION") });
    let call = |method: &str, params: Value| -> Option<RequestBuilder> {
        let request = client.request(Method::POST, url.clone())?;
        let body = json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params });
        Some(request.header(header::ACCEPT, "application/json, text/event-stream").json(&body))
    };
    let meta = json!({ "_meta": {
        "io.modelcontextprotocol/protocolVersion": MODERN,
        "io.modelcontextprotocol/clientCapabilities": {},
        "io.modelcontextprotocol/clientInfo": me,
    }});
    let discover = call("server/discover", meta)?
        .header("mcp-protocol-version", MODERN)
        .header("mcp-method", "server/discover");
    let initialize = call(
        "initialize",
        json!({ "protocolVersion": LEGACY, "capabilities": {}, "clientInfo": me }),
    )?;

    let mut status = StatusCode::OK;
    for request in [discover, initialize] {
        let response = request.send().await.ok()?;
        status = response.status();
        if login::is_demanded(&response) {
            return Some(login::kind(client, &url, response.headers()).await);
        }
        let session = response.headers().get(SESSION).cloned();
        let message = read_message(response).await;
        if let Some(session) = session {
            // A courtesy, which the server may refuse.
            drop(
                client.request(Method::DELETE, url.clone())?.header(SESSION, session).send().await,
            );
        }
        if message.is_some_and(|message| message.is_mcp()) {
            return Some(ProbeOutcome::Reachable);
        }
    }
    if status.is_server_error() {
        return None;
    }
    let stream =
        client.request(Method::GET, url.clone())?.header(header::ACCEPT, "text/event-stream");
    let Ok(stream) = stream.send().await else { return Some(ProbeOutcome::NotMcp) };
    if login::is_demanded(&stream) {
        return Some(login::kind(client, &url, stream.headers()).await);
    }
    let opens_with_endpoint =
        read_events(stream, |sse| Some(sse.event.as_deref() == Some("endpoint"))).await;
    Some(if opens_with_endpoint == Some(true) {
        ProbeOutcome::Reachable
    } else {
        ProbeOutcome::NotMcp
    })
}

async fn read_message(response: Response) -> Option<RpcReply> {
    let kind = response.headers().get(header::CONTENT_TYPE)?.to_str().ok()?;
    if kind.starts_with("text/event-stream") {
        read_events(response, |sse| RpcReply::read(sse.data?.as_bytes())).await
    } else {
        RpcReply::read(&crate::net::gateway::read_limited(response, MAX_REPLY_BYTES).await.ok()?)
    }
}

/// Gives each event to `pick` until it picks one, since the stream may stay open.
async fn read_events<T>(response: Response, pick: impl Fn(Sse) -> Option<T>) -> Option<T> {
    let chunks = stream::try_unfold((response, MAX_REPLY_BYTES), async |(mut response, room)| {
        let within_limit = |chunk: Bytes| room.checked_sub(chunk.len()).map(|room| (chunk, room));
        let chunk = response.chunk().await?.and_then(within_limit);
        reqwest::Result::Ok(chunk.map(|(chunk, room)| (chunk, (response, room))))
    });
    let events = SseStream::from_bytes_stream(chunks).try_filter(|sse| ready(sse.data.is_some()));
    pin!(events.try_filter_map(|sse| ready(Ok(pick(sse))))).try_next().await.ok()?
}
