//! The numbered log of catalogue changes.

use serde::{Deserialize, Serialize, de::IntoDeserializer};
use utoipa::ToSchema;

use super::{
    Result, Standing, Status, Store, StoreError,
    sql::{params, parse, select},
};
use crate::{
    catalogue::Release,
    seed::{DocId, Timestamp, Version},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    /// The template is on offer, for the first time or again.
    Listed,
    /// Another version is offered.
    Updated,
    /// A new release is not offered, and the offer stands.
    NotOffered,
    /// No version can be offered.
    Invalid,
    Withdrawn,
    Moved,
    Blocked,
    /// One version is blocked.
    VersionBlocked,
    VersionUnblocked,
}

impl Event {
    pub(super) fn as_str(self) -> &'static str {
        match self {
            Self::Listed => "listed",
            Self::Updated => "updated",
            Self::NotOffered => "not_offered",
            Self::Invalid => "invalid",
            Self::Withdrawn => "withdrawn",
            Self::Moved => "moved",
            Self::Blocked => "blocked",
            Self::VersionBlocked => "version_blocked",
            Self::VersionUnblocked => "version_unblocked",
        }
    }
}

#[derive(Clone, Debug)]
pub struct LogEntry {
    pub seq: i64,
    pub time: Timestamp,
    pub id: DocId,
    pub event: Event,
    pub version: Option<Version>,
}

/// As much of a standing as the log reports. Every release must read this form.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Logged {
    status: Status,
    offered: Option<Version>,
    newest: Option<Version>,
    pub(super) moved_to: Option<DocId>,
    blocked: Vec<Version>,
}

impl Logged {
    pub(super) fn of(standing: &Standing, releases: &[Release]) -> Self {
        Self {
            status: standing.status,
            offered: standing.offered.map(|place| releases[place].version.clone()),
            newest: releases.last().map(|newest| newest.version.clone()),
            moved_to: standing.moved_to.clone(),
            blocked: standing.blocked_versions.iter().map(|(version, _)| version.clone()).collect(),
        }
    }

    pub(super) fn events_since<'a>(
        &'a self,
        before: Option<&'a Self>,
    ) -> Vec<(Event, Option<&'a Version>)> {
        let (offered, newest) = (self.offered.as_ref(), self.newest.as_ref());
        let Some(before) = before
            .filter(|before| (before.status, &before.moved_to) == (self.status, &self.moved_to))
        else {
            return vec![match self.status {
                Status::Listed => (Event::Listed, offered),
                Status::Invalid => (Event::Invalid, newest),
                Status::Withdrawn => (Event::Withdrawn, newest),
                Status::Moved => (Event::Moved, newest),
                Status::Blocked => (Event::Blocked, newest),
            }];
        };
        if !matches!(self.status, Status::Listed | Status::Invalid) {
            return Vec::new();
        }
        let only_in = |these: &'a [Version], those: &'a [Version], event| {
            let only = these.iter().filter(move |version| those.binary_search(version).is_err());
            only.map(move |version| (event, Some(version)))
        };
        let mut events: Vec<_> = only_in(&self.blocked, &before.blocked, Event::VersionBlocked)
            .chain(only_in(&before.blocked, &self.blocked, Event::VersionUnblocked))
            .collect();
        if self.offered != before.offered {
            events.push((Event::Updated, offered));
        }
        if self.newest != before.newest && newest != offered {
            events.push((Event::NotOffered, newest));
        }
        events
    }
}

impl Store {
    /// The entries in `after + 1 ..= through`.
    pub async fn log(&self, after: i64, through: i64) -> Result<Vec<LogEntry>> {
        let sql = "SELECT seq, time, document, event, version FROM log \
            WHERE seq > $1 AND seq <= $2 ORDER BY seq";
        let rows = select(&mut *self.db().await?, sql, params![after, through]).await?;
        let read = |(seq, time, id, event, version): (i64, i64, String, String, String)| {
            let event = Event::deserialize(event.into_deserializer())
                .map_err(|error: serde::de::value::Error| StoreError::Record(error.to_string()))?;
            let version = (!version.is_empty()).then(|| parse(&version)).transpose()?;
            Ok(LogEntry { seq, time: Timestamp(time), id: parse(&id)?, event, version })
        };
        rows.into_iter().map(read).collect()
    }

    /// When the entry with this number was written, if there is one.
    pub async fn log_time(&self, seq: i64) -> Result<Option<Timestamp>> {
        Ok(self.log(seq - 1, seq).await?.pop().map(|entry| entry.time))
    }

    /// The catalogue's revision, and the number of the log's last entry.
    pub async fn clock(&self) -> Result<(i64, i64)> {
        Ok(sqlx::query_as("SELECT revision, seq FROM clock").fetch_one(&self.pool).await?)
    }
}
