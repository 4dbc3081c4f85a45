//! Reads a gateway's lists. A reply of an unknown shape is an error, since an empty list would
//! read as an empty network.

use std::collections::HashMap;

use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

use super::GatewayError;

const NEXT_PAGE: &str = "nextPageToken";
/// What a reply may hold beside a list that it leaves out because it is empty.
const BESIDE_A_LIST: [&str; 2] = [NEXT_PAGE, "latestVersion"];

type Object = HashMap<String, Box<RawValue>>;

/// A JSON object that holds one list.
#[derive(serde::Deserialize)]
pub(super) struct ListReply(Object);

impl ListReply {
    /// Takes superjson's envelope off, if there is one.
    pub(super) fn unwrapped(self) -> Result<Self, GatewayError> {
        self.0.get("json").map(|inner| read(inner)).unwrap_or(Ok(self))
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The readable items under `key`, so that one odd item costs no other. Any item of a known
    /// shape has the field `mark`.
    pub(super) fn items<T: DeserializeOwned>(
        &self,
        key: &str,
        mark: &str,
    ) -> Result<Vec<T>, GatewayError> {
        let Some(list) = self.0.get(key) else {
            let is_known = self.0.keys().all(|key| BESIDE_A_LIST.contains(&key.as_str()));
            return is_known.then(Vec::new).ok_or(GatewayError::Malformed);
        };
        let raw = read::<Option<Vec<&RawValue>>>(list)?.unwrap_or_default();
        let items: Vec<T> = raw.iter().filter_map(|item| read(item).ok()).collect();
        let is_marked = |item: &&RawValue| read(item).is_ok_and(|it: Object| it.contains_key(mark));
        let is_known = !items.is_empty() || raw.is_empty() || raw.iter().any(is_marked);
        is_known.then_some(items).ok_or(GatewayError::Malformed)
    }

    /// Empty after the last page.
    pub(super) fn next_page(&self) -> Result<String, GatewayError> {
        let token = self.0.get(NEXT_PAGE).map(|token| read::<Option<String>>(token));
        Ok(token.transpose()?.flatten().unwrap_or_default())
    }
}

pub(super) fn read<'a, T: serde::Deserialize<'a>>(json: &'a RawValue) -> Result<T, GatewayError> {
    serde_json::from_str(json.get()).map_err(|_| GatewayError::Malformed)
}
