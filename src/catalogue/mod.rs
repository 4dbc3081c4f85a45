//! Which release is offered, and the classified difference between two versions.

mod classify;
mod diff;
mod facts;
mod moves;
mod offer;
mod references;
mod release;
mod wording;

pub use classify::{Change, ChangeKind, Credential, Difference, History, Risk, SignIn, classify};
pub use diff::{DiffLine, Hunk, LineChange, TextDiff, diff};
pub use facts::Facts;
pub use moves::{MAX_MOVES, trail};
pub use offer::{Pin, offered};
pub use release::{Grant, Release, Verdict};
