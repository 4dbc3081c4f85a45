//! The tools that an endpoint was seen to list, and what a change to them means for an installer.

mod changes;
mod list;
mod schema;

pub use changes::{ToolChange, ToolChangeKind, ToolDifference, compare_tools};
pub use list::{ListingFault, Tool, ToolList, ToolsDigest};
pub use schema::ToolParam;
