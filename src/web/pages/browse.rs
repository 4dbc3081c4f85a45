//! `/`: search and browse.

use std::{cmp::Reverse, collections::HashMap};

use askama::Template;
use axum::{extract::State, http::Uri};
use itertools::Itertools;

use super::{
    card::{Card, Cards},
    error::ErrorPage,
    fields::Fields,
    page::Page,
    pager::{Pager, Paging},
    status,
    text::clip,
    wording::{Label, category, counted, number},
};
use crate::{
    catalogue::{Entry, ProbeOutcome},
    search::{Facet, Matches, NO_CATEGORY, Results, Search, Sort, Standing, Topic, View},
    store::GatewayReport,
    template::{Auth, Executor, Mode},
    web::{self, AppState, links},
};

const PAGE_SIZE: usize = 24;
const RECENT: usize = 6;
const CHOICES_SHOWN: usize = 10;
const MAX_CHOICES: usize = 200;
const TILES: usize = 12;
const EXAMPLES: usize = 3;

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
    is_curated: bool,
    /// What the crawler is doing, while there is nothing to show.
    crawl: Option<Vec<GatewayReport>>,
    description: Option<&'a str>,
    featured: Vec<Card>,
    /// Each with some of its templates' names.
    categories: Vec<(&'a Choice, String)>,
    /// The template that the query is a link to, if that is not listed.
    linked: Option<&'a Entry>,
    folded: usize,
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
        // An order that was chosen for browsing would hide the best match.
        let is_kept = |name: &str| name != "q" && (name != "sort" || !self.text.is_empty());
        self.fields.iter().filter(move |(name, _)| is_kept(name))
    }
}

struct Choice {
    value: String,
    label: String,
    count: String,
    href: String,
    is_chosen: bool,
}

fn shown(choices: &[Choice]) -> &[Choice] {
    &choices[..choices.len().min(MAX_CHOICES)]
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
        Facet::Category => return category(value),
    };
    clip(known.unwrap_or(value), 32)
}

