//! What Seedrack found at a template's endpoint, or at a publisher's site.

use serde::{Deserialize, Serialize};

use super::{Event, ListingFault, ToolsDigest};
use crate::seed::Timestamp;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[derive(strum::IntoStaticStr)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum ProbeOutcome {
    /// An MCP server answered. Of a publisher's site: it names the space.
    Reachable,
    NeedsSignIn,
    /// It wants OAuth, and registers no client by itself.
    NeedsClientId,
    NotMcp,
    Unreachable,
}

impl ProbeOutcome {
    pub fn is_alive(self) -> bool {
        !matches!(self, Self::NotMcp | Self::Unreachable)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Probe {
    /// It counts only while the document names this URL.
    pub url: String,
    pub outcome: ProbeOutcome,
    pub time: Timestamp,
    /// When probes began to have this outcome, unless the endpoint has always been as alive as now.
    #[serde(default)]
    pub changed: Option<Timestamp>,
    /// The last whole list, which may be from an earlier probe.
    #[serde(default)]
    pub tools: Option<Box<ObservedTools>>,
    /// Why this probe has no list of its own.
    #[serde(default)]
    pub fault: Option<ListingFault>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ObservedTools {
    pub digest: ToolsDigest,
    /// The list before it.
    pub previous: Option<ToolsDigest>,
    pub count: usize,
    /// As stored.
    pub bytes: usize,
    /// When it replaced `previous`.
    pub since: Timestamp,
    /// When it was last listed.
    pub observed: Timestamp,
}

impl Probe {
    /// `last` is the one before it at the same URL, whose tools stand until others are listed.
    pub fn new(url: String, outcome: ProbeOutcome, last: Option<&Self>, time: Timestamp) -> Self {
        let changed = match last {
            Some(last) if last.outcome == outcome => last.changed,
            Some(_) => Some(time),
            None => (!outcome.is_alive()).then_some(time),
        };
        Self {
            url,
            outcome,
            time,
            changed,
            tools: last.and_then(|it| it.tools.clone()),
            fault: None,
        }
    }

    pub fn digest(&self) -> Option<ToolsDigest> {
        self.tools.as_ref().map(|tools| tools.digest)
    }

    /// What the log says of a template that was `last` told of its endpoint.
    pub fn events_since(&self, last: Option<&Self>) -> impl Iterator<Item = Event> + use<> {
        let last = last.filter(|last| last.url == self.url);
        let is_new_outcome =
            last.map_or(!self.outcome.is_alive(), |last| last.outcome != self.outcome);
        let has_new_tools =
            last.and_then(Self::digest).is_some_and(|old| Some(old) != self.digest());
        let events =
            [(is_new_outcome, Event::EndpointChanged), (has_new_tools, Event::ToolsChanged)];
        events.into_iter().filter_map(|(happened, event)| happened.then_some(event))
    }
}
