//! The paths that pages, feeds and replies link to.

use crate::{
    catalogue::ToolsDigest,
    seed::{DocId, DocUrl, Principal, Version},
    text::percent_encoded,
};

pub(super) const NEW_TEMPLATES_FEED: &str = "/feeds/new.atom";
/// The most that one feed's address may hold.
pub(super) const MAX_PINS: usize = 50;

/// A home document's own path is its publisher's page.
pub(super) fn template(id: &DocId) -> String {
    if id.path.is_home() { tab(id, "overview") } else { id.web_path() }
}

pub(super) fn tab(id: &DocId, tab: &str) -> String {
    format!("{}/:{tab}", id.web_path())
}

pub(super) fn version(id: &DocId, version: &Version) -> String {
    format!("{}?v={version}", id.web_path())
}

pub(crate) fn diff(id: &DocId, from: &Version, to: &Version) -> String {
    format!("{}?from={from}&to={to}", tab(id, "diff"))
}

pub(super) fn tools_diff(id: &DocId, from: &ToolsDigest, to: &ToolsDigest) -> String {
    format!("{}?from={from}&to={to}", tab(id, "tools"))
}

pub(super) fn publisher(space: Principal) -> String {
    DocId::home(space).web_path()
}

pub(super) fn api(route: &str, id: &DocId, version: &Version) -> String {
    format!("/api/v1/{route}?id={}&version={version}", percent_encoded(&id.to_string()))
}

pub(super) fn template_feed(id: &DocId) -> String {
    format!("/feeds/template.atom?id={}", percent_encoded(&id.to_string()))
}

pub(super) fn publisher_feed(space: Principal) -> String {
    format!("/feeds/publisher/{space}.atom")
}

pub(super) fn badge(id: &DocId) -> String {
    format!("{}.svg", id.web_path().replacen("/hm/", "/badge/", 1))
}

/// The version only tells a browser's cache when to ask again.
pub(super) fn icon(id: &DocId, version: &Version) -> String {
    format!("{}?{}", id.web_path().replacen("/hm/", "/icon/", 1), version.short())
}

pub(super) fn search(name: &str, value: &str) -> String {
    format!("/?{name}={}", percent_encoded(value))
}

/// Each pin with the digest of its tools, if that is known.
pub(super) fn pins_feed(pins: &[(DocUrl, Option<&str>)]) -> String {
    let text = |(url, digest): &(DocUrl, Option<&str>)| match digest {
        Some(digest) => format!("{url} {digest}"),
        None => url.to_string(),
    };
    let mut query = url::form_urlencoded::Serializer::new(String::new());
    query.extend_pairs(pins.iter().map(|pin| ("pin", text(pin))));
    format!("/feeds/pins.atom?{}", query.finish())
}
