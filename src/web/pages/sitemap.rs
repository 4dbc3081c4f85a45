//! What search engines read.

use askama::Template;
use axum::{
    extract::State,
    http::{Uri, header::CONTENT_TYPE},
    response::IntoResponse,
};

use super::{error::ErrorPage, fields::Fields, pager::Paging};
use crate::{
    catalogue::{Catalogue, Entry},
    lint::RuleId,
    seed::{DocId, Principal, Timestamp},
    web::{AppState, links},
};

/// On average.
const TEMPLATES_PER_MAP: usize = 5000;
/// With their publishers, fewer than the 50,000 URLs that a sitemap may hold.
const MAX_TEMPLATES_PER_MAP: usize = 24_000;

#[derive(Template)]
#[template(path = "sitemap.xml")]
struct Map {
    list: &'static str,
    item: &'static str,
    origin: String,
    paths: Vec<(String, Option<Timestamp>)>,
}

/// Keys are random, so equal ranges of them make maps of about one size, and each map is found
/// without counting through those before it.
fn listed_in(catalogue: &Catalogue, map: usize, maps: usize) -> impl Iterator<Item = &Entry> {
    let start = |map: usize| {
        let prefix = u32::try_from(((map as u64) << 32) / maps as u64).ok()?.to_be_bytes();
        Some(Principal::Ed25519(std::array::from_fn(|at| prefix.get(at).copied().unwrap_or(0))))
    };
    let end = start(map + 1);
    let entries = start(map).into_iter().flat_map(|key| catalogue.entries_from(DocId::home(key)));
    let entries = entries.take_while(move |entry| end.is_none_or(|end| entry.id.space < end));
    entries.map(|entry| &**entry).filter(|entry| entry.offered().is_some())
}

/// A large catalogue's is an index of numbered maps.
pub(super) async fn sitemap(
    State(state): State<AppState>,
    uri: Uri,
) -> Result<impl IntoResponse, ErrorPage> {
    let (view, fields) = (state.whole_view()?, Fields::of(&uri));
    let maps = view.listed_count().div_ceil(TEMPLATES_PER_MAP);
    let mut map = Map {
        list: "urlset",
        item: "url",
        origin: state.public_url.to_string(),
        paths: Vec::new(),
    };
    if maps > 1 && fields.get("page").is_none() {
        (map.list, map.item) = ("sitemapindex", "sitemap");
        map.paths.extend((1..=maps).map(|page| (format!("/sitemap.xml?page={page}"), None)));
    } else {
        let place = Paging::of(&fields, 1).offset();
        if place == 0 {
            let tools =
                ["/", "/lint", "/rules", "/submit", "/updates"].map(str::to_owned).into_iter();
            let rules = RuleId::ALL.iter().map(|id| format!("/rules/{id}"));
            map.paths.extend(tools.chain(rules).map(|path| (path, None)));
        }
        let mut space = None;
        for entry in listed_in(&view.catalogue, place, maps.max(1)).take(MAX_TEMPLATES_PER_MAP) {
            if space.replace(entry.id.space) != Some(entry.id.space) {
                map.paths.push((links::publisher(entry.id.space), None));
            }
            map.paths.push((links::template(&entry.id), Some(entry.updated())));
        }
    }
    Ok(([(CONTENT_TYPE, "application/xml")], map.render()?))
}

pub(super) async fn robots(State(state): State<AppState>) -> String {
    let rules = "User-agent: *\nDisallow: /api/\nDisallow: /?\nDisallow: /*:diff\n";
    format!("{rules}Sitemap: {}/sitemap.xml\n", state.public_url)
}
