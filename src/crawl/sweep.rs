//! A sweep: list all that a gateway holds, and visit whatever differs from last time.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
    time::Duration,
};

use super::{
    job::{Job, has_room},
    listing::Listing,
    queue::Tally,
    source::Source,
};
use crate::{
    net::gateway::{GatewayError, Row},
    seed::{DocId, Principal, Timestamp},
    store::{Known, Sighting, Stage, StoreError},
};

/// How often a gateway is asked about a template that is already withdrawn.
const RECHECK_WITHDRAWN: Duration = Duration::from_secs(24 * 3600);

pub(super) struct Sweep {
    pub(super) error: Option<GatewayError>,
    pub(super) tally: Tally,
}

impl Source {
    pub(super) async fn sweep(self: &Arc<Self>) -> Result<Sweep, StoreError> {
        let started = Timestamp::now();
        self.state.lock().progress = Some((0, 0));
        self.gateway.forget_features();
        let sweep = self.list_and_visit().await;
        self.state.lock().progress = None;
        if let Ok(Sweep { error: None, tally }) = &sweep {
            self.state.lock().retrying = tally.unfinished;
            if !tally.gave_up {
                self.state.lock().swept = Some(Timestamp::now());
                self.advance(started);
            }
        }
        sweep
    }

    async fn list_and_visit(self: &Arc<Self>) -> Result<Sweep, StoreError> {
        let listing = self.list().await;
        self.note(Stage::Listing, listing.error.as_ref());
        let (error, is_from_feed) = (listing.error.clone(), listing.is_from_feed);
        if listing.rows.is_empty() && error.is_some() {
            return Ok(Sweep { error, tally: Tally::default() });
        }
        let (known, sightings) =
            tokio::try_join!(self.store.known(), self.store.sightings(&self.name))?;
        let jobs = self.plan(listing, &known, &sightings);
        drop((known, sightings));

        let (gateway, total, mut visited) = (&self.name, jobs.len(), 0);
        self.state.lock().uses_event_feed = is_from_feed;
        self.state.lock().progress = Some((0, total));
        let step = || {
            visited += 1;
            self.state.lock().progress = Some((visited, total));
        };
        let tally = self.visit_all(jobs, step).await?;
        let Tally { changed, unfinished, .. } = tally;
        if changed + unfinished > 0 {
            tracing::info!(gateway, changed, unfinished, "Swept {gateway}");
        }
        Ok(Sweep { error, tally })
    }

    fn plan(
        &self,
        listing: Listing,
        known: &HashMap<DocId, Known>,
        sightings: &HashMap<DocId, Sighting>,
    ) -> Vec<Job> {
        let wanted = self.wanted(&listing.rows, known);
        let mut jobs = Vec::new();
        if listing.error.is_none() {
            let now = Timestamp::now();
            let is_due = |id: &DocId, known: &Known| {
                let is_recent = |seen: &Sighting| seen.visited.after(RECHECK_WITHDRAWN) > now;
                let matters =
                    known.is_template || !(id.path.is_home() || self.scope.types.is_empty());
                matters && !(known.withdrawal.is_some() && sightings.get(id).is_some_and(is_recent))
            };
            let absent = known.iter().filter(|(id, known)| {
                !wanted.contains(*id) && self.scope.has_space(id.space) && is_due(id, known)
            });
            jobs.extend(absent.map(|(id, _)| Job::absent(id.clone())));
        }

        let mut held = HashMap::<Principal, usize>::new();
        known.keys().for_each(|id| *held.entry(id.space).or_default() += 1);
        let mut rows: Vec<&Row> =
            listing.rows.iter().filter(|row| wanted.contains(&row.id)).collect();
        // A home or a parent then comes before the templates that depend on it.
        rows.sort_unstable_by_key(|row| &row.id);
        for Row { id, version, hints, has_comments, state } in rows {
            let known = known.get(id);
            let is_unchanged = sightings.get(id).and_then(|seen| seen.hint.as_ref()) == Some(state);
            let may_be_gone = listing.is_from_feed && !id.path.is_home();
            let withdrawal = known.and_then(|known| known.withdrawal.as_ref());
            let claimant = withdrawal.and_then(|withdrawal| withdrawal.gateway.as_ref());
            if claimant.is_some_and(|gateway| !self.configured.contains(gateway)) {
                jobs.push(Job { version: version.clone(), ..Job::thorough(id.clone()) });
            } else if is_unchanged && !may_be_gone {
                continue;
            } else if known.is_some() || has_room(id.space, held.entry(id.space).or_default()) {
                jobs.push(Job {
                    hint: Some(state.clone()),
                    version: version.clone(),
                    asks: may_be_gone || withdrawal.is_some(),
                    has_comments: *has_comments && hints.has_executor(),
                    ..Job::new(id.clone())
                });
            }
        }
        jobs
    }

    /// The listed templates that are in scope or already held, with their homes and parents.
    fn wanted(&self, rows: &[Row], known: &HashMap<DocId, Known>) -> HashSet<DocId> {
        let listed: HashMap<&DocId, &Row> = rows.iter().map(|row| (&row.id, row)).collect();
        let mut wanted = HashSet::new();
        for row in rows {
            let (id, is_known) = (&row.id, known.contains_key(&row.id));
            let parent = self.scope.parent_of(id).and_then(|parent| listed.get(&parent).copied());
            let schema = row.hints.schema().or(parent.and_then(|row| row.hints.children_schema()));
            if row.hints.has_executor() && (is_known || self.scope.has_type(schema)) {
                let home = listed.get(&DocId::home(id.space)).copied();
                wanted
                    .extend(home.into_iter().chain(parent).chain([row]).map(|row| row.id.clone()));
            } else if is_known {
                wanted.insert(id.clone());
            }
        }
        wanted
    }
}
