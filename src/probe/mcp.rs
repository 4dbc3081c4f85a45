//! Finds out whether a URL is an MCP server, of any era of the protocol.

use reqwest::{Method, RequestBuilder, Response, StatusCode, header};
use serde::{Deserialize, de::IgnoredAny};
use serde_json::{Value, json};
use url::Url;

use super::login;
use crate::net::guard::{Guarded, MAX_REPLY_BYTES};
use crate::store::ProbeOutcome;

const MODERN: &str = "2026-07-28";
const LEGACY: &str = "2025-11-25";
const SESSION: &str = "mcp-session-id";
/// Mismatched headers, a missing capability or another version: only a modern server says these.
const MODERN_ERRORS: std::ops::RangeInclusive<i64> = -32022..=-32020;

#[derive(Deserialize)]
struct Message {
    result: Option<Hello>,
    error: Option<Fault>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Hello {
    supported_versions: Option<IgnoredAny>,
    protocol_version: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct Fault {
    code: i64,
}

impl Message {
    fn read(bytes: &[u8]) -> Option<Self> {
        serde_json::from_slice(bytes)
            .ok()
            .filter(|message: &Self| message.result.is_some() || message.error.is_some())
    }

    fn is_mcp(&self) -> bool {
        let greets =
            |hello: &Hello| hello.supported_versions.is_some() || hello.protocol_version.is_some();
        self.result.as_ref().is_some_and(greets)
            || self.error.as_ref().is_some_and(|fault| MODERN_ERRORS.contains(&fault.code))
    }
}

/// `None` if nothing answers.
pub(super) async fn probe(client: &Guarded, url: Url) -> Option<ProbeOutcome> {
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
    let opens_with_endpoint = read_events(stream, |name, _| Some(name == "endpoint")).await;
    Some(if opens_with_endpoint == Some(true) {
        ProbeOutcome::Reachable
    } else {
        ProbeOutcome::NotMcp
    })
}

async fn read_message(response: Response) -> Option<Message> {
    let kind = response.headers().get(header::CONTENT_TYPE)?.to_str().ok()?;
    if kind.starts_with("text/event-stream") {
        read_events(response, |_, data| Message::read(data.as_bytes())).await
    } else {
        Message::read(&crate::net::gateway::read_limited(response, MAX_REPLY_BYTES).await.ok()?)
    }
}

/// Gives each event's name and data to `pick` until it picks one, since the stream may stay open.
async fn read_events<T>(
    mut response: Response,
    pick: impl Fn(&str, &str) -> Option<T>,
) -> Option<T> {
    let (mut line, mut name, mut data, mut total) = (Vec::new(), String::new(), String::new(), 0);
    while let Some(chunk) = response.chunk().await.ok()? {
        total += chunk.len();
        if total > MAX_REPLY_BYTES {
            return None;
        }
        for piece in chunk.split_inclusive(|byte| *byte == b'\n') {
            line.extend_from_slice(piece);
            if !line.ends_with(b"\n") {
                continue;
            }
            let whole = std::mem::take(&mut line);
            match String::from_utf8_lossy(whole.trim_ascii_end()).split_once(':') {
                Some(("event", value)) => value.trim().clone_into(&mut name),
                Some(("data", value)) => data.extend([value, "\n"]),
                None if !data.is_empty() => {
                    if let Some(picked) =
                        pick(&std::mem::take(&mut name), &std::mem::take(&mut data))
                    {
                        return Some(picked);
                    }
                }
                _ => {}
            }
        }
    }
    None
}
