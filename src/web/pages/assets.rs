//! The files in `static/`, embedded, and those of the operator's site.

use std::{borrow::Cow, sync::LazyLock};

use axum::{
    extract::{Path, RawQuery, State},
    http::header::{CACHE_CONTROL, CONTENT_SECURITY_POLICY, CONTENT_TYPE},
    response::{IntoResponse, Response},
};
use rust_embed::Embed;

use super::{error::ErrorPage, text::digest};
use crate::web::AppState;

#[derive(Embed)]
#[folder = "static"]
struct Files;

/// Changes with any file, so that a URL that carries it may be cached for good.
pub(super) static STAMP: LazyLock<String> = LazyLock::new(|| {
    let files = Files::iter().filter_map(|name| Files::get(&name));
    let hashes: Vec<u8> = files.flat_map(|file| file.metadata.sha256_hash()).collect();
    format!("{:08x}", digest(&hashes))
});

pub(super) async fn serve(
    Path(name): Path<String>,
    RawQuery(stamp): RawQuery,
) -> Result<Response, ErrorPage> {
    let file: Cow<[u8]> = Files::get(&name).ok_or_else(ErrorPage::no_page)?.data;
    let media_type = match name.rsplit('.').next() {
        Some("css") => "text/css; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "image/png",
    };
    let caching = match stamp.as_ref() == Some(&*STAMP) {
        true => "public, max-age=31536000, immutable",
        false => "public, max-age=3600",
    };
    Ok(([(CONTENT_TYPE, media_type), (CACHE_CONTROL, caching)], file).into_response())
}

pub(super) async fn of_site(
    State(state): State<AppState>,
    Path(name): Path<String>,
) -> Result<Response, ErrorPage> {
    let file = match &*name {
        "logo" => state.site.logo.clone(),
        "style.css" => {
            state.site.accent.map(|accent| ("text/css; charset=utf-8", accent.style().into()))
        }
        _ => None,
    };
    let (media_type, bytes) = file.ok_or_else(ErrorPage::no_page)?;
    // An SVG file can hold script, which would run if it were opened as a page.
    let policy = "default-src 'none'; style-src 'unsafe-inline'; sandbox";
    let headers = [
        (CONTENT_TYPE, media_type),
        (CACHE_CONTROL, "public, max-age=300"),
        (CONTENT_SECURITY_POLICY, policy),
    ];
    Ok((headers, bytes).into_response())
}
