//! Rendered pages. Each is good for one view of the catalogue, so that any change, such as a
//! withdrawal, shows on every page at once.

use axum::{
    body::Bytes,
    response::{Html, Response},
};
use headers::{ETag, IfNoneMatch};
use quick_cache::{Weighter, sync::Cache};

use crate::web::etag;

const MAX_BYTES: u64 = 48 << 20;
const USUAL_PAGE_BYTES: u64 = 12 << 10;

pub(super) struct PageCache(Cache<String, Cached, BySize>);

#[derive(Clone)]
pub(super) struct Cached {
    serial: u64,
    tag: ETag,
    html: Bytes,
}

#[derive(Clone)]
struct BySize;

impl Weighter<String, Cached> for BySize {
    fn weight(&self, key: &String, page: &Cached) -> u64 {
        (key.len() + page.html.len()) as u64
    }
}

impl PageCache {
    pub(super) fn new() -> Self {
        Self(Cache::with_weighter((MAX_BYTES / USUAL_PAGE_BYTES) as usize, MAX_BYTES, BySize))
    }

    pub(super) fn get(&self, key: &str, serial: u64) -> Option<Cached> {
        self.0.get(key).filter(|page| page.serial == serial)
    }

    pub(super) fn insert(&self, key: &str, serial: u64, html: String) -> Cached {
        let tag = etag::of(&html);
        let page = Cached { serial, tag, html: html.into_bytes().into_boxed_slice().into() };
        self.0.insert(key.to_owned(), page.clone());
        page
    }
}

impl Cached {
    pub(super) fn respond(self, cached: Option<IfNoneMatch>) -> Response {
        etag::respond(cached, self.tag, "no-cache", Html(self.html))
    }
}
