//! The marketplace's rules, with no I/O: from blobs to releases, a template's state and its events,
//! what may be shown, and what an installer is told.

mod access;
mod allowance;
mod classify;
mod curation;
mod departure;
mod derive;
mod derived;
mod details;
mod diff;
mod digests;
mod entry;
mod hosts;
mod log;
mod newest;
mod offer;
mod pins;
mod probe;
mod references;
mod release;
mod scope;
mod sharing;
mod snapshot;
mod state;
mod synopsis;
mod takedown;
mod tools;
mod transition;
mod update_check;
mod wording;

pub use access::{Hidden, NotInstallable, Visible};
pub use allowance::Allowance;
pub use classify::{Change, ChangeKind, Credential, Difference, History, Risk, SignIn, classify};
pub use curation::{Approval, Approved, Curation, CurationStep};
pub use departure::{Cause, Claim, Departure, GatewayName, Withdrawal};
pub use derive::{Derivation, Holdings, Review};
pub use derived::{Derived, Profile};
pub use details::{Detail, PackedDetail, PackedDetails, PartHash, version_key};
pub use diff::{DiffLine, Hunk, LineChange, TextDiff, diff, hunks};
pub use digests::Digests;
pub use entry::{Entry, Publisher, StoredEntry};
pub use hosts::{Domain, DomainError};
pub use log::{Event, LogEntry, Logged, Revision, Seq};
pub use newest::{Newest, Unverified};
pub use offer::{Pin, offered};
pub use pins::{Between, Found, Lookup, replay_pins};
pub use probe::{ObservedTools, Probe, ProbeOutcome};
pub use release::{Grant, Release, Verdict};
pub use scope::Scope;
pub use snapshot::Catalogue;
pub use state::{Status, TemplateState, Withheld};
pub use synopsis::{Endpoint, Synopsis};
pub use takedown::{Takedown, TakedownTarget, Takedowns};
pub use tools::{
    ListingFault, Tool, ToolChange, ToolChangeKind, ToolDifference, ToolList, ToolParam,
    ToolsDigest, compare_tools,
};
pub use transition::{Evidence, MAX_MOVES, Record, Transition};
pub use update_check::{
    Advice, Install, ToolsCheck, ToolsStatus, Update, UpdateReply, UpdateRequest, UpdateResult,
    UpdateStatus,
};
