//! What a fetch could not get, and what it got and refused.

use crate::{
    net::gateway::GatewayError,
    seed::{Cid, Version},
    text::number,
};

/// Why something could not be fetched.
#[derive(Clone, Debug, thiserror::Error)]
pub enum FetchError {
    #[error(transparent)]
    Gateway(#[from] GatewayError),
    #[error("blob {0} is missing: {1}")]
    Blob(Cid, GatewayError),
    #[error("blob {0} is corrupt: its bytes do not hash to its CID")]
    Corrupt(Cid),
    #[error(
        "the gateway lists version {0}, but names no Ref for it, as older gateways do after some moves"
    )]
    Unnamed(Version),
    #[error("the gateway names Ref {0}, but does not serve it")]
    UnservedRef(Cid),
    #[error("its Refs could not be listed: {0}")]
    UnlistedRefs(GatewayError),
    #[error("it has more than {} {}", number(*.0), .1)]
    Limit(usize, &'static str),
}

impl FetchError {
    /// Whether asking again at once is worth it.
    pub fn may_pass(&self) -> bool {
        use GatewayError::{Status, Throttled, Unreachable};
        match self {
            Self::Gateway(error) | Self::UnlistedRefs(error) | Self::Blob(_, error) => {
                matches!(error, Status(_) | Throttled { .. } | Unreachable(_))
            }
            _ => matches!(self, Self::Unnamed(_)),
        }
    }

    /// Whether it may hide a newer version for a reason that the held blobs cannot show.
    pub(super) fn is_obstacle(&self) -> bool {
        matches!(
            self,
            Self::Unnamed(_)
                | Self::UnservedRef(_)
                | Self::UnlistedRefs(_)
                | Self::Limit(..)
                | Self::Blob(_, GatewayError::TooLarge(_))
        )
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RefusalKind {
    /// Other bytes than the CID names. The right ones may yet come.
    Corrupt,
    /// The right bytes, which can never verify.
    Invalid,
    /// A soundly signed Ref that is past a limit.
    Oversized,
    /// A valid Ref whose signer may not write the path.
    Unauthorized,
}

#[derive(Clone, Debug)]
pub struct Refusal {
    pub cid: Cid,
    pub kind: RefusalKind,
    pub reason: String,
}
