//! Finds out whether a URL is an MCP server, of any era of the protocol, and which tools it lists.

mod login;
mod pages;
mod reply;
mod session;

use std::time::Duration;

use reqwest::{Method, Response, header};
use serde_json::{Value, value::RawValue};
use tokio::time::timeout;
use url::Url;

use self::{
    pages::{Pages, ToolsPage},
    reply::{Reply, read_events},
    session::{Era, MODERN, Session},
};
use crate::{
    catalogue::{ListingFault, ProbeOutcome},
    net::{
        guard::{Guarded, MAX_REPLY_BYTES},
        http,
    },
};

/// Mismatched headers, a missing capability or another version: only a modern server says these.
const MODERN_ERRORS: std::ops::RangeInclusive<i64> = -32022..=-32020;
const METHOD_NOT_FOUND: i64 = -32601;
const INVALID_PARAMS: i64 = -32602;
const MAX_PAGES: usize = 200;
const LISTING_TIMEOUT: Duration = Duration::from_secs(30);

pub(crate) struct Observation {
    pub(crate) outcome: ProbeOutcome,
    pub(crate) listing: Result<Listing, ListingFault>,
    /// What the server says of itself: `name`, `title` and the like.
    pub(crate) info: Value,
    /// Whether it names an OAuth server to sign in with.
    pub(crate) offers_oauth: bool,
}

/// As the server sent it, from every page.
pub(crate) struct Listing {
    pub(crate) instructions: String,
    pub(crate) tools: Vec<Box<RawValue>>,
}

impl Observation {
    pub(crate) const UNREACHABLE: Self =
        Self::without(ProbeOutcome::Unreachable, ListingFault::NoServer);

    const fn without(outcome: ProbeOutcome, fault: ListingFault) -> Self {
        Self { outcome, listing: Err(fault), info: Value::Null, offers_oauth: false }
    }

    const fn unlisted(fault: ListingFault) -> Self {
        Self::without(ProbeOutcome::Reachable, fault)
    }

    async fn of_login(client: &Guarded, url: &Url, refusal: &Response) -> Self {
        let login = login::discover(client, url, refusal.headers()).await;
        let outcome = login.as_ref().map_or(ProbeOutcome::NeedsSignIn, |login| login.outcome);
        let info =
            serde_json::json!({"title": login.as_ref().and_then(|login| login.name.as_ref())});
        Self {
            info,
            offers_oauth: login.is_some(),
            ..Self::without(outcome, ListingFault::NeedsSignIn)
        }
    }
}

pub(crate) async fn observe(client: &Guarded, url: &Url) -> Observation {
    let (mut is_mcp, mut has_failed) = (false, false);
    for era in [Era::Modern, Era::Legacy] {
        let mut session = Session::new(client, url, era);
        let Some(response) = session.open().await else { return Observation::UNREACHABLE };
        if login::is_demanded(&response) {
            return Observation::of_login(client, url, &response).await;
        }
        has_failed = http::may_pass(response.status().as_u16());
        let reply = Reply::<Value>::read(response, &mut { MAX_REPLY_BYTES }).await;
        is_mcp |= reply
            .as_ref()
            .and_then(Reply::error_code)
            .is_some_and(|it| MODERN_ERRORS.contains(&it));
        let hello = reply.and_then(|reply| reply.result).unwrap_or_default();
        let (versions, version) =
            (hello["supportedVersions"].as_array(), hello["protocolVersion"].as_str());
        is_mcp |= versions.is_some() || version.is_some();
        let is_open = match (era, versions, version) {
            (Era::Modern, Some(versions), _) => versions.contains(&MODERN.into()),
            (Era::Legacy, _, Some(version)) => session.confirm(version).await.is_some(),
            _ => false,
        };
        let mut observation = None;
        if is_open {
            let listing = timeout(LISTING_TIMEOUT, list(client, url, &mut session, &hello)).await;
            observation = Some(listing.unwrap_or(Observation::unlisted(ListingFault::TooSlow)));
        }
        session.close().await;
        if let Some(mut observation) = observation {
            if !observation.offers_oauth {
                let modern = &hello["_meta"]["io.modelcontextprotocol/serverInfo"];
                observation.info = hello.get("serverInfo").unwrap_or(modern).clone();
            }
            return observation;
        }
    }
    match (is_mcp, has_failed) {
        (true, _) => Observation::unlisted(ListingFault::OtherProtocol),
        (false, true) => Observation::UNREACHABLE,
        (false, false) => observe_event_stream(client, url).await,
    }
}

/// `hello` is what the server said of itself.
async fn list(
    client: &Guarded,
    url: &Url,
    session: &mut Session<'_>,
    hello: &Value,
) -> Observation {
    let instructions = hello["instructions"].as_str().unwrap_or_default().to_owned();
    let (mut pages, mut cursor) = (Pages::new(), None::<String>);
    for _ in 0..MAX_PAGES {
        // The error by which a server says that there is nothing more to list.
        let end = match cursor.as_deref() {
            Some("") => Some(INVALID_PARAMS),
            None if hello["capabilities"]["tools"].is_null() => Some(METHOD_NOT_FOUND),
            _ => None,
        };
        let Some(response) = session.list_tools(cursor.take()).await else {
            return Observation::unlisted(ListingFault::NoAnswer);
        };
        if login::is_demanded(&response) {
            return Observation::of_login(client, url, &response).await;
        }
        match Reply::<ToolsPage>::read(response, &mut pages.room).await {
            Some(Reply { result: Some(page), .. }) => cursor = pages.add(page),
            Some(refusal) if refusal.error_code() == end => {}
            _ if pages.room == 0 => return Observation::unlisted(ListingFault::TooLarge),
            _ => return Observation::unlisted(ListingFault::NoAnswer),
        }
        if let Some(fault) = pages.fault() {
            return Observation::unlisted(fault);
        } else if cursor.is_none() {
            return Observation {
                listing: Ok(Listing { instructions, tools: pages.tools }),
                ..Observation::unlisted(ListingFault::NoAnswer)
            };
        }
    }
    Observation::unlisted(ListingFault::TooManyPages)
}

/// The transport of 2024, whose stream opens with an `endpoint` event.
async fn observe_event_stream(client: &Guarded, url: &Url) -> Observation {
    let not_mcp = Observation::without(ProbeOutcome::NotMcp, ListingFault::NoServer);
    let Some(request) = client.request(Method::GET, url.clone()) else { return not_mcp };
    let Ok(stream) = request.header(header::ACCEPT, "text/event-stream").send().await else {
        return not_mcp;
    };
    if login::is_demanded(&stream) {
        return Observation::of_login(client, url, &stream).await;
    }
    match read_events(stream, &mut { MAX_REPLY_BYTES }, |sse| Some(sse.event))
        .await
        .flatten()
        .as_deref()
    {
        Some("endpoint") => Observation::unlisted(ListingFault::OtherProtocol),
        _ => not_mcp,
    }
}
