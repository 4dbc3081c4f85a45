//! Reads the catalogue's entries into a snapshot.

use std::cmp::Ordering;

use rayon::prelude::*;

use super::{
    DERIVATION, Result, Store,
    builds::is_readable,
    log::Clock,
    sql::{Json, keys, params, row, select, select_in},
};
use crate::{
    catalogue::{Catalogue, Curation, Probe, Revision, Scope, StoredEntry},
    seed::{DocId, Timestamp},
};

/// About this many rows are read at a time, so that their text is never all in memory.
const ROWS_PER_READ: i64 = 512;

row!(
    struct EntryRow {
        id: DocId,
        revision: Revision,
        first_seen: Option<Timestamp>,
        logged_at: Option<Timestamp>,
        standing: String,
        derived: String,
        template: Option<String>,
        probe: Option<Json<Probe>>,
        site_probe: Option<Json<Probe>>,
        curation: Option<Json<Curation>>,
        approved_template: Option<String>,
    }
);

macro_rules! entries_where {
    ($condition:literal) => {
        concat!(
            "SELECT e.id, e.revision, NULLIF(e.first_seen, 0) AS first_seen, \
                NULLIF(e.logged_at, 0) AS logged_at, e.standing, d.derived, v.template, p.probe, \
                s.probe AS site_probe, c.curation, a.template AS approved_template \
            FROM entries e JOIN documents d ON d.id = e.id \
            LEFT JOIN versions v ON v.key = e.shown LEFT JOIN probes p ON p.document = e.id \
            LEFT JOIN site_probes s ON s.document = e.id \
            LEFT JOIN curated_entries c ON c.id = e.id LEFT JOIN versions a ON a.key = c.shown \
            WHERE ", is_readable!("d.derivation"), " AND ",
            $condition
        )
    };
}

impl Store {
    pub async fn catalogue(&self, scope: Scope) -> Result<Catalogue> {
        let empty = self.empty_catalogue(scope);
        Ok(self.advance(&empty).await?.unwrap_or(empty))
    }

    pub fn empty_catalogue(&self, scope: Scope) -> Catalogue {
        Catalogue::empty(&format!("{} {DERIVATION}", self.id), scope)
    }

    /// The next snapshot, or `None` if the store has not changed. Its revision is lower if the
    /// database was restored from a backup.
    pub async fn advance(&self, last: &Catalogue) -> Result<Option<Catalogue>> {
        // Before the rows, so that they include whatever was rebuilt by now.
        let is_whole = last.is_whole() || self.outdated(1).await?.is_empty();
        let Clock { revision, seq, .. } = self.clock().await?;
        let mut next = match revision.cmp(&last.revision()) {
            Ordering::Equal if is_whole == last.is_whole() => return Ok(None),
            Ordering::Equal | Ordering::Greater => last.clone(),
            Ordering::Less => self.empty_catalogue(last.scope().clone()),
        };
        // To the very end: a row that changes meanwhile moves past `revision`, and must not be lost.
        let mut after = next.revision();
        while let Some(through) = self.next_revisions(after).await? {
            let sql = entries_where!("e.revision > $1 AND e.revision <= $2");
            let rows = select(&mut *self.db().await?, sql, params![after, through]).await?;
            next.apply(decode(rows).await?);
            after = through;
        }
        next.set_first_crawl(self.first_crawl().await?);
        next.reach(revision, seq, is_whole);
        Ok(Some(next))
    }

    /// The end of the next span of revisions that holds an entry.
    async fn next_revisions(&self, after: Revision) -> Result<Option<Revision>> {
        let sql = "SELECT MAX(revision) AS last FROM \
            (SELECT revision FROM entries WHERE revision > $1 ORDER BY revision LIMIT $2) AS span";
        Ok(select(&mut *self.db().await?, sql, params![after, ROWS_PER_READ])
            .await?
            .pop()
            .flatten())
    }

    /// Those of `ids` that are stored, and derived by the rules that hold.
    pub async fn entries(&self, ids: &[DocId]) -> Result<Vec<StoredEntry>> {
        let rows =
            select_in(&mut *self.db().await?, entries_where!("e.id IN ({})"), keys(ids)).await?;
        decode(rows).await
    }
}

async fn decode(rows: Vec<EntryRow>) -> Result<Vec<StoredEntry>> {
    let decode = |row: EntryRow| {
        let id = row.id.clone();
        // A later build wrote it, or it was set aside.
        row.decode().inspect_err(|error| tracing::warn!("Skipping {id}: {error}")).ok()
    };
    Ok(tokio::task::spawn_blocking(move || rows.into_par_iter().filter_map(decode).collect())
        .await?)
}

impl EntryRow {
    fn decode(self) -> serde_json::Result<StoredEntry> {
        let Self { id, revision, first_seen, logged_at, .. } = self;
        let [probe, site_probe] = [self.probe, self.site_probe].map(|json| Some(json?.0));
        let (state, derived) =
            (serde_json::from_str(&self.standing)?, serde_json::from_str(&self.derived)?);
        let [template, approved] = [self.template, self.approved_template]
            .map(|json| json.as_deref().map(serde_json::from_str).transpose());
        let (template, approved) = (template?, approved?);
        let curation = self.curation.map(|Json(curation)| Box::new((curation, approved)));
        Ok(StoredEntry {
            id,
            revision,
            first_seen,
            logged_at,
            state,
            derived,
            template,
            probe,
            site_probe,
            curation,
        })
    }
}
