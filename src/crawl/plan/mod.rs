//! What to ask of a gateway, decided with no I/O.

mod sweep;
#[cfg(test)]
mod tests;
mod visit;

pub(super) use sweep::{Listing, Sweep};
pub(super) use visit::{Comments, Job, Plan, Reason};

use crate::seed::Principal;

/// Counts one more document of a space, if the limit allows it.
pub(super) fn has_room(space: Principal, held: &mut usize, limit: usize) -> bool {
    *held += 1;
    if *held == limit + 1 {
        tracing::warn!(%space, "Space {space} has over {limit} templates; the rest are skipped");
    }
    *held <= limit
}
