//! Which documents a sweep visits: those that differ from last time, and those that went missing.

use std::{
    collections::{HashMap, HashSet},
    time::Duration,
};

use super::{
    has_room,
    visit::{Job, Reason},
};
use crate::{
    catalogue::{GatewayName, Scope, Takedowns},
    net::gateway::{GatewayError, Row},
    seed::{DocId, Principal, Timestamp},
    store::{DocumentSummary, LastVisit},
};

/// How often a gateway is asked about a template that is already withdrawn.
const RECHECK_WITHDRAWN: Duration = Duration::from_secs(24 * 3600);

#[derive(Default)]
pub(in crate::crawl) struct Listing {
    pub rows: Vec<Row>,
    /// The feed also names documents that have since been deleted or moved.
    pub is_from_feed: bool,
    /// Why it stops short of the end.
    pub error: Option<GatewayError>,
}

/// What is known before a sweep of one gateway.
pub(in crate::crawl) struct Sweep<'a> {
    pub scope: &'a Scope,
    pub configured: &'a [GatewayName],
    pub stored: HashMap<DocId, DocumentSummary>,
    pub last_visits: HashMap<DocId, LastVisit>,
    pub takedowns: &'a Takedowns,
    pub documents_per_space: usize,
    pub now: Timestamp,
}

impl Sweep<'_> {
    pub(in crate::crawl) fn jobs(&self, listing: Listing) -> Vec<Job> {
        let wanted = self.wanted(&listing.rows);
        let unlisted = self.stored.iter().filter(|(id, stored)| {
            listing.error.is_none() && !wanted.contains(*id) && self.misses(id, stored)
        });
        let mut jobs: Vec<Job> =
            unlisted.map(|(id, _)| Job { id: id.clone(), reason: Reason::Unlisted }).collect();

        let mut held = HashMap::<Principal, usize>::new();
        self.stored
            .keys()
            .filter(|id| self.is_open(id))
            .for_each(|id| *held.entry(id.space).or_default() += 1);
        let mut rows: Vec<Row> = listing
            .rows
            .into_iter()
            .filter(|row| wanted.contains(&row.id) && self.is_open(&row.id))
            .collect();
        // A home or a parent then comes before the templates that depend on it.
        rows.sort_unstable_by(|a, b| a.id.cmp(&b.id));
        for Row { id, version, hints, has_comments, tag } in rows {
            let stored = self.stored.get(&id);
            let is_unchanged =
                self.last_visits.get(&id).and_then(|it| it.tag.as_ref()) == Some(&tag);
            let may_be_gone = listing.is_from_feed && !id.path.is_home();
            let withdrawal = stored.and_then(|stored| stored.withdrawal.as_ref());
            let claimant = withdrawal.and_then(|withdrawal| withdrawal.gateway.as_ref());
            if claimant.is_some_and(|gateway| !self.configured.contains(gateway)) {
                jobs.push(Job { id, reason: Reason::Doubt(version) });
            } else if (may_be_gone || !is_unchanged)
                && (stored.is_some()
                    || has_room(
                        id.space,
                        held.entry(id.space).or_default(),
                        self.documents_per_space,
                    ))
            {
                let (has_comments, may_be_gone) =
                    (has_comments && hints.has_executor(), may_be_gone || withdrawal.is_some());
                jobs.push(Job {
                    id,
                    reason: Reason::Listed { tag, version, has_comments, may_be_gone },
                });
            }
        }
        jobs
    }

    fn is_open(&self, id: &DocId) -> bool {
        self.scope.is_open(id, self.takedowns)
    }

    /// Whether it matters that a stored document is not listed.
    fn misses(&self, id: &DocId, stored: &DocumentSummary) -> bool {
        let is_parent = !id.path.is_home() && !self.scope.types.is_empty();
        let asked = self.last_visits.get(id).and_then(|last| last.time);
        let is_settled = stored.withdrawal.is_some()
            && asked.is_some_and(|time| time.after(RECHECK_WITHDRAWN) > self.now);
        self.is_open(id) && (stored.is_template || is_parent) && !is_settled
    }

    /// The listed templates that are in scope or already held, with their homes and parents.
    fn wanted(&self, rows: &[Row]) -> HashSet<DocId> {
        let listed: HashMap<&DocId, &Row> = rows.iter().map(|row| (&row.id, row)).collect();
        let mut wanted = HashSet::new();
        for row in rows {
            let (id, is_known) = (&row.id, self.stored.contains_key(&row.id));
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
