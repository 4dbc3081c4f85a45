//! The feeds of new templates, and of one template's or one publisher's releases.

use std::cmp::Reverse;

use axum::{
    extract::{Path, State, rejection::PathRejection},
    http::HeaderMap,
    response::Response,
};

use super::{
    atom::{Channel, Item, author_of, iri, name_of, names_of},
    observed::{endpoint_item, tools_item},
};
use crate::{
    catalogue::{Entry, Status},
    search::{Search, Sort},
    seed::Principal,
    web::{
        AppState,
        api::{Params, Problem, TemplateQuery, entry},
        links,
    },
};

const ITEMS: usize = 50;

fn newest<T, K: Ord>(all: impl Iterator<Item = T>, key: impl Fn(&T) -> K) -> Vec<T> {
    let mut all: Vec<T> = all.collect();
    if all.len() > ITEMS {
        all.select_nth_unstable_by_key(ITEMS, |item| Reverse(key(item)));
        all.truncate(ITEMS);
    }
    all.sort_unstable_by_key(|item| Reverse(key(item)));
    all
}

pub(super) async fn new_templates(
    State(state): State<AppState>,
    headers: HeaderMap,
) -> Result<Response, Problem> {
    let view = state.whole_view()?;
    let ids = view
        .search
        .search(&Search { sort: Sort::Newest, limit: ITEMS, ..Search::default() })?
        .ids();
    let entries = newest(view.listed(&ids), |entry| (entry.first_seen, &entry.id));
    let items = entries.into_iter().filter_map(|entry| {
        let template = entry.template.as_ref()?;
        let host = template.host().map(|host| format!(" Reaches {host}.")).unwrap_or_default();
        Some(Item {
            id: iri(&entry.id, None),
            title: name_of(entry),
            summary: format!("{}{host}", template.summary),
            author: author_of(&entry.publisher),
            page: links::template(&entry.id),
            time: entry.first_seen,
        })
    });
    let channel = Channel {
        title: "New connectors".to_owned(),
        subtitle: "Templates in the order that this marketplace first verified them.",
        path: links::NEW_TEMPLATES_FEED.to_owned(),
        page: "/".to_owned(),
        items: items.collect(),
    };
    Ok(channel.respond(&state, &headers))
}

pub(super) async fn of_template(
    State(state): State<AppState>,
    Params(TemplateQuery { id }): Params<TemplateQuery>,
    headers: HeaderMap,
) -> Result<Response, Problem> {
    let entry = entry(&state, &id).await?;
    let releases =
        (0..entry.releases().len()).rev().filter_map(|place| release_item(&entry, place));
    let mut items: Vec<Item> = releases.take(ITEMS).collect();
    if let Some(probe) = entry.probe.as_ref().filter(|_| entry.offered().is_some()) {
        let steps = state.store.tool_history(&probe.url).await?;
        for (at, step) in steps.iter().enumerate() {
            let digests = (steps.get(at + 1).map(|before| before.digest), step.digest);
            items.extend(
                step.difference.iter().map(|it| tools_item(&entry, digests, it, step.first_seen)),
            );
        }
        items.extend(endpoint_item(&entry, probe));
        items.sort_by_key(|item| Reverse(item.time));
    }
    let channel = Channel {
        title: format!("Releases of {}", name_of(&entry)),
        subtitle: "Each release, compared with the last one before it that could be installed, and each change observed at its endpoint.",
        path: links::template_feed(&id),
        page: links::template(&id),
        items: departure_item(&entry).into_iter().chain(items).take(ITEMS).collect(),
    };
    Ok(channel.respond(&state, &headers))
}

pub(super) async fn of_publisher(
    State(state): State<AppState>,
    file: Result<Path<String>, PathRejection>,
    headers: HeaderMap,
) -> Result<Response, Problem> {
    let unknown = || Problem::not_found("no template of this publisher is verified here");
    let space =
        file.ok().and_then(|Path(file)| file.strip_suffix(".atom")?.parse::<Principal>().ok());
    let (space, view) = (space.ok_or_else(unknown)?, state.whole_view()?);
    let publisher = &view.catalogue.in_space(space).next().ok_or_else(unknown)?.publisher;
    let listed =
        || view.catalogue.in_space(space).filter(|entry| entry.state.status == Status::Listed);
    let releases =
        listed().flat_map(|entry| (0..entry.releases().len()).map(move |place| (entry, place)));
    let releases =
        newest(releases, |&(entry, place)| (entry.releases()[place].seen, &entry.id, place));
    let mut items: Vec<Item> =
        releases.into_iter().filter_map(|(entry, place)| release_item(entry, place)).collect();
    let probed = || listed().filter_map(|entry| Some((entry, entry.probe.as_ref()?)));
    let endpoints = newest(probed(), |(entry, probe)| (probe.changed, &entry.id));
    items.extend(endpoints.into_iter().filter_map(|(entry, probe)| endpoint_item(entry, probe)));
    let changed = probed().filter_map(|(entry, probe)| {
        let tools = probe.tools.as_ref()?;
        Some((entry, probe, tools, tools.previous?))
    });
    let mut comparisons = state.tools.comparisons(&state.store);
    for (entry, probe, tools, before) in
        newest(changed, |(entry, _, tools, _)| (tools.since, &entry.id))
    {
        let difference = comparisons.since(probe, &before.to_string()).await?;
        items.push(tools_item(entry, (Some(before), tools.digest), &difference, tools.since));
    }
    items.sort_by_key(|item| Reverse(item.time));
    items.truncate(ITEMS);
    let channel = Channel {
        title: format!("Releases by {}", author_of(publisher)),
        subtitle: "New templates, releases and observed changes in one space.",
        path: links::publisher_feed(space),
        page: links::publisher(space),
        items,
    };
    Ok(channel.respond(&state, &headers))
}

fn release_item(entry: &Entry, place: usize) -> Option<Item> {
    let pin = entry.visible(place)?.pin();
    let news = match entry.step(place) {
        _ if !pin.verdict.errors.is_empty() => {
            format!("Not offered, because it has errors: {}.", names_of(&pin.verdict.errors))
        }
        Some(step) => step.to_string(),
        None => "The first release that can be installed.".to_owned(),
    };
    let (release, name) = (&entry.releases()[place], name_of(entry));
    Some(Item {
        summary: format!("{news} Version {} of {name}, signed by {}.", pin.version, release.signer),
        page: links::version(&entry.id, pin.version),
        ..Item::about(entry, iri(&entry.id, Some(pin.version)), news, release.seen)
    })
}

fn departure_item(entry: &Entry) -> Option<Item> {
    let id = format!("{}#{}-{}", iri(&entry.id, None), entry.state.status, entry.logged_at.0);
    Some(Item::about(entry, id, departure(entry)?, entry.logged_at))
}

/// Why a template is no longer on offer at its address.
pub(in crate::web) fn departure(entry: &Entry) -> Option<String> {
    if let Some(why) = entry.state.withheld() {
        return Some(format!("Blocked by this marketplace: {}", why.reason()));
    } else if let Some(target) = &entry.state.moved_to {
        return Some(format!("Has moved to {target}."));
    }
    let withdrawal = entry.state.withdrawal.as_ref()?;
    let source = if withdrawal.gateway.is_some() { "a gateway says that " } else { "" };
    Some(format!("Withdrawn: {source}{}.", withdrawal.cause))
}
