//! Follows page tokens to the end, and notices when there is none.

use std::collections::HashSet;

use sha2::{Digest, Sha256};

use super::GatewayError;

const MAX_PAGES: usize = 200_000;
/// A page is cut before it is thinned, so honest pages can be empty, but not this many in a row.
const MAX_EMPTY_PAGES: usize = 1_000;

/// The place in one listing.
pub struct Pager {
    token: Option<String>,
    size: usize,
    seen: HashSet<[u8; 32]>,
    empty_in_a_row: usize,
}

impl Pager {
    pub fn new(page_size: usize) -> Self {
        Self {
            token: Some(String::new()),
            size: page_size,
            seen: HashSet::new(),
            empty_in_a_row: 0,
        }
    }

    pub fn resize(&mut self, page_size: usize) {
        self.size = page_size;
    }

    /// `fetch` takes a token and a page size, and gives items and the next token. The result is
    /// `None` after the last page.
    pub(super) async fn next<T, F>(
        &mut self,
        fetch: impl Fn(String, usize) -> F,
    ) -> Result<Option<Vec<T>>, GatewayError>
    where
        F: Future<Output = Result<(Vec<T>, String), GatewayError>>,
    {
        let Some(token) = self.token.take() else { return Ok(None) };
        let fresh = self.seen.insert(Sha256::digest(&token).into());
        if !fresh || self.seen.len() > MAX_PAGES || self.empty_in_a_row > MAX_EMPTY_PAGES {
            return Err(GatewayError::EndlessPages);
        }
        let (items, next) = loop {
            match fetch(token.clone(), self.size).await {
                // A few large documents must not hide the rest of their page.
                Err(GatewayError::TooLarge(_)) if self.size > 1 => {
                    self.size = self.size.div_ceil(4)
                }
                page => break page?,
            }
        };
        self.empty_in_a_row = if items.is_empty() { self.empty_in_a_row + 1 } else { 0 };
        self.token = Some(next).filter(|next| !next.is_empty());
        Ok(Some(items))
    }
}

/// Reads the items that have the expected shape, so that one odd item costs no other.
pub(super) fn readable<T: serde::de::DeserializeOwned>(
    items: Option<Vec<Box<serde_json::value::RawValue>>>,
) -> impl Iterator<Item = T> {
    items.into_iter().flatten().filter_map(|item| serde_json::from_str(item.get()).ok())
}
