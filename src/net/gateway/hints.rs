//! What a gateway's listing says of a document. It only tells where to look.

use serde::{Deserialize, Serialize, de::IgnoredAny};

use crate::seed::Value;

/// JSON that differs whenever a document gains a Ref, or a comment comes, changes or goes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ChangeTag(pub String);

impl ChangeTag {
    pub fn of(parts: &impl Serialize) -> Self {
        Self(serde_json::to_string(parts).unwrap_or_default())
    }
}

/// The few attributes of a gateway's rendering that say whether a document is worth fetching.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Hints {
    executor: Option<IgnoredAny>,
    attributes_schema: Option<Value>,
    child_attributes_schema: Option<Value>,
    /// This and the next are the earlier names of the two above.
    schema: Option<Value>,
    children_schema: Option<Value>,
}

impl Hints {
    pub fn has_executor(&self) -> bool {
        self.executor.is_some()
    }

    pub fn schema(&self) -> Option<&str> {
        self.attributes_schema.as_ref().or(self.schema.as_ref())?.as_text()
    }

    pub fn children_schema(&self) -> Option<&str> {
        self.child_attributes_schema.as_ref().or(self.children_schema.as_ref())?.as_text()
    }
}
