//! `ListRefs`: every public Ref of a path, deletions and moves too. Older gateways lack it.

use super::{Gateway, GatewayError};
use crate::seed::{Cid, DocId};

impl Gateway {
    /// Newest first. `None` if the gateway cannot list them.
    pub async fn refs(&self, id: &DocId) -> Result<Option<Vec<Cid>>, GatewayError> {
        use GatewayError::{Malformed, NotFound, Refused, Status, TooLarge};
        if *self.lists_refs.lock() == Some(false) {
            return Ok(None);
        }
        match self.list("ListRefs", "refs", id).await {
            Ok(refs) => {
                *self.lists_refs.lock() = Some(true);
                Ok(Some(refs.map(|item| item.id).collect()))
            }
            Err(NotFound | Refused(_) | Status(400..500) | Malformed) => {
                self.lists_refs.lock().get_or_insert(false);
                Ok(None)
            }
            Err(TooLarge(_)) => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// Has the next call find out again whether the gateway has `ListRefs`, since it may have
    /// been upgraded.
    pub fn forget_features(&self) {
        *self.lists_refs.lock() = None;
    }
}
