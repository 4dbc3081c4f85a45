//! Where a template has gone, after any number of moves.

use crate::seed::DocId;

/// Far more than any document is moved, and few enough to follow in one visit.
pub const MAX_MOVES: usize = 256;

/// The addresses that redirects lead through from `start`, within its space. It is empty if they
/// go round in a circle, or on for too long.
pub fn trail<'a>(start: &DocId, redirect: impl Fn(&DocId) -> Option<&'a DocId>) -> Vec<&'a DocId> {
    let hops = std::iter::successors(redirect(start), |at| redirect(at));
    let hops = hops.take_while(|at| at.space == start.space).take(MAX_MOVES + 1);
    Some(hops.collect::<Vec<_>>()).filter(|hops| hops.len() <= MAX_MOVES).unwrap_or_default()
}
