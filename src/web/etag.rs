//! Conditional GETs, for pages and feeds.

use axum::{
    http::{HeaderMap, StatusCode, header::CACHE_CONTROL},
    response::{IntoResponse, Response},
};
use headers::{ETag, HeaderMapExt, IfNoneMatch};
use sha2::{Digest, Sha256};

use crate::text::hex;

pub(super) fn of(body: &str) -> ETag {
    let tag = format!("\"{}\"", hex(&Sha256::digest(body)[..12]));
    tag.parse().expect("hex digits in quotes are a valid tag")
}

/// Reads the tags of the copies that a client has.
pub(super) fn cached_by(request: &HeaderMap) -> Option<IfNoneMatch> {
    request.typed_get()
}

/// `body`, or 304 if the client has it.
pub(super) fn respond(
    cached: Option<IfNoneMatch>,
    tag: ETag,
    caching: &'static str,
    body: impl IntoResponse,
) -> Response {
    let mut response = match cached.is_none_or(|cached| cached.precondition_passes(&tag)) {
        true => ([(CACHE_CONTROL, caching)], body).into_response(),
        false => (StatusCode::NOT_MODIFIED, [(CACHE_CONTROL, caching)]).into_response(),
    };
    response.headers_mut().typed_insert(tag);
    response
}
