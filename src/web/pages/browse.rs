//! `/`: search and browse.

use std::{cmp::Reverse, collections::HashMap};

use askama::Template;
use axum::{extract::State, http::Uri};

use super::{
    card::{Card, Cards},
    error::ErrorPage,
    fields::Fields,
    page::Page,
    pager::{Pager, Paging},
    status,
    text::clip,
    wording::{Label, counted, number},
};
use crate::{
    catalogue::ProbeOutcome,
    search::{Facet, Results, Search, Sort, Topic, View},
    store::GatewayReport,
    template::{Auth, Executor, Mode},
    web::{AppState, links},
};

const PAGE_SIZE: usize = 24;
const RECENT: usize = 6;
const CHOICES_SHOWN: usize = 10;
const MAX_CHOICES: usize = 50;

const SORTS: [(Sort, &str, &str); 4] = [
    (Sort::Relevance, "", "Best"),
    (Sort::Name, "name", "Name"),
    (Sort::Updated, "updated", "Updated"),
    (Sort::Newest, "newest", "Newest"),
];

#[derive(Template)]
#[template(path = "browse.html")]
struct Browse<'a> {
    text: &'a str,
    fields: &'a Fields,
    is_front: bool,
    is_searchable: bool,
    /// What the crawler is doing, while there is nothing to show.
    crawl: Option<Vec<GatewayReport>>,
    categories: &'a [Choice],
    description: Option<&'a str>,
    featured: Vec<Card>,
    recent: Vec<Card>,
    heading: &'a str,
    sorts: [(&'static str, String, bool); 4],
    removals: Vec<(String, String)>,
    hits: Vec<Card>,
    facets: &'a [(Facet, Vec<Choice>)],
    pager: Pager,
}

impl Browse<'_> {
    /// What a new query keeps.
    fn filters(&self) -> impl Iterator<Item = (&str, &str)> {
        self.fields.iter().filter(|(name, _)| *name != "q")
    }
}

struct Choice {
    label: String,
    count: String,
    href: String,
    is_chosen: bool,
}

fn title(facet: Facet) -> &'static str {
    match facet {
        Facet::Executor => "Executor",
        Facet::Auth => "Sign-in",
        Facet::Mode => "Access",
        Facet::Category => "Category",
        Facet::Probe => "Endpoint",
        Facet::Verified => "Publisher",
    }
}

fn label(facet: Facet, value: &str) -> String {
    let known = match facet {
        Facet::Executor => value.parse().ok().map(Executor::label),
        Facet::Auth => value.parse().ok().map(Auth::label),
        Facet::Mode => value.parse().ok().map(Mode::label),
        Facet::Probe => serde_json::from_value(value.into()).ok().map(ProbeOutcome::label),
        Facet::Verified => Some("Verified domain"),
        Facet::Category => None,
    };
    clip(known.unwrap_or(value), 32)
}

/// A facet that is filtered on is counted without its own filter, so that it offers the others.
fn choices(
    view: &View,
    search: &Search,
    results: &Results,
    fields: &Fields,
    facet: Facet,
) -> Result<Vec<Choice>, ErrorPage> {
    let chosen = fields.get(facet.as_str()).map(Facet::value);
    let widened = chosen.is_some().then(|| {
        let mut widened = Search { limit: 0, ..search.clone() };
        widened.filters.retain(|(filtered, _)| *filtered != facet);
        view.search.search(&widened)
    });
    let widened = widened.transpose()?;
    let counts = widened.as_ref().unwrap_or(results).counts_of(facet).take(MAX_CHOICES);
    let choices = counts.map(|count| {
        let is_chosen = chosen == Some(Facet::value(count.value));
        Choice {
            label: label(facet, count.value),
            count: number(count.count as usize),
            href: fields.link("/", facet.as_str(), if is_chosen { "" } else { count.value }),
            is_chosen,
        }
    });
    Ok(choices.collect())
}

