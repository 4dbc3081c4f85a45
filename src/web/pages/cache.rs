//! Rendered pages. Each is good for one view of the catalogue, so that any change, such as a
//! withdrawal, shows on every page at once.

use axum::{
    body::Bytes,
    http::{
        HeaderValue, StatusCode,
        header::{CACHE_CONTROL, ETAG},
    },
    response::{Html, IntoResponse, Response},
};
use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use quick_cache::{Weighter, sync::Cache};
use sha2::{Digest, Sha256};

const MAX_BYTES: u64 = 48 << 20;
const USUAL_PAGE_BYTES: u64 = 12 << 10;

pub(super) struct PageCache(Cache<String, Cached, Bulk>);

#[derive(Clone)]
pub(super) struct Cached {
    serial: u64,
    tag: HeaderValue,
    html: Bytes,
}

#[derive(Clone)]
struct Bulk;

impl Weighter<String, Cached> for Bulk {
    fn weight(&self, key: &String, page: &Cached) -> u64 {
        (key.len() + page.html.len()) as u64
    }
}

impl PageCache {
    pub(super) fn new() -> Self {
        Self(Cache::with_weighter((MAX_BYTES / USUAL_PAGE_BYTES) as usize, MAX_BYTES, Bulk))
    }

    pub(super) fn get(&self, key: &str, serial: u64) -> Option<Cached> {
        self.0.get(key).filter(|page| page.serial == serial)
    }

    pub(super) fn insert(&self, key: &str, serial: u64, html: String) -> Cached {
        let tag = format!("\"{}\"", BASE64_URL_SAFE_NO_PAD.encode(&Sha256::digest(&html)[..12]));
        let tag = HeaderValue::try_from(tag).expect("base64 is valid in a header");
        let page = Cached { serial, tag, html: html.into_bytes().into_boxed_slice().into() };
        self.0.insert(key.to_owned(), page.clone());
        page
    }
}

impl Cached {
    /// `held` is the tag of the copy that the client has.
    pub(super) fn respond(self, held: Option<HeaderValue>) -> Response {
        // A proxy that compresses the page marks its tag as weak, with a prefix.
        let is_held = held.is_some_and(|held| held.as_bytes().ends_with(self.tag.as_bytes()));
        let headers = [(ETAG, self.tag), (CACHE_CONTROL, HeaderValue::from_static("no-cache"))];
        match is_held {
            true => (StatusCode::NOT_MODIFIED, headers).into_response(),
            false => (headers, Html(self.html)).into_response(),
        }
    }
}
