//! Writes a feed, and answers a conditional GET.

use atom_syndication::{Entry, Feed, FixedDateTime, Link, Person, Text};
use axum::{
    http::{HeaderMap, header},
    response::Response,
};

use crate::{
    catalogue,
    lint::RuleId,
    seed::{DocId, Timestamp, Version},
    template::one_line,
    text::visible,
    web::{AppState, etag, links},
};

/// The summary says the rest.
const MAX_TITLE_CHARS: usize = 1_000;

pub(super) struct Channel {
    pub(super) title: String,
    pub(super) subtitle: &'static str,
    /// Its own path and query, and the page that it follows.
    pub(super) path: String,
    pub(super) page: String,
    pub(super) items: Vec<Item>,
}

pub(super) struct Item {
    /// Stays the same for as long as the news does.
    pub(super) id: String,
    pub(super) title: String,
    pub(super) summary: String,
    pub(super) author: String,
    pub(super) page: String,
    /// By Seedrack's clock, so that nobody can date an entry to the top.
    pub(super) time: Timestamp,
}

impl Item {
    /// News of a template, which leads to its page.
    pub(super) fn about(
        entry: &catalogue::Entry,
        id: String,
        news: String,
        time: Timestamp,
    ) -> Self {
        Self {
            id,
            title: format!("{news} ({})", name_of(entry)),
            summary: news,
            author: author_of(&entry.publisher),
            page: links::template(&entry.id),
            time,
        }
    }
}

/// An address as an IRI, the same on every Seedrack.
pub(super) fn iri(id: &DocId, version: Option<&Version>) -> String {
    let pin = version.map(|version| format!("?v={version}")).unwrap_or_default();
    format!("{}{pin}", id.web_path().replacen("/hm/", "hm://", 1))
}

pub(super) fn name_of(entry: &catalogue::Entry) -> String {
    let name =
        entry.template.as_ref().map(|template| &template.name).filter(|name| !name.is_empty());
    name.map_or_else(|| entry.id.to_string(), ToString::to_string)
}

pub(super) fn names_of(rules: &[RuleId]) -> String {
    rules.iter().map(|rule| rule.into_str()).collect::<Vec<_>>().join(", ")
}

pub(super) fn author_of(publisher: &catalogue::Publisher) -> String {
    let key = publisher.space.short();
    publisher.name.as_ref().map_or_else(|| key.clone(), |name| format!("{name} ({key})"))
}

impl Channel {
    pub(super) fn respond(self, state: &AppState, request: &HeaderMap) -> Response {
        let (site, name) = (&state.public_url, state.site.name());
        let link = |rel: &str, path: &str| Link {
            rel: rel.to_owned(),
            href: format!("{site}{path}"),
            ..Link::default()
        };
        let entry = |item: Item| Entry {
            id: item.id,
            title: Text::plain(text(&one_line(&item.title, MAX_TITLE_CHARS))),
            summary: Some(Text::plain(text(&item.summary))),
            authors: vec![Person { name: text(&item.author), ..Person::default() }],
            links: vec![link("alternate", &item.page)],
            updated: date(item.time),
            ..Entry::default()
        };
        let feed = Feed {
            id: format!("{site}{}", self.path),
            title: Text::plain(text(&format!("{} · {name}", self.title))),
            subtitle: Some(Text::plain(self.subtitle)),
            authors: vec![Person { name: text(name), ..Person::default() }],
            links: vec![link("self", &self.path), link("alternate", &self.page)],
            updated: date(self.items.iter().map(|item| item.time).max().unwrap_or_else(today)),
            entries: self.items.into_iter().map(entry).collect(),
            ..Feed::default()
        };
        let body = feed.to_string();

        // No Last-Modified: an entry can go without any date changing.
        let (tag, kind) = (etag::of(&body), "application/atom+xml; charset=utf-8");
        let body = ([(header::CONTENT_TYPE, kind)], body);
        etag::respond(etag::cached_by(request), tag, "private, no-cache", body)
    }
}

/// XML cannot hold control characters or these two, even escaped.
fn text(text: &str) -> String {
    visible(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}

/// Dates a feed that has no entries, and keeps its tag for the day.
fn today() -> Timestamp {
    const DAY_MS: i64 = 24 * 3600 * 1000;
    Timestamp(Timestamp::now().0 / DAY_MS * DAY_MS)
}

fn date(time: Timestamp) -> FixedDateTime {
    time.utc().fixed_offset()
}
