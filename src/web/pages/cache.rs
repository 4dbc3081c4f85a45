//! Rendered pages. Each is good until one of its topics changes, so that a withdrawal shows at
//! once, and a release costs only the pages that mention it.

use std::sync::{Arc, OnceLock};

use axum::{
    body::Bytes,
    extract::Request,
    http::{HeaderMap, Method, header::CONTENT_ENCODING},
    response::{AppendHeaders, Html, Response},
};
use headers::ETag;
use quick_cache::{Weighter, sync::Cache};

use crate::{
    search::{Topic, TopicClock},
    web::{etag, gzip, transfer},
};

const MAX_BYTES: u64 = 48 << 20;
const USUAL_PAGE_BYTES: u64 = 12 << 10;

pub(crate) struct PageCache(Cache<String, Arc<Cached>, BySize>);

pub(super) struct Cached {
    /// Of the view that it was rendered from.
    serial: u64,
    topics: Vec<Topic>,
    tag: ETag,
    html: Bytes,
    compressed: OnceLock<Bytes>,
}

#[derive(Clone)]
struct BySize;

impl Weighter<String, Arc<Cached>> for BySize {
    /// With room for the compressed copy.
    fn weight(&self, key: &String, page: &Arc<Cached>) -> u64 {
        (key.len() + page.html.len() * 4 / 3) as u64
    }
}

/// `None` if it is no mere read.
pub(super) fn key_of(request: &Request) -> Option<&str> {
    let is_read = matches!(*request.method(), Method::GET | Method::HEAD);
    is_read.then(|| request.uri().path_and_query().map_or("/", |key| key.as_str()))
}

impl Default for PageCache {
    fn default() -> Self {
        Self(Cache::with_weighter((MAX_BYTES / USUAL_PAGE_BYTES) as usize, MAX_BYTES, BySize))
    }
}

impl PageCache {
    /// `None` unless the request reads a page that is cached and still good.
    pub(in crate::web) fn answer(&self, request: &Request, clock: &TopicClock) -> Option<Response> {
        let page = self.0.get(key_of(request)?)?;
        (!clock.has_changed(&page.topics, page.serial)).then(|| page.respond(request.headers()))
    }

    pub(super) fn insert(
        &self,
        key: String,
        serial: u64,
        topics: Vec<Topic>,
        html: String,
    ) -> Arc<Cached> {
        let (tag, html) = (etag::of(&html), html.into_bytes().into_boxed_slice().into());
        let page = Arc::new(Cached { serial, topics, tag, html, compressed: OnceLock::new() });
        self.0.insert(key, Arc::clone(&page));
        page
    }
}

impl Cached {
    pub(super) fn respond(&self, request: &HeaderMap) -> Response {
        // A large page is compressed as it leaves, on another thread.
        let may_compress = gzip::is_accepted(request) && self.html.len() <= transfer::SMALL_BYTES;
        let body = match may_compress {
            true => self.compressed.get_or_init(|| gzip::compress(&self.html)),
            false => &self.html,
        };
        let encoding = AppendHeaders(may_compress.then_some((CONTENT_ENCODING, "gzip")));
        etag::respond(
            etag::cached_by(request),
            self.tag.clone(),
            "no-cache",
            (encoding, Html(body.clone())),
        )
    }
}
