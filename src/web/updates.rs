//! The update check, which the API, the page and the feed all give.

use std::sync::Arc;

use super::{AppState, work::Kind};
use crate::{
    catalogue::{
        Advice, Allowance, Entry, Found, Lookup, ToolsCheck, ToolsDigest, ToolsStatus, UpdateStatus,
    },
    search::View,
    seed::{DocId, Version},
    store::StoreError,
};

/// In the order asked for. `None` stands for an install that is not well formed.
pub(super) async fn check<'a>(
    state: &AppState,
    view: &'a View,
    installs: &[Option<(DocId, Version)>],
) -> Result<Vec<Advice<'a>>, StoreError> {
    let find = |install: &'_ Option<(DocId, Version)>| view.catalogue.get(&install.as_ref()?.0);
    let entries: Vec<Option<&Arc<Entry>>> = installs.iter().map(find).collect();
    let known = installs
        .iter()
        .zip(&entries)
        .filter_map(|(install, entry)| Some(((*entry)?, &install.as_ref()?.1)));
    let mut lookups = look_up(state, &known.collect::<Vec<_>>()).await?.into_iter();
    let (mut allowance, takedowns) = (Allowance::default(), state.crawler.takedowns());
    let advise = |(install, entry): (&Option<(DocId, Version)>, Option<&'a Arc<Entry>>)| match entry
    {
        Some(entry) => {
            let lookup = lookups.next().unwrap_or(Lookup::Unknown);
            let mut advice = Advice::of(&view.catalogue, entry, &lookup);
            advice.update.iter_mut().for_each(|(_, difference)| allowance.fit(difference));
            advice
        }
        None => match install {
            Some((id, _)) => Advice::of_unstored(takedowns.of_template(id)),
            None => Advice::bare(UpdateStatus::InvalidRequest),
        },
    };
    Ok(installs.iter().zip(entries).map(advise).collect())
}

/// Adds to each piece of advice how its endpoint's tools compare with the digest that was installed.
pub(super) async fn check_tools(
    state: &AppState,
    advice: &mut [Advice<'_>],
    installed: &[Option<&str>],
) -> Result<(), StoreError> {
    let (mut comparisons, mut allowance) =
        (state.tools.comparisons(&state.store), Allowance::default());
    for (Advice { probe, tools, .. }, &installed) in advice.iter_mut().zip(installed) {
        *tools = ToolsCheck::new(*probe, installed);
        if let (ToolsStatus::Changed, Some(probe), Some(installed)) =
            (tools.status, probe, installed)
        {
            tools.explain(allowance.fit_tools(&*comparisons.since(probe, installed).await?));
        }
    }
    Ok(())
}

/// A pinned link, and the tools digest after it if there is one.
pub(super) fn split_digest(pin: &str) -> (&str, Option<&str>) {
    match pin.rsplit_once(char::is_whitespace) {
        Some((url, digest)) if digest.parse::<ToolsDigest>().is_ok() => {
            (url.trim_end(), Some(digest))
        }
        _ => (pin, None),
    }
}

/// Pins that are no release are deferred while the budget for replays has no room.
async fn look_up(
    state: &AppState,
    pins: &[(&Arc<Entry>, &Version)],
) -> Result<Vec<Lookup>, StoreError> {
    let release = |(entry, version): &(&Arc<Entry>, &Version)| match entry.find(version) {
        Some(pin) => Lookup::Found(Found::Release(pin.place)),
        None => Lookup::Deferred,
    };
    let lookups: Vec<Lookup> = pins.iter().map(release).collect();
    let others = pins.iter().zip(&lookups).filter(|(_, lookup)| matches!(lookup, Lookup::Deferred));
    // Templates are replayed one after another.
    let largest = others.map(|((entry, _), _)| entry.history_bytes()).max();
    match largest.and_then(|bytes| state.limits.budgets.of(Kind::Replay).try_reserve(bytes)) {
        Some(_room) => state.pins.find_all(pins).await,
        None => Ok(lookups),
    }
}
