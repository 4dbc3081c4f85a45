use std::{fmt, time::Duration};

use axum::{Extension, Json, extract::State};
use serde::{Deserialize, Serialize};
use tokio::time::{Instant, sleep_until};
use utoipa::{IntoParams, ToSchema};

use super::{Params, Problem, problem::Problems};
use crate::{
    catalogue::{Event, LogEntry, Seq},
    search::View,
    seed::{DocId, Timestamp, Version},
    web::{AppState, client::Client},
};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Place {
    /// From the last reply. Leave it out to read from the start, or send `now` to skip to the end.
    cursor: Option<String>,
    /// Seconds to wait when there is nothing new. More than 60 counts as 60.
    #[param(value_type = Option<u64>, maximum = 4_294_967_295_u32)]
    wait: Option<u32>,
}

/// A place in the log. The entry's time tells it from one that took its number after a restore.
struct Cursor {
    seq: Seq,
    time: Option<Timestamp>,
}

impl Cursor {
    fn parse(text: &str) -> Option<Self> {
        let (seq, time) = match text.split_once('-') {
            Some((seq, time)) => (seq, Some(Timestamp(i64::from_str_radix(time, 16).ok()?))),
            None => (text, None),
        };
        Some(Self { seq: Seq(seq.parse().ok()?), time })
    }
}

impl fmt::Display for Cursor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.seq.0)?;
        self.time.map_or(Ok(()), |time| write!(f, "-{:x}", time.0))
    }
}

#[derive(Serialize, ToSchema)]
pub(super) struct LogPage {
    items: Vec<LogItem>,
    cursor: String,
}

#[derive(Serialize, ToSchema)]
struct LogItem {
    seq: i64,
    #[schema(format = DateTime)]
    time: String,
    id: DocId,
    event: Event,
    version: Option<Version>,
}

impl From<LogEntry> for LogItem {
    fn from(LogEntry { seq, time, id, event, version }: LogEntry) -> Self {
        Self { seq: seq.0, time: time.to_string(), id, event, version }
    }
}

/// The catalogue's log, in order. A cursor misses nothing and repeats nothing
#[utoipa::path(
    get,
    path = "/api/v1/changes",
    params(Place),
    responses((status = 200, description = "Up to 1,000 entries", body = LogPage), Problems)
)]
pub(super) async fn changes(
    State(state): State<AppState>,
    Extension(client): Extension<Client>,
    Params(Place { cursor, wait }): Params<Place>,
) -> Result<Json<LogPage>, Problem> {
    let deadline =
        Instant::now() + Duration::from_secs(wait.unwrap_or(0).into()).min(state.reach.long_poll);
    let foreign = || {
        Problem::bad_request(
            "this cursor is not from this log; take a new one with `cursor=now`, and check all your pins",
        )
    };
    let given = match cursor.as_deref() {
        None | Some("") => Cursor { seq: Seq(0), time: None },
        Some("now") => Cursor { seq: end_of_log(&state, &state.view()).await?, time: None },
        Some(cursor) => Cursor::parse(cursor).ok_or_else(foreign)?,
    };
    // From the store, since another replica may have given a cursor that this one is about to reach.
    let (mut cursor, mut time) = (given.seq, state.store.log_time(given.seq).await?);
    if (cursor > Seq(0) && time.is_none()) || (given.time.is_some() && given.time != time) {
        return Err(foreign());
    }
    let (mut views, mut items, mut share) = (state.views.clone(), Vec::new(), None);
    while items.is_empty() {
        // Only as far as the view goes, so that the other routes already agree with each entry.
        let view = views.borrow_and_update().clone();
        let through = end_of_log(&state, &view)
            .await?
            .min(Seq(cursor.0.saturating_add(state.reach.log_entries)));
        if through > cursor {
            let entries = state.store.log(cursor, through, view.catalogue.scope()).await?;
            let view = state.view_of(entries.iter().map(|entry| &entry.id)).await?;
            time = state.store.log_time(through).await?;
            items.extend(
                entries
                    .into_iter()
                    .filter(|entry| view.catalogue.get(&entry.id).is_some())
                    .map(LogItem::from),
            );
            cursor = through;
            continue;
        } else if Instant::now() >= deadline {
            break;
        }
        drop(view);
        if share.is_none() {
            share = Some(state.limits.long_polls.take(client, 1)?);
        }
        tokio::select! {
            Ok(()) = views.changed() => {}
            () = sleep_until(deadline) => break,
            () = state.stopping.cancelled() => break,
        }
    }
    Ok(Json(LogPage { items, cursor: Cursor { seq: cursor, time }.to_string() }))
}

/// Until the catalogue is whole, routes read the store for what they name.
async fn end_of_log(state: &AppState, view: &View) -> Result<Seq, Problem> {
    Ok(if view.catalogue.is_whole() {
        view.catalogue.seq()
    } else {
        state.store.clock().await?.seq
    })
}
