//! Small pieces that several pages share. Each renders to HTML that is already escaped.

use askama::Template;

use super::text::{Prose, clip};
use crate::{
    catalogue::{Catalogue, Difference, Publisher, ToolDifference},
    lint::Finding,
    seed::{Principal, Timestamp},
    web::links,
};

/// An account. Anyone can take any name, so the short key always stands beside it.
#[derive(Template)]
#[template(path = "parts/who.html")]
pub(super) struct Who {
    key: Principal,
    name: Option<String>,
    domain: Option<String>,
    is_trusted: bool,
    has_page: bool,
}

impl Who {
    pub(super) fn publisher(publisher: &Publisher) -> Self {
        Self {
            key: publisher.space,
            name: publisher.name.as_deref().map(|name| clip(name, 40)),
            domain: publisher.verified_domain().map(str::to_owned),
            is_trusted: publisher.is_trusted,
            has_page: true,
        }
    }

    pub(super) fn account(catalogue: &Catalogue, key: Principal) -> Self {
        match catalogue.shown_in(key).next() {
            Some(entry) => Self::publisher(&entry.publisher),
            None => Self { key, name: None, domain: None, is_trusted: false, has_page: false },
        }
    }

    fn href(&self) -> String {
        links::publisher(self.key)
    }
}

/// In UTC, and never relative to now, so that a cached page stays true.
#[derive(Template)]
#[template(
    ext = "html",
    source = r#"<time datetime="{{ time }}">{{ time.utc().format(format) }}</time>"#
)]
pub(super) struct When {
    time: Timestamp,
    format: &'static str,
}

impl When {
    pub(super) fn day(time: Timestamp) -> Self {
        Self { time, format: "%-d %b %Y" }
    }

    pub(super) fn second(time: Timestamp) -> Self {
        Self { time, format: "%-d %b %Y, %H:%M:%S UTC" }
    }
}

#[derive(Template)]
#[template(path = "parts/finding.html")]
pub(super) struct FindingNote<'a>(pub(super) &'a Finding);

#[derive(Template)]
#[template(path = "parts/changes.html")]
pub(super) struct Changes<'a>(pub(super) &'a Difference);

impl Changes<'_> {
    /// A release can add any number of params.
    const SHOWN: usize = 20;
}

#[derive(Template)]
#[template(path = "parts/tool_changes.html")]
pub(super) struct ToolChanges<'a> {
    difference: &'a ToolDifference,
    shown: usize,
}

impl<'a> ToolChanges<'a> {
    pub(super) fn some(difference: &'a ToolDifference) -> Self {
        Self { difference, shown: Changes::SHOWN }
    }

    pub(super) fn all(difference: &'a ToolDifference) -> Self {
        Self { difference, shown: usize::MAX }
    }
}
