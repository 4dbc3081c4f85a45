//! The operator's takedowns as last read, since every visit asks for them.

use std::sync::Arc;

use parking_lot::Mutex;

use crate::{
    catalogue::Takedowns,
    store::{Store, StoreError},
};

#[derive(Clone)]
pub(super) struct KnownTakedowns {
    store: Store,
    last: Arc<Mutex<Arc<Takedowns>>>,
}

impl KnownTakedowns {
    pub(super) fn new(store: Store) -> Self {
        Self { store, last: Arc::default() }
    }

    pub(super) fn last(&self) -> Arc<Takedowns> {
        Arc::clone(&self.last.lock())
    }

    pub(super) async fn refresh(&self) -> Result<Arc<Takedowns>, StoreError> {
        let takedowns = Arc::new(Takedowns::from_iter(self.store.takedowns().await?));
        *self.last.lock() = Arc::clone(&takedowns);
        Ok(takedowns)
    }
}
