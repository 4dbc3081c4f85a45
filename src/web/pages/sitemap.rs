//! What search engines read.

use askama::Template;
use axum::{
    extract::State,
    http::{Uri, header::CONTENT_TYPE},
    response::IntoResponse,
};

use super::{error::ErrorPage, fields::Fields, pager::Paging};
use crate::{
    lint::RuleId,
    seed::Timestamp,
    web::{AppState, links},
};

/// With their publishers, far fewer than the 50,000 URLs that a sitemap may hold.
const TEMPLATES_PER_MAP: usize = 5000;

#[derive(Template)]
#[template(path = "sitemap.xml")]
struct Map {
    list: &'static str,
    item: &'static str,
    origin: String,
    paths: Vec<(String, Option<Timestamp>)>,
}

/// A large catalogue's is an index of numbered maps.
pub(super) async fn sitemap(
    State(state): State<AppState>,
    uri: Uri,
) -> Result<impl IntoResponse, ErrorPage> {
    let (view, fields) = (state.view(), Fields::of(&uri));
    let maps = view.catalogue.listed().count().div_ceil(TEMPLATES_PER_MAP);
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
        let paging = Paging::of(&fields, TEMPLATES_PER_MAP);
        if paging.offset() == 0 {
            let tools =
                ["/", "/lint", "/rules", "/submit", "/updates"].map(str::to_owned).into_iter();
            let rules = RuleId::ALL.iter().map(|id| format!("/rules/{id}"));
            map.paths.extend(tools.chain(rules).map(|path| (path, None)));
        }
        let mut space = None;
        for entry in view.catalogue.listed().skip(paging.offset()).take(paging.size) {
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
