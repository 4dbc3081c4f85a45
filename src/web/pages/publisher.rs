//! `/hm/<space>`: a publisher.

use askama::Template;

use super::{
    card::{Card, Cards},
    error::ErrorPage,
    fields::Fields,
    monogram::Monogram,
    page::Page,
    pager::{Pager, Paging},
    parts::When,
    text::clip,
    wording::counted,
};
use crate::{
    catalogue::Publisher,
    search::{Search, Sort, Topic, View},
    seed::{Principal, Timestamp},
    web::links,
};

const PAGE_SIZE: usize = 24;

#[derive(Template)]
#[template(path = "publisher.html")]
struct PublisherPage<'a> {
    publisher: &'a Publisher,
    name: &'a str,
    monogram: Monogram,
    first_seen: Timestamp,
    total: usize,
    cards: Vec<Card>,
    unlisted: Vec<Card>,
    pager: Pager,
}

pub(super) fn show(view: &View, space: Principal, fields: &Fields) -> Result<Page, ErrorPage> {
    let entries = || view.catalogue.shown_in(space);
    let Some(first) = entries().min_by_key(|entry| entry.first_seen) else {
        let text = "This marketplace lists no template from this space.";
        return Err(ErrorPage::not_found("No publisher is known here", text)
            .linking("/submit", "Publish a connector"));
    };
    let listed = entries().filter(|entry| entry.offered().is_some()).count();
    let paging = Paging::of(fields, PAGE_SIZE).within(listed.max(entries().count() - listed));
    let (offset, limit) = (paging.offset(), paging.size);
    let results = view.search.search(&Search {
        space: Some(space),
        sort: Sort::Name,
        offset,
        limit,
        ..Search::default()
    })?;
    let unlisted = || entries().filter(|entry| entry.offered().is_none());

    let name = first.publisher.name.as_deref();
    let path = links::publisher(space);
    let profile = PublisherPage {
        publisher: &first.publisher,
        name: &clip(name.unwrap_or("Unnamed space"), 100),
        monogram: Monogram::of_publisher(name.unwrap_or_default(), &path),
        first_seen: first.first_seen,
        total: results.total,
        cards: view.entries(&results.hits).filter_map(Card::plain).collect(),
        unlisted: unlisted()
            .skip(offset)
            .take(limit)
            .filter_map(|entry| Card::unlisted(entry))
            .collect(),
        pager: paging.pager(results.total.max(unlisted().count()), &path, &Fields::default()),
    };
    let title = format!("{} {}", clip(profile.name, 60), space.short());
    let description =
        format!("{} signed for this Seed space.", counted(results.total, "connector"));
    let page = Page::new(&title, &profile)?.described(&description);
    let topics = view.entries(&results.hits).flat_map(|(entry, _)| Topic::with_namesakes(entry));
    Ok(page
        .at(path)
        .with_feed(links::publisher_feed(space))
        .cacheable(topics.chain([Topic::space(space)]).collect()))
}
