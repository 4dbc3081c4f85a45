//! What to ask of a gateway, decided with no I/O.

mod sweep;
#[cfg(test)]
mod tests;
mod visit;

pub(super) use sweep::{Listing, Sweep};
pub(super) use visit::{Comments, Job, Plan, Reason};

use crate::seed::Principal;

const MAX_DOCUMENTS_PER_SPACE: usize = 10_000;

/// Counts one more document of a space, if the limit allows it.
pub(super) fn has_room(space: Principal, held: &mut usize) -> bool {
    *held += 1;
    if *held == MAX_DOCUMENTS_PER_SPACE + 1 {
        tracing::warn!(%space, "Space {space} has over {MAX_DOCUMENTS_PER_SPACE} templates; the rest are skipped");
    }
    *held <= MAX_DOCUMENTS_PER_SPACE
}
