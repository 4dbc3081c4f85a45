//! `ListEvents`: what is new on a gateway. Only here does it name its comments' deletions, and an
//! older gateway its Refs.

use serde::Deserialize;

use super::{Gateway, GatewayError, Hints, Pager, reply::ListReply};
use crate::seed::{Cid, DocId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EventKind {
    Ref,
    Comment,
}

#[derive(Clone, Copy, Debug)]
pub struct EventQuery<'a> {
    pub kinds: &'a [EventKind],
    /// Events of other documents can come too: those of its former path, and look-alikes.
    pub document: Option<&'a DocId>,
}

#[derive(Clone, Debug)]
pub struct Event {
    pub kind: EventKind,
    pub blob: Cid,
    pub document: DocId,
    pub hints: Hints,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Listed {
    id: Cid,
    #[serde(rename = "type")]
    kind: String,
    doc_id: Option<IdObject>,
    document: Option<Rendered>,
    target: Option<Target>,
}

#[derive(Deserialize)]
pub(super) struct IdObject {
    pub(super) id: DocId,
}

#[derive(Deserialize)]
struct Rendered {
    metadata: Option<Hints>,
}

#[derive(Deserialize)]
struct Target {
    id: IdObject,
}

impl Gateway {
    /// The next page of events, latest arrival first.
    pub async fn events(
        &self,
        query: EventQuery<'_>,
        pager: &mut Pager,
    ) -> Result<Option<Vec<Event>>, GatewayError> {
        let names = query.kinds.iter().map(|kind| match kind {
            EventKind::Ref => "Ref",
            EventKind::Comment => "comment/target",
        });
        let types = &names.collect::<serde_json::Value>().to_string();
        let resource = &query.document.map(resource_pattern);
        let fetch = |token: String, size: usize| async move {
            let size = size.to_string();
            let mut parameters =
                vec![("order", "observed"), ("pageSize", &*size), ("filterEventType", types)];
            parameters.extend(resource.as_deref().map(|pattern| ("filterResource", pattern)));
            parameters.extend((!token.is_empty()).then_some(("pageToken", &*token)));
            let reply: ListReply = match self.get("ListEvents", &parameters).await {
                // Every gateway has a feed.
                Err(GatewayError::NotFound) if resource.is_none() => Err(GatewayError::Malformed),
                Ok(reply) if ListReply::is_empty(&reply) => Err(GatewayError::Malformed),
                reply => reply,
            }?;
            let events = reply.items("events", "id")?.into_iter().filter_map(Listed::into_event);
            Ok((events.collect(), reply.next_page()?))
        };
        pager.next(|event: &Event| &event.blob, fetch).await
    }
}

impl Listed {
    fn into_event(self) -> Option<Event> {
        let (kind, document) = match self.kind.as_str() {
            "doc-update" => (EventKind::Ref, self.doc_id?.id),
            "citation" => (EventKind::Comment, self.target?.id.id),
            _ => return None,
        };
        let hints = self.document.and_then(|document| document.metadata).unwrap_or_default();
        Some(Event { kind, blob: self.id, document, hints })
    }
}

/// Seed refuses other characters in a filter, so a wildcard stands in for each.
fn resource_pattern(id: &DocId) -> String {
    let unsupported = |c: char| !c.is_ascii_alphanumeric() && !"+,-./".contains(c);
    format!("hm://{}{}", id.space, id.path.as_str().replace(unsupported, "*"))
}
