//! Whether a document has left its address, and whose word that is.

use std::{fmt, sync::Arc};

use serde::{Deserialize, Serialize};

use crate::seed::{DocId, PathState};

/// A gateway's URL without its credentials, as the store and the pages name it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct GatewayName(pub Arc<str>);

impl fmt::Display for GatewayName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// What a path holds, by a gateway's word or by its Refs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Claim {
    Document,
    Deleted,
    /// With the target, if it is an address that Seedrack can hold.
    Redirect(Option<DocId>),
    Private,
    /// "Not found", or an error. It says nothing.
    Unknown,
}

impl Claim {
    pub fn is_gone(&self) -> bool {
        self.cause().is_some()
    }

    fn cause(&self) -> Option<Cause> {
        match self {
            Self::Deleted => Some(Cause::Deleted),
            Self::Redirect(_) => Some(Cause::Redirected),
            Self::Private => Some(Cause::Private),
            Self::Document | Self::Unknown => None,
        }
    }
}

impl From<&PathState> for Claim {
    fn from(state: &PathState) -> Self {
        match state {
            PathState::NotFound => Self::Unknown,
            PathState::Document => Self::Document,
            PathState::Deleted => Self::Deleted,
            PathState::Redirect(redirect) => Self::Redirect(Some(redirect.target.clone())),
            PathState::Private => Self::Private,
        }
    }
}

/// Where gateways disagree, the cause that is listed later wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[derive(strum::Display)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    #[strum(to_string = "its newest release is no template")]
    NoLongerATemplate,
    #[strum(to_string = "it now points to another address")]
    Redirected,
    #[strum(to_string = "it was deleted")]
    Deleted,
    #[strum(to_string = "it is now private")]
    Private,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct Withdrawal {
    pub cause: Cause,
    /// The gateway whose word it is. None if verified blobs say so.
    #[cfg_attr(feature = "server", schema(value_type = Option<String>))]
    pub gateway: Option<GatewayName>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Departure {
    pub withdrawal: Withdrawal,
    /// Where the document went, if all who say that it is gone agree.
    pub target: Option<DocId>,
}

impl Departure {
    /// `proven` is what verified Refs say. If they say that it is gone, no gateway's word counts.
    pub fn of(proven: Option<&Claim>, claims: &[(GatewayName, Claim)]) -> Option<Self> {
        let gone: Vec<(Option<&GatewayName>, &Claim)> = match proven.filter(|it| it.is_gone()) {
            Some(proven) => vec![(None, proven)],
            None => {
                claims.iter().filter(|it| it.1.is_gone()).map(|it| (Some(&it.0), &it.1)).collect()
            }
        };
        let &(gateway, gravest) = gone.iter().max_by_key(|(by, claim)| (claim.cause(), *by))?;
        let target = match gravest {
            Claim::Redirect(target) if gone.iter().all(|it| it.1 == gravest) => target.clone(),
            _ => None,
        };
        let withdrawal = Withdrawal { cause: gravest.cause()?, gateway: gateway.cloned() };
        Some(Self { withdrawal, target })
    }
}

impl fmt::Display for Departure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.withdrawal.gateway {
            Some(gateway) => write!(f, "{gateway} says that it ")?,
            None => f.write_str("its signed history shows that it ")?,
        }
        match (self.withdrawal.cause, &self.target) {
            (_, Some(target)) => write!(f, "has moved to {target}"),
            (Cause::Deleted, _) => f.write_str("is deleted"),
            (Cause::Private, _) => f.write_str("is private"),
            _ => f.write_str("has moved to another address"),
        }
    }
}