/// A facet that is filtered on is counted without its own filter, so that it offers the others.
fn choices(
    view: &View,
    search: &Search,
    (matches, results): (&Matches, &Results),
    fields: &Fields,
    facet: Facet,
) -> Result<Vec<Choice>, ErrorPage> {
    let chosen = fields.get(facet.as_str()).map(Facet::value);
    let widened = chosen.is_some().then(|| {
        let mut widened = Search { limit: 0, ..search.clone() };
        widened.filters.retain(|(filtered, _)| *filtered != facet);
        view.search.select(&widened, matches)
    });
    let widened = widened.transpose()?;
    let mut counts: Vec<_> = widened.as_ref().unwrap_or(results).counts_of(facet).collect();
    // The chosen one stays in view.
    if let Some(place) = counts.iter().position(|count| chosen == Some(Facet::value(count.value))) {
        counts[(CHOICES_SHOWN - 1).min(place)..=place].rotate_right(1);
    }
    let choices = counts.into_iter().take(MAX_CHOICES + 1).map(|count| {
        let is_chosen = chosen == Some(Facet::value(count.value));
        Choice {
            value: count.value.to_owned(),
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
    let (mut hits, mut turns) = (view.search.search(&latest)?.hits, HashMap::new());
    hits.retain(|hit| !matches!(hit.standing, Standing::Copy(..)));
    hits.sort_by_cached_key(|hit| {
        *turns.entry(hit.id.space).and_modify(|turn| *turn += 1).or_insert(0)
    });
    let mut entries: Vec<_> = view.entries(&hits).take(RECENT).collect();
    entries.sort_by_key(|(entry, _)| Reverse(entry.updated()));
    Ok(entries.into_iter().filter_map(Card::of_release).collect())
}

/// A few short names in a category, of templates that are no copies.
fn examples(view: &View, category: &str) -> Result<String, ErrorPage> {
    let filters = vec![(Facet::Category, category)];
    let search = Search { filters, sort: Sort::Updated, limit: EXAMPLES * 8, ..Search::default() };
    let hits = view.search.search(&search)?.hits;
    let originals =
        view.entries(&hits).filter(|(_, hit)| !matches!(hit.standing, Standing::Copy(..)));
    let names =
        originals.filter_map(|(entry, _)| Some(clip(&entry.template.as_ref()?.name, 24))).unique();
    Ok(names.sorted_by_key(|name| name.len() > 14).take(EXAMPLES).join(", "))
}

pub(super) async fn show(State(state): State<AppState>, uri: Uri) -> Result<Page, ErrorPage> {
    let view = state.view();
    let asked = Fields::of(&uri);
    let mut paging = Paging::of(&asked, PAGE_SIZE);
    let fields = asked
        .only(["q", "space", "sort", "copies"].into_iter().chain(Facet::ALL.map(Facet::as_str)));
    let text = fields.get("q").unwrap_or_default();
    let is_front = fields.iter().next().is_none() && paging.offset() == 0;
    let sort = SORTS.iter().find(|(_, word, _)| fields.get("sort") == Some(word));
    let space =
        fields.get("space").map(|space| space.trim().parse()).transpose().map_err(|_| {
            let text =
                "The link’s `space` is not a publisher’s key. It may be mistyped, or cut short.";
            ErrorPage::not_found("No publisher is known here", text)
                .linking(fields.link("/", "space", ""), "Search every publisher")
        })?;
    let mut search = Search {
        text,
        filters: Facet::ALL
            .iter()
            .filter_map(|&facet| Some((facet, fields.get(facet.as_str())?)))
            .collect(),
        space,
        folds: fields.get("copies").is_none(),
        sort: sort.map_or(Sort::Relevance, |(sort, ..)| *sort),
        offset: paging.offset(),
        limit: paging.size,
    };
    let crawl = match view.listed_count() {
        0 => Some(status::reports(&state).await?),
        _ => None,
    };
    let is_cacheable = text.is_empty() && crawl.is_none();

    let matches = web::search::matches(&state, &view, text).await?;
    let mut results = view.search.select(&search, &matches)?;
    if paging != paging.within(results.total) {
        paging = paging.within(results.total);
        search.offset = paging.offset();
        results = view.search.select(&search, &matches)?;
    }
    let facets = Facet::ALL
        .iter()
        .map(|&facet| Ok((facet, choices(&view, &search, (&matches, &results), &fields, facet)?)));
    let facets = facets.collect::<Result<Vec<_>, ErrorPage>>()?;
    let categories = facets[Facet::Category as usize].1.iter().filter(|it| it.value != NO_CATEGORY);
    let categories = categories.take(if is_front { TILES } else { 0 });
    let categories = categories.map(|choice| Ok((choice, examples(&view, &choice.value)?)));
    let unfolded = fields.link("/", "copies", "all");
    // While browsing, a card leads to its own copies and not to the whole catalogue's.
    let unfolding = |card: Card| if text.is_empty() { card } else { card.unfolding_at(&unfolded) };
    let filters =
        search.filters.iter().map(|&(facet, value)| (label(facet, value), facet.as_str()));
    let filters = filters.chain(search.space.map(|space| (space.short(), "space")));
    let filters = filters.chain((!search.folds).then(|| ("With copies".to_owned(), "copies")));
    let heading = match text.trim() {
        "" => counted(results.total, "connector"),
        text => format!("{} for “{}”", counted(results.total, "result"), clip(text, 60)),
    };
    // A featured template is followed to its new address.
    let featured =
        state.site.featured.iter().filter(|_| is_front).filter_map(|id| view.catalogue.get(id));
    let featured = featured
        .filter_map(|entry| view.search.hit(&view.catalogue.destination(entry)?.id).transpose());
    let featured: Vec<_> = featured.try_collect()?;
    let browse = Browse {
        text,
        fields: &fields,
        is_front,
        is_searchable: view.is_searchable(),
        is_curated: view.catalogue.scope().is_curated,
        crawl,
        description: state.site.description.as_deref(),
        featured: view.entries(&featured).filter_map(Card::plain).collect(),
        categories: categories.collect::<Result<_, ErrorPage>>()?,
        linked: view.linked(text).map(|entry| &**entry).filter(|entry| entry.offered().is_none()),
        folded: results.folded,
        recent: if is_front { recent(&view)? } else { Vec::new() },
        heading: &heading,
        sorts: SORTS.map(|(sort, word, label)| {
            (label, fields.link("/", "sort", word), sort == search.sort)
        }),
        removals: filters.map(|(label, name)| (label, fields.link("/", name, ""))).collect(),
        hits: view
            .entries(&results.hits)
            .filter_map(|(entry, hit)| Card::new(entry, Some(hit), &results.highlighter))
            .map(unfolding)
            .collect(),
        facets: &facets,
        pager: paging.pager(results.total, "/", &fields),
    };
    let page = match is_front {
        true => Page::new("Signed connectors for Seed", &browse)?.at("/"),
        false => Page::new(&heading, &browse)?,
    };
    let page = page.with_own_search().with_feed(links::NEW_TEMPLATES_FEED);
    Ok(if is_cacheable { page.cacheable(vec![Topic::catalogue()]) } else { page })
}
