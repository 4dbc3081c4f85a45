//! Evidence goes in, and a template's next state and its events come out.

use std::collections::{HashMap, HashSet};

use super::{Claim, Departure, Derived, Event, GatewayName, Logged, Takedowns, TemplateState};
use crate::seed::{Cid, DocId, Timestamp, Version};

/// Far more than any document is moved, and few enough to follow in one visit.
pub const MAX_MOVES: usize = 256;

/// All that bears on the state of one document.
#[derive(Default)]
pub struct Evidence {
    /// `None` if the document is not stored, or waits to be derived by this build.
    pub derived: Option<Derived>,
    /// The latest answer of each gateway that says it is gone.
    pub claims: Vec<(GatewayName, Claim)>,
    /// Why a gateway could not give what may be a newer version.
    pub obstacle: Option<String>,
    /// Those of [`Takedowns::heads_in`] that the document holds.
    pub blocked_heads: HashSet<Cid>,
    pub record: Record,
}

/// What the catalogue keeps of a document from one change to the next.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Record {
    /// `None` until it has been seen as a template at its address.
    pub first_seen: Option<Timestamp>,
    /// What the log last said of it.
    pub logged: Option<Logged>,
    pub logged_at: Option<Timestamp>,
    pub state: Option<TemplateState>,
    /// The address that it points to, whose changes can change its state.
    pub redirect: Option<DocId>,
}

pub struct Transition {
    pub record: Record,
    /// The release that stands for the template.
    pub shown: Option<Version>,
    pub events: Vec<(Event, Option<Version>)>,
}

impl Evidence {
    pub fn departure(&self) -> Option<Departure> {
        Departure::of(self.derived.as_ref().and_then(|it| it.gone.as_ref()), &self.claims)
    }
}

impl Transition {
    /// `all` has the evidence of `id`, and of each address that redirects lead to from there.
    pub fn of(
        id: &DocId,
        all: &HashMap<DocId, Evidence>,
        takedowns: &Takedowns,
        now: Timestamp,
    ) -> Option<Self> {
        let evidence = all.get(id)?;
        let (derived, before) = (evidence.derived.as_ref()?, &evidence.record);
        let (releases, trail) = (&derived.releases, trail(id, all));
        let moved_before = before.logged.as_ref().and_then(|logged| logged.moved_to.as_ref());
        let destination = trail.iter().rfind(|target| match all.get(target) {
            Some(there @ Evidence { derived: Some(other), record, .. }) => {
                let is_catalogued = record.first_seen.is_some() || there.departure().is_none();
                is_catalogued && derived.continues_in(other)
            }
            // In a rebuild the target's turn may come later, and until then a move stands.
            _ => moved_before == Some(target),
        });
        let (withdrawal, redirect) =
            evidence.departure().map(|it| (it.withdrawal, it.target)).unzip();
        let blocked = takedowns.of_versions(id, releases, &evidence.blocked_heads);
        let mut state = TemplateState::of(
            releases,
            withdrawal,
            destination,
            takedowns.of_template(id),
            blocked,
        );
        state.obstacle.clone_from(&evidence.obstacle);

        // What was gone before Seedrack met it never enters, so the catalogue does not depend on
        // whether a gateway's listing still mentions it.
        let is_present = state.withdrawal.is_none() && !releases.is_empty();
        let first_seen = before.first_seen.or(is_present.then_some(now));
        let logged = first_seen.map(|_| Logged::of(&state, releases));
        // The log told of a further move at the address that it left.
        let has_moved_on =
            state.moved_to.is_some() && moved_before.is_some_and(|it| trail.contains(it));
        let news = logged.as_ref().filter(|_| !has_moved_on);
        let events = news.map(|it| it.events_since(before.logged.as_ref())).unwrap_or_default();
        let logged_at = if events.is_empty() { before.logged_at } else { Some(now) };
        let shown = state.shown(releases).map(|place| releases[place].version.clone());
        let (state, redirect) = (Some(state), redirect.flatten());
        Some(Self {
            record: Record { first_seen, logged, logged_at, state, redirect },
            shown,
            events,
        })
    }
}

/// The addresses that redirects lead through from `start`, within its space. It is empty if they
/// go round in a circle, or on for too long.
fn trail(start: &DocId, all: &HashMap<DocId, Evidence>) -> Vec<DocId> {
    let next = |at: &DocId| all.get(at)?.departure()?.target;
    let hops = std::iter::successors(next(start), next).take_while(|at| at.space == start.space);
    let hops: Vec<DocId> = hops.take(MAX_MOVES + 1).collect();
    if hops.len() <= MAX_MOVES { hops } else { Vec::new() }
}
