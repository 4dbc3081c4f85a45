//! A space's own feed: only those of its pins that need attention. The pins travel in the URL, so
//! nothing is stored.

use axum::{
    extract::{RawQuery, State},
    http::HeaderMap,
    response::Response,
};
use itertools::Itertools;
use url::form_urlencoded;

use super::{
    atom::{Channel, Item, author_of, iri, name_of, names_of},
    observed::{endpoint_item, tools_item},
    releases::departure,
};
use crate::{
    catalogue::{Advice, Seq, ToolsDigest, UpdateStatus},
    seed::{DocId, DocUrl, Timestamp, Version},
    template::install_url,
    web::{
        AppState,
        api::Problem,
        links,
        updates::{check, check_tools, split_digest},
    },
};

pub(super) async fn feed(
    State(state): State<AppState>,
    RawQuery(query): RawQuery,
    headers: HeaderMap,
) -> Result<Response, Problem> {
    let query = query.unwrap_or_default();
    let texts = form_urlencoded::parse(query.as_bytes()).filter(|(key, _)| key == "pin");
    let texts: Vec<String> = texts.map(|(_, text)| text.into_owned()).collect();
    let urls = read_pins(&texts)?;
    let pins: Vec<_> =
        urls.iter().map(|(url, _)| Some((url.id.clone(), url.version.clone()?))).collect();
    let view = state.view_of(urls.iter().map(|(url, _)| &url.id)).await?;
    let mut advice = check(&state, &view, &pins).await?;
    let digests = urls.iter().zip(&advice).map(|((url, digest), advice)| {
        digest.map(str::to_owned).or_else(|| Some(likely_tools(url, advice)?.to_string()))
    });
    let digests: Vec<Option<String>> = digests.collect();
    let digests: Vec<Option<&str>> = digests.iter().map(Option::as_deref).collect();
    check_tools(&state, &mut advice, &digests).await?;

    // News of a pin that is not known here has no date of its own.
    let founded = state.store.log_time(Seq(1)).await?.unwrap_or_else(Timestamp::now);
    let mut items = Vec::new();
    for (((id, version), advice), digest) in pins.iter().flatten().zip(&advice).zip(digests) {
        items.extend(item(id, version, advice, founded));
        items.extend(observed_items(advice, digest).into_iter().flatten().flatten());
    }
    items = items.into_iter().unique_by(|item| item.id.clone()).collect();
    items.sort_by_key(|item| std::cmp::Reverse(item.time));
    let channel = Channel {
        title: "Connectors that need attention".to_owned(),
        subtitle: "This feed's URL lists your pins. This marketplace neither stores nor logs it, but your feed reader sees it. Make a new one when you update a pin.",
        path: links::pins_feed(&urls),
        page: "/updates".to_owned(),
        items,
    };
    Ok(channel.respond(&state, &headers))
}

fn read_pins(texts: &[String]) -> Result<Vec<(DocUrl, Option<&str>)>, Problem> {
    let mut pins = Vec::new();
    for (number, text) in (1..).zip(texts) {
        let (text, digest) = split_digest(text.trim());
        let refuse =
            |why: &dyn std::fmt::Display| Problem::bad_request(format!("pin {number}: {why}"));
        let pin: DocUrl = text.parse().map_err(|error| refuse(&error))?;
        if pin.version.is_none() {
            return Err(refuse(&"it has no ?v=<version>"));
        } else if number > links::MAX_PINS {
            return Err(refuse(&"a feed holds at most 50 pins"));
        }
        let pin = (pin, digest);
        pins.extend((!pins.contains(&pin)).then_some(pin));
    }
    if pins.is_empty() {
        return Err(Problem::bad_request(
            "expected ?pin=<pinned hm:// URL>, once for each install",
        ));
    }
    Ok(pins)
}

/// For a pin with no digest: the list before the latest, if the pinned release is old enough to have had it.
fn likely_tools(url: &DocUrl, advice: &Advice<'_>) -> Option<ToolsDigest> {
    let (entry, tools) = (advice.entry?, advice.probe?.tools.as_ref()?);
    let release = entry.find(url.version.as_ref()?).map(|pin| &entry.releases()[pin.place]);
    tools.previous.filter(|_| release.is_none_or(|release| release.seen <= tools.since))
}

fn observed_items(advice: &Advice<'_>, installed: Option<&str>) -> Option<[Option<Item>; 2]> {
    let (home, probe) = (advice.home()?, advice.probe?);
    let tools = advice.tools.difference().zip(probe.tools.as_ref()).map(|(difference, tools)| {
        let digests = (installed.and_then(|digest| digest.parse().ok()), tools.digest);
        tools_item(home, digests, &difference, tools.since)
    });
    Some([tools, endpoint_item(home, probe).filter(|_| !probe.outcome.is_alive())])
}

fn item(id: &DocId, version: &Version, advice: &Advice<'_>, undated: Timestamp) -> Option<Item> {
    let home = advice.home();
    let block = advice.pin_block();
    let blocked =
        |reason: &str| format!("Your version is blocked: {}.", reason.trim_end_matches('.'));
    let mut sentences = Vec::from_iter(block.map(blocked));
    sentences.extend(
        advice.yanked.map(|why| format!("Your version is yanked: {}.", why.trim_end_matches('.'))),
    );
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
    let install = offer.map(|(at, offered)| {
        format!(
            " To update, install {} and put that pin in this feed's URL.",
            install_url(at, offered)
        )
    });
    let page = match offer {
        Some((at, offered)) if at == id => links::diff(id, version, offered),
        _ => links::template(home.map_or(id, |home| &home.id)),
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
            .unwrap_or(undated),
    })
}
