//! A version that an authorised Ref published, and who vouched for it.

use serde::{Deserialize, Serialize};

use super::Digests;
use crate::{
    lint::RuleId,
    seed::{Capability, Cid, DocPath, Principal, Role, Signed, Timestamp, Version},
    template::Executor,
};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Release {
    pub version: Version,
    /// The Ref that made it the path's version, and that Ref's signer.
    pub reference: Cid,
    pub signer: Principal,
    /// The signers of the concurrent Refs that it merges.
    #[serde(default, skip_serializing_if = "<[_]>::is_empty")]
    pub co_signers: Box<[Principal]>,
    /// The keys that had signed no earlier release.
    #[serde(default, skip_serializing_if = "<[_]>::is_empty")]
    pub new_signers: Box<[Principal]>,
    /// The Capabilities from the space down to each signer. None for the owner.
    #[serde(default, skip_serializing_if = "<[_]>::is_empty")]
    pub grants: Box<[Grant]>,
    /// The signer's claim.
    pub time: Timestamp,
    /// When Seedrack first held the Ref.
    pub seen: Timestamp,
    pub verdict: Verdict,
}

/// What replaying and linting a version found. It depends on no Ref.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Verdict {
    pub genesis: Cid,
    /// The date of its last Change, which is later than that of any version it contains.
    pub edited: Timestamp,
    pub is_template: bool,
    pub executor: Option<Executor>,
    /// How many findings are errors.
    pub error_count: u32,
    /// The rules that it breaks, once each.
    #[serde(default, skip_serializing_if = "<[_]>::is_empty")]
    pub errors: Box<[RuleId]>,
    pub digests: Digests,
}

impl Verdict {
    pub fn suits_mcp_clients(&self) -> bool {
        self.errors.is_empty() && self.executor == Some(Executor::Mcp)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Grant {
    pub cid: Cid,
    pub issuer: Principal,
    pub delegate: Principal,
    pub role: Role,
    pub scope: DocPath,
}

impl Grant {
    pub fn of(capability: &Signed<Capability>) -> Option<Self> {
        Some(Self {
            cid: capability.cid(),
            issuer: capability.signer(),
            delegate: capability.delegate,
            role: capability.role?,
            scope: capability.scope.clone(),
        })
    }
}

impl Release {
    /// Every key that it rests on: its signers, and those who let them sign.
    pub fn keys(&self) -> impl Iterator<Item = Principal> {
        let issuers = self.grants.iter().map(|grant| grant.issuer);
        self.co_signers.iter().copied().chain([self.signer]).chain(issuers)
    }
}
