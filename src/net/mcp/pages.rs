//! Gathers the tools from the pages of a listing.

use std::collections::HashSet;

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::catalogue::{ListingFault, ToolList};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct ToolsPage {
    tools: Vec<Box<RawValue>>,
    next_cursor: Option<String>,
}

/// The protocol makes an empty cursor one like any other, so tools may lie behind it. Some servers
/// end their list with it all the same, and then refuse it or start again.
pub(super) struct Pages {
    pub(super) tools: Vec<Box<RawValue>>,
    /// The bytes that may still be read.
    pub(super) room: usize,
    is_past_empty_cursor: bool,
}

impl Pages {
    pub(super) fn new() -> Self {
        Self { tools: Vec::new(), room: ToolList::MAX_BYTES, is_past_empty_cursor: false }
    }

    /// Gives the cursor to ask with next.
    pub(super) fn add(
        &mut self,
        ToolsPage { mut tools, next_cursor }: ToolsPage,
    ) -> Option<String> {
        if self.is_past_empty_cursor {
            let known: HashSet<&str> = self.tools.iter().map(|tool| tool.get()).collect();
            tools.retain(|tool| !known.contains(tool.get()));
        }
        self.tools.extend(tools);
        let cursor =
            next_cursor.filter(|cursor| !(cursor.is_empty() && self.is_past_empty_cursor))?;
        if cursor.is_empty() {
            // What was read so far may all come again.
            (self.room, self.is_past_empty_cursor) = (ToolList::MAX_BYTES, true);
        }
        Some(cursor)
    }

    pub(super) fn fault(&self) -> Option<ListingFault> {
        let bytes: usize = self.tools.iter().map(|tool| tool.get().len()).sum();
        (self.tools.len() > ToolList::MAX_TOOLS)
            .then_some(ListingFault::TooManyTools)
            .or((bytes > ToolList::MAX_BYTES).then_some(ListingFault::TooLarge))
    }
}
