//! Keeps a reply with many differences from being many times larger than its request.

use super::{Change, Difference, ToolChange, ToolDifference};

/// What any one difference may say, however many came before it.
const BYTES_EACH: usize = 512;
/// What a reply's larger ones may say in all.
const SHARED_BYTES: usize = 256 << 10;
/// What a change takes in JSON with nothing quoted.
const BYTES_PER_CHANGE: usize = 64;

/// The detail that is left for one reply.
pub struct Allowance(usize);

impl Default for Allowance {
    fn default() -> Self {
        Self(SHARED_BYTES)
    }
}

impl Allowance {
    /// Abridges `difference` if there is no room for it. Its risk and its kinds of change remain.
    pub fn fit(&mut self, difference: &mut Difference) {
        let changes = &mut difference.changes;
        let texts = changes.iter().flat_map(|it| [&it.before, &it.after, &it.param]).flatten();
        let repeats = changes.windows(2).filter(|pair| pair[0].kind == pair[1].kind).count();
        let bytes = texts.map(|text| text.len()).sum::<usize>() + repeats * BYTES_PER_CHANGE;
        match self.0.checked_sub(bytes.saturating_sub(BYTES_EACH)) {
            Some(rest) => self.0 = rest,
            None => {
                let kinds = changes.chunk_by(|a, b| a.kind == b.kind).map(|same| same[0].clone());
                let bare = |change| Change { before: None, after: None, param: None, ..change };
                *changes = kinds.map(bare).collect();
                difference.abridged = true;
            }
        }
    }

    /// As much of `difference` as there is room for, and its riskiest change at least.
    pub fn fit_tools(&mut self, difference: &ToolDifference) -> ToolDifference {
        let mut room = self.0 + BYTES_EACH;
        let fits = |change: &&ToolChange| {
            let texts = [&change.tool, &change.detail].into_iter().flatten();
            let rest = room.checked_sub(texts.map(String::len).sum::<usize>() + BYTES_PER_CHANGE);
            rest.map(|rest| room = rest).is_some()
        };
        let all = &difference.changes;
        let count = all.iter().take_while(fits).count().max(1);
        self.0 = self.0.min(room);
        let (changes, abridged) = (all.iter().take(count).cloned().collect(), count < all.len());
        ToolDifference { risk: difference.risk, changes, abridged: abridged || difference.abridged }
    }
}
