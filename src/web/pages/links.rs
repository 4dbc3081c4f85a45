//! The paths that pages and feeds link to.

use crate::{
    seed::{DocId, Principal, Version},
    text::percent_encoded,
};

pub(in crate::web) const NEW_TEMPLATES_FEED: &str = "/feeds/new.atom";

/// A home document's own path is its publisher's page.
pub(super) fn template(id: &DocId) -> String {
    if id.path.is_home() { tab(id, "overview") } else { id.web_path() }
}

pub(super) fn tab(id: &DocId, tab: &str) -> String {
    format!("{}/:{tab}", id.web_path())
}

pub(in crate::web) fn version(id: &DocId, version: &Version) -> String {
    format!("{}?v={version}", id.web_path())
}

pub(in crate::web) fn diff(id: &DocId, from: &Version, to: &Version) -> String {
    format!("{}?from={from}&to={to}", tab(id, "diff"))
}

pub(in crate::web) fn publisher(space: Principal) -> String {
    DocId::home(space).web_path()
}

pub(in crate::web) fn api(route: &str, id: &DocId, version: &Version) -> String {
    format!("/api/v1/{route}?id={}&version={version}", percent_encoded(&id.to_string()))
}

pub(super) fn template_feed(id: &DocId) -> String {
    format!("/feeds/template.atom?id={}", percent_encoded(&id.to_string()))
}

pub(in crate::web) fn publisher_feed(space: Principal) -> String {
    format!("/feeds/publisher/{space}.atom")
}

pub(super) fn badge(id: &DocId) -> String {
    format!("{}.svg", id.web_path().replacen("/hm/", "/badge/", 1))
}

pub(super) fn search(name: &str, value: &str) -> String {
    format!("/?{name}={}", percent_encoded(value))
}
