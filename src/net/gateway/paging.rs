//! Follows page tokens to the end, and notices when there is none.

use std::{
    collections::HashSet,
    hash::{BuildHasher, Hash},
};

use super::GatewayError;

const MAX_PAGES: usize = 200_000;
const MAX_ITEMS: usize = 5_000_000;
/// A page is cut before it is thinned, so honest pages can be empty, but not this many in a row.
const MAX_EMPTY_PAGES: usize = 1_000;

/// The place in one listing.
pub struct Pager {
    token: Option<String>,
    size: usize,
    has_shrunk: bool,
    /// Hashes, keyed at random so that a gateway cannot choose collisions.
    tokens: HashSet<u64>,
    items: HashSet<u64>,
    empty_in_a_row: usize,
}

impl Pager {
    pub fn new(page_size: usize) -> Self {
        Self {
            token: Some(String::new()),
            size: page_size,
            has_shrunk: false,
            tokens: HashSet::new(),
            items: HashSet::new(),
            empty_in_a_row: 0,
        }
    }

    /// Asks for larger pages from now on, unless one has been too large already.
    pub fn grow(&mut self, page_size: usize) {
        self.size = if self.has_shrunk { self.size } else { page_size };
    }

    /// `fetch` takes a token and a page size, and gives items and the next token. The result is
    /// `None` after the last page. An item whose `key` came before is left out.
    pub(super) async fn next<T, K: Hash, F>(
        &mut self,
        key: fn(&T) -> &K,
        fetch: impl Fn(String, usize) -> F,
    ) -> Result<Option<Vec<T>>, GatewayError>
    where
        F: Future<Output = Result<(Vec<T>, String), GatewayError>>,
    {
        let Some(token) = self.token.take() else { return Ok(None) };
        let fresh = self.tokens.insert(self.tokens.hasher().hash_one(&token));
        if !fresh
            || self.tokens.len() > MAX_PAGES
            || self.items.len() > MAX_ITEMS
            || self.empty_in_a_row > MAX_EMPTY_PAGES
        {
            return Err(GatewayError::EndlessPages);
        }
        let (mut items, next) = loop {
            match fetch(token.clone(), self.size).await {
                // A few large documents must not hide the rest of their page.
                Err(GatewayError::TooLarge(_)) if self.size > 1 => {
                    (self.size, self.has_shrunk) = (self.size.div_ceil(4), true);
                }
                page => break page?,
            }
        };
        items.retain(|item| self.items.insert(self.items.hasher().hash_one(key(item))));
        self.empty_in_a_row = if items.is_empty() { self.empty_in_a_row + 1 } else { 0 };
        self.token = Some(next).filter(|next| !next.is_empty());
        Ok(Some(items))
    }
}
