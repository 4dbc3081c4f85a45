//! What Seedrack found at a template's endpoint, or at a publisher's site.

use serde::{Deserialize, Serialize};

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

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Probe {
    /// It counts only while the document names this URL.
    pub url: String,
    pub outcome: ProbeOutcome,
    pub time: Timestamp,
}
