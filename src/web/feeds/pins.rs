//! A space's own feed: only those of its pins that need attention. The pins travel in the URL, so
//! nothing is stored.

use axum::{
    extract::{RawQuery, State},
    http::HeaderMap,
    response::Response,
};
use url::form_urlencoded;

use super::{
    atom::{Channel, Item, author_of, iri, name_of, names_of},
    releases::departure,
};
use crate::{
    catalogue::{Advice, UpdateStatus},
    seed::{DocId, DocUrl, Version},
    template::install_url,
    web::{AppState, api::Problem, links, updates::check},
};

pub(super) async fn feed(
    State(state): State<AppState>,
    RawQuery(query): RawQuery,
    headers: HeaderMap,
) -> Result<Response, Problem> {
    let urls = read_pins(&query.unwrap_or_default())?;
    let pins: Vec<_> =
        urls.iter().map(|url| Some((url.id.clone(), url.version.clone()?))).collect();
    let view = state.view_of(urls.iter().map(|url| &url.id)).await?;
    let advice = check(&state, &view, &pins).await?;
    let items = pins
        .iter()
        .flatten()
        .zip(&advice)
        .filter_map(|((id, version), advice)| item(id, version, advice));
    let mut items: Vec<Item> = items.collect();
    items.sort_by_key(|item| std::cmp::Reverse(item.time));
    let channel = Channel {
        title: "Connectors that need attention".to_owned(),
        subtitle: "This feed's URL lists your pins. Seedrack neither stores nor logs it, but your feed reader sees it.",
        path: links::pins_feed(&urls),
        page: "/updates".to_owned(),
        items,
    };
    Ok(channel.respond(&state.public_url, &headers))
}

fn read_pins(query: &str) -> Result<Vec<DocUrl>, Problem> {
    let mut pins: Vec<DocUrl> = Vec::new();
    let texts = form_urlencoded::parse(query.as_bytes()).filter(|(key, _)| key == "pin");
    for (number, (_, text)) in (1..).zip(texts) {
        let refuse =
            |why: &dyn std::fmt::Display| Problem::bad_request(format!("pin {number}: {why}"));
        let pin: DocUrl = text.parse().map_err(|error| refuse(&error))?;
        if pin.version.is_none() {
            return Err(refuse(&"it has no ?v=<version>"));
        } else if number > links::MAX_PINS {
            return Err(refuse(&"a feed holds at most 50 pins"));
        }
        pins.extend((!pins.contains(&pin)).then_some(pin));
    }
    if pins.is_empty() {
        return Err(Problem::bad_request(
            "expected ?pin=<pinned hm:// URL>, once for each install",
        ));
    }
    Ok(pins)
}

fn item(id: &DocId, version: &Version, advice: &Advice<'_>) -> Option<Item> {
    let home = advice.moved_to.or(advice.entry);
    let block = advice.pin_block();
    let blocked =
        |reason: &str| format!("Your version is blocked: {}.", reason.trim_end_matches('.'));
    let mut sentences = Vec::from_iter(block.map(blocked));
    sentences.extend(advice.update.as_ref().map(|(_, difference)| difference.to_string()));
    sentences.extend(advice.entry.and_then(|entry| departure(entry)));
    sentences.extend(advice.moved_to.and_then(|entry| departure(entry)));
    match (advice.status, advice.pin_errors.as_deref()) {
        (UpdateStatus::UnknownTemplate | UpdateStatus::UnknownVersion, ..) => {
            sentences.push("This pin is not verified here, so it is not being watched.".to_owned());
        }
        _ if block.is_some() => {}
        (_, Some(errors @ [_, ..])) => {
            sentences.push(format!("Your version has errors: {}.", names_of(errors)));
        }
        (UpdateStatus::Invalid, ..) => {
            sentences.push("No version can be offered in its place.".to_owned())
        }
        _ => {}
    }
    let deprecated = advice
        .deprecated
        .as_ref()
        .filter(|message| !sentences.iter().any(|said| said.contains(*message)));
    sentences.extend(deprecated.map(|message| format!("Is deprecated: {message}")));
    if sentences.is_empty() {
        return None;
    }

    let (news, name) =
        (sentences.join(" "), advice.entry.map_or_else(|| id.to_string(), |entry| name_of(entry)));
    let offer =
        advice.update.as_ref().zip(home).map(|((release, _), home)| (&home.id, &release.version));
    let next = offer.map(|(_, offered)| offered.to_string()).unwrap_or_default();
    let install =
        offer.map(|(at, offered)| format!(" To update, install {}", install_url(at, offered)));
    let page = match offer {
        Some((at, offered)) if at == id => links::diff(id, version, offered),
        _ => home.map_or(id, |home| &home.id).web_path(),
    };
    // A reader that has shown the offer must still show a block that comes later.
    let mark =
        if block.is_some() && advice.status != UpdateStatus::Blocked { "-blocked" } else { "" };
    Some(Item {
        id: format!("{}#{:?}-{next}{mark}", iri(id, Some(version)), advice.status),
        title: format!("{news} ({name})"),
        summary: news + &install.unwrap_or_default(),
        author: home.map_or_else(|| id.space.short(), |home| author_of(&home.publisher)),
        page,
        time: advice
            .entry
            .iter()
            .chain(&home)
            .map(|entry| entry.logged_at)
            .max()
            .unwrap_or_default(),
    })
}
