//! Rendered pages. Each is good until one of its topics changes, so that a withdrawal shows at
//! once, and a release costs only the pages that mention it.

use std::sync::{Arc, OnceLock};

use axum::{
    body::Bytes,
    http::header::CONTENT_ENCODING,
    response::{AppendHeaders, Html, Response},
};
use headers::{ETag, IfNoneMatch};
use quick_cache::{Weighter, sync::Cache};

use crate::{
    search::{Topic, View},
    web::{etag, gzip, transfer},
};

const MAX_BYTES: u64 = 48 << 20;
const USUAL_PAGE_BYTES: u64 = 12 << 10;

pub(super) struct PageCache(Cache<String, Arc<Cached>, BySize>);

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

impl PageCache {
    pub(super) fn new() -> Self {
        Self(Cache::with_weighter((MAX_BYTES / USUAL_PAGE_BYTES) as usize, MAX_BYTES, BySize))
    }

    pub(super) fn get(&self, key: &str, view: &View) -> Option<Arc<Cached>> {
        self.0.get(key).filter(|page| !view.topics.has_changed(&page.topics, page.serial))
    }

    pub(super) fn insert(
        &self,
        key: &str,
        serial: u64,
        topics: Vec<Topic>,
        html: String,
    ) -> Arc<Cached> {
        let (tag, html) = (etag::of(&html), html.into_bytes().into_boxed_slice().into());
        let page = Arc::new(Cached { serial, topics, tag, html, compressed: OnceLock::new() });
        self.0.insert(key.to_owned(), Arc::clone(&page));
        page
    }
}

impl Cached {
    pub(super) fn respond(&self, cached: Option<IfNoneMatch>, may_compress: bool) -> Response {
        // A large page is compressed as it leaves, on another thread.
        let may_compress = may_compress && self.html.len() <= transfer::SMALL_BYTES;
        let body = match may_compress {
            true => self.compressed.get_or_init(|| gzip::compress(&self.html)),
            false => &self.html,
        };
        let encoding = AppendHeaders(may_compress.then_some((CONTENT_ENCODING, "gzip")));
        etag::respond(cached, self.tag.clone(), "no-cache", (encoding, Html(body.clone())))
    }
}
