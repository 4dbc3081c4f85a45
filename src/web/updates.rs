//! The update check, which the API, the page and the feed all give.

use std::sync::Arc;

use super::AppState;
use crate::{
    catalogue::{Advice, Entry, Lookup, UpdateStatus},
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
    let mut lookups = state.pins.find_all(&known.collect::<Vec<_>>()).await?.into_iter();
    let advise = |(install, entry): (&Option<_>, Option<&'a Arc<Entry>>)| match entry {
        Some(entry) => {
            Advice::of(&view.catalogue, entry, &lookups.next().unwrap_or(Lookup::Unknown))
        }
        None if install.is_some() => Advice::bare(UpdateStatus::UnknownTemplate),
        None => Advice::bare(UpdateStatus::InvalidRequest),
    };
    Ok(installs.iter().zip(entries).map(advise).collect())
}