/// Publishers take turns, so that one who releases often does not fill the front page.
fn recent(view: &View) -> Result<Vec<Card>, ErrorPage> {
    let latest = Search { sort: Sort::Updated, limit: RECENT * 20, ..Search::default() };
    let (mut ids, mut turns) = (view.search.search(&latest)?.ids, HashMap::new());
    ids.sort_by_cached_key(|id| *turns.entry(id.space).and_modify(|turn| *turn += 1).or_insert(0));
    let mut entries: Vec<_> = view.listed(&ids).take(RECENT).collect();
    entries.sort_by_key(|entry| Reverse(entry.updated()));
    Ok(entries.into_iter().filter_map(Card::of_release).collect())
}

pub(super) async fn show(State(state): State<AppState>, uri: Uri) -> Result<Page, ErrorPage> {
    let view = state.view();
    let asked = Fields::of(&uri);
    let paging = Paging::of(&asked, PAGE_SIZE);
    let fields =
        asked.only(["q", "space", "sort"].into_iter().chain(Facet::ALL.map(Facet::as_str)));
    let text = fields.get("q").unwrap_or_default();
    let is_front = fields.iter().next().is_none() && paging.offset() == 0;
    let sort = SORTS.iter().find(|(_, word, _)| fields.get("sort") == Some(word));
    let search = Search {
        text,
        filters: Facet::ALL
            .iter()
            .filter_map(|&facet| Some((facet, fields.get(facet.as_str())?)))
            .collect(),
        space: fields.get("space").and_then(|space| space.parse().ok()),
        sort: sort.map_or(Sort::Relevance, |(sort, ..)| *sort),
        offset: paging.offset(),
        limit: paging.size,
    };
    let crawl = match view.listed_count() {
        0 => Some(status::reports(&state).await?),
        _ => None,
    };
    let is_cacheable = text.is_empty() && crawl.is_none();

    let results = view.search.search(&search)?;
    let facets = Facet::ALL
        .iter()
        .map(|&facet| Ok((facet, choices(&view, &search, &results, &fields, facet)?)));
    let facets = facets.collect::<Result<Vec<_>, ErrorPage>>()?;
    let categories = &facets[Facet::Category as usize].1;
    let filters =
        search.filters.iter().map(|&(facet, value)| (label(facet, value), facet.as_str()));
    let filters = filters.chain(search.space.map(|space| (space.short(), "space")));
    let heading = match text.trim() {
        "" => counted(results.total, "connector"),
        text => format!("{} for “{}”", counted(results.total, "result"), clip(text, 60)),
    };
    // A featured template is followed to its new address.
    let featured =
        state.site.featured.iter().filter(|_| is_front).filter_map(|id| view.catalogue.get(id));
    let featured: Vec<_> =
        featured.filter_map(|entry| Some(&view.catalogue.destination(entry)?.id)).collect();
    let browse = Browse {
        text,
        fields: &fields,
        is_front,
        is_searchable: view.is_searchable(),
        crawl,
        categories: &categories[..categories.len().min(CHOICES_SHOWN)],
        description: state.site.description.as_deref(),
        featured: view.listed(&featured).filter_map(Card::plain).collect(),
        recent: if is_front { recent(&view)? } else { Vec::new() },
        heading: &heading,
        sorts: SORTS.map(|(sort, word, label)| {
            (label, fields.link("/", "sort", word), sort == search.sort)
        }),
        removals: filters.map(|(label, name)| (label, fields.link("/", name, ""))).collect(),
        hits: view
            .listed(&results.ids)
            .filter_map(|entry| Card::new(entry, &results.highlighter))
            .collect(),
        facets: &facets,
        pager: paging.pager(results.total, "/", &fields),
    };
    let page = match is_front {
        true => Page::new("Verified connectors for Seed", &browse)?.at("/"),
        false => Page::new(&heading, &browse)?,
    };
    let page = page.with_own_search().with_feed(links::NEW_TEMPLATES_FEED);
    Ok(if is_cacheable { page.cacheable(vec![Topic::catalogue()]) } else { page })
}
