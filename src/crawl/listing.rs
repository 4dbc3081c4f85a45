//! Everything that a gateway says it holds and that may bear on templates.

use std::collections::{HashMap, HashSet};

use futures_util::{StreamExt, stream};

use super::{GatewayCrawler, plan::Listing};
use crate::{
    net::gateway::{
        ChangeTag, DocumentFilter, EventKind, EventQuery, GatewayError, Hints, Pager, Row,
    },
    seed::{Cid, DocId, DocPath},
};

const ROWS_PER_PAGE: usize = 1_000;
const EVENTS_PER_PAGE: usize = 50;

/// One document's events: of each kind, the latest and how many there are.
#[derive(Default)]
struct Trace {
    hints: Option<Hints>,
    refs: Option<(Cid, usize)>,
    comments: Option<(Cid, usize)>,
}

impl GatewayCrawler {
    pub(super) async fn list(&self) -> Listing {
        let mut listing = Listing::default();
        listing.error = self.query(&mut listing.rows).await.err();
        let lacks_queries = matches!(
            listing.error,
            Some(GatewayError::NotFound | GatewayError::Refused(_) | GatewayError::Status(_))
        );
        if lacks_queries && listing.rows.is_empty() {
            let mut traces = HashMap::new();
            listing.error = self.walk_feed(&mut traces).await.err();
            listing.rows =
                traces.into_iter().filter_map(|(id, trace)| trace.into_row(id)).collect();
            listing.is_from_feed = true;
            if listing.error.is_none() {
                self.add_dropped(&mut listing.rows).await;
            }
        }
        listing.rows.retain(|row| self.scope.has_space(row.id.space));
        listing
    }

    async fn query(&self, rows: &mut Vec<Row>) -> Result<(), GatewayError> {
        use DocumentFilter::{And, Exists, Or, PathMatch, SpaceMatch};
        let mut filters = vec![Exists { key: "executor" }, PathMatch { path: DocPath::default() }];
        if !self.scope.types.is_empty() {
            filters.extend(crate::template::CHILD_SCHEMA_KEYS.map(|key| Exists { key }));
        }
        let mut filter = Or { filters };
        if !self.scope.spaces.is_empty() {
            let filters = self.scope.spaces.iter().map(|&space| SpaceMatch { space }).collect();
            filter = And { filters: vec![filter, Or { filters }] };
        }
        let mut pager = Pager::new(ROWS_PER_PAGE);
        while let Some(page) = self.gateway.documents(&filter, &mut pager).await? {
            rows.extend(page);
            if rows.len() > self.gateway.limits().documents {
                return Err(GatewayError::EndlessPages);
            }
        }
        Ok(())
    }

    /// Adds the live documents whose events the feed drops after some moves. The lists that name
    /// them fail for a whole space over one odd attribute, so they only add to the feed.
    async fn add_dropped(&self, rows: &mut Vec<Row>) {
        let mut spaces = self.gateway.spaces().await.unwrap_or_default();
        spaces.retain(|space| self.scope.has_space(*space));
        let in_feed: HashSet<DocId> = rows.iter().map(|row| row.id.clone()).collect();
        let lists = stream::iter(spaces).map(|space| self.gateway.documents_in(space));
        let mut lists = lists.buffer_unordered(self.gateway.connections());
        while rows.len() < self.gateway.limits().documents
            && let Some(list) = lists.next().await
        {
            let is_dropped = |row: &Row| row.hints.has_executor() && !in_feed.contains(&row.id);
            rows.extend(list.unwrap_or_default().into_iter().filter(is_dropped));
        }
    }

    async fn walk_feed(&self, traces: &mut HashMap<DocId, Trace>) -> Result<(), GatewayError> {
        let query = EventQuery { kinds: &[EventKind::Ref, EventKind::Comment], document: None };
        let mut pager = Pager::new(EVENTS_PER_PAGE);
        while let Some(page) = self.gateway.events(query, &mut pager).await? {
            for event in page {
                let trace = traces.entry(event.document).or_default();
                let counts = match event.kind {
                    EventKind::Ref => &mut trace.refs,
                    EventKind::Comment => &mut trace.comments,
                };
                counts.get_or_insert((event.blob, 0)).1 += 1;
                // The newest template's, so that a stranger's later Ref cannot hide it.
                let is_settled = trace
                    .hints
                    .as_ref()
                    .is_some_and(|hints| hints.has_executor() || !event.hints.has_executor());
                if event.kind == EventKind::Ref && !is_settled {
                    trace.hints = Some(event.hints);
                }
            }
            if traces.len() > self.gateway.limits().documents {
                return Err(GatewayError::EndlessPages);
            }
        }
        Ok(())
    }
}

impl Trace {
    fn into_row(self, id: DocId) -> Option<Row> {
        let Self { hints, refs, comments } = self;
        let tag = ChangeTag::of(&(refs, comments));
        Some(Row { id, version: None, hints: hints?, has_comments: comments.is_some(), tag })
    }
}
